package recovery

import (
	"context"
	"path"
	"slices"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
	machinetype "github.com/siderolabs/talos/pkg/machinery/config/machine"
	"github.com/siderolabs/talos/pkg/machinery/constants"
	"github.com/siderolabs/talos/pkg/machinery/resources/config"
	"google.golang.org/grpc/codes"

	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
)

// State is what a control plane node holds.
type State string

// The states.
const (
	// Unknown is a node that cannot be read.
	Unknown State = "unknown"
	// Unconfigured is a machine in maintenance mode.
	Unconfigured State = "unconfigured"
	// Empty is a node whose etcd waits to join a cluster.
	Empty State = "empty"
	// Stranded is a node with etcd data and no leader.
	Stranded State = "stranded"
	// Serving is a node whose etcd has a leader.
	Serving State = "serving"
)

// Node is one control plane node.
type Node struct {
	cluster.Node

	State State
	// Answers is set if its etcd does, and RaftIndex is then how much it knows.
	Answers   bool
	RaftIndex uint64
	Init      bool
}

const pollInterval = 500 * time.Millisecond

func (r *run) observe(ctx context.Context) []Node {
	var nodes []Node

	for _, node := range cluster.Each(r.candidates, func(member cluster.Member) Node { return read(ctx, r.cluster, member) }) {
		// One machine may have been named by several of its addresses.
		if node.ControlPlane && !slices.ContainsFunc(nodes, func(earlier Node) bool { return earlier.Name == node.Name }) {
			nodes = append(nodes, node)
		}
	}

	return nodes
}

func read(ctx context.Context, cl *cluster.Cluster, member cluster.Member) Node {
	node, api := Node{Node: cl.Inspect(ctx, member), State: Unknown}, cl.Talos.Node(member.Address)

	if node.Err != nil {
		if talos.InMaintenance(ctx, member.Address) {
			node.State = Unconfigured
		}

		return node
	}

	role, found, _ := talos.Get[*config.MachineType](ctx, api, config.MachineTypeID)
	node.Init = found && role.MachineType() == machinetype.TypeInit

	hasData, err := holdsData(ctx, api)
	node.Err = err

	switch {
	case err != nil, !node.Up():
		return node
	case !hasData:
		node.State = Empty

		return node
	}

	node.State = Stranded

	// Talos holds the call while etcd is not running. Decide weighs the lack of an answer.
	if status, _ := api.EtcdStatus(ctx); status != nil {
		node.Answers, node.RaftIndex = true, status.GetRaftAppliedIndex()

		if status.GetLeader() != 0 {
			node.State = Serving
		}
	}

	return node
}

// holdsData makes the test by which Talos refuses to bootstrap.
func holdsData(ctx context.Context, node talos.Node) (bool, error) {
	entries, err := node.ListFolder(ctx, constants.EtcdDataPath)
	if client.StatusCode(err) == codes.NotFound {
		return false, nil
	}

	return slices.ContainsFunc(entries, func(entry *machine.FileInfo) bool { return path.Clean(entry.GetName()) != constants.EtcdDataPath }), err
}

func inState(nodes []Node, states ...State) []Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(node Node) bool { return !slices.Contains(states, node.State) })
}

func names(nodes []Node) []string {
	listed := make([]string, len(nodes))
	for i, node := range nodes {
		listed[i] = node.Name
	}

	return listed
}
