// Package bootstrap starts a cluster's etcd, once. Talos looks only at the disk of the node that is asked,
// so on a new or wiped node it would start a second cluster with the same CAs.
package bootstrap

import (
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster/probe"
)

// Unsafe is the code for any doubt that the cluster is new.
var Unsafe = finding.Define("bootstrap_unsafe", "A machine does not show that the cluster is new, so a bootstrap could start a second one.")

// Verdict is what the machines say of their cluster.
type Verdict struct {
	// Exists is set if etcd serves, so that there is nothing to bootstrap.
	Exists   bool
	Findings []finding.Finding
	// MayPass is set if every finding is one that a machine also shows while it starts.
	MayPass bool
}

// Judge allows a bootstrap only if every control plane node shows an empty etcd, and no worker has been in a cluster.
// With toConfigure, the control plane may still be in maintenance mode or installing.
func Judge(machines []probe.Machine, toConfigure bool) Verdict {
	if slices.ContainsFunc(machines, func(m probe.Machine) bool { return m.EtcdServes }) {
		return Verdict{Exists: true}
	}

	verdict := Verdict{MayPass: true}

	for _, m := range machines {
		message, remedy, mayPass := doubt(m, toConfigure)
		if message != "" {
			verdict.MayPass = verdict.MayPass && mayPass
			verdict.Findings = append(verdict.Findings, finding.Finding{Code: Unsafe, Severity: finding.Blocker, Final: true, Node: m.Name, Message: message, Remedy: remedy})
		}
	}

	return verdict
}

func doubt(m probe.Machine, toConfigure bool) (message, remedy string, mayPass bool) {
	const restore = "To bring that cluster back, use the role etcd_recover. To give it up, wipe this machine."

	switch {
	case m.State == probe.Silent:
		return "it does not answer at " + m.Address + ", and may be part of a cluster that exists.",
			"Switch it on. If an earlier run gave it its config, it may be installing: run again.", true
	case m.State == probe.Foreign:
		return "the machine at " + m.Address + " belongs to a cluster with other secrets.", "Check the address. To use that machine, wipe it first.", false
	case m.State == probe.Blank && m.ControlPlane && !toConfigure:
		return "it has no config yet, so it cannot show what is on its disk.", "Give every control plane node its config first.", false
	case m.State == probe.Blank:
		return "", "", true
	case m.EtcdData:
		return "it has etcd data, and no etcd serves. The cluster exists, and has lost its quorum.", restore, true
	case m.Joined:
		return "its kubelet has been part of a cluster with these secrets, so that cluster is not new.", restore, false
	case !m.Booted && !toConfigure:
		return "it has not started its services, so it cannot show what is on its disk.", "Run again once it has booted.", true
	default:
		return "", "", true
	}
}
