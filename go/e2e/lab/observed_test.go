package lab_test

import (
	"crypto/sha256"
	"io"
	"testing"

	cosiapi "github.com/cosi-project/runtime/api/v1alpha1"
	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
)

// The expectations in this file and in config_test.go are the answers of a real node of Talos v1.12.6.

const bootID = "/proc/sys/kernel/random/boot_id"

func TestReadsAnswerAsOnARealNode(t *testing.T) {
	n := dial(t, fleet.Get(t), "cp1")

	id, err := n.read(bootID)
	require.NoError(t, err)
	assert.Len(t, id, 37)
	assertStatus(t, errorOf(n.read("/nope")), codes.NotFound, "stat /nope: no such file or directory")
	assertStatus(t, errorOf(n.read("/etc")), codes.Unknown, "path must be a regular file")

	const nodenames = "Nodenames.kubernetes.talos.dev"
	name, err := n.get("k8s", nodenames, "nodename")
	require.NoError(t, err)
	assert.Equal(t, "nodename: cp1\nhostnameVersion: \"1\"\nskipNodeRegistration: false\n", name.GetSpec().GetYamlSpec())
	assertStatus(t, errorOf(n.get("k8s", nodenames, "x")), codes.NotFound, "resource "+nodenames+"(k8s/x@undefined) doesn't exist")
	assertStatus(t, errorOf(n.get("runtime", nodenames, "nodename")), codes.NotFound, "doesn't exist")
	assertStatus(t, errorOf(n.get("config", "machineconfig", "v1alpha1")), codes.PermissionDenied, `resource type "machineconfig" is not supported`)
	assertStatus(t, errorOf(n.get("nope", nodenames, "nodename")), codes.PermissionDenied, `namespace "nope" is not supported`)
	assertStatus(t, errorOf(n.cosi.Destroy(n.ctx, &cosiapi.DestroyRequest{Namespace: "k8s", Type: nodenames, Id: "nodename"})),
		codes.PermissionDenied, "write access is not allowed")
}

func TestRoutingAnswersAsOnARealNode(t *testing.T) {
	lab := fleet.Get(t)
	cp, worker := dial(t, lab, "cp1"), dial(t, lab, "w1")
	own, w1, absent := lab.Node(t, "cp1"), lab.Node(t, "w1"), "127.0.0.9"

	t.Run("node passes a reply through, and nodes names it", func(t *testing.T) {
		reply, err := cp.Version(client.WithNode(cp.ctx, "w1"), empty)
		require.NoError(t, err)
		assert.Nil(t, reply.GetMessages()[0].GetMetadata())
		assert.Equal(t, "v1.8.3", reply.GetMessages()[0].GetVersion().GetTag())

		reply, err = cp.Version(client.WithNodes(cp.ctx, own, absent), empty)
		require.NoError(t, err)
		failures := map[string]string{}
		for _, message := range reply.GetMessages() {
			failures[message.GetMetadata().GetHostname()] = message.GetMetadata().GetError()
		}
		assert.Equal(t, map[string]string{own: "", absent: `rpc error: code = Unavailable desc = connection error: desc = ` +
			`"transport: Error while dialing: dial tcp 127.0.0.9:50000: connect: connection refused"`}, failures)
	})
	t.Run("a stream under nodes sends its error as a message", func(t *testing.T) {
		stream, err := cp.Read(client.WithNodes(cp.ctx, own), &machineapi.ReadRequest{Path: "/nope"})
		require.NoError(t, err)
		message, err := stream.Recv()
		require.NoError(t, err)
		assert.EqualValues(t, codes.NotFound, message.GetMetadata().GetStatus().GetCode())
		assert.ErrorIs(t, errorOf(stream.Recv()), io.EOF)
	})
	t.Run("bad targets are refused", func(t *testing.T) {
		assertStatus(t, errorOf(cp.Version(client.WithNode(cp.ctx, absent), empty)), codes.Unavailable, "connection refused")
		assertStatus(t, errorOf(cp.Version(client.WithNode(cp.ctx, w1+":50000"), empty)), codes.Internal, `invalid target "`+w1+`:50000"`)
		assertStatus(t, errorOf(cp.cosi.Get(client.WithNodes(cp.ctx, own), &cosiapi.GetRequest{})), codes.InvalidArgument, "one-2-many proxying is not supported for COSI methods")
	})
	t.Run("a worker serves only itself", func(t *testing.T) {
		reply, err := worker.Version(client.WithNodes(worker.ctx, w1), empty)
		require.NoError(t, err)
		assert.Nil(t, reply.GetMessages()[0].GetMetadata())
		assertStatus(t, errorOf(worker.Version(client.WithNode(worker.ctx, own), empty)), codes.PermissionDenied, "no request forwarding")
	})
}

func TestCredentialsAreJudgedAsOnARealNode(t *testing.T) {
	lab := fleet.Get(t)
	as := func(kind string) *node {
		return dialWith(t, lab, "cp1", client.WithConfigFromFile(lab.TalosconfigFor(kind)))
	}
	reader, operator := as("reader"), as("operator")

	assert.NoError(t, errorOf(reader.EtcdMemberList(reader.ctx, &machineapi.EtcdMemberListRequest{})))
	assert.NoError(t, errorOf(reader.get("runtime", "MachineStatuses.runtime.talos.dev", "machine")))
	assert.NoError(t, errorOf(collect(operator.EtcdSnapshot(operator.ctx, &machineapi.EtcdSnapshotRequest{}))))
	for _, err := range []error{
		reboot(reader),
		errorOf(reader.get("config", "MachineConfigs.config.talos.dev", "v1alpha1")),
		errorOf(operator.read(bootID)),
		errorOf(operator.ApplyConfiguration(operator.ctx, &machineapi.ApplyConfigurationRequest{DryRun: true})),
	} {
		assertStatus(t, err, codes.PermissionDenied, "not authorized")
	}
	assertStatus(t, errorOf(as("foreign").Version(reader.ctx, empty)), codes.Unavailable, "x509: certificate signed by unknown authority (possibly because of")
	assertStatus(t, errorOf(as("expired").Version(reader.ctx, empty)), codes.Unavailable, "")
}

func TestEtcdAnswersAsOnARealNode(t *testing.T) {
	lab := fleet.Get(t)
	cp, worker := dial(t, lab, "cp1"), dial(t, lab, "w3")

	snapshot, err := collect(cp.EtcdSnapshot(cp.ctx, &machineapi.EtcdSnapshotRequest{}))
	require.NoError(t, err)
	assert.True(t, whole(snapshot))
	assertStatus(t, errorOf(cp.EtcdRemoveMemberByID(cp.ctx, &machineapi.EtcdRemoveMemberByIDRequest{MemberId: 7})),
		codes.NotFound, "failed to remove member 7: etcdserver: member not found")
	assertStatus(t, errorOf(cp.Bootstrap(cp.ctx, &machineapi.BootstrapRequest{})), codes.AlreadyExists, "etcd data directory is not empty")
	assertStatus(t, errorOf(worker.EtcdStatus(worker.ctx, empty)), codes.Unimplemented, "etcd status is only available on control plane nodes")
	assertStatus(t, errorOf(worker.EtcdAlarmDisarm(worker.ctx, empty)), codes.Unimplemented, "etcd alarm list is only available")
	assertStatus(t, errorOf(worker.Bootstrap(worker.ctx, &machineapi.BootstrapRequest{})), codes.FailedPrecondition, "bootstrap can only be performed on a control plane node")
}

func whole(snapshot string) bool {
	body := len(snapshot) - sha256.Size
	digest := sha256.Sum256([]byte(snapshot[:body]))
	return string(digest[:]) == snapshot[body:]
}

func TestEventsAnswerAsOnARealNode(t *testing.T) {
	lab := fleet.Get(t)
	n := dial(t, lab, "w3")
	open := func(req *machineapi.EventsRequest) machineapi.MachineService_EventsClient {
		stream, err := n.Events(n.ctx, req)
		require.NoError(t, err)
		first, err := stream.Recv()
		require.NoError(t, err)
		assert.Nil(t, first.GetData())
		assert.Equal(t, req.GetWithActorId(), first.GetActorId())
		return stream
	}

	open(&machineapi.EventsRequest{WithActorId: "unknown"})
	assertStatus(t, errorOf(open(&machineapi.EventsRequest{TailId: "x"}).Recv()), codes.Unknown, "error parsing tail_id: xid: invalid ID")
	oldest, err := open(&machineapi.EventsRequest{TailEvents: -1}).Recv()
	require.NoError(t, err)
	assert.Equal(t, "talos/runtime/machine.SequenceEvent", oldest.GetData().GetTypeUrl())

	stream := open(&machineapi.EventsRequest{})
	reply, err := n.Reboot(n.ctx, &machineapi.RebootRequest{})
	require.NoError(t, err)
	actors := map[string]string{}
	for err == nil {
		var event *machineapi.Event
		event, err = stream.Recv()
		actors[event.GetData().GetTypeUrl()] = event.GetActorId()
	}
	assert.ErrorIs(t, err, io.EOF, "the stream ends cleanly when the node goes down")
	assert.Equal(t, reply.GetMessages()[0].GetActorId(), actors["talos/runtime/machine.PhaseEvent"])
	assert.Subset(t, actors, map[string]string{"talos/runtime/machine.MachineStatusEvent": ""})
	lab.WaitReady(t)
}
