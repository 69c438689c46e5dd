package machine

import (
	"encoding/json"
	"errors"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/layout"
	"daytwo.talos/internal/lab/member"
	"daytwo.talos/internal/lab/nodeconfig"
	"daytwo.talos/internal/lab/release"
	"daytwo.talos/internal/lab/scenario"
)

// Machine is one node. All its fields but the plan need the world's lock.
type Machine struct {
	scenario.Machine
	*ports
	world *World
	// origin is the config that the machine is made from, again and again. A blank machine has none.
	origin *nodeconfig.Config

	naming
	// renamed is the world's count of renames at this machine's last.
	renamed  int
	address  netip.Addr
	uuid     string
	disk     disk
	drives   []scenario.Disk
	boot     *boot // nil while the machine is off
	sequence *sequence
	founding member.Cluster
	// harmful holds the configs that a fault has singled out.
	harmful  map[fault.Kind]string
	versions map[string]string
	// eventsCut is when a stream of events last ended because the node was going down.
	eventsCut time.Time
}

// disk is what outlasts a reboot, apart from etcd's directory.
type disk struct {
	// system is nil on a wiped disk, and previous until the first upgrade.
	system, previous *release.Installer
	// fallback is the META tag that stays until the new system has been ready once.
	fallback bool
	// empty means that system is an ISO's, and that nothing outlasts a reboot.
	empty bool
	// device is the file of the system disk.
	device string
	// talosCAs are the authorities of the machine's first config, or of the last that issued from one of those before.
	talosCAs nodeconfig.Authorities
	// kubeletCA is the authority that let the kubelet in.
	kubeletCA []byte
	clusterID string
	staged    string
	identity  string
	config    *nodeconfig.Config // nil means maintenance mode
	saved     time.Time
	images    []pulledImage
	// files are those that machine.files has created.
	files []string
	// etcdClusterMinor is the cluster version in etcd's data, or zero before one has been decided.
	etcdClusterMinor int
}

func newMachine(w *World, plan scenario.Machine) (_ *Machine, err error) {
	m := &Machine{Machine: plan, world: w, address: w.Network.Of(plan), harmful: map[fault.Kind]string{}}
	m.ports = w.newPorts(func() *Machine { return m })
	if !plan.Blank {
		if m.origin, err = nodeconfig.Generate(w.Plan, plan, w.Secrets, w.Network.Endpoint(w.Plan)); err != nil {
			return nil, err
		}
		err = layout.Write(w.Dir.MachineConfig(m.Name), m.origin.Raw)
	}
	m.manufacture(m.origin)
	return m, err
}

// manufacture gives the machine new hardware and a fresh disk.
func (m *Machine) manufacture(config *nodeconfig.Config) {
	m.uuid, m.drives = uuid.NewString(), slices.Clone(m.Disks)
	m.wipeEphemeral()
	m.disk = disk{system: new(m.Image), device: m.drives[0].Path(), config: config, empty: m.Blank && !m.DiskImage}
	m.rename()
}

// blankDisk is what a machine with an erased system disk has when it starts from its ISO.
func (m *Machine) blankDisk() disk { return disk{system: new(m.Image), empty: true} }

func (m *Machine) wipeEphemeral() {
	m.disk.images, m.disk.files, m.disk.kubeletCA = nil, nil, nil
	logFailure(m.Name, errors.Join(m.etcdSpec().Wipe(), os.RemoveAll(m.snapshotPath())))
}

func (m *Machine) etcdSpec() member.Spec {
	return member.Spec{Name: m.hostname, Address: m.address, Dir: m.world.Dir.Path("etcd", m.Name)}
}

func (m *Machine) snapshotPath() string { return m.world.Dir.Path("etcd", m.Name+".snapshot") }

// member returns the machine's etcd member if it runs. It needs the lock.
func (m *Machine) member() *member.Member {
	if m.boot == nil {
		return nil
	}
	return m.boot.etcd
}

func (m *Machine) addresses() []netip.Addr { return append([]netip.Addr{m.address}, m.Addresses...) }

func (m *Machine) prefixes() (prefixes []netip.Prefix) {
	for _, address := range m.addresses() {
		prefixes = append(prefixes, netip.PrefixFrom(address, address.BitLen()-8))
	}
	return prefixes
}

// names lists what the machine can be called. It needs the lock.
func (m *Machine) names() []string {
	names := []string{m.Name}
	for _, address := range m.addresses() {
		names = append(names, address.String())
		if address == netip.IPv6Loopback() || address == netip.AddrFrom4([4]byte{127, 0, 0, 1}) {
			names = append(names, "localhost")
		}
	}
	return names
}

// is needs the lock.
func (m *Machine) is(target string) bool {
	return slices.Contains(m.names(), strings.Trim(target, "[]")) || m.world.vipHolder == m && target == m.world.Network.VIP().String()
}

// locked runs read under the lock.
func (m *Machine) locked(read func()) {
	m.world.mu.Lock()
	defer m.world.mu.Unlock()
	read()
}

// update runs change under the lock, and then brings in line all that follows from the machine's state.
func (m *Machine) update(change func()) {
	m.locked(func() {
		change()
		if m.boot != nil {
			m.boot.reconcile()
		}
		logFailure(m.Name, m.connect())
		m.world.rewire()
	})
}

func (m *Machine) connect() error { return m.set(m, m.addresses()...) }

// note records something that is not a client's change. details are pairs of key and value.
func (m *Machine) note(action, object string, details ...string) {
	m.world.Record(m.entry(action, object, details))
}

// noteChange records a client's change.
func (m *Machine) noteChange(action, object string, disruption *journal.Disruption, details ...string) {
	entry := m.entry(action, object, details)
	entry.Change, entry.Disruption = true, disruption
	m.world.Record(entry)
}

func (m *Machine) entry(action, object string, details []string) journal.Entry {
	entry := journal.Entry{Node: m.Name, Action: action, Object: object, Details: map[string]string{}}
	for pair := range slices.Chunk(details, 2) {
		if pair[1] != "" && pair[1] != "false" {
			entry.Details[pair[0]] = pair[1]
		}
	}
	return entry
}

// writeNodeList needs the lock once the machines run.
func (w *World) writeNodeList() error {
	nodes := []layout.Node{}
	for _, m := range w.machines {
		node := layout.Node{Name: m.Name, IP: m.address.String(), Role: layout.Worker}
		if m.ControlPlane {
			node.Role = layout.ControlPlane
		}
		nodes = append(nodes, node)
	}
	data, err := json.MarshalIndent(nodes, "", "  ")
	if err != nil {
		return err
	}
	return layout.Write(w.Dir.NodeList(), append(data, '\n'))
}
