package forecast

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/k8s/forecast/workload"
)

// Unless it is Parallel, a StatefulSet recreates a pod only once all those of a lower ordinal are Ready.

func (s *Snapshot) recreatedInOrder(pod *corev1.Pod) bool {
	set := s.statefulSetOf(pod)

	return set != nil && set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement
}

// precedes compares two pods of one StatefulSet, whose names differ only in their ordinals.
func precedes(a, b *corev1.Pod) bool {
	return cmp.Or(len(a.Name)-len(b.Name), cmp.Compare(a.Name, b.Name)) < 0
}

// predecessor returns a pod with no node that this pod's replacement waits for.
func (sim *simulation) predecessor(p *drainedPod) *drainedPod {
	if !sim.recreatedInOrder(p.pod) {
		return nil
	}

	for _, other := range p.group.pods {
		if other.unplaced() && precedes(other.pod, p.pod) {
			return other
		}
	}

	return nil
}

func (sim *simulation) firstUnplaced(p *drainedPod) *drainedPod {
	for sim.predecessor(p) != nil {
		p = sim.predecessor(p)
	}

	return p
}

// brokenPredecessor returns a pod outside the drain that this pod's replacement waits for, and that is not on its way
// to being Ready.
func (sim *simulation) brokenPredecessor(p *drainedPod) *corev1.Pod {
	if !sim.recreatedInOrder(p.pod) {
		return nil
	}

	for _, other := range sim.podsOf[p.group.Ref] {
		node := other.Spec.NodeName
		if !precedes(other, p.pod) || sim.leaving[node] || workload.Finished(other) {
			continue
		}

		// A pod that is stopping makes way for a new one, if its node can finish that.
		if (workload.Live(other) || node != "" && sim.dead(node)) && !sim.expectedReady(other) {
			return other
		}
	}

	return nil
}
