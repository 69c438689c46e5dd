// Package probe finds out what answers at an address by dialling it directly, which needs no running cluster.
package probe

import (
	"context"
	"errors"
	"path"
	"slices"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/constants"
	"github.com/siderolabs/talos/pkg/machinery/resources/config"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
)

// State is what kind of machine answers.
type State string

// The states.
const (
	// Silent is also a machine that is installing, and a worker that has found no control plane node.
	Silent State = "silent"
	// Blank is maintenance mode.
	Blank State = "blank"
	// Own takes our credentials, and Foreign does not.
	Own     State = "own"
	Foreign State = "foreign"
)

// Machine is one address. ControlPlane is as it was asked for, unless the machine is Own and says otherwise.
type Machine struct {
	cluster.Member

	State State
	// Err is why it is Silent or Foreign.
	Err error

	// The rest is known of an Own machine. Booted says that its disk is mounted, without which it shows no data.
	Booted bool
	// EtcdData is set if its member has data or runs, and EtcdServes if that also has a leader.
	EtcdData, EtcdServes bool
	// Joined is set if its kubelet has ever been let into a cluster.
	Joined bool
}

const timeout = 5 * time.Second

// Prober dials machines with one cluster's credentials.
type Prober struct{ Credentials talos.Options }

// Connect returns a client whose only endpoint is the address. The caller closes it.
func (p Prober) Connect(address string) (*talos.Client, error) {
	options := p.Credentials
	options.Endpoints, options.ConnectTimeout, options.NoWait = []string{address}, time.Second, false

	return talos.Connect(options)
}

// All probes several machines at once.
func (p Prober) All(ctx context.Context, members []cluster.Member) []Machine {
	return cluster.Each(members, func(member cluster.Member) Machine { return p.Probe(ctx, member) })
}

// Probe takes seconds at most, and changes nothing.
func (p Prober) Probe(ctx context.Context, member cluster.Member) Machine {
	ctx, cancel := context.WithTimeout(ctx, 2*timeout)
	defer cancel()

	m := Machine{Member: member, State: Blank}
	if isBlank(ctx, member.Address) {
		return m
	}

	switch m.Err = p.read(ctx, &m); {
	case m.Err == nil:
		m.State = Own
	case finding.Reason(m.Err) != finding.Credentials:
		m.State = Silent
	case isBlank(ctx, member.Address): // It has come up between the two calls.
		m.Err = nil
	default:
		m.State = Foreign
	}

	return m
}

func isBlank(ctx context.Context, address string) bool {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	return talos.InMaintenance(ctx, address)
}

func (p Prober) read(ctx context.Context, m *Machine) error {
	client, err := p.Connect(m.Address)
	if err != nil {
		return err
	}

	defer client.Close()

	node := client.Node("")

	services, err := cluster.Services(ctx, node)
	if err != nil {
		return err
	}

	role, found, err := talos.Get[*config.MachineType](ctx, node, config.MachineTypeID)
	if found {
		m.ControlPlane = role.MachineType().IsControlPlane()
	}

	runs := func(name string) bool {
		return slices.ContainsFunc(services, func(s cluster.Service) bool { return s.Name == name && s.Running })
	}

	var dataErr, joinedErr error

	m.Booted = runs("cri") && slices.ContainsFunc(services, func(s cluster.Service) bool { return s.Name == "kubelet" })
	m.Joined, joinedErr = holds(ctx, node, constants.KubeletPKIDir, "kubelet-client-current.pem")

	if m.ControlPlane {
		m.EtcdData, dataErr = holds(ctx, node, constants.EtcdDataPath, "")
	}

	if runs("etcd") {
		status, _ := node.EtcdStatus(ctx) // A member that does not answer serves nothing.
		m.EtcdData, m.EtcdServes = true, status.GetLeader() != 0
	}

	return errors.Join(err, dataErr, joinedErr)
}

// holds reports whether a folder has an entry of this name, or with no name any entry.
func holds(ctx context.Context, node talos.Node, folder, name string) (bool, error) {
	entries, err := node.ListFolder(ctx, folder)
	if talos.NoSuchFile(err) {
		return false, nil
	}

	return slices.ContainsFunc(entries, func(entry *machine.FileInfo) bool {
		return path.Clean(entry.GetName()) != folder && (name == "" || path.Base(entry.GetName()) == name)
	}), err
}
