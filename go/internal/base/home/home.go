// Package home expands ~ in paths, which no shell has done for a module.
package home

import (
	"fmt"
	"os"
	"os/user"
	"strings"
)

// Expand replaces a leading ~ or ~name with that home folder.
func Expand(path string) (string, error) {
	if !strings.HasPrefix(path, "~") {
		return path, nil
	}

	name, _, _ := strings.Cut(path[1:], "/")

	folder, err := folderOf(name)
	if err != nil {
		return "", fmt.Errorf("begins with ~%s, but that home folder is not known: %w", name, err)
	}

	return folder + path[1+len(name):], nil
}

func folderOf(name string) (string, error) {
	if name == "" {
		return os.UserHomeDir()
	}

	account, err := user.Lookup(name)
	if err != nil {
		return "", err
	}

	return account.HomeDir, nil
}
