// Command daytwo-talos is every module of the daytwo.talos collection in one binary.
package main

import (
	"fmt"
	"os"
	"strings"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/ansible/docgen"
	"daytwo.talos/internal/ansible/modules"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/hazard"
)

// version must equal the one in galaxy.yml, or the collection refuses this binary.
const version = "0.2.0"

const usage = `usage: daytwo-talos [MODULE] [ARGUMENTS.json]   run a module; without a file, read JSON from stdin
       daytwo-talos --list                      list the modules
       daytwo-talos --version
       daytwo-talos --generate COLLECTION       rewrite the collection's generated files
       daytwo-talos --check-generated COLLECTION`

func main() {
	if len(os.Args) == 1 && isTerminal(os.Stdin) {
		os.Args = append(os.Args, "--help")
	}

	if len(os.Args) == 1 || !strings.HasPrefix(os.Args[1], "-") {
		os.Exit(ansible.Main(modules.All(), version, os.Args))
	}

	// The action plugin starts this for the option keep_renewed.
	if os.Args[1] == "--renew" {
		os.Exit(ansible.Main(modules.Renewers(), version, os.Args[:1]))
	}

	if err := runFlag(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runFlag(flag string, args []string) error {
	switch {
	case flag == "--help" || flag == "-h":
		fmt.Println(usage)
	case flag == "--version":
		fmt.Println(version)
	case flag == "--list":
		fmt.Println(strings.Join(modules.All().Names(), "\n"))
	case flag == "--generate" && len(args) == 1:
		return generate(args[0])
	case flag == "--check-generated" && len(args) == 1:
		return checkGenerated(args[0])
	default:
		return fmt.Errorf("cannot make sense of %s\n%s", flag, usage)
	}

	return nil
}

// render adds the files that docgen cannot make, since it does not import their packages.
func render(root string) (docgen.Files, error) {
	files, err := docgen.Render(modules.Collection())
	if err != nil {
		return nil, err
	}

	files[hazard.PagePath], files[folder.SchemaPath] = hazard.Page(), string(folder.Schema())

	return files, nil
}

func generate(root string) error {
	files, err := render(root)
	if err != nil {
		return err
	}

	return files.Write(root)
}

func checkGenerated(root string) error {
	files, err := render(root)
	if err != nil {
		return err
	}

	stale, err := files.Stale(root)
	if len(stale) > 0 {
		return fmt.Errorf("run `make generate`, since these are out of date:\n  %s", strings.Join(stale, "\n  "))
	}

	return err
}

func isTerminal(file *os.File) bool {
	info, err := file.Stat()

	return err == nil && info.Mode()&os.ModeCharDevice != 0
}
