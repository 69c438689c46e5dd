package output_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

func TestARollOfFiveNodesReadsInNinetyLines(t *testing.T) {
	t.Parallel()

	lab := labtest.Start(t, labtest.Options{ControlPlanes: 3, Workers: 2, Talos: "v1.8.3"})

	output := paste(t, command(lab, upgrade, "talos_version="+target))
	require.Zero(t, output.Code)

	t.Logf("%d lines", len(nonBlank(output.String())))
	assert.LessOrEqual(t, len(nonBlank(output.String())), 90)
	assert.Contains(t, output.Stdout, "Talos 1.8.3 > 1.9.6, 5 waves, 5 reboots")
	assert.Regexp(t, `(?m)^\d\d:\d\d:\d\d \[3/5\] cp\d:? +drained \(\d+ pods?\), upgrading`, output.Stdout)
	assert.Regexp(t, `(?m)^\d\d:\d\d:\d\d \[5/5\] w2:? +back on 1\.9\.6 in \d`, output.Stdout)
	assert.Regexp(t, `(?m)^FINISHED rolling_upgrade`, output.Stdout)
}

// The node never returns, and the runs after the first may wait an hour for it, so one that waits outlasts the test's patience.
func TestAWorkerThatDiesInAnUpgrade(t *testing.T) {
	t.Parallel()

	lab, reports := labtest.Start(t, labtest.Options{ControlPlanes: 1, Workers: 2, Talos: "v1.8.3"}), t.TempDir()
	failed := loseInUpgrade(t, lab, "w1", "rolling_upgrade_skip=cp1", "rolling_upgrade_report="+reports+"/")
	again := command(lab, upgrade, "talos_version="+target, "rolling_upgrade_reboot_timeout=1h")
	mark := lab.Mark(t)

	t.Run("is explained once", func(t *testing.T) {
		assert.Equal(t, 1, strings.Count(failed.String(), "did not come back"))
		assert.Regexp(t, `(?m)^FAILED   w1 did not come back.* \[timeout\]$`, failed.Stdout)
		assert.Regexp(t, `(?m)^  Cluster  etcd 1/1, .*lock released$`, failed.Stdout)
		assert.Contains(t, failed.Stdout, "  State    1.8.3: cp1 w2 | unknown, cordoned: w1\n")

		pages, err := filepath.Glob(reports + "/*-20*Z.html")
		require.NoError(t, err)
		require.Len(t, pages, 1)
		assert.Contains(t, failed.Stdout, "  Report   "+pages[0])
	})

	t.Run("does not hold up check mode", func(t *testing.T) {
		checked := paste(t, again+" --check")
		require.NotZero(t, checked.Code)
		assert.Contains(t, checked.Stdout, "[node_not_back]")
		assert.Regexp(t, `w2 +worker +upgrade +v1\.8\.3 +v1\.9\.6`, checked.Stdout, "a blocked plan still shows its table")
		assert.NotContains(t, checked.Stdout, " accept:")
	})

	t.Run("is shown by status", func(t *testing.T) {
		status := paste(t, command(lab, "daytwo.talos.status"))
		require.Zero(t, status.Code)
		assert.Regexp(t, `w1 +worker +unknown +unknown +no answer +cordoned by talos_maintenance`, status.Stdout)
		assert.Contains(t, status.Stdout, "rolling_upgrade v1.9.6 is half done")
		assert.Contains(t, status.Stdout, "w1: upgrade from 1.8.3 to 1.9.6 in flight")
		assert.Contains(t, status.Stdout, "  Lock     free")
		require.Empty(t, lab.Changes(t).Since(mark).Lines())
	})

	t.Run("is left behind by the flag that was offered", func(t *testing.T) {
		require.Zero(t, paste(t, again+" "+offered(t, failed, "to go on without it")).Code)
		assert.Equal(t, map[string]string{"cp1": "v1.8.3", "w1": "", "w2": target}, versions(t, lab), "cp1 was skipped before, and still is")
	})
}
