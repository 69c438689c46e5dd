//go:build long

package upgrade_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestFleetInBatches(t *testing.T) {
	var zones []string
	for i := 1; i <= 20; i++ {
		zones = append(zones, fmt.Sprintf("w%d: {zone: zone-%d}", i, i%2))
	}

	s := start(t, labtest.Options{Scenario: "{format: 1, controlPlanes: 3, workers: 20, talos: v1.8.3, rebootTime: 1s, nodes: {" + strings.Join(zones, ", ") + "}}"})

	for name, rule := range map[string]string{"web": "maxUnavailable: 25%", "api": "minAvailable: 5", "queue": "maxUnavailable: 1"} {
		s.deploy(t, name, 8, "", "")
		s.budget(t, name, rule)
	}

	s.step(t, "batches of a quarter keep every budget, and never span two zones", func(t *testing.T) {
		budgets, err := s.Kube(t).PolicyV1().PodDisruptionBudgets("").Watch(t.Context(), metav1.ListOptions{})
		require.NoError(t, err)

		breaches := make(chan []string)

		go func() {
			var seen []string

			for event := range budgets.ResultChan() {
				if budget, ok := event.Object.(*policyv1.PodDisruptionBudget); ok && budget.Status.CurrentHealthy < budget.Status.DesiredHealthy {
					seen = append(seen, budget.Namespace)
				}
			}

			breaches <- seen
		}()

		s.Playbook(t, upgradePlaybook, args{"talos_version": "v1.9.6", "rolling_upgrade_batch_size": "25%"}).OK(t)
		budgets.Stop()
		assert.Empty(t, <-breaches)

		var (
			out  []string
			most int
		)

		for _, entry := range s.Journal(t).Since(s.mark).Of(journal.Cordon, journal.Uncordon) {
			if out = slices.DeleteFunc(out, func(node string) bool { return node == entry.Node }); entry.Action == journal.Cordon {
				out = append(out, entry.Node)
			}

			most = max(most, len(out))

			for _, node := range out {
				assert.Equal(t, node[len(node)-1]%2, out[0][len(out[0])-1]%2, "%v span two zones", out)
			}
		}

		assert.Equal(t, 5, most)
		assert.Len(t, s.did(t, journal.Boot), 23)
		s.requireRunning(t, "v1.9.6", "cp1", "w1", "w20")
		s.requireNothingLeft(t)
	})
}
