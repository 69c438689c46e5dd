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

func TestAWriteRemovesOnlyThePartsOfDeadWriters(t *testing.T) {
	folder := t.TempDir()
	dead, foreign := filepath.Join(folder, ".old.db.1.daytwo.part"), filepath.Join(folder, ".download.part")

	require.NoError(t, os.WriteFile(dead, []byte("half"), 0o600))
	require.NoError(t, os.WriteFile(foreign, []byte("half"), 0o600))

	require.NoError(t, atomicfile.Stream(filepath.Join(folder, "slow"), func(w io.Writer) error {
		_, err := w.Write([]byte("half"))
		require.NoError(t, err)

		return atomicfile.Write(filepath.Join(folder, "quick"), []byte("whole"))
	}))

	assert.NoFileExists(t, dead)
	assert.FileExists(t, foreign)
	assert.FileExists(t, filepath.Join(folder, "slow"))
}
