//go:build bench

package bench_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

const roundTrip = 300 * time.Millisecond

// method is a playbook to time. A peer has no target, so it runs once.
type method struct {
	name, playbook string
	peer           bool
}

// delayed is one method's runs, with and without the delay.
type delayed struct {
	near, far []float64
	// traffic is that of the last run with the delay.
	traffic traffic
}

const delayedHeader = "| Method | No delay | 300 ms | More | Requests | Round trips in a row |\n|---|---|---|---|---|---|\n"

func (d delayed) row(name string) string {
	return fmt.Sprintf("| %s | %.1f s | %.1f s | %.1f s | %d | %d |\n",
		name, median(d.near), median(d.far), median(d.far)-median(d.near), d.traffic.requests(), len(d.traffic.inARow()))
}

// withAndWithoutDelay has both kinds of run go through a link, so that its own cost cancels out.
func withAndWithoutDelay(t *testing.T, lab *labtest.Lab, m method, run func(kubeconfig string) (seconds float64)) (d delayed) {
	t.Helper()

	near, far, count := newLink(t, lab, 0), newLink(t, lab, roundTrip), rounds()
	if m.peer {
		count = 1
	}

	for range count {
		d.near, d.far = append(d.near, run(near.kubeconfig)), append(d.far, run(far.kubeconfig))
		d.traffic = far.take()
	}

	t.Logf("%s: no delay %.1f, delayed %.1f", m.name, d.near, d.far)

	return d
}

func TestDelayedReboot(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{Scenario: `{format: 1, controlPlanes: 1, workers: 2}`})

	lab.Kubectl(t, "cordon", "w2")
	deploy(t, lab, 3, 4, false)
	lab.Kubectl(t, "uncordon", "w2")

	// Each run takes the worker that has all the pods.
	table, full, spare := delayedHeader, "w1", "w2"

	for _, m := range []method{
		{"rolling_reboot", "playbooks/rolling_reboot.yml", false},
		{"k8s_drain, talosctl, a polled wait", "tests/benchmarks/shell_reboot.yml", true},
	} {
		t.Run(m.name, func(t *testing.T) {
			runs := withAndWithoutDelay(t, lab, m, func(kubeconfig string) float64 {
				mark := lab.Mark(t)
				seconds, output := play(t, lab, m.playbook, args{"kubeconfig": kubeconfig, "talos_nodes": []args{{"name": full, "ip": lab.Node(t, full)}}})

				require.Zero(t, output.Code, output.String())
				require.Equal(t, []string{"boot " + full}, lab.Journal(t).Since(mark).Of(journal.Boot).Lines())

				if !m.peer {
					lab.RequireCleanAuditSince(t, mark)
				}

				awaitPods(t, lab, 12)
				full, spare = spare, full

				return seconds
			})

			if table += runs.row(m.name); !m.peer {
				publish(t, "delayed-reboot.txt", runs.traffic.trace())
			}
		})
	}

	publish(t, "delayed-reboot.md", table)
}

// TestDelayedDrain moves 31 pods that are of one Deployment under one budget, or of eleven with none.
func TestDelayedDrain(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{Scenario: `{format: 1, controlPlanes: 1, workers: 2, addons: false}`})
	table := delayedHeader

	for _, work := range []struct {
		name, budget string
		replicas     []int
	}{
		{"one budget", "50%", []int{31}},
		{"ten budgets", "1", []int{3, 3, 3, 3, 3, 3, 3, 3, 3, 4}},
		{"no budget", "", []int{10, 10, 11}},
	} {
		lab.Kubectl(t, "cordon", "w2")
		deployEach(t, lab, work.budget, work.replicas)
		lab.Kubectl(t, "uncordon", "w2")

		full, spare := "w1", "w2"

		for _, m := range []method{{"k8s_safe_drain", "tests/benchmarks/safe_drain.yml", false}, {"kubectl drain", "", true}} {
			name := m.name + ", " + work.name

			t.Run(name, func(t *testing.T) {
				runs := withAndWithoutDelay(t, lab, m, func(kubeconfig string) float64 {
					seconds := drainThrough(t, lab, m, kubeconfig, full)

					awaitPods(t, lab, 31)
					lab.Kubectl(t, "uncordon", full)
					full, spare = spare, full

					return seconds
				})

				if table += runs.row(name); !m.peer {
					publish(t, "delayed-drain, "+work.name+".txt", runs.traffic.trace())
				}
			})
		}

		lab.Kubectl(t, "delete", "-n", "bench", "deployments,poddisruptionbudgets", "--all", "--wait=false")
		awaitPods(t, lab, 0)
	}

	publish(t, "delayed-drain.md", table)
}

func drainThrough(t *testing.T, lab *labtest.Lab, m method, kubeconfig, node string) (seconds float64) {
	t.Helper()

	var output labtest.Output

	if m.peer {
		began := time.Now()
		output = lab.Run(t, "kubectl", "drain", node, "--kubeconfig", kubeconfig, "--ignore-daemonsets", "--delete-emptydir-data", "--timeout=300s")
		seconds = time.Since(began).Seconds()
	} else {
		seconds, output = play(t, lab, m.playbook, args{"kubeconfig": kubeconfig, "node": node, "careful": true})
	}

	require.Zero(t, output.Code, output.String())
	require.Empty(t, lab.Kubectl(t, "get", "pods", "-n", "bench", "--field-selector", "spec.nodeName="+node, "-o", "name"))

	return seconds
}
