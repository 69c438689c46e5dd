package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

const partSuffix = ".daytwo.part"

// createPart makes the file that is to become path, locked until it is closed or its process ends.
func createPart(path string) (*os.File, error) {
	for {
		part, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*"+partSuffix)
		if err != nil {
			return nil, err
		}

		// The lock is shared, since bbolt takes one too to read a snapshot back. Where locks do not work, nothing is swept.
		_ = syscall.Flock(int(part.Fd()), syscall.LOCK_SH)

		// Another writer may have swept it before it was locked.
		if _, err := os.Stat(part.Name()); !errors.Is(err, fs.ErrNotExist) {
			return part, nil
		}

		_ = part.Close()
	}
}

// sweep removes the parts that killed writers left in a folder. They may be large, and hold a cluster's secrets.
func sweep(folder string) {
	// A folder of a thousand configs would otherwise be listed a thousand times.
	if _, again := swept.LoadOrStore(folder, true); again {
		return
	}

	entries, _ := os.ReadDir(folder)

	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), partSuffix) || !entry.Type().IsRegular() {
			continue
		}

		if part, err := os.OpenFile(filepath.Join(folder, entry.Name()), os.O_RDWR, 0); err == nil {
			if syscall.Flock(int(part.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
				_ = os.Remove(part.Name())
			}

			_ = part.Close()
		}
	}
}

var swept sync.Map
