package lock

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
)

// runBy says who runs this process and where, for whoever finds the lock taken.
// The action plugin copies AWX's job variables into the environment.
func runBy() string {
	host, _ := os.Hostname()

	account := fmt.Sprintf("user %d", os.Getuid())
	if current, err := user.Current(); err == nil {
		account = current.Username
	}

	name := cmp.Or(os.Getenv("AWX_USER_NAME"), os.Getenv("SUDO_USER"), os.Getenv("USER"), os.Getenv("LOGNAME"), account) + " on " + host

	if job := os.Getenv("JOB_ID"); job != "" {
		name += " (job " + job + ")"
	}

	return name
}
