//go:build bench

package bench_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

// TestGrowth counts what Kubernetes sends in a roll of one node at a time. It needs one run, and no idle machine.
func TestGrowth(t *testing.T) {
	table := "| Method | Nodes | Requests | Bytes from Kubernetes | Against 5 nodes |\n|---|---|---|---|---|\n"

	for _, m := range []method{
		{"rolling_upgrade", "playbooks/rolling-upgrade.yml", false},
		{"k8s_drain, talosctl, a polled wait", "tests/benchmarks/shell_upgrade.yml", true},
	} {
		var smallest int

		for _, size := range []int{5, 50} {
			t.Run(fmt.Sprintf("%s of %d nodes", m.name, size), func(t *testing.T) {
				passed := rollThroughLink(t, m, size)
				if smallest == 0 {
					smallest = passed.received
				}

				table += fmt.Sprintf("| %s | %d | %d | %.2f MB | %.1f |\n",
					m.name, size, passed.requests(), float64(passed.received)/1e6, float64(passed.received)/float64(smallest))

				if !m.peer {
					publish(t, fmt.Sprintf("growth-%d.txt", size), passed.trace())
				}
			})
		}
	}

	publish(t, "growth.md", table)
}

func rollThroughLink(t *testing.T, m method, size int) traffic {
	t.Helper()

	lab := labtest.Start(t, labtest.Options{ControlPlanes: 3, Workers: size - 3, Talos: "v1.9.0"})
	through, mark := newLink(t, lab, 0), lab.Mark(t)

	_, output := play(t, lab, m.playbook, args{"kubeconfig": through.kubeconfig, "talos_nodes": listNodes(t, lab), "talos_version": "v1.9.1"})
	require.Zero(t, output.Code, output.String())
	require.Len(t, lab.Journal(t).Since(mark).Of(journal.Boot), size)

	if !m.peer {
		lab.RequireCleanAuditSince(t, mark)
	}

	return through.take()
}
