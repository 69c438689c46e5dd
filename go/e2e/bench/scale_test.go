//go:build bench

package bench_test

import (
	"fmt"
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
