package atomicfile

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const partSuffix = ".daytwo.part"

// claim locks a file until it is closed, or its process ends.
func claim(file *os.File, how int) error {
	return syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB)
}

// sweep removes the parts that killed writers left in a folder. They may be large, and hold a cluster's secrets.
func sweep(folder string) {
	entries, _ := os.ReadDir(folder)

	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), partSuffix) {
			continue
		}

		// An empty part may be one whose writer has yet to claim it.
		if info, err := entry.Info(); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
			continue
		}

		if part, err := os.OpenFile(filepath.Join(folder, entry.Name()), os.O_RDWR, 0); err == nil {
			if claim(part, syscall.LOCK_EX) == nil {
				_ = os.Remove(part.Name())
			}

			_ = part.Close()
		}
	}
}
