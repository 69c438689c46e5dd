package power

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/resources/network"
	"github.com/siderolabs/talos/pkg/machinery/resources/runtime"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/base/parallel"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/k8s/forecast/operators"
)

const (
	pollInterval = 300 * time.Millisecond
	// probeTimeout is how long a node has to show that it is on.
	probeTimeout = 2 * time.Second
)

// State is how a node was last seen.
type State string

// The states.
const (
	On       State = "on"
	Stopping State = "stopping"
	Off      State = "off"
)

// Node is a machine, and what became of it.
type Node struct {
	Machine

	State State `json:"state" doc:"V(on), V(stopping), or V(off) for any node that does not answer."`
}

// node is dialled directly where that works, since the endpoints go off too.
type node struct {
	Node

	direct, relay *talos.Client
	// relayed says that it has answered only through an endpoint.
	relayed bool
	status  cluster.Status
	// err is a refusal, as of the credentials. Silence is none.
	err error
}

func newNode(client *talos.Client, machine Machine) *node {
	return &node{Node: Node{Machine: machine, State: Off}, direct: client.Direct(machine.Address, probeTimeout), relay: client}
}

func (n *node) api() talos.Node {
	if n.relayed || n.direct == nil {
		return n.relay.Node(n.Address)
	}

	return n.direct.Node("")
}

// probe asks both ways at once, so that a dead node costs the time only once.
func (n *node) probe(ctx context.Context) State {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()

	type answer struct {
		status cluster.Status
		err    error
	}

	relayed := make(chan answer, 1)

	parallel.Go(ctx, func() {
		status, err := cluster.ReadStatus(ctx, n.relay.Node(n.Address))
		relayed <- answer{status, err}
	})

	seen := answer{err: context.DeadlineExceeded}
	if n.direct != nil {
		seen.status, seen.err = cluster.ReadStatus(ctx, n.direct.Node(""))
	}

	if seen.err == nil {
		n.relayed = false
	} else if other := <-relayed; other.err == nil {
		seen, n.relayed = other, true
	}

	n.status, n.err, n.State = seen.status, nil, Off

	switch {
	case seen.err == nil && seen.status.Stage == runtime.MachineStageShuttingDown.String():
		n.State = Stopping
	case seen.err == nil:
		n.State = On
	case !talos.Transient(seen.err):
		n.err = seen.err
	}

	return n.State
}

func (n *node) close() {
	if n.direct != nil {
		n.direct.Close()
	}
}

// readMACs keeps those that are known if the node does not say.
func (n *node) readMACs(ctx context.Context) {
	links, err := talos.List[*network.LinkStatus](ctx, n.api())
	if err != nil {
		return
	}

	n.MACs = nil

	for _, link := range links {
		// A bond gives its own address to the cards in it, which they do not have while the machine is off.
		if spec := link.TypedSpec(); spec.Physical() {
			n.MACs = append(n.MACs, cmp.Or(spec.PermanentAddr.String(), spec.HardwareAddr.String()))
		}
	}
}

// all runs for every node at once, however many there are.
func all(nodes []*node, work func(n *node)) {
	var group parallel.Group

	for _, n := range nodes {
		group.Go(func() error {
			work(n)

			return nil
		})
	}

	_ = group.Wait() // The work returns no error.
}

func where(nodes []*node, holds func(n *node) bool) []*node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return !holds(n) })
}

func namesOf(nodes []*node) (names []string) {
	for _, n := range nodes {
		names = append(names, n.Name)
	}

	return names
}

func describe(nodes []*node) (described []Node) {
	for _, n := range nodes {
		described = append(described, n.Node)
	}

	return described
}

// storageNodes finds what it can: without an answer, the nodes go off with the other workers.
func storageNodes(ctx context.Context, client *kube.Client) (names []string) {
	pods, _, _ := kube.List(ctx, client.CoreV1().Pods("").List, metav1.ListOptions{LabelSelector: operators.StoragePods}, func(*corev1.Pod) bool { return true })
	for _, pod := range pods {
		names = append(names, pod.Spec.NodeName)
	}

	return names
}

// machineOf keeps what an earlier record knows of a member.
func machineOf(member cluster.Member, storage []string, known Record) Machine {
	machine, _ := known.find(member.Name)
	machine.Name, machine.Address = member.Name, member.Address

	switch {
	case member.ControlPlane:
		machine.Group = ControlPlane
	case slices.ContainsFunc(storage, member.Is):
		machine.Group = Storage
	case machine.Group != Storage:
		machine.Group = Workers
	}

	return machine
}
