package tfplan

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// privateFolder is a temporary folder of mode 0700. Its owner holds a file lock on it, which the
// kernel drops when the owner dies: that is how another run tells an abandoned folder from one in use.
type privateFolder struct{ *os.File }

func newPrivateFolder(prefix string) (*privateFolder, error) {
	temp, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}

	path, err := os.MkdirTemp(temp, prefix)
	if err != nil {
		return nil, err
	}

	folder, err := lockFolder(path)
	if err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}

	return folder, nil
}

func lockFolder(path string) (*privateFolder, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}

	// Some network file systems cannot lock a folder. There the cluster's lock is all that keeps runs apart.
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, errors.Join(err, file.Close())
	}

	return &privateFolder{file}, nil
}

func (f *privateFolder) remove() {
	_ = os.RemoveAll(f.Name()) // The next run tries again.
	_ = f.Close()
}

// deleteAbandoned passes over another user's folders, which it cannot open.
func deleteAbandoned(prefix string) {
	entries, _ := os.ReadDir(os.TempDir())

	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}

		if folder, err := lockFolder(filepath.Join(os.TempDir(), entry.Name())); err == nil {
			folder.remove()
		}
	}
}
