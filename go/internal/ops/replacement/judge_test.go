package replacement_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/ops/replacement"
)

const address = "192.0.2.3"

type clusterState = replacement.State

// change alters a state of a sound cluster in which nothing is left of cp3.
type change func(s *clusterState)

func journal(stage replacement.Stage) *replacement.Journal {
	return &replacement.Journal{
		Stage: stage, Name: "cp3", Address: address, ControlPlane: true, Storage: []string{"w1"},
		Old: replacement.Identifiers{Installation: "old", MachineID: "old", MemberID: "old"},
	}
}

func see(changes ...change) clusterState {
	var s clusterState

	s.Machine.Err, s.Etcd.Listed = errors.New("no answer"), true

	for i, name := range []string{"cp1", "cp2", "w1", "w2"} {
		registered(name, name, fmt.Sprint("192.0.2.1", i))(&s)
	}

	s.Etcd.Members = []etcd.Member{{ID: "1", Node: "cp1", Leader: true, Healthy: true}, {ID: "2", Node: "cp2", Healthy: true}}

	for _, apply := range changes {
		apply(&s)
	}

	return s
}

func registered(name, machineID, at string) change {
	return func(s *clusterState) {
		node := &corev1.Node{Status: corev1.NodeStatus{
			NodeInfo:   corev1.NodeSystemInfo{MachineID: machineID, BootID: "boot"},
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		}}
		s.Nodes = append(s.Nodes, cluster.Member{Name: name, Address: at, Addresses: []string{at}, ControlPlane: name[0] == 'c', Object: node})
	}
}

func answers(name, installation string) change {
	return func(s *clusterState) {
		s.Machine = cluster.Node{Member: cluster.Member{Name: name, ControlPlane: true}, Status: cluster.Status{Ready: true}, BootID: "boot"}
		s.Installation = installation
	}
}

func inEtcd(id string, learner bool) change {
	return func(s *clusterState) {
		s.Etcd.Members = append(s.Etcd.Members, etcd.Member{ID: id, Node: "cp3", Learner: learner, Alive: true, Healthy: true})
	}
}

func unconfigured(s *clusterState) { s.Unconfigured = true }

func notReady(index int) change {
	return func(s *clusterState) { s.Nodes[index].Object.Status.Conditions = nil }
}

func blockers(findings []finding.Finding) (codes []string) {
	for _, f := range finding.Blockers(findings) {
		codes = append(codes, fmt.Sprint(f.Code, ":", f.Node))
	}

	return codes
}

func TestNoSignOfANewMachineIsEverOverruled(t *testing.T) {
	for _, stage := range []replacement.Stage{replacement.TakingOut, replacement.Out, replacement.Recreating, replacement.Recreated} {
		for sign, shows := range map[string]change{
			"it answers": answers("cp3", "new"), "it has a Node": registered("cp3", "new", "192.0.2.99"), "it is in etcd": inEtcd("new", true),
		} {
			assert.Equal(t, replacement.Join, journal(stage).Next(see(shows)), "%s, and %s", stage, sign)
		}
	}
}

func TestNext(t *testing.T) {
	for name, c := range map[string]struct {
		stage replacement.Stage
		state clusterState
		want  replacement.Next
	}{
		"a take-out that was cut off goes on":            {replacement.TakingOut, see(), replacement.TakeOut},
		"once it is out, the machine is made anew":       {replacement.Out, see(), replacement.Recreate},
		"even if the old one waits in maintenance mode":  {replacement.Out, see(unconfigured), replacement.Recreate},
		"a recreation with nothing to show is repeated":  {replacement.Recreating, see(), replacement.Recreate},
		"one whose machine waits for a config is not":    {replacement.Recreating, see(unconfigured), replacement.Join},
		"one that ended is never repeated":               {replacement.Recreated, see(), replacement.Join},
		"an old machine that is back is taken out again": {replacement.Recreating, see(answers("cp3", "old")), replacement.TakeOut},
		"so is its Node": {replacement.Out, see(registered("cp3", "old", address)), replacement.TakeOut},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, journal(c.stage).Next(c.state)) })
	}
}

func TestStopConditions(t *testing.T) {
	duplicate, wrong := []string{"duplicate_identity:cp3"}, []string{"unexpected_identity:cp3"}

	for name, c := range map[string]struct {
		state clusterState
		want  []string
	}{
		"the right machine passes":      {see(answers("cp3", "new"), registered("cp3", "new", address), inEtcd("new", false)), nil},
		"the old machine":               {see(answers("cp3", "old")), duplicate},
		"a clone of another node":       {see(registered("cp3", "w1", address)), duplicate},
		"two members of its name":       {see(inEtcd("a", false), inEtcd("b", true)), duplicate},
		"another name":                  {see(answers("talos-x1z", "new")), wrong},
		"another address":               {see(registered("cp3", "new", "192.0.2.99")), wrong},
		"another role":                  {see(answers("cp3", "new"), func(s *clusterState) { s.Machine.ControlPlane = false }), wrong},
		"a second control plane node":   {see(func(s *clusterState) { s.Etcd.Members[1].Healthy = false }), []string{"other_node_down:cp2"}},
		"a storage node":                {see(notReady(2)), []string{"other_node_down:w1"}},
		"one that has only just died":   {see(func(s *clusterState) { s.Silent = []string{"w1"} }), []string{"other_node_down:w1"}},
		"but not a worker without data": {see(notReady(3)), nil},
		"a lost leader":                 {see(func(s *clusterState) { s.Etcd.Members[0].Leader = false }), []string{"quorum_lost:"}},
	} {
		t.Run(name, func(t *testing.T) {
			j := journal(replacement.Recreated)
			assert.Equal(t, c.want, blockers(append(j.OthersDown(c.state, true), j.JudgeIdentity(c.state)...)))
		})
	}

	t.Run("before the start, any node that is down stops it", func(t *testing.T) {
		assert.Equal(t, []string{"other_node_down:w2"}, blockers(journal("").OthersDown(see(notReady(3)), false)))
	})
}

func TestAReadyNodeIsNotEnough(t *testing.T) {
	j, up, node := journal(replacement.Recreated), answers("cp3", "new"), registered("cp3", "new", address)

	assert.Contains(t, j.Awaited(see(up, node, inEtcd("new", true))), "still a learner")
	assert.Contains(t, j.Awaited(see(up, node, inEtcd("new", false), func(s *clusterState) { s.Machine.BootID = "later" })), "not later")
	assert.Empty(t, j.Awaited(see(up, node, inEtcd("new", false))))
}

func TestAnInterruptedRecreationStopsOnlyAMachineThatNothingWouldConfigure(t *testing.T) {
	cutOff := journal(replacement.Recreating)
	stranded := []finding.Finding{cutOff.Interrupted(true)}

	assert.Empty(t, blockers([]finding.Finding{cutOff.Interrupted(false)}))
	assert.Equal(t, []string{"recreation_cut_off:cp3"}, blockers(stranded))
	assert.Empty(t, blockers(finding.Policy{Accept: []string{"recreation_cut_off"}}.Apply(stranded)))
}
