package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Create is Write for a file that must never be replaced. If the path is taken,
// even by another process at the same moment, the error is an fs.ErrExist.
func Create(path string, data []byte) error {
	return build(path, func(file *os.File) error {
		_, err := file.Write(data)

		return err
	}, placeNew)
}

func placeNew(from, to string) error {
	if err := os.Link(from, to); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}

	return renameUnderLock(from, to)
}

// renameUnderLock is for file systems without hard links, such as a folder that is shared with a virtual machine.
func renameUnderLock(from, to string) error {
	folder, err := os.Open(filepath.Dir(to))
	if err != nil {
		return err
	}
	defer folder.Close()

	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}

	if _, err := os.Lstat(to); err == nil {
		return fs.ErrExist
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	return os.Rename(from, to)
}
