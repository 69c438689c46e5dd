package replacement_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/replacement"
)

func planOf(next replacement.Next, resumed bool) replacement.Plan {
	return replacement.PlanOf(maintenance.Plan{Operation: replacement.Kind, Target: "cp3"},
		replacement.Result{Name: "cp3", Next: next, Resumed: resumed, Nodes: []maintenance.Outcome{{Name: "cp3"}}})
}

func TestAReplacementIsOneWaveOfTheStepsThatAreLeft(t *testing.T) {
	fresh := planOf(replacement.TakeOut, false)
	assert.Equal(t, []replacement.Next{"take_out", "recreate", "join"}, fresh.Remaining)
	assert.True(t, fresh.Passes[0].Waves[0].Reboots)

	resumed := planOf(replacement.Join, true)
	assert.Equal(t, []replacement.Next{"join"}, resumed.Remaining)
	assert.False(t, resumed.Passes[0].Waves[0].Reboots, "the new machine is not drained for a hook")

	assert.False(t, planOf(replacement.Nothing, false).Pending)
}

func TestOnlyAResumedReplacementIsExcusedWhatTheMissingNodeBreaks(t *testing.T) {
	assert.Equal(t, []string{"etcd_unhealthy:cp3"}, planOf(replacement.TakeOut, false).StartAccept)
	assert.Subset(t, planOf(replacement.Recreate, true).StartAccept, []string{"gate_failed", "dns_not_ready"})
	assert.NotContains(t, planOf(replacement.Recreate, true).StartAccept, "quorum_lost")
}
