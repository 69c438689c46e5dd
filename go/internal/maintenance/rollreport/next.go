package rollreport

import (
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/remedy"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/lock"
	"daytwo.talos/internal/maintenance/status"
)

// next says what the operator can do now. It offers only commands that would be let through.
func (r Report) next(caller remedy.Caller) []status.Advice {
	switch {
	case r.Outcome == Paused:
		return []status.Advice{{Text: "run the same command again to go on: what is done is not repeated"}}
	case r.Outcome != Failed:
		return nil
	case r.Reason == string(lock.Locked), r.Reason == string(lock.Lost):
		return []status.Advice{
			{Text: "let the other run end, then run the same command again"},
			{Text: "to see what it is doing", Command: caller.Playbook("status")},
		}
	}

	dead := r.dead()
	if len(dead) == 0 {
		return []status.Advice{{Text: "put the cause right, and run the same command again: what is done is not repeated"}}
	}

	names := make([]string, len(dead))
	for i, node := range dead {
		names[i] = node.Name
	}

	advice, them := []status.Advice{{Text: "look at " + names[0] + "'s console; if it boots, run the same command again"}}, "it"
	if len(dead) > 1 {
		advice[0].Text, them = "look at the consoles of "+finding.Names(names)+"; if they boot, run the same command again", "them"
	}

	if flag := caller.SkipFlag(names...); flag != "" && r.canSkip(dead) {
		advice = append(advice, status.Advice{Text: "to go on without " + them, Command: flag})
	}

	if len(dead) == 1 {
		var cluster status.Status
		if r.Status != nil {
			cluster = *r.Status
		}

		advice = append(advice, cluster.TakeOut(caller, dead[0])...)
	}

	return advice
}

// dead lists the nodes that do not answer and that the failure is about. One that is being taken out is expected to be silent.
func (r Report) dead() []status.Node {
	return slices.DeleteFunc(r.everyNode(), func(node status.Node) bool {
		leaving := strings.HasSuffix(r.Operation, "_node") && slices.ContainsFunc(r.Nodes, func(n Node) bool { return n.Name == node.Name })

		return node.Reachable || leaving || !slices.Contains(r.FailedNodes, node.Name)
	})
}

// canSkip reports whether the rest of the roll can go on. Beside a dead control plane node, only workers may go down.
func (r Report) canSkip(dead []status.Node) bool {
	if !slices.ContainsFunc(dead, status.Node.ControlPlane) {
		return true
	}

	if r.Status == nil || !r.Status.Etcd.Quorum || r.Operation != "rolling_upgrade" && r.Operation != maintenance.RollingReboot {
		return false
	}

	hasSpare := r.Operation == maintenance.RollingReboot && r.Status.Etcd.Healthy > etcd.Majority(r.Status.Etcd.Voters)

	return hasSpare || !slices.ContainsFunc(r.Nodes, func(n Node) bool {
		return n.Role == "controlplane" && n.Status == maintenance.Pending && !n.Unreachable
	})
}

// everyNode is the cluster as it was read after the failure, or else as the run last saw its own nodes.
func (r Report) everyNode() []status.Node {
	if r.Status != nil {
		return slices.Clone(r.Status.Nodes)
	}

	var nodes []status.Node

	for _, n := range r.Nodes {
		if !r.removed(n) {
			nodes = append(nodes, status.Node{Name: n.Name, Role: n.Role, Reachable: !n.Unreachable, Version: n.Version, KubernetesVersion: n.Version})
		}
	}

	return nodes
}

func (r Report) removed(n Node) bool {
	return r.Operation == removeNode && n.Status == maintenance.Done
}

// runningVersion is the version that the operation is about, or empty if the node did not answer.
func runningVersion(operation string, node status.Node) string {
	switch {
	case !node.Reachable:
		return ""
	case operation == upgradeKubernetes:
		return node.KubernetesVersion
	default:
		return node.Version
	}
}
