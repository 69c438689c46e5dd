package atomicfile

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
)

// Ensure is Write, unless the file has that content and mode already. It makes
// missing folders, follows a link, and with dryRun only says whether it would write.
func Ensure(path string, data []byte, dryRun bool) (changed bool, err error) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}

	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return false, fmt.Errorf("%s is not a regular file", path)
	} else if err == nil && info.Mode().Perm() == 0o600 && info.Size() == int64(len(data)) {
		if present, err := os.ReadFile(path); err == nil && bytes.Equal(present, data) {
			return false, nil
		}
	}

	if dryRun {
		return true, nil
	}

	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return false, fmt.Errorf("cannot write %s: %w", path, err)
	}

	err = Write(path, data)

	return err == nil, err
}
