// Package operators knows the disruption budgets that operators manage.
//
// Such a budget often allows nothing until its operator has seen the cordon, so its numbers predict nothing.
// For the operators known here, the package names the cases in which it keeps refusing.
package operators

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"daytwo.talos/internal/k8s/forecast/workload"
)

// Cluster is the cluster as a drain finds it.
type Cluster struct {
	Pods     *workload.Index
	Longhorn Longhorn
	Nodes    []*corev1.Node
	// Leaving reports whether a node is being drained.
	Leaving func(node string) bool
	// InService reports whether a node is Ready, not cordoned and not being drained.
	InService func(node string) bool
	// Awaited reports whether the drain waits for the budgets of a node's pods, and so gives their operators time.
	Awaited func(node string) bool
	// CanMove reports whether a node outside the drain could take the pod.
	CanMove func(pod *corev1.Pod) bool
	// Siblings lists the other pods of a pod's workload that have not finished.
	Siblings func(pod *corev1.Pod) []*corev1.Pod
	// ExpectedReady reports whether a pod is Ready on a Ready node, or soon will be.
	ExpectedReady func(pod *corev1.Pod) bool
	// KeptMounted names a pod that the drain leaves on the node with a Longhorn volume mounted, or is empty.
	KeptMounted func(node, volume string) string
	// AwaitsRebuild reports whether the drain may wait for a Longhorn volume's rebuild.
	AwaitsRebuild func(node, volume string) bool
	// Guarded reports whether a budget selects the pod.
	Guarded func(pod *corev1.Pod) bool
}

// Blocker is why a budget will never open.
type Blocker struct {
	Evidence, Remedy string
}

// Manager names the operator that is expected to open the budget, or is empty if its numbers are final.
func Manager(budget *policyv1.PodDisruptionBudget) string {
	switch {
	case postgresCluster(budget) != "":
		// The standbys' budget is plain arithmetic.
		if !guardsPrimary(budget) {
			return ""
		}

		return "CloudNativePG"
	case guardsInstanceManager(budget):
		return "Longhorn"
	case guardsOSDs(budget):
		return "Rook"
	}

	for _, owner := range budget.OwnerReferences {
		if group, _, _ := strings.Cut(owner.APIVersion, "/"); strings.Contains(group, ".") {
			return "the operator of " + owner.Kind + " " + owner.Name
		}
	}

	return ""
}

// Blocker returns why the budget will never let the pod go, or nil.
func (c Cluster) Blocker(budget *policyv1.PodDisruptionBudget, pod *corev1.Pod) *Blocker {
	switch {
	case guardsPrimary(budget):
		return c.switchoverBlocker(budget, pod)
	case guardsSpiloPrimary(budget):
		return c.spiloBlocker(pod)
	case guardsInstanceManager(budget):
		return cmp.Or(c.attachedBlocker(pod.Spec.NodeName), c.replicaEvictionBlocker(pod.Spec.NodeName), c.lastReplicaBlocker(pod))
	case guardsOSDs(budget):
		return c.failureDomainBlocker(budget, pod)
	default:
		return nil
	}
}

// describe says why a pod cannot take over from a primary.
func (c Cluster) describe(pod *corev1.Pod) string {
	switch node := pod.Spec.NodeName; {
	case node == "":
		return pod.Name + " " + workload.Trouble(pod)
	case !workload.Ready(pod):
		return pod.Name + " on " + node + " " + workload.Trouble(pod)
	case !c.ExpectedReady(pod):
		return pod.Name + " is on " + node + ", which is not Ready"
	case c.Leaving(node):
		return pod.Name + " is on " + node + ", which is drained too, and has no other node to go to"
	default:
		return pod.Name + " is on " + node + ", which is cordoned"
	}
}

func selected(budget *policyv1.PodDisruptionBudget) map[string]string {
	if budget.Spec.Selector == nil {
		return nil
	}

	return budget.Spec.Selector.MatchLabels
}
