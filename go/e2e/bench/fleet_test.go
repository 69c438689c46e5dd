//go:build bench

package bench_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

// TestFleet counts the waves and evictions of a rolling reboot. Each size gets a lab of its own, since a roll leaves the pods unevenly spread.
func TestFleet(t *testing.T) {
	const workers, deployments, replicas = 16, 16, 8

	table := "| batch_size | Worker waves | Evictions per pod | Whole run |\n|---|---|---|---|\n"

	for _, size := range []string{"auto", "100%", "1"} {
		t.Run(size, func(t *testing.T) {
			lab := labtest.Start(t, labtest.Options{
				Scenario: fmt.Sprintf(`{format: 1, controlPlanes: 1, workers: %d, rebootTime: 4s, defaults: {capacity: {cpu: "8"}}}`, workers),
			})
			deployRequesting(t, lab, "2", slices.Repeat([]int{replicas}, deployments), "{cpu: 250m}")

			mark := lab.Mark(t)
			seconds, output := play(t, lab, "playbooks/rolling_reboot.yml", args{"rolling_reboot_batch_size": size})

			require.Zero(t, output.Code, output.String())
			require.Len(t, lab.Journal(t).Since(mark).Of(journal.Boot), 1+workers)
			lab.RequireCleanAuditSince(t, mark)
			awaitPods(t, lab, deployments*replicas)

			waves, evictions := countWaves(lab.Journal(t).Since(mark))
			table += fmt.Sprintf("| %s | %d %v | %.2f | %.0f s |\n", size, len(waves), waves, float64(evictions)/(deployments*replicas), seconds)

			publish(t, "fleet-"+size+".txt", output.String())
		})
	}

	publish(t, "fleet.md", table)
}

// countWaves reads the sizes of the workers' waves from the cordons, and counts the evictions in the namespace bench.
func countWaves(entries labtest.Entries) (waves []int, evictions int) {
	cordoned := 0

	for _, entry := range entries {
		switch {
		case entry.Action == journal.Evict && strings.HasPrefix(entry.Object, "bench/"):
			evictions++
		case !strings.HasPrefix(entry.Node, "w"):
		case entry.Action == journal.Uncordon:
			cordoned--
		case entry.Action == journal.Cordon:
			if cordoned++; cordoned == 1 {
				waves = append(waves, 0)
			}

			waves[len(waves)-1]++
		}
	}

	return waves, evictions
}
