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

// predecessor returns a homeless pod that the mover's replacement waits for.
func (r *rehearsal) predecessor(m *mover) *mover {
	if !r.recreatedInOrder(m.pod) {
		return nil
	}

	for _, other := range m.group.movers {
		if other.homeless() && precedes(other.pod, m.pod) {
			return other
		}
	}

	return nil
}

func (r *rehearsal) firstHomeless(m *mover) *mover {
	for r.predecessor(m) != nil {
		m = r.predecessor(m)
	}

	return m
}

// brokenPredecessor returns a pod outside the drain that the mover's replacement waits for, and that is not on its way
// to being Ready.
func (r *rehearsal) brokenPredecessor(m *mover) *corev1.Pod {
	if !r.recreatedInOrder(m.pod) {
		return nil
	}

	for _, other := range r.podsOf[m.group.Ref] {
		node := other.Spec.NodeName
		if !precedes(other, m.pod) || r.leaving[node] || workload.Finished(other) {
			continue
		}

		// A pod that is stopping makes way for a new one, if its node can finish that.
		if (workload.Live(other) || node != "" && r.dead(node)) && !r.hopeful(other) {
			return other
		}
	}

	return nil
}
