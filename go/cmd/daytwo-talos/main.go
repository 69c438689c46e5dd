// Command daytwo-talos is every module of the daytwo.talos collection in one binary.
package main

import (
	"os"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/modules"
)

const version = "0.1.0"

func main() {
	os.Exit(ansible.Main(modules.All(), version, os.Args))
}
