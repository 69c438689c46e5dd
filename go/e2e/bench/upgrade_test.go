//go:build bench

package bench_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

type span struct{ from, to time.Time }

// covered is the time within whole that at least one of the spans covers.
func covered(whole span, spans []span) float64 {
	slices.SortFunc(spans, func(a, b span) int { return a.from.Compare(b.from) })

	var total time.Duration

	for _, s := range spans {
		if s.to.After(whole.to) {
			s.to = whole.to
		}

		if s.from.Before(whole.from) {
			s.from = whole.from
		}

		if s.to.After(s.from) {
			total, whole.from = total+s.to.Sub(s.from), s.to
		}
	}

	return total.Seconds()
}

const podStartTime = 2 * time.Second

func TestRollingUpgrade(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{
		Scenario: fmt.Sprintf(`{format: 1, controlPlanes: 3, workers: 2, talos: v1.9.0, vip: true, rebootTime: 2s, podStartTime: %s, podStopTime: 1s}`, podStartTime),
	})

	// There are no budgets, since k8s_drain would fail on them.
	deploy(t, lab, 3, 4, false)

	nodes := listNodes(t, lab)
	playbooks := []string{"tests/benchmarks/shell_upgrade.yml", "playbooks/rolling-upgrade.yml"}
	totals, beyond, beyondRestarts, patch := make([][]float64, 2), make([][]float64, 2), make([][]float64, 2), 0

	for range rounds() {
		for i, playbook := range playbooks {
			patch++

			mark := lab.Mark(t)
			run := upgradeOnce(t, lab, playbook, labtest.Args{"talos_nodes": nodes, "talos_version": fmt.Sprint("v1.9.", patch)})

			// The other method takes no lock and hands no leadership over.
			if i > 0 {
				lab.RequireCleanAuditSince(t, mark)
			}

			totals[i] = append(totals[i], run.beyond())
			beyond[i] = append(beyond[i], run.beyond(run.reboots, run.newPods))
			beyondRestarts[i] = append(beyondRestarts[i], run.beyond(run.reboots, run.newPods, run.restarts))

			awaitPods(t, lab, 12)
		}
	}

	t.Logf("whole %.1f, beyond %.1f, beyond restarts too %.1f", totals, beyond, beyondRestarts)

	table := "| Method | Whole run | Beyond reboots and new pods | Beyond restarted pods too |\n|---|---|---|---|\n"
	for i, method := range []string{"k8s_drain, talosctl, a polled wait", "rolling_upgrade"} {
		table += fmt.Sprintf("| %s | %.1f s | %.1f s | %.1f s |\n", method, median(totals[i]), median(beyond[i]), median(beyondRestarts[i]))
	}

	ratio := func(samples [][]float64) float64 { return median(samples[1]) / median(samples[0]) }

	publish(t, "upgrade.md", table+fmt.Sprintf("| Ratio | %.2f | %.2f | %.2f |\n", ratio(totals), ratio(beyond), ratio(beyondRestarts)))
}

// timeline is a run, and the times in it that the lab's script decides.
type timeline struct {
	whole span
	// reboots last from an upgrade call until the node is ready.
	reboots []span
	// newPods last from a pod's binding until it is Ready, and restarts are the starts of pods that stayed on a node through its reboot.
	newPods, restarts []span
}

func (r timeline) beyond(scripted ...[]span) float64 {
	return r.whole.to.Sub(r.whole.from).Seconds() - covered(r.whole, slices.Concat(scripted...))
}

func upgradeOnce(t *testing.T, lab *labtest.Lab, playbook string, vars labtest.Args) (run timeline) {
	t.Helper()

	starting, lapsed, mark := map[types.UID]time.Time{}, map[types.UID]bool{}, lab.Mark(t)

	stop := observe(t, lab, "", func(pods []*corev1.Pod) {
		now := time.Now()

		for _, pod := range pods {
			bound, isNew := starting[pod.UID]

			switch {
			case !isNew && pod.Spec.NodeName != "" && pod.Status.Phase == corev1.PodPending:
				starting[pod.UID] = now
			case isNew && kube.PodReady(pod):
				run.newPods = append(run.newPods, span{bound, now})
				delete(starting, pod.UID)
			case !isNew && !kube.PodReady(pod) && pod.Status.Phase == corev1.PodRunning:
				lapsed[pod.UID] = true
			case lapsed[pod.UID] && kube.PodReady(pod):
				run.restarts = append(run.restarts, span{now.Add(-podStartTime), now})
				delete(lapsed, pod.UID)
			}
		}
	})

	total, output := play(t, lab, playbook, vars)
	ended := time.Now()
	run.whole = span{ended.Add(-time.Duration(total * float64(time.Second))), ended}

	require.Zero(t, output.Code, output.String())
	awaitPods(t, lab, 12)
	stop()

	entries := lab.Journal(t).Since(mark)
	require.Len(t, entries.Of(journal.Boot), 5)

	for _, call := range entries.Of(journal.Upgrade) {
		run.reboots = append(run.reboots, span{call.Time, entries.Since(call.Seq).On(call.Node).Of(journal.Ready)[0].Time})
	}

	return run
}
