// Package hazard is the table of what breaks between two versions of Talos, etcd or Kubernetes.
// A new minor needs new rows in talos.go, etcd.go and kubernetes.go, and nothing else.
package hazard

import (
	"crypto/x509"
	"fmt"
	"math"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/document"
)

// Codes of the rules.
var (
	RemovedFlag = finding.Define("removed_flag",
		"A component has a flag, feature gate or admission plugin that a version on the way removes or forbids.")
	ConfigIncompatible      = finding.Define("config_incompatible", "A Talos version on the way cannot run with the node's machine config.")
	CredentialsIncompatible = finding.Define("credentials_incompatible", "A Talos version on the way would refuse a client certificate that works today.")
	EtcdDowngrade           = finding.Define("etcd_downgrade", "A control plane node would get an older etcd minor than the cluster has moved to.")
	EtcdPatchNeeded         = finding.Define("etcd_patch_needed", "Every etcd member needs a later patch before any goes to the next etcd minor.")
	StageUnsupported        = finding.Define("stage_unsupported", "Talos would reboot for a staged upgrade and install nothing.")
	UpgradeNote             = finding.Define("upgrade_note", "A version on the way changes something that the node seems to rely on.")
)

// Product is what a rule's minor is a version of.
type Product struct {
	Name  string
	Major int
}

// The products.
var (
	Talos      = Product{"Talos", 1}
	Etcd       = Product{"etcd", 3}
	Kubernetes = Product{"Kubernetes", 1}
)

// When says which steps a rule is checked for.
type When int

// A rule is about reaching its minor, about going back from it, or about any upgrade that starts on it or later.
const (
	Reaching When = iota
	Leaving
	Running
)

// Rule is one row of the table.
type Rule struct {
	Product Product
	Minor   int
	When    When

	Code     finding.Code
	Severity finding.Severity
	// Final is set if accepting the finding could not make the step work.
	Final bool

	Trigger Trigger
	// Effect and Remedy are whole sentences.
	Effect, Remedy string
	Source         Source
}

// Trigger is what sets a rule off.
type Trigger struct {
	// Text describes it for the manual, in Markdown.
	Text string

	find func(subject) []match
}

// Source is where a rule can be checked.
type Source struct{ Title, URL string }

// Rules is the whole table.
func Rules() []Rule { return slices.Concat(talosRules, etcdRules, kubernetesRules) }

// Line names the rule's minor, as in Talos 1.14.
func (r Rule) Line() string { return fmt.Sprintf("%s %d.%d", r.Product.Name, r.Product.Major, r.Minor) }

// Node is what the rules look at. A rule whose facts are left out finds nothing.
type Node struct {
	Name         string
	ControlPlane bool
	// Talos is the version that it runs before the step.
	Talos version.Version
	// Config is the one that it would boot with.
	Config     *document.Config
	Extensions []string
	// Staged is set if the upgrade would be staged.
	Staged bool
	// Certificate is the operator's client certificate for Talos.
	Certificate *x509.Certificate
	Etcd        EtcdCluster
}

// step is a change of one product's version.
type step struct{ from, to version.Version }

func (s step) crosses(rule Rule) bool {
	switch {
	case s.from.IsZero() || s.to.IsZero():
		return false
	case rule.When == Reaching:
		return s.from.Minor < rule.Minor && rule.Minor <= s.to.Minor
	case rule.When == Leaving:
		return s.to.Minor < rule.Minor && rule.Minor <= s.from.Minor
	default:
		return rule.Minor <= s.from.Minor
	}
}

// CheckTalos judges a node's step to another Talos version, with the etcd and the Kubernetes components that follow it.
func CheckTalos(node Node, to version.Version) []finding.Finding {
	s := newSubject(node)
	s.step = step{node.Talos, to}
	findings := s.check(talosRules)

	if node.ControlPlane {
		s.step = step{node.runningEtcd(), EtcdOf(to, node.Config)}
		findings = append(findings, s.check(etcdRules)...)
	}

	s.step = step{defaultKubernetes(node.Talos), defaultKubernetes(to)}
	s.components = slices.DeleteFunc(s.components, func(c component) bool { return s.text(c.image...) != "" })

	return append(findings, s.check(kubernetesRules)...)
}

// CheckTooNew finds what a config has that only a Talos after the given one can run with.
func CheckTooNew(config *document.Config, talos version.Version) []finding.Finding {
	s := newSubject(Node{Config: config, ControlPlane: config.Role() == "controlplane"})
	s.step = step{version.Version{Major: Talos.Major, Minor: math.MaxInt}, talos}

	return s.check(slices.DeleteFunc(slices.Clone(talosRules), func(rule Rule) bool { return rule.When != Leaving }))
}

// CheckKubernetes judges a node's config against the Kubernetes minors after one version, up to another.
func CheckKubernetes(node Node, from, to version.Version) []finding.Finding {
	s := newSubject(node)
	s.step = step{from, to}

	return s.check(kubernetesRules)
}

// defaultKubernetes is the minor that a component gets if the config names no image for it.
func defaultKubernetes(talos version.Version) version.Version {
	_, newest := version.KubernetesMinors(talos)

	return version.Version{Major: 1, Minor: newest}
}

func (s subject) check(rules []Rule) (findings []finding.Finding) {
	for _, rule := range rules {
		if !s.crosses(rule) {
			continue
		}

		for _, found := range rule.Trigger.find(s) {
			findings = append(findings, finding.Finding{
				Code: rule.Code, Severity: rule.Severity, Final: rule.Final, Node: s.Name, Object: found.object,
				Message: found.evidence + ". " + rule.Effect, Remedy: rule.Remedy,
			})
		}
	}

	return findings
}
