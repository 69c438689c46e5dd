//go:build bench

package bench_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

func TestScale(t *testing.T) {
	table := "| Nodes | rolling_upgrade | converge |\n|---|---|---|\n"

	for _, workers := range []int{2, 47} {
		t.Run(fmt.Sprint(workers+3, " nodes"), func(t *testing.T) {
			lab := labtest.Start(t, labtest.Options{ControlPlanes: 3, Workers: workers, Talos: "v1.9.0", Kubernetes: "v1.30.0"})
			deploy(t, lab, workers, 10, true)

			dir := t.TempDir()
			lab.Module(t, "talos_adopt", args{"cluster_dir": dir}).OK(t)

			table += fmt.Sprintf("| %d | %.2f s | %.2f s |\n", workers+3,
				idle(t, lab, "playbooks/rolling-upgrade.yml", args{"talos_version": "v1.9.0"}), idle(t, lab, "playbooks/converge.yml", args{"talos_cluster_dir": dir}))

			if workers > 2 {
				publish(t, "memory.md", memory(t, lab))
			}
		})
	}

	publish(t, "scale.md", table)
}

// idle is the median time of a playbook that has nothing to do.
func idle(t *testing.T, lab *labtest.Lab, playbook string, vars args) float64 {
	t.Helper()

	var samples []float64

	for range 2*rounds() + 1 {
		seconds, output := play(t, lab, playbook, vars)
		require.Zero(t, output.Code, output.String())
		require.Contains(t, output.Stdout, "Nothing to do")

		samples = append(samples, seconds)
	}

	return median(samples)
}
