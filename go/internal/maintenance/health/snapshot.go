package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/k8s/gate"
)

const askLogs = "Ask the node why with talos_logs."

// Machine is what a node's Talos API said.
type Machine struct {
	cluster.Status

	Err error
}

// Snapshot is a cluster at one moment.
type Snapshot struct {
	Etcd etcd.State
	// Members are the nodes to judge.
	Members []cluster.Member
	// LeftOut names the cluster's other nodes.
	LeftOut map[string]bool
	// WithoutNode names the machines that cannot be judged, since they lack the Node that they should have.
	WithoutNode []finding.Finding
	// Nodes are all that Kubernetes has, judged or not.
	Nodes    []*corev1.Node
	Machines map[string]Machine

	// KubernetesErr is set if the API does not answer. Nothing below, and no member's Object, is then known.
	KubernetesErr error
	// DaemonSets are the system's, and DNS the Deployments of CoreDNS.
	DaemonSets []*appsv1.DaemonSet
	DNS        []*appsv1.Deployment
	// Pods include those of the above, and the static pods.
	Pods  []*corev1.Pod
	Gates []gate.Failure
}

// Problems lists all that is wrong. A node that is out is named once, not once for each of its pods.
func (s Snapshot) Problems() []Problem {
	problems := etcdProblems(s.Etcd)

	for _, found := range s.WithoutNode {
		problems = append(problems, Problem{Finding: found})
	}

	for _, member := range s.Members {
		problems = append(problems, s.nodeProblems(member)...)
	}

	if s.KubernetesErr != nil {
		return append(problems, problem(KubernetesUnavailable, "", "kubernetes", sentence(s.KubernetesErr.Error()),
			"Check etcd and the control plane nodes with talos_etcd_info and talos_logs."))
	}

	return slices.Concat(problems, s.staticPodProblems(), s.daemonSetProblems(), s.dnsProblems(), s.gateProblems())
}

// etcdProblems have no keys and ignore LeftOut: etcd's health is absolute.
func etcdProblems(state etcd.State) []Problem {
	if !state.HasQuorum() {
		return []Problem{{Finding: state.Lost()}}
	}

	var problems []Problem

	for _, member := range state.Members {
		found := problem(EtcdUnhealthy, member.Label(), "", fmt.Sprintf("etcd member %s is not healthy: %s", member.ID, sentence(member.Problem)),
			"Repair the member, or remove it with talos_etcd_member.")

		if member.Learner {
			found.Code, found.Severity, found.Remedy = EtcdLearner, finding.Warning, "Wait for it with talos_etcd_member."
			found.Message = fmt.Sprintf("etcd member %s is a learner, %d entries behind.", member.ID, member.Lag)
		}

		if member.Learner || !member.Healthy {
			problems = append(problems, found)
		}
	}

	return problems
}

func (s Snapshot) nodeProblems(member cluster.Member) []Problem {
	name, machine := member.Name, s.Machines[member.Name]
	problems := cordonProblems(member.Object)

	switch {
	case s.KubernetesErr == nil && !member.Unregistered && !kube.NodeReady(member.Object):
		return append(problems, problem(NodeNotReady, name, "", whyNotReady(member.Object), askLogs, nodeDown(name)))
	case machine.Err != nil:
		return append(problems, problem(TalosNotReady, name, "", sentence(machine.Err.Error()), "Check the machine and the way to its port 50000.", "talos "+name+" silent"))
	case machine.Ready:
		return problems
	}

	message, keys := "Talos is in stage "+machine.Stage, []string{"talos " + name + " stage " + machine.Stage}
	if len(machine.Unmet) > 0 {
		message += ", waiting on " + finding.Names(machine.Unmet)
	}

	for _, unmet := range machine.Unmet {
		condition, reasons, _ := strings.Cut(unmet, ": ")
		keys = append(keys, "talos "+name+" "+condition)

		// These reasons read "etcd not healthy, ext-iscsid not running".
		if condition == "services" {
			for reason := range strings.SplitSeq(reasons, ", ") {
				service, _, _ := strings.Cut(reason, " ")
				keys = append(keys, "talos "+name+" service "+service)
			}
		}
	}

	return append(problems, problem(TalosNotReady, name, "", sentence(message), askLogs, keys...))
}

func whyNotReady(node *corev1.Node) string {
	if node == nil {
		return "it has no Kubernetes Node."
	}

	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			return sentence("its Node is not Ready: " + cmp.Or(condition.Message, condition.Reason, string(condition.Status)))
		}
	}

	return "its kubelet has not reported yet."
}

// cordonProblems are never blockers by themselves: no wait would lift a cordon.
func cordonProblems(node *corev1.Node) []Problem {
	if node == nil || !node.Spec.Unschedulable {
		return nil
	}

	found := finding.Finding{Code: LeftoverCordon, Severity: finding.Warning, Node: node.Name}

	switch holder := cordon.Of(node); holder.Kind {
	case cordon.Owned:
		found.Message = fmt.Sprintf("it is still cordoned by this collection, for the owner %q.", holder.Owner)
		found.Remedy = fmt.Sprintf("Run the interrupted maintenance again, or k8s_safe_drain with state: uncordon and owner: %s.", holder.Owner)
	case cordon.Talos:
		found.Message, found.Remedy = "it is still cordoned by Talos.", "Talos lifts its cordon when the node boots. If it stays, use kubectl uncordon."
	default:
		found.Code, found.Severity, found.Message = NodeCordoned, finding.Info, "someone else has cordoned it, and it is left so."
	}

	return []Problem{{Finding: found}}
}

func (s Snapshot) gateProblems() []Problem {
	var problems []Problem

	for _, failure := range s.Gates {
		switch {
		case s.LeftOut[failure.Node]:
		case s.removed(failure):
			problems = append(problems, Problem{Finding: finding.Finding{
				Code: gate.StorageRemains, Severity: finding.Warning, Node: failure.Node, Object: failure.Gate,
				Message: "the node has left the cluster, so the gate leaves out the object that remains of it.", Remedy: failure.Cleanup,
			}})
		case failure.Stale:
			problems = append(problems, problem(GateStale, failure.Node, failure.Gate, sentence(failure.Message),
				"Check that its operator runs and that the clocks agree, or allow a longer timeout."))
		default:
			problems = append(problems, problem(GateFailed, failure.Node, failure.Gate, sentence(failure.Message),
				"Repair it or allow a longer timeout, then run again.", gateKeys(failure)...))
		}
	}

	return problems
}

// removed reports whether the failure is only an operator's record of a node that Kubernetes no longer has.
func (s Snapshot) removed(failure gate.Failure) bool {
	return failure.Cleanup != "" && !slices.ContainsFunc(s.Nodes, func(node *corev1.Node) bool { return node.Name == failure.Node })
}

// repairAt is when the last repair of what a removed node held begins, or zero.
func (s Snapshot) repairAt() (last time.Time) {
	if !slices.ContainsFunc(s.Gates, s.removed) {
		return last
	}

	for _, failure := range s.Gates {
		if failure.RepairAt.After(last) {
			last = failure.RepairAt
		}
	}

	return last
}

// gateKeys has a key for each part that is out. The first is the failure's own, which is all that some baselines hold.
func gateKeys(failure gate.Failure) []string {
	return append([]string{failure.Key}, shortfall(failure.Key, max(failure.Extent, 1))[1:]...)
}

func sentence(text string) string { return strings.TrimRight(text, ". \n") + "." }
