package forecast

import (
	"maps"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/k8s/forecast/placement"
)

// Node is the forecast for one node, drained alone.
type Node struct {
	Name        string            `json:"name" doc:"Its name."`
	Drainable   bool              `json:"drainable" doc:"Whether its drain has no blocker."`
	Ready       bool              `json:"ready" doc:"Whether it is Ready."`
	Kubelet     string            `json:"kubernetes_version" doc:"The version that its kubelet reports."`
	Cordon      cordon.Kind       `json:"cordon" doc:"Who has cordoned it: V(none), V(owned) (a module of this collection), V(talos) or V(foreign)."`
	CordonOwner string            `json:"cordon_owner" doc:"The owner of an V(owned) cordon."`
	Capacity    placement.Room    `json:"capacity" doc:"What it offers, and what its pods request."`
	Pods        []Pod             `json:"pods" doc:"What becomes of each of its pods."`
	Findings    []finding.Finding `json:"findings" doc:"The findings of its drain."`
}

// Names lists the cluster's nodes in order.
func (s *Snapshot) Names() []string { return slices.Sorted(maps.Keys(s.nodes)) }

// Each forecasts the drain of each named node alone. Its findings are judged by the options' policy.
func (s *Snapshot) Each(names []string, opts Options) []Node {
	var nodes []Node

	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		f, node := s.Drain([]string{name}, opts), s.nodes[name]
		findings, holder := finding.Sorted(opts.Policy.Apply(f.Findings)), cordon.Of(node)

		nodes = append(nodes, Node{
			Name: name, Drainable: len(finding.Blockers(findings)) == 0, Ready: !s.dead(name), Kubelet: node.Status.NodeInfo.KubeletVersion,
			Cordon: holder.Kind, CordonOwner: holder.Owner, Capacity: s.cluster.Room(name), Pods: f.Pods, Findings: findings,
		})
	}

	return nodes
}
