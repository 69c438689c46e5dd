package modules

import (
	"os"
	"path/filepath"
	"strings"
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
