package removal_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/removal"
)

func listed(name string) removal.Target {
	return removal.Target{Node: cluster.Node{Member: cluster.Member{Name: name, ControlPlane: name[0] == 'c', Object: &corev1.Node{}}}}
}

func gone(name string) removal.Target {
	return removal.Target{Node: cluster.Node{Member: cluster.Member{Name: name}, Err: errors.New("no answer")}}
}

func planOf(openTarget string, order []string, targets ...removal.Target) removal.Plan {
	base := maintenance.Plan{Operation: removal.Kind, OpenTarget: openTarget}
	if openTarget != "" {
		base.OpenOperation = removal.Kind
	}

	return removal.PlanOf(base, targets, order, removal.Options{DeleteNode: true})
}

func TestARemovalIsOneWaveForEachNodeThatIsLeft(t *testing.T) {
	plan := planOf("", nil, listed("w2"), gone("w9"), listed("cp3"))

	assert.Equal(t, "w2,w9,cp3", plan.Target)
	assert.Equal(t, []string{"w2", "w9", "cp3"}, plan.Exclude)
	assert.Equal(t, map[string]removal.Removal{"w2": {Node: "w2"}, "cp3": {Node: "cp3", Snapshot: true}}, plan.Removals)
	assert.Equal(t, []string{"etcd_unhealthy:w2", "etcd_unhealthy:cp3"}, plan.StartAccept)

	waves := plan.Passes[0].Waves
	require.Len(t, waves, 2)
	assert.Equal(t, []string{"etcd_unhealthy:cp3"}, waves[0].Accept, "only a member that has yet to go is excused")
	assert.Empty(t, waves[1].Accept)
}

func TestAnEarlierOrderIsKeptAndTheTargetWithIt(t *testing.T) {
	plan := planOf("", []string{"w3", "w1"}, listed("w1"), listed("w2"), listed("w3"))

	assert.Equal(t, []string{"w3", "w1", "w2"}, plan.Passes[0].Order)
	assert.Equal(t, "w1,w2,w3", plan.Target)
}

func TestARemovalThatEndedBeforeItsLastGatesIsPending(t *testing.T) {
	assert.False(t, planOf("", nil, gone("w3")).Pending)
	assert.False(t, planOf("w4", nil, gone("w3")).Pending)
	assert.True(t, planOf("w3", nil, gone("w3")).Pending)

	address := gone("192.0.2.3")
	address.Address = address.Name

	byAddress := planOf("w3", nil, address)
	assert.Equal(t, []any{true, "w3"}, []any{byAddress.Pending, byAddress.Target})
}

func TestAMachineThatTheClusterDoesNotListIsFoundAgainByItsAddress(t *testing.T) {
	stray := removal.Target{Node: cluster.Node{Member: cluster.Member{Name: "w7", Address: "192.0.2.7"}}}

	assert.Equal(t, "192.0.2.7", planOf("", nil, stray).Removals["w7"].Node)
}
