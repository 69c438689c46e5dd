// Package converge brings a cluster to what its folder describes, by joining the planners of the other operations.
//
// The plan is a function of the cluster as it is: after any pass, planning again gives the passes that were left.
package converge

import (
	"slices"
	"time"

	"github.com/siderolabs/crypto/x509"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster/probe"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/secrets"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/wave"
	"daytwo.talos/internal/ops/configure"
	"daytwo.talos/internal/ops/k8supgrade"
	"daytwo.talos/internal/ops/removal"
	"daytwo.talos/internal/ops/upgrade"
)

// The operations that it runs under. Each is also the role that does its waves, apart from those of Kubernetes and of removals.
const (
	Kind    = "converge"
	AddKind = "add_node"
)

// The findings of a folder against its cluster.
var (
	NotDescribed           = finding.Define("node_not_described", "The cluster has a node that its folder leaves out. It is left as it is.")
	ExtensionsNotDescribed = finding.Define("extensions_not_described", "A node has extensions that its folder does not name, so a machine made anew would lack them.")
	ConfigPostponed        = finding.Define("config_postponed", "The node's Talos does not take its new config, so it gets it after an upgrade.")
	KubernetesOverridden   = finding.Define("kubernetes_overridden", "A patch keeps an image of Kubernetes from following the folder's version.")
	EvenVoters             = finding.Define("even_voters", "etcd would end with an even number of voters, which survives no more failures than one fewer.")
	FolderChanged          = finding.Define("folder_changed", "The folder was edited after the plan was shown, so the run stopped.")
	NotConverged           = finding.Define("not_converged", "The run did all of its plan, and the cluster still differs from its folder.")
)

// Options are the folder, and how each kind of step is made.
type Options struct {
	Folder  *folder.Folder
	Secrets *secrets.Bundle
	// SecretsPending says that the folder has no secrets yet, and that Secrets only stands in for them in a plan.
	SecretsPending bool
	// Skip names nodes to leave as they are.
	Skip []string
	// Only names nodes to add. With any, nothing else is done.
	Only []string

	// Provider is zero if no OpenTofu or Terraform makes the machines.
	Provider Provider
	// Fingerprints are the certificates to trust of machines in maintenance mode. With none, any is trusted.
	Fingerprints []x509.Fingerprint
	// JoinTimeout is how long a machine may take to answer, to install, and to join. Patience is for one that no run is known to have set going.
	JoinTimeout, Patience time.Duration
	NoWait                bool

	Maintenance maintenance.Options
	Shape       wave.Options
	// Talos has what the folder does not say: the way between minors, and access to the factory.
	Talos upgrade.Request
	// Upgrade has how an upgrade is sent.
	Upgrade    upgrade.Planner
	Config     configure.Options
	Kubernetes k8supgrade.Options
	Removal    removal.Options
}

func (o Options) kind() string {
	if len(o.Only) > 0 {
		return AddKind
	}

	return Kind
}

func (o Options) skips(node folder.Node) bool {
	return slices.Contains(o.Skip, node.Name) || slices.Contains(o.Skip, node.Address)
}

func (o Options) takes(name string) bool { return len(o.Only) == 0 || slices.Contains(o.Only, name) }

// prober dials with the folder's secrets, whatever talosconfig the run was given.
func (o Options) prober() (probe.Prober, error) {
	issued, err := o.Secrets.Talosconfig(o.Folder.Name, nil, 365*24*time.Hour)

	return probe.Prober{Credentials: talos.Options{Content: string(issued)}}, err
}

func (o Options) wave(step Step, action string, nodes []string) maintenance.Wave {
	return maintenance.Wave{Role: o.kind(), Action: action, Nodes: nodes, Options: map[string]any{"step": step}}
}
