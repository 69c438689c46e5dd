package forecast

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"daytwo.talos/internal/k8s/forecast/operators"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// A budget is a PodDisruptionBudget with its numbers recomputed, since its status may lag.
type budget struct {
	*policyv1.PodDisruptionBudget

	pods    []*corev1.Pod
	manager string

	summed bool
	// desired is the number of healthy pods that it insists on, and full the number when nothing is wrong.
	desired, full int
	// ready counts the healthy pods, and expectedReady those that are healthy or soon will be.
	ready, expectedReady int
	// unselected counts the pods that it leaves out of the workloads whose other pods it selects.
	unselected int
	// syncError says why the disruption controller cannot compute its status.
	syncError string
}

func (s *Snapshot) indexBudgets() {
	s.budgetsOf = map[*corev1.Pod][]*budget{}

	for _, object := range s.objects.Budgets {
		selector, err := metav1.LabelSelectorAsSelector(object.Spec.Selector)
		if err != nil {
			continue
		}

		b := &budget{PodDisruptionBudget: object, pods: s.index.Select(object.Namespace, selector), manager: operators.ManagerAmong(object, s.objects.Pods)}
		for _, pod := range b.pods {
			s.budgetsOf[pod] = append(s.budgetsOf[pod], b)
		}
	}
}

// sum follows the disruption controller's arithmetic.
func (s *Snapshot) sum(b *budget) {
	if b.summed {
		return
	}

	b.summed = true
	scale := s.scaleOf(b.pods)
	b.full, b.unselected = scale.replicas+scale.unscaled-scale.unselected, scale.unselected

	for _, pod := range b.pods {
		if workload.Ready(pod) {
			b.ready++
		}

		if workload.Ready(pod) || s.expectedReady(pod) {
			b.expectedReady++
		}
	}

	b.expectedReady += scale.coming
	b.full = max(b.full, b.expectedReady)

	switch floor, ceiling := b.Spec.MinAvailable, b.Spec.MaxUnavailable; {
	case floor != nil && floor.Type == intstr.Int:
		b.desired = floor.IntValue()
	case floor == nil && ceiling == nil:
		b.syncError = "it sets neither minAvailable nor maxUnavailable"
	case scale.scaleless != "":
		b.syncError = "it needs a replica count, which a " + scale.scaleless + " does not have"
	case scale.unknown:
		b.desired = int(b.Status.DesiredHealthy)

		if c := meta.FindStatusCondition(b.Status.Conditions, policyv1.DisruptionAllowedCondition); c != nil && c.Reason == policyv1.SyncFailedReason {
			b.syncError = "its controller reports: " + c.Message
		}
	case scale.replicas == 0:
		b.syncError = "it needs a replica count, and its pods have no controller"
	case floor != nil:
		b.desired, _ = intstr.GetScaledValueFromIntOrPercent(floor, scale.replicas, true)
	default:
		spare, _ := intstr.GetScaledValueFromIntOrPercent(ceiling, scale.replicas, true)
		b.desired = max(scale.replicas-spare, 0)
	}
}

// A scale is what the controllers of some pods ask for.
type scale struct {
	replicas int
	// unscaled counts the live pods that replicas leaves out, and coming the pods that are yet to be created.
	unscaled, coming int
	// unselected counts the replicas that exist and are not among the pods.
	unselected int
	// scaleless is the kind of a controller that has no replica count.
	scaleless string
	unknown   bool
}

func (s *Snapshot) scaleOf(pods []*corev1.Pod) scale {
	var total scale

	selected := map[workload.Ref]int{}

	for _, pod := range pods {
		ref := workload.Of(pod)
		if _, known := s.replicas(ref); known {
			selected[ref]++

			continue
		}

		if !workload.Finished(pod) {
			total.unscaled++
		}

		if ref.Kind == workload.Job || ref.Kind == workload.DaemonSet {
			total.scaleless = ref.Kind
		}

		total.unknown = total.unknown || ref.Kind != workload.Pod
	}

	for ref, count := range selected {
		replicas, _ := s.replicas(ref)
		total.replicas += replicas

		for _, pod := range s.podsOf[ref] {
			if count < len(s.podsOf[ref]) && workload.Live(pod) && !slices.Contains(pods, pod) {
				total.unselected++
			}
		}

		if count == len(s.podsOf[ref]) {
			total.coming += max(replicas-s.liveCount(ref), 0)
		}
	}

	return total
}

func (s *Snapshot) liveCount(ref workload.Ref) int {
	count := 0

	for _, pod := range s.podsOf[ref] {
		if workload.Live(pod) {
			count++
		}
	}

	return count
}

// expectedReady reports whether the pod, or the one that replaces it, can be expected to be Ready.
func (s *Snapshot) expectedReady(pod *corev1.Pod) bool {
	switch {
	case workload.Ready(pod):
		return true
	case workload.Unschedulable(pod):
		// The verdict may date from before a node came back.
		return s.autoscaled || s.cluster.Cordon(nil).Fits(s.candidate(pod))
	case pod.Spec.NodeName != "" && s.dead(pod.Spec.NodeName):
		return false
	default:
		return workload.Starting(pod, s.objects.Now)
	}
}

// Admits reports whether the eviction API lets a running pod go, given the budget's healthy pods and its floor.
func Admits(budget *policyv1.PodDisruptionBudget, podHealthy bool, healthy, desired int) bool {
	policy := budget.Spec.UnhealthyPodEvictionPolicy

	return healthy > desired || !podHealthy && (policy != nil && *policy == policyv1.AlwaysAllow || healthy == desired && desired > 0)
}
