package machine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"

	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/member"
	"daytwo.talos/internal/lab/release"
)

// Every member is really etcd 3.7. This file makes it report, and refuse to start, as the version of its node would.
// Everything in it needs the lock.

// etcdExitError is what etcd logs as it exits.
type etcdExitError string

func (e etcdExitError) Error() string { return string(e) }

// etcdRestarting is the state of a service whose program exits at every start.
var etcdRestarting = condition{
	state:   machineapi.ServiceStateEvent_WAITING,
	message: `Error running Containerd(etcd), going to restart forever: task "etcd" failed: exit code 1`,
}

// configureEtcd reads the config as the service starts. A later change of config does not reach a running member.
func (b *boot) configureEtcd() error {
	b.etcdVersion = b.config.EtcdVersion(b.system.Version)
	if !b.etcdSpec().HasData() {
		b.disk.etcdClusterMinor = 0
	}
	own, extra := b.system.Version.EtcdFlags(), slices.Sorted(maps.Keys(b.config.Cluster().Etcd().ExtraArgs()))
	for _, name := range extra {
		if slices.Contains(own, name) {
			return fmt.Errorf("Failed to run pre stage: extra arg %q is not allowed", name)
		}
	}
	for _, name := range slices.Concat(own, extra) {
		if !member.HasFlag(b.etcdVersion.Minor, name) {
			return etcdExitError("flag provided but not defined: -" + name)
		}
	}
	return nil
}

// checkEtcdVersion refuses to start the member on its data, or in the cluster that it is about to join.
func (b *boot) checkEtcdVersion(joins bool) error {
	if b.etcdVersion.RemovesZombieMembers() || !b.etcdSpec().HasData() {
		delete(b.faults, fault.EtcdZombies)
	}
	switch peer := b.world.anyServingHost(b.Machine); {
	case b.etcdVersion.Minor < b.disk.etcdClusterMinor:
		return etcdExitError(fmt.Sprintf(
			`invalid downgrade; server version is lower than determined cluster version {"current-server-version":"%s","determined-cluster-version":"3.%d"}`,
			b.etcdVersion, b.disk.etcdClusterMinor))
	case joins && peer != nil && b.etcdVersion.Minor < peer.disk.etcdClusterMinor:
		return etcdExitError("discovery failed: incompatible with current running cluster")
	case b.faults.Has(fault.EtcdZombies) && b.etcdVersion.Minor >= 6:
		return etcdExitError("the database lists members that were removed, and they count towards quorum")
	}
	return nil
}

// raiseEtcdClusterVersion does what the leader does: once every member runs, the cluster's version becomes the lowest
// of theirs. It never falls.
func (w *World) raiseEtcdClusterVersion(view *member.Member) {
	var hosts []*Machine
	for _, listed := range view.Members() {
		host := w.hostOf(uint64(listed.ID))
		if host == nil {
			return
		}
		hosts = append(hosts, host)
	}
	if len(hosts) == 0 {
		return
	}
	lowest := slices.MinFunc(hosts, func(a, b *Machine) int { return a.boot.etcdVersion.Minor - b.boot.etcdVersion.Minor })
	for _, host := range hosts {
		host.disk.etcdClusterMinor = max(host.disk.etcdClusterMinor, lowest.boot.etcdVersion.Minor)
	}
}

// etcdStorageVersion follows the cluster's version. Talos reports it from 1.11.
func (b *boot) etcdStorageVersion() string {
	if b.system.Version.Minor < 11 {
		return ""
	}
	return release.Etcd{Minor: cmp.Or(b.disk.etcdClusterMinor, b.etcdVersion.Minor)}.String()
}
