package lab_test

import (
	"slices"
	"testing"

	"github.com/siderolabs/talos/pkg/machinery/api/common"
	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

// members waits out an election.
func members(t *testing.T, lab *labtest.Lab, name string) map[string]*machineapi.EtcdMember {
	t.Helper()
	n, byName := dial(t, lab, name), map[string]*machineapi.EtcdMember{}
	labtest.Eventually(t, "the member list of "+name, func() bool {
		reply, err := n.EtcdMemberList(n.ctx, &machineapi.EtcdMemberListRequest{QueryLocal: true})
		if err != nil {
			return false
		}
		for _, member := range reply.GetMessages()[0].GetMembers() {
			byName[member.GetHostname()] = member
		}
		return true
	})
	return byName
}

func (n *node) etcdStatus() *machineapi.EtcdMemberStatus {
	n.t.Helper()
	reply, err := n.EtcdStatus(n.ctx, empty)
	require.NoError(n.t, err)
	return reply.GetMessages()[0].GetMemberStatus()
}

func TestEtcdNeedsCareOnDemand(t *testing.T) {
	lab := fleet.Get(t)
	n := dial(t, lab, "cp1")

	for _, kind := range []string{"truncated-snapshot", "corrupt-snapshot"} {
		lab.Fault(t, "cp1", kind)
		snapshot, err := collect(n.EtcdSnapshot(n.ctx, &machineapi.EtcdSnapshotRequest{}))
		require.NoError(t, err)
		assert.Equal(t, 32, len(snapshot)%512, "the size gives nothing away")
		assert.False(t, whole(snapshot), kind)
		lab.ClearFault(t, "cp1", kind)
	}

	lab.Fault(t, "cp1", "etcd-bloat", "4")
	labtest.Eventually(t, "unused space", func() bool {
		status := n.etcdStatus()
		return status.GetDbSize()-status.GetDbSizeInUse() > 3<<20
	})
	bloated := n.etcdStatus().GetDbSize()
	require.NoError(t, errorOf(n.EtcdDefragment(n.ctx, empty)))
	assert.Less(t, n.etcdStatus().GetDbSize(), bloated-2<<20)

	lab.Fault(t, "cp1", "etcd-alarm")
	cleared, err := n.EtcdAlarmDisarm(n.ctx, empty)
	require.NoError(t, err)
	assert.Equal(t, machineapi.EtcdMemberAlarm_NOSPACE, cleared.GetMessages()[0].GetMemberAlarms()[0].GetAlarm())

	lab.Fault(t, "cp1", "take-leadership")
	reply, err := n.EtcdForfeitLeadership(n.ctx, &machineapi.EtcdForfeitLeadershipRequest{})
	require.NoError(t, err)
	assert.Equal(t, members(t, lab, "cp1")[reply.GetMessages()[0].GetMember()].GetId(), n.etcdStatus().GetLeader())
}

func TestAReplacementTakesItsNamesakesPlaceAsALearner(t *testing.T) {
	lab := fleet.Get(t)
	old, address, mark := members(t, lab, "cp1")["cp3"].GetId(), lab.Node(t, "cp3"), lab.Mark(t)
	lab.Fault(t, "cp3", "never-promoted")
	lab.Fault(t, "cp3", "new-address")
	lab.Replace(t, "cp3")
	lab.WaitJournalSince(t, mark, labtest.Is(journal.JoinEtcd, "cp3"))
	labtest.Eventually(t, "the learner to start", func() bool { return members(t, lab, "cp1")["cp3"].GetIsLearner() })
	assert.NotEqual(t, address, lab.Node(t, "cp3"))

	lab.ClearFault(t, "cp3", "never-promoted")
	lab.WaitReady(t)
	after := members(t, lab, "cp3")
	assert.Len(t, after, 3)
	assert.NotEqual(t, old, after["cp3"].GetId())
	assert.False(t, after["cp3"].GetIsLearner())
}

// This test has a lab of its own, because it destroys it.
func TestALostQuorumStopsKubernetesUntilASnapshotIsRecovered(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{ControlPlanes: 3})
	lab.Kubectl(t, "create", "configmap", "before")
	n := dial(t, lab, "cp1")
	snapshot, err := collect(n.EtcdSnapshot(n.ctx, &machineapi.EtcdSnapshotRequest{}))
	require.NoError(t, err)
	lab.Kubectl(t, "create", "configmap", "after")

	removed := &machineapi.EtcdRemoveMemberByIDRequest{MemberId: members(t, lab, "cp1")["cp3"].GetId()}
	lab.Fault(t, "cp3", "power-off")
	labtest.Eventually(t, "the removal of a dead member", func() bool { return errorOf(n.EtcdRemoveMemberByID(n.ctx, removed)) == nil })
	lab.Fault(t, "cp3", "power-on")
	labtest.Eventually(t, "the removed member to give up", func() bool {
		return slices.Contains(serviceStates(t, lab, "cp3", "etcd"), "Failed")
	})

	lab.Fault(t, "cp2", "power-off")
	assert.NotZero(t, lab.Run(t, "kubectl", "create", "configmap", "during", "--request-timeout", "1s").Code)

	restart(t, lab, "cp1", wipe("EPHEMERAL"))
	n = dial(t, lab, "cp1")
	require.NoError(t, errorOf(n.Bootstrap(n.ctx, &machineapi.BootstrapRequest{RecoverEtcd: true})))
	labtest.Eventually(t, "a recovery without a snapshot to fail", func() bool { return slices.Contains(serviceStates(t, lab, "cp1", "etcd"), "Failed") })
	upload, err := n.EtcdRecover(n.ctx)
	require.NoError(t, err)
	require.NoError(t, upload.Send(&common.Data{Bytes: []byte(snapshot)}))
	require.NoError(t, errorOf(upload.CloseAndRecv()))
	require.NoError(t, errorOf(n.Bootstrap(n.ctx, &machineapi.BootstrapRequest{RecoverEtcd: true})))
	lab.Replace(t, "cp2")
	lab.Fault(t, "cp3", "power-off")
	lab.WaitReady(t)

	assert.Len(t, members(t, lab, "cp2"), 2)
	assert.Equal(t, "configmap/before\n", lab.Kubectl(t, "get", "configmaps", "before", "after", "--ignore-not-found", "-o", "name"))
}

func serviceStates(t *testing.T, lab *labtest.Lab, name, service string) (states []string) {
	t.Helper()
	n := dial(t, lab, name)
	reply, err := n.ServiceList(n.ctx, empty)
	require.NoError(t, err)
	for _, info := range reply.GetMessages()[0].GetServices() {
		for _, event := range info.GetEvents().GetEvents() {
			if info.GetId() == service {
				states = append(states, event.GetState())
			}
		}
	}
	return states
}
