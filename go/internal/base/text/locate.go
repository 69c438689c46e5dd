package text

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync/atomic"

	"daytwo.talos/internal/base/home"
)

// Supplied is what the action plugin knows about a path in a task's options.
type Supplied struct {
	// Path is where Ansible found the file.
	Path string `json:"path"`
	// Content stands in for the file's own, which is encrypted or a template.
	Content []byte `json:"content"`
	// Vaulted says that Content was decrypted.
	Vaulted bool `json:"vaulted"`
	// Searched lists the places that lack the file.
	Searched []string `json:"searched"`
	// Problem says why the file cannot be used. It counts only if the file is needed.
	Problem string `json:"problem"`
}

// A process serves one task, so its files need not be handed down to each reader.
var suppliedFiles atomic.Pointer[map[string]Supplied]

// Supply tells Locate and ReadFile about files, by their paths as the user wrote them.
func Supply(files map[string]Supplied) {
	all := make(map[string]Supplied, 2*len(files))

	for _, file := range files {
		if file.Path != "" {
			all[file.Path] = file
		}
	}

	for given, file := range files {
		all[given] = file
	}

	suppliedFiles.Store(&all)
}

func supplied(path string) Supplied {
	if files := suppliedFiles.Load(); files != nil {
		return (*files)[path]
	}

	return Supplied{}
}

// WasSearchedFor reports whether the action plugin found the path, or looked for it in several places.
func WasSearchedFor(path string) bool {
	file := supplied(path)

	return file.Path != "" || len(file.Searched) > 0
}

// ErrContentAsPath stands in for a path that is not quoted, since it probably holds keys.
var ErrContentAsPath = errors.New("must be the path of a file, and this looks like a file's content")

type missingError struct {
	path     string
	searched []string
}

func (e missingError) Error() string {
	if len(e.searched) == 0 {
		return e.path + " does not exist"
	}

	return e.path + " does not exist. Looked for:\n  " + strings.Join(e.searched, "\n  ")
}

func (missingError) Unwrap() error { return fs.ErrNotExist }

// Locate returns where the file or folder is that a user named. If it is nowhere, the error is an fs.ErrNotExist.
func Locate(path string) (string, error) {
	path = meant(path)
	file := supplied(path)

	if file.Problem != "" {
		return "", fmt.Errorf("%s %s", cmp.Or(file.Path, path), file.Problem)
	}

	found, err := home.Expand(cmp.Or(file.Path, path))
	if err == nil {
		if _, err = os.Stat(found); err == nil || file.Content != nil {
			return found, nil
		}
	}

	switch {
	case LooksLikeContent(path):
		return "", ErrContentAsPath
	case errors.Is(err, fs.ErrNotExist):
		return "", missingError{path: found, searched: file.Searched}
	case found == "":
		return "", fmt.Errorf("%s %w", path, err)
	default:
		return "", fmt.Errorf("%s %w", found, unreadable(err))
	}
}

// meant drops the quotes or the carriage return that a file of environment variables leaves on a path.
func meant(path string) string {
	if _, err := os.Lstat(path); err == nil {
		return path
	}

	return Unquote(path)
}
