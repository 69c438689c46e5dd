package converge

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/siderolabs/crypto/x509"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/client/factory"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/blank"
	"daytwo.talos/internal/cluster/image"
	"daytwo.talos/internal/cluster/probe"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/generate"
	"daytwo.talos/internal/config/identity"
	"daytwo.talos/internal/config/schematic"
	"daytwo.talos/internal/config/validate"
	"daytwo.talos/internal/ops/configure"
)

// The findings of a machine that is to join.
var (
	MachineForeign = finding.Define("machine_foreign", "The machine at a node's address belongs to another cluster, so it is never written to.")
	MachineSilent  = finding.Define("machine_silent", "The folder describes a node that the cluster lacks, and no machine answers at its address.")
	StaleImage     = finding.Define("stale_image", "A new machine cannot join on the Talos or the config that its folder describes, so it gets them afterwards.")
)

// arrival is a described node that is yet to join.
type arrival struct {
	folder.Node

	state probe.State
	// rebuilt is set if the cluster still has a Node or an etcd member of the machine that it was.
	rebuilt bool

	// The rest is set for a blank machine.
	machine blank.Machine
	first   *document.Config
	// lands is the Talos that it will join on.
	lands version.Version
	// otherImage and otherConfig say what it is to get after it has joined.
	otherImage, otherConfig bool
}

func memberOf(node folder.Node) cluster.Member {
	return cluster.Member{Name: node.Name, Address: node.Address, ControlPlane: node.ControlPlane}
}

// Running is the cluster that a machine joins. It is zero for a new one.
type Running struct {
	// Talos is the oldest on the control plane, and Kubernetes that of the oldest API server.
	Talos, Kubernetes version.Version
	Names             []string
}

// JoinVersion is the Talos to install. It is the wanted one, unless the cluster has to be upgraded before a node can run that:
// for its Kubernetes, or for its etcd, which takes members that are one minor ahead at most.
func JoinVersion(node folder.Node, running Running) version.Version {
	if running.Talos.IsZero() || node.Talos.Compare(running.Talos) <= 0 {
		return node.Talos
	}

	if !version.Supports(node.Talos, running.Kubernetes) || node.ControlPlane && node.Talos.Minor > running.Talos.Minor+1 {
		return running.Talos
	}

	return node.Talos
}

// admission judges machines for one cluster.
type admission struct {
	Options

	running   Running
	factories *image.Factories
	policy    finding.Policy
}

func (o Options) admission(running Running, policy finding.Policy) admission {
	return admission{Options: o, running: running, factories: &image.Factories{Access: o.Talos.FactoryAccess}, policy: policy}
}

// judge completes the arrivals that are blank, and finds what keeps any from joining. It writes to no machine.
func (a admission) judge(ctx context.Context, arrivals []arrival) (findings []finding.Finding, err error) {
	type judged struct {
		arrival

		findings []finding.Finding
		err      error
	}

	var unverified []string

	for i, each := range cluster.Each(arrivals, func(one arrival) (j judged) {
		if j.arrival = one; one.state == probe.Blank {
			j.findings, j.err = a.judgeBlank(ctx, &j.arrival)
		}

		return j
	}) {
		arrivals[i], err = each.arrival, cmp.Or(err, each.err)

		for _, found := range append(each.findings, checkForeign(each.arrival)...) {
			if !slices.Contains(findings, found) {
				findings = append(findings, found)
			}
		}

		if each.state == probe.Blank && len(a.Fingerprints) == 0 {
			unverified = append(unverified, each.Name)
		}
	}

	if len(unverified) > 0 {
		findings = append(findings, finding.Finding{
			Code: configure.Unverified, Severity: finding.Warning, Object: "cert_fingerprints",
			Message: "whatever answers at the address of " + finding.Names(unverified) + " receives the cluster's secrets.",
			Remedy:  "Set cert_fingerprints to what the machines' consoles show.",
		})
	}

	return findings, err
}

func checkForeign(a arrival) []finding.Finding {
	if a.state != probe.Foreign {
		return nil
	}

	return []finding.Finding{{
		Code: MachineForeign, Severity: finding.Blocker, Final: true, Node: a.Name,
		Message: "the machine at " + a.Address + " has a config, and it is of a cluster with other secrets.", Remedy: "Check the address. To use that machine, wipe it first.",
	}}
}

func (a admission) judgeBlank(ctx context.Context, one *arrival) (findings []finding.Finding, err error) {
	if one.machine, err = blank.Inspect(ctx, one.Address); err != nil {
		return nil, err
	}

	node := one.Node
	node.Talos = JoinVersion(node, a.running)

	if findings, err = a.resolveSchematic(ctx, &node); err != nil {
		return nil, err
	}

	rendered, err := a.firstConfig(ctx, one, node)
	if err != nil {
		return nil, err
	}

	if one.lands = node.Talos; one.machine.Installed {
		// A Talos that does not say its version is older than 1.10.
		one.lands = cmp.Or(version.Of(one.machine.Version), version.Version{Major: 1, Minor: min(node.Talos.Minor, oldestMinor)})
		one.otherImage = node.Extensions != nil && !schematic.SameExtensions(node.Extensions, one.machine.Extensions) ||
			one.Schematic != "" && one.Schematic != one.machine.Schematic
	}

	one.otherImage = one.otherImage || one.lands != one.Talos

	return slices.Concat(findings, rendered, one.machine.CheckDisk(one.Name, one.first), a.checkName(*one), checkStale(*one)), nil
}

// oldestMinor is the oldest Talos that the collection knows.
const oldestMinor = 8

// resolveSchematic has the factory check and register the node's extensions, without which it would serve no installer.
func (a admission) resolveSchematic(ctx context.Context, node *folder.Node) ([]finding.Finding, error) {
	if len(node.Extensions) == 0 {
		return nil, nil
	}

	wanted := schematic.OfExtensions(node.Extensions)

	findings, err := a.factories.Check(ctx, a.Folder.Factory, wanted, node.Talos)
	if err == nil && a.Talos.Register && !a.policy.Blocks(findings...) {
		node.Schematic, err = a.factories.Register(ctx, a.Folder.Factory, wanted)
	}

	if err != nil && finding.Reason(err) == factory.Unavailable {
		return []finding.Finding{image.FactorySilent(err)}, nil
	}

	return findings, err
}

// firstConfig renders for the Kubernetes that the cluster runs, and in the newest form that the machine takes.
func (a admission) firstConfig(ctx context.Context, one *arrival, node folder.Node) (findings []finding.Finding, err error) {
	described := *a.Folder
	if behind := a.running.Kubernetes; !behind.IsZero() && behind.Compare(described.Kubernetes) < 0 {
		described.Kubernetes = behind
	}

	readers := []int{described.Contract.Minor, node.Talos.Minor, cmp.Or(version.Of(one.machine.Version).Minor, oldestMinor)}
	described.Contract.Minor = slices.Min(readers)

	// The forms of 1.8 to 1.11 are the same.
	one.otherConfig = described.Contract != a.Folder.Contract && a.Folder.Contract.Minor > 11

	generator, err := generate.New(&described, a.Secrets)
	if err != nil {
		return nil, err
	}

	if one.first, findings, err = generator.RenderChecked(node); err != nil {
		return nil, err
	}

	if findings = append(findings, generate.Validate(node, one.first)...); len(finding.Blockers(findings))+len(one.machine.CheckDisk(one.Name, one.first)) > 0 {
		return findings, nil
	}

	_, err = configure.ApplyFirst(ctx, new(progress.Tracker), one.Address, configure.FirstOptions{Change: configure.Change{Config: one.first}, Fingerprints: a.Fingerprints, Check: true})
	if reason := finding.Reason(err); err != nil && (reason == validate.Invalid || reason == configure.WrongIdentity) {
		return append(findings, finding.Finding{Code: reason, Severity: finding.Blocker, Final: true, Node: one.Name, Message: err.Error()}), nil
	}

	return findings, err
}

// checkName sees to a name that is not ours to give. A joining member removes any that has its name.
func (a admission) checkName(one arrival) []finding.Finding {
	name := identity.NodeName(one.first)
	if name == "" && one.Hostname == folder.AutoHostname {
		name = one.machine.Hostname
	}

	if name == one.Name || !slices.Contains(a.running.Names, name) {
		return nil
	}

	return []finding.Finding{{
		Code: identity.Changed, Severity: finding.Blocker, Final: true, Node: one.Name,
		Message: "it would join as " + name + ", and push that node out.", Remedy: "Give it a hostname of its own.",
	}}
}

func checkStale(one arrival) []finding.Finding {
	found := finding.Finding{Code: StaleImage, Severity: finding.Warning, Node: one.Name}

	switch {
	case one.lands.Compare(one.Talos) > 0:
		found.Code, found.Severity, found.Final = version.UnsupportedPath, finding.Blocker, true
		found.Message, found.Remedy = fmt.Sprintf("its disk has Talos %s, which is newer than the folder's %s.", one.lands, one.Talos), "Wipe its disk, or raise talos."
	case one.otherImage && one.machine.Installed:
		found.Message = "its disk has another Talos already, so nothing is installed. It is upgraded once it has joined."
	case one.otherImage:
		found.Message = fmt.Sprintf("the cluster is not ready for Talos %s, so it joins on %s and is upgraded with the others.", one.Talos, one.lands)
	case one.otherConfig:
		found.Message = "the Talos that it booted cannot read the folder's form of config. It joins with an older form, and then gets the folder's."
	default:
		return nil
	}

	return []finding.Finding{found}
}

// pinned is the fingerprints to trust: the operator's, or else that of the machine whose disks were judged.
func (a admission) pinned(one arrival) []x509.Fingerprint {
	if seen, err := x509.ParseFingerprint(one.machine.Fingerprint); len(a.Fingerprints) == 0 && err == nil {
		return []x509.Fingerprint{seen}
	}

	return a.Fingerprints
}
