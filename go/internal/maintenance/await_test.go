package maintenance

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance/lock"
	"daytwo.talos/internal/maintenance/operation"
)

// scriptedNode is in each state for a minute, and stays in the last.
type scriptedNode struct {
	began  time.Time
	states []cluster.Node
}

func (n scriptedNode) read(context.Context) cluster.Node {
	return n.states[min(int(time.Since(n.began)/time.Minute), len(n.states)-1)]
}

func (scriptedNode) awaitChange(ctx context.Context, _ cluster.Status) bool {
	return wait.Pause(ctx, time.Second)
}

func (scriptedNode) doubt(_ context.Context, node cluster.Node) string {
	if node.BootID == "on trial" {
		return "and may still fall back"
	}

	return ""
}

func TestFollowingANodeToItsNextBoot(t *testing.T) {
	type states = []cluster.Node

	ready := func(boot string) cluster.Node {
		return cluster.Node{BootID: boot, Status: cluster.Status{Stage: "running", Ready: true}}
	}

	var (
		leaving = cluster.Node{BootID: "old", Status: cluster.Status{Stage: "upgrading"}}
		away    = cluster.Node{Err: finding.Failf(finding.Unreachable, "no answer")}
		booting = cluster.Node{BootID: "new", Status: cluster.Status{Stage: "booting"}}
		refused = cluster.Node{Err: finding.Failf(finding.Credentials, "expired")}
	)

	for name, c := range map[string]struct {
		states states
		until  Phase
		err    error
		took   time.Duration
		boot   string
	}{
		"it comes back":                       {states{leaving, away, booting, ready("new")}, Ready, nil, 3 * time.Minute, "new"},
		"a repair needs only the boot":        {states{away, booting}, Booted, nil, time.Minute, "new"},
		"a boot that may fall back is no end": {states{ready("on trial"), away, ready("fallback")}, Ready, nil, 2 * time.Minute, "fallback"},
		"it keeps running":                    {states{ready("old")}, Ready, talos.ErrNoEffect, startTimeout, "old"},
		"silence is not taken for a reboot":   {states{away, ready("old")}, Ready, talos.ErrNoEffect, time.Minute + startTimeout, "old"},
		"it never returns":                    {states{leaving, away}, Ready, context.DeadlineExceeded, 5 * time.Minute, "old"},
		"it is back just at the deadline":     {states{away, away, away, away, away, ready("new")}, Ready, nil, 5 * time.Minute, "new"},
		"the credentials stop working":        {states{away, refused}, Ready, refused.Err, time.Minute, ""},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				node := scriptedNode{began: time.Now(), states: c.states}
				waiting := returnWait{
					watcher: node, tracker: &progress.Tracker{}, disruption: operation.Disruption{Node: "w1", BootID: "old"},
					until: c.until, timeout: 5 * time.Minute, startTimeout: startTimeout,
				}

				require.ErrorIs(t, waiting.run(t.Context()), c.err)
				assert.Equal(t, c.took, time.Since(node.began))
				assert.Equal(t, c.boot, waiting.last.BootID)
			})
		})
	}
}

func TestACallIsMadeOnlyIfNothingChangedSinceTheDrain(t *testing.T) {
	ours := operation.Disruption{Node: "w1", BootID: "old", Since: time.Unix(1, 0)}
	later := operation.Disruption{Node: "w1", BootID: "old", Since: time.Unix(2, 0)}
	cordoned := &corev1.Node{Spec: corev1.NodeSpec{Unschedulable: true}}

	judge := func(recorded operation.Disruption, drained *corev1.Node, boot string) error {
		return stillOurs(ours, operation.Record{Disruptions: []operation.Disruption{recorded}}, drained, boot)
	}

	require.NoError(t, judge(ours, cordoned, "old"))
	require.NoError(t, judge(ours, nil, "old"), "a node that was not drained has no cordon")
	require.ErrorContains(t, judge(ours, &corev1.Node{}, "old"), "was uncordoned")
	require.ErrorContains(t, judge(ours, cordoned, "new"), "rebooted by someone else")
	assert.Equal(t, lock.Lost, finding.Reason(judge(later, cordoned, "old")))
}
