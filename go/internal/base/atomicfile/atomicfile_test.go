package atomicfile_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/atomicfile"
)

func TestAFailedWriteLeavesTheEarlierFileAndNothingElse(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "file")
	require.NoError(t, atomicfile.Write(path, []byte("first")))

	err := atomicfile.Stream(path, func(w io.Writer) error {
		_, _ = w.Write([]byte("half of the second"))

		return assert.AnError
	})
	require.ErrorIs(t, err, assert.AnError)

	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "first", string(content))

	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Len(t, entries, 1)

	info, err := entries[0].Info()
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
}
