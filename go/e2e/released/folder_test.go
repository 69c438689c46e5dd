package released_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

func TestAReleasedFolderRenders(t *testing.T) {
	dir, dest := t.TempDir(), t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(labtest.ReleasedPath("0.2.0/folder"))))
	labtest.Module(t, "talos_secrets", labtest.Args{"cluster_dir": dir, "encryption": "plain"}).OK(t)
	labtest.Module(t, "talos_config_render", labtest.Args{"cluster_dir": dir, "dest": dest}).OK(t)

	config, err := os.ReadFile(filepath.Join(dest, "w1.yaml"))
	require.NoError(t, err)

	for _, setting := range []string{"site: ", "north", "vm.nr_hugepages", "workload: gpu", "NoSchedule", "hostname: trainer", "100GB", "factory.talos.dev/metal-installer/"} {
		assert.True(t, strings.Contains(string(config), setting), setting)
	}

	assert.NoFileExists(t, filepath.Join(dest, "w2.yaml"))
}
