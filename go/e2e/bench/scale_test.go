//go:build bench

package bench_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

func TestScale(t *testing.T) {
	table := "| Nodes | A run with nothing to do |\n|---|---|\n"

	for _, workers := range []int{2, 47} {
		t.Run(fmt.Sprint(workers+3, " nodes"), func(t *testing.T) {
			lab := labtest.Start(t, labtest.Options{ControlPlanes: 3, Workers: workers, Talos: "v1.9.0", Kubernetes: "v1.30.0"})
			deploy(t, lab, workers, 10, true)

			var samples []float64

			for range 2*rounds() + 1 {
				seconds, output := play(t, lab, "playbooks/rolling-upgrade.yml", labtest.Args{"talos_version": "v1.9.0"})
				require.Contains(t, output.Stdout, "Nothing to do")

				samples = append(samples, seconds)
			}

			table += fmt.Sprintf("| %d | %.2f s |\n", workers+3, median(samples))

			if workers > 2 {
				publish(t, "memory.md", memory(t, lab))
			}
		})
	}

	publish(t, "scale.md", table)
}

func memory(t *testing.T, lab *labtest.Lab) string {
	t.Helper()

	var all []string
	for _, node := range lab.Nodes(t) {
		all = append(all, node.Name)
	}

	label := labtest.Args{"machine": labtest.Args{"nodeLabels": labtest.Args{"bench": "yes"}}}
	calls := map[string]labtest.Args{
		"talos_info": {}, "talos_health": {}, "talos_etcd_info": {}, "k8s_drain_forecast": {}, "talos_reboot_plan": {},
		"talos_upgrade_plan":  {"version": "v1.11.6"},
		"talos_upgrade":       {"version": "v1.9.1", "nodes": all[3:15]},
		"k8s_safe_drain":      {"name": "w47", "delete_options": labtest.Args{"ignore_daemonsets": true}},
		"talos_config_info":   {"nodes": all},
		"talos_config":        labtest.Check(labtest.Args{"nodes": all, "patches": []any{label}}),
		"talos_k8s_upgrade":   labtest.Check(labtest.Args{"version": "v1.31.0"}),
		"talos_etcd_snapshot": {"dest": filepath.Join(t.TempDir(), "snapshot")},
	}

	table := "| Module | Peak memory |\n|---|---|\n"

	for _, module := range slices.Sorted(maps.Keys(calls)) {
		request := calls[module]
		request["_ansible_module_name"], request["talosconfig"] = module, lab.Talosconfig
		table += fmt.Sprintf("| %s | %.0f MB |\n", module, peakMegabytes(t, request))
	}

	return table
}

// A child inherits the peak of the process that starts it, so a small one stands between.
const measure = `import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))`

func peakMegabytes(t *testing.T, request labtest.Args) float64 {
	t.Helper()

	text, err := json.Marshal(request)
	require.NoError(t, err)

	file := filepath.Join(t.TempDir(), "args")
	require.NoError(t, os.WriteFile(file, text, 0o600))

	output := labtest.StartProcess(t, nil, "python", "-c", measure, labtest.ModuleBinary(), file).Wait(t)
	require.Zero(t, output.Code, output.String())
	require.NotContains(t, output.Stderr, `"failed":true`)

	bytes, err := strconv.ParseFloat(strings.TrimSpace(output.Stdout), 64)
	require.NoError(t, err)

	return bytes / 1e6
}
