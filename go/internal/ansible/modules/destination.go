package modules

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
)

// isFolder reports whether a dest option names a folder, which need not exist if the path ends in a slash.
func isFolder(dest string) bool {
	info, err := os.Stat(dest)

	return strings.HasSuffix(dest, "/") || (err == nil && info.IsDir())
}

// fileIn is dest, or the file of that name in it if it is a folder.
func fileIn(dest, name string) string {
	if isFolder(dest) {
		return filepath.Join(dest, filepath.Base(name))
	}

	return dest
}

// readCredentials reads a file that is about to be written again. One that is not there is empty.
func readCredentials(dest, option string, limit text.Limit) (text.File, error) {
	// An output is not searched for, even if an input has the same name.
	path, err := filepath.Abs(dest)
	if err != nil {
		return text.File{}, finding.Failf(finding.InvalidArgument, "%s: %w", option, err)
	}

	existing, err := text.ReadFile(path, limit)

	switch {
	case errors.Is(err, text.ErrVaulted), existing.Vaulted:
		return existing, finding.Failf(finding.InvalidArgument, "%[1]s: %[2]s is encrypted with Ansible Vault, and would be written in plain text. Choose another %[1]s", option, dest)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return existing, finding.Failf(finding.InvalidArgument, "%s: %w", option, err)
	default:
		return existing, nil
	}
}
