// Package atomicfile writes private files that appear whole or not at all.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Write replaces the file at path with data, with mode 0600.
func Write(path string, data []byte) error {
	return Stream(path, func(w io.Writer) error {
		_, err := w.Write(data)

		return err
	})
}

// Stream replaces the file at path with what fill writes, with mode 0600. If
// anything fails, an earlier file stays as it was and no new one is left.
func Stream(path string, fill func(w io.Writer) error) error {
	return Build(path, func(file *os.File) error { return fill(file) })
}

// Build is Stream for a caller that reads back what it wrote before it is put in place.
func Build(path string, fill func(file *os.File) error) error {
	return build(path, fill, os.Rename)
}

func build(path string, fill func(file *os.File) error, place func(from, to string) error) error {
	sweep(filepath.Dir(path))

	temporary, err := createPart(path)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}

	defer os.Remove(temporary.Name()) // It is gone already after a rename.

	if err = fill(temporary); err == nil {
		err = temporary.Sync()
	}

	if err == nil {
		err = place(temporary.Name(), path)
	}

	if err = errors.Join(err, temporary.Close()); err != nil {
		return fmt.Errorf("%s was not written: %w", path, err)
	}

	// Not every file system can sync a folder, and the file is whole either way.
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}

	return nil
}
