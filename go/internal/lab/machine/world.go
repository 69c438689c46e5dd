// Package machine stands in for the Talos operating system: its disk, its boots and sequences, and its API.
//
// One lock, World.mu, guards all machines. It is never held while waiting. Methods that need it say so.
package machine

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"net"
	"net/netip"
	"slices"
	"sync"

	"github.com/siderolabs/talos/pkg/machinery/config/generate/secrets"
	"k8s.io/client-go/kubernetes"

	"daytwo.talos/internal/lab/apid"
	"daytwo.talos/internal/lab/breakpoint"
	"daytwo.talos/internal/lab/door"
	"daytwo.talos/internal/lab/factory"
	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/kubelet"
	"daytwo.talos/internal/lab/layout"
	"daytwo.talos/internal/lab/member"
	"daytwo.talos/internal/lab/nodeconfig"
	"daytwo.talos/internal/lab/pki"
	"daytwo.talos/internal/lab/scenario"
)

const kubernetesPort = 6443

// Surroundings are what the machines need from the rest of the lab.
type Surroundings struct {
	Dir     layout.Dir
	Plan    *scenario.Plan
	Network Network
	// Secrets are those of the machines that start as nodes.
	Secrets *secrets.Bundle
	// Stranger signs the certificates of nodes in maintenance mode. Its name must differ from a Talos authority's.
	Stranger *pki.Pair
	Kube     kubernetes.Interface
	Kubelets *kubelet.Fleet
	Relay    *member.Relay
	Gate     *breakpoint.Gate
	// Images is the lab's own Image Factory.
	Images *factory.Factory

	Record func(journal.Entry)
	// Manifests receives a control plane node's bootstrap manifests when they change. It must not block.
	Manifests func(map[string]string)
	// Founded is called when Kubernetes gets an etcd cluster, or another one, with the config of its first member. It
	// must not block.
	Founded func(*nodeconfig.Config)
	// Rekeyed is called with a config whose keys Kubernetes is to use from now on. It must not block.
	Rekeyed func(*nodeconfig.Config)
}

// World is all machines of a lab, and the network between them.
type World struct {
	Surroundings
	ctx context.Context

	mu       sync.Mutex
	machines []*Machine
	// etcdCluster is the ID of the cluster behind Kubernetes.
	etcdCluster uint64
	// founder is the config whose secrets Kubernetes uses. It is nil until a blank lab is bootstrapped.
	founder   *nodeconfig.Config
	vip       *ports
	vipHolder *Machine
	// discovered rises whenever the discovery service has news.
	discovered   int
	newAddresses int
	renames      int
}

// NewWorld builds the machines, switched off. They stop acting when ctx ends.
func NewWorld(ctx context.Context, surroundings Surroundings) (*World, error) {
	w := &World{Surroundings: surroundings, ctx: ctx}
	if w.Plan.VIP {
		w.vip = w.newPorts(func() *Machine { return w.vipHolder })
	}
	for _, plan := range w.Plan.Machines {
		m, err := newMachine(w, plan)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", plan.Name, err)
		}
		w.machines = append(w.machines, m)
	}
	return w, w.writeNodeList()
}

// Start switches all machines on. The first etcd members found their cluster together, which saves time.
func (w *World) Start() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	founding := member.Cluster{Token: rand.Text()}
	for _, m := range w.machines[:w.Plan.ControlPlanes] {
		founding.Peers = append(founding.Peers, m.etcdSpec().Peer())
	}
	if !w.Plan.Blank {
		w.found(w.machines[0].origin)
	}
	for _, m := range w.machines {
		if !m.Blank {
			m.founding = founding
		}
		m.powerOn()
		if err := m.connect(); err != nil {
			return fmt.Errorf("%s: %w", m.Name, err)
		}
	}
	return nil
}

// Unready says why each machine that has power is not yet running and ready. A blank one may wait for a config.
func (w *World) Unready() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	var reasons []string
	for _, m := range w.machines {
		switch {
		case m.sequence != nil:
			reasons = append(reasons, m.Name+": in the "+m.sequence.name+" sequence")
		case m.boot != nil && !m.boot.ready() && (!m.Blank || m.boot.config != nil):
			reasons = append(reasons, fmt.Sprint(m.Name, ": ", m.boot.stage, " ", m.boot.unmet))
		}
	}
	return reasons
}

// KubernetesChanged tells a machine that its Node or one of its mirror pods has changed.
func (w *World) KubernetesChanged(name string) {
	w.mu.Lock()
	m := w.machineOfNode(name)
	w.mu.Unlock()
	if m != nil {
		m.update(func() {})
	}
}

func (w *World) find(name string) (*Machine, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, m := range w.machines {
		if m.Name == name {
			return m, nil
		}
	}
	return nil, fmt.Errorf("the lab has no node %q", name)
}

// rewire moves the API server and the VIP to members that serve. It needs the lock.
func (w *World) rewire() {
	var serving []*Machine
	var targets []string
	for _, m := range w.machines {
		if etcd := m.member(); etcd.Serving() && etcd.ClusterID() == w.etcdCluster && !m.boot.etcdStopping {
			serving, targets = append(serving, m), append(targets, m.etcdSpec().ClientAddress())
		}
	}
	slices.Reverse(targets)
	w.Relay.SetTargets(targets)
	if w.vip == nil {
		return
	}
	// A node gives the VIP up when its API server stops, if there is another to take it.
	if better := slices.DeleteFunc(slices.Clone(serving), func(m *Machine) bool { return !m.boot.runsAPIServer() }); len(better) > 0 {
		serving = better
	}
	if !slices.Contains(serving, w.vipHolder) {
		w.moveVIP(append(serving, nil)[0])
	}
	logFailure(fault.VIP, w.vip.set(w.vipHolder, w.Network.VIP()))
}

func (w *World) moveVIP(to *Machine) {
	if to != w.vipHolder {
		w.vipHolder = to
		w.vip.talos.Cut()
		w.vip.kubernetes.Cut()
	}
}

// ports are the two APIs at one address.
type ports struct {
	talos, kubernetes *door.Door
	faults            fault.Set
}

// newPorts leads to the machine that host returns, under the lock.
func (w *World) newPorts(host func() *Machine) *ports {
	return &ports{
		faults: fault.Set{},
		talos: door.New(apid.Port, func(conn net.Conn) {
			var b *boot
			w.mu.Lock()
			if m := host(); m != nil {
				b = m.boot
			}
			w.mu.Unlock()
			if b == nil {
				_ = conn.Close()
				return
			}
			b.server.Accept(conn)
		}),
		kubernetes: door.New(kubernetesPort, func(conn net.Conn) {
			door.Forward(w.Gate.Guard(conn), netip.AddrPortFrom(w.Network.Inside(), kubernetesPort).String())
		}),
	}
}

// set opens the ports as far as their host and the faults allow. It needs the lock.
func (p *ports) set(host *Machine, addresses ...netip.Addr) error {
	talos, kubernetes := door.Refused, door.Refused
	if host != nil && host.boot != nil {
		talos, kubernetes = host.boot.portModes()
	}
	if err := p.talos.Set(p.mode(talos, "talos-", "endpoint-"), addresses...); err != nil {
		return err
	}
	return p.kubernetes.Set(p.mode(kubernetes, "kubernetes-", "endpoint-"), addresses...)
}

// mode gives the mode that a fault with one of the prefixes imposes.
func (p *ports) mode(otherwise door.Mode, prefixes ...string) door.Mode {
	for _, prefix := range prefixes {
		for _, mode := range []door.Mode{door.Refused, door.Silent, door.Reset} {
			if p.faults.Has(fault.Kind(prefix + string(mode))) {
				return mode
			}
		}
	}
	return otherwise
}

func logFailure(node string, err error) {
	if err != nil {
		log.Printf("%s: %v", node, err)
	}
}
