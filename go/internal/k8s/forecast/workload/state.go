package workload

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Finished reports whether the pod has run to its end.
func Finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// Live reports whether the pod is neither finished nor being deleted.
func Live(pod *corev1.Pod) bool { return pod.DeletionTimestamp == nil && !Finished(pod) }

// Ready reports whether the pod is live and says that it is Ready.
func Ready(pod *corev1.Pod) bool {
	return Live(pod) && condition(pod, corev1.PodReady).Status == corev1.ConditionTrue
}

// Unschedulable reports whether the scheduler has found no node for the pod, and is not making room for it.
func Unschedulable(pod *corev1.Pod) bool {
	return Live(pod) && pod.Spec.NodeName == "" && pod.Status.NominatedNodeName == "" &&
		condition(pod, corev1.PodScheduled).Reason == corev1.PodReasonUnschedulable
}

// Budgeted reports whether the eviction API asks the pod's disruption budget.
func Budgeted(pod *corev1.Pod) bool { return Live(pod) && pod.Status.Phase != corev1.PodPending }

// Starting reports whether a pod that is not Ready can be expected to become so by itself.
func Starting(pod *corev1.Pod, now time.Time) bool {
	if !Live(pod) || Ready(pod) || Unschedulable(pod) || failure(pod) != "" {
		return false
	}

	since := pod.CreationTimestamp.Time
	if changed := condition(pod, corev1.PodReady).LastTransitionTime; changed.After(since) {
		since = changed.Time
	}

	return now.Sub(since) < startAllowance(pod)
}

const (
	pullAllowance  = 10 * time.Minute
	probeAllowance = 5 * time.Minute
)

// startAllowance is how long the pod may be unready before it counts as broken. A running pod with nothing to probe
// gets no time, since its kubelet would have called it Ready at once.
func startAllowance(pod *corev1.Pod) time.Duration {
	if pod.Status.Phase != corev1.PodRunning {
		return pullAllowance
	}

	var allowance time.Duration
	if len(pod.Spec.ReadinessGates) > 0 {
		allowance = probeAllowance
	}

	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for _, probe := range []*corev1.Probe{container.StartupProbe, container.ReadinessProbe} {
			if probe != nil {
				own := time.Duration(probe.InitialDelaySeconds+probe.PeriodSeconds*probe.FailureThreshold) * time.Second
				allowance = max(allowance, probeAllowance+own)
			}
		}
	}

	if slices.ContainsFunc(pod.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool { return s.State.Waiting != nil }) {
		return max(allowance, pullAllowance)
	}

	return allowance
}

// failure is the reason for which a container cannot run, if there is one.
func failure(pod *corev1.Pod) string {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		waiting := status.State.Waiting
		if waiting != nil && waiting.Reason != "" && waiting.Reason != "ContainerCreating" && waiting.Reason != "PodInitializing" {
			return waiting.Reason
		}
	}

	return ""
}

// Trouble says why a live pod is not Ready, in words that follow its name.
func Trouble(pod *corev1.Pod) string {
	switch reason := failure(pod); {
	case Unschedulable(pod):
		verdict, _, _ := strings.Cut(condition(pod, corev1.PodScheduled).Message, ". ")

		return "is Pending (" + strings.TrimSuffix(verdict, ".") + ")"
	case reason != "":
		return "is in " + reason
	case pod.Status.Phase == corev1.PodPending:
		return "is Pending"
	default:
		return "is not Ready"
	}
}

func condition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == kind {
			return c
		}
	}

	return corev1.PodCondition{}
}
