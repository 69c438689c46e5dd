package drain_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

// The role judges a whole cluster, so it cannot share the lab in which the other tests break things.
func TestMaintenanceCheckReportsAndFailsOnABlocker(t *testing.T) {
	t.Parallel()

	lab := labtest.Start(t, labtest.Options{ControlPlanes: 1, Workers: 2})
	lab.Apply(t, `
apiVersion: v1
kind: Pod
metadata: {name: debug, namespace: default}
spec: {nodeName: w1, containers: [{name: main, image: example.com/main}]}
`)
	lab.Module(t, "k8s_safe_drain", args{"name": "w2", "state": "cordon", "owner": "<b>earlier</b>"}).OK(t)

	mark, dest := lab.Mark(t), filepath.Join(t.TempDir(), "reports", "check")
	vars := args{"maintenance_check_report": dest, "maintenance_check_health_timeout": labtest.Patience.String()}

	play := lab.Playbook(t, "daytwo.talos.maintenance_check", vars).Fails(t, "default/debug: no controller would recreate this pod")
	require.Regexp(t, `w1 +worker +v1\.\d+\.\d+ +v1\.\d+\.\d+ +Ready +[\d.]+ of [\d.]+ .* BLOCKED: 1 blocked`, play.Stdout)
	require.Contains(t, play.Stdout, "leftover_cordon")
	require.Contains(t, play.Stdout, "The cluster is healthy.")

	var report struct {
		Format int
		Ready  bool
		Nodes  []struct{ Name, Cordon string }
	}

	text, err := os.ReadFile(dest + ".json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &report))
	require.Equal(t, 1, report.Format)
	require.False(t, report.Ready)
	require.Equal(t, []struct{ Name, Cordon string }{{"cp1", "none"}, {"w1", "none"}, {"w2", "owned"}}, report.Nodes)

	page, err := os.ReadFile(dest + ".html")
	require.NoError(t, err)
	require.Contains(t, string(page), "&lt;b&gt;earlier")
	require.Regexp(t, `default/debug.*<td class="blocker"`, string(page))
	require.NotRegexp(t, `(src|href)=|<b>earlier`, string(page))

	vars["maintenance_check_accept"] = []string{"unmanaged_pod"}
	require.Zero(t, lab.Playbook(t, "daytwo.talos.maintenance_check", vars).OK(t).Recap.Changed)
	require.Empty(t, lab.Changes(t).Since(mark).Lines())
}
