// Package home expands ~ in paths, which no shell has done for a module.
package home

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"strings"
)

// ErrUnknown means that there is no such user, or that the user has no home.
var ErrUnknown = errors.New("that home folder is not known")

// Expand replaces a leading ~ or ~name with that home folder.
func Expand(path string) (string, error) {
	if !strings.HasPrefix(path, "~") {
		return path, nil
	}

	name, _, _ := strings.Cut(path[1:], "/")

	folder, err := folderOf(name)
	if err != nil {
		return "", fmt.Errorf("begins with ~%s, but %w: %w", name, ErrUnknown, err)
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
