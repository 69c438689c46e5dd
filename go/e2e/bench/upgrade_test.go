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

func TestRollingUpgrade(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{
		Scenario: `{format: 1, controlPlanes: 3, workers: 2, talos: v1.9.0, vip: true, rebootTime: 2s, podStartTime: 2s, podStopTime: 1s}`,
	})

	// There are no budgets, since k8s_drain would fail on them.
	deploy(t, lab, 3, 4, false)

	var nodes []labtest.Args
	for _, node := range lab.Nodes(t) {
		nodes = append(nodes, labtest.Args{"name": node.Name, "ip": lab.Node(t, node.Name)})
	}

	playbooks := []string{"tests/benchmarks/shell_upgrade.yml", "playbooks/rolling-upgrade.yml"}
	totals, beyond, patch := make([][]float64, 2), make([][]float64, 2), 0

	for range rounds() {
		for i, playbook := range playbooks {
			patch++

			total, scripted := upgradeOnce(t, lab, playbook, labtest.Args{"talos_nodes": nodes, "talos_version": fmt.Sprint("v1.9.", patch)})
			totals[i], beyond[i] = append(totals[i], total), append(beyond[i], total-scripted)

			awaitPods(t, lab, 12)
		}
	}

	publish(t, "upgrade.md", fmt.Sprintf(`| Method | Whole run | Beyond reboots and pod starts |
|---|---|---|
| k8s_drain, talosctl, a polled wait | %.1f s | %.1f s |
| rolling_upgrade | %.1f s | %.1f s |
`, median(totals[0]), median(beyond[0]), median(totals[1]), median(beyond[1])))
}

// upgradeOnce returns the run's time, and the part of it in which a node was on its way from the upgrade call to ready or a pod was starting.
func upgradeOnce(t *testing.T, lab *labtest.Lab, playbook string, vars labtest.Args) (total, scripted float64) {
	t.Helper()

	var spans []span

	starting, mark := map[types.UID]time.Time{}, lab.Mark(t)

	stop := observe(t, lab, "", func(pods []*corev1.Pod) {
		for _, pod := range pods {
			// A pod that stays on a rebooting node is starting only once that node is back, and no tool is credited with it.
			since, known := starting[pod.UID]

			switch {
			case !known && pod.Spec.NodeName != "" && pod.Status.Phase == corev1.PodPending:
				starting[pod.UID] = time.Now()
			case known && !since.IsZero() && serving(pod):
				spans, starting[pod.UID] = append(spans, span{since, time.Now()}), time.Time{}
			}
		}
	})

	total, output := play(t, lab, playbook, vars)
	ended := time.Now()

	require.Zero(t, output.Code, output.String())
	awaitPods(t, lab, 12)
	stop()

	entries := lab.Journal(t).Since(mark)
	require.Len(t, entries.Of(journal.Boot), 5)

	for _, call := range entries.Of(journal.Upgrade) {
		spans = append(spans, span{call.Time, entries.Since(call.Seq).On(call.Node).Of(journal.Ready)[0].Time})
	}

	return total, covered(span{ended.Add(-time.Duration(total * float64(time.Second))), ended}, spans)
}
