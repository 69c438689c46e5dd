package lab_test

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"testing"

	cosiapi "github.com/cosi-project/runtime/api/v1alpha1"
	"github.com/siderolabs/talos/pkg/machinery/api/common"
	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/emptypb"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

// Each test leaves the fleet with all nodes ready.
var fleet = labtest.Shared{Options: labtest.Options{Scenario: "mixed-fleet.yaml"}}

func TestMain(m *testing.M) {
	code := m.Run()
	fleet.Down()
	hazards.Down()
	os.Exit(code)
}

var empty = &emptypb.Empty{}

// node is a raw connection to one node, with none of the product's care.
type node struct {
	machineapi.MachineServiceClient
	conn grpc.ClientConnInterface
	cosi cosiapi.StateClient
	ctx  context.Context
	t    *testing.T
	lab  *labtest.Lab
	name string
}

func dial(t *testing.T, lab *labtest.Lab, name string) *node {
	t.Helper()
	return dialWith(t, lab, name, client.WithConfigFromFile(lab.Talosconfig))
}

func dialMaintenance(t *testing.T, lab *labtest.Lab, name string) *node {
	t.Helper()
	return dialWith(t, lab, name, client.WithTLSConfig(&tls.Config{InsecureSkipVerify: true})) //nolint:gosec // as maintenance mode demands
}

func dialWith(t *testing.T, lab *labtest.Lab, name string, credentials client.OptionFunc) *node {
	t.Helper()
	address := lab.VIP
	if name != "vip" {
		address = func(t testing.TB) string { return lab.Node(t, name) }
	}
	ctx, cancel := context.WithTimeout(t.Context(), labtest.Patience)
	t.Cleanup(cancel)
	c, err := client.New(ctx, credentials, client.WithEndpoints(address(t)))
	require.NoError(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return &node{MachineServiceClient: c.MachineClient, conn: c.Conn(), cosi: cosiapi.NewStateClient(c.Conn()), ctx: ctx, t: t, lab: lab, name: name}
}

// version dials anew, since the node may have rebooted.
func version(t *testing.T, lab *labtest.Lab, name string) string {
	t.Helper()
	n := dial(t, lab, name)
	reply, err := n.Version(n.ctx, empty)
	require.NoError(t, err)
	return reply.GetMessages()[0].GetVersion().GetTag()
}

func (n *node) get(namespace, kind, id string) (*cosiapi.Resource, error) {
	reply, err := n.cosi.Get(n.ctx, &cosiapi.GetRequest{Namespace: namespace, Type: kind, Id: id})
	return reply.GetResource(), err
}

func (n *node) config(id string) string {
	n.t.Helper()
	r, err := n.get("config", "MachineConfigs.config.talos.dev", id)
	require.NoError(n.t, err)
	raw, _ := protowire.ConsumeString(r.GetSpec().GetProtoSpec()[1:])
	return raw
}

func (n *node) read(path string) (string, error) {
	return collect(n.Read(n.ctx, &machineapi.ReadRequest{Path: path}))
}

func collect(stream grpc.ServerStreamingClient[common.Data], err error) (string, error) {
	var all []byte
	for err == nil {
		var data *common.Data
		data, err = stream.Recv()
		all = append(all, data.GetBytes()...)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return string(all), err
}

// upgrade returns when the node has started again, whatever it runs.
func upgrade(t *testing.T, lab *labtest.Lab, name string, req *machineapi.UpgradeRequest) {
	t.Helper()
	restart(t, lab, name, func(n *node) error { return errorOf(n.Upgrade(n.ctx, req)) })
}

func rollback(t *testing.T, lab *labtest.Lab, name string) {
	t.Helper()
	restart(t, lab, name, func(n *node) error { return errorOf(n.Rollback(n.ctx, &machineapi.RollbackRequest{})) })
}

func reboot(n *node) error { return errorOf(n.Reboot(n.ctx, &machineapi.RebootRequest{})) }

func restart(t *testing.T, lab *labtest.Lab, name string, request func(*node) error) {
	t.Helper()
	mark := lab.Mark(t)
	require.NoError(t, request(dial(t, lab, name)))
	lab.WaitJournalSince(t, mark, labtest.Is(journal.Boot, name))
	// The port opens a moment after the entry is made.
	labtest.Eventually(t, "the node to listen", func() bool {
		conn, err := net.Dial("tcp", net.JoinHostPort(lab.Node(t, name), "50000"))
		return err == nil && conn.Close() == nil
	})
}

func errorOf[T any](_ T, err error) error { return err }

func assertStatus(t *testing.T, err error, code codes.Code, text string) {
	t.Helper()
	assert.Equal(t, code, status.Code(err), "%v", err)
	assert.Contains(t, status.Convert(err).Message(), text)
}

func installer(version string) *machineapi.UpgradeRequest {
	return &machineapi.UpgradeRequest{Image: "ghcr.io/siderolabs/installer:" + version}
}
