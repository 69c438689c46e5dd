package kubelet

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// containerID holds the boot, which is how a kubelet knows the pods that it must start again.
func containerID(boot string) string { return "containerd://" + boot }

func startedIn(pod *corev1.Pod, boot string) bool {
	return len(pod.Status.ContainerStatuses) > 0 && pod.Status.ContainerStatuses[0].ContainerID == containerID(boot)
}

func startContainers(pod *corev1.Pod, k kubelet, address string) {
	status, now := &pod.Status, metav1.Now()
	var restarts int32
	if len(status.ContainerStatuses) > 0 {
		restarts = status.ContainerStatuses[0].RestartCount + 1
	}
	status.Phase, status.StartTime, status.ContainerStatuses = corev1.PodRunning, cmp.Or(status.StartTime, &now), nil
	if len(k.Addresses) > 0 && k.Addresses[0].Type == corev1.NodeInternalIP {
		status.HostIP, status.HostIPs = k.Addresses[0].Address, []corev1.HostIP{{IP: k.Addresses[0].Address}}
		if pod.Spec.HostNetwork {
			address = status.HostIP
		}
	}
	status.PodIP, status.PodIPs = address, []corev1.PodIP{{IP: address}}
	for _, container := range pod.Spec.Containers {
		status.ContainerStatuses = append(status.ContainerStatuses, corev1.ContainerStatus{
			Name: container.Name, Image: container.Image, ContainerID: containerID(k.Info.BootID), Started: new(true), RestartCount: restarts,
			State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}},
		})
	}
	setCondition(pod, corev1.PodScheduled, true)
	setCondition(pod, corev1.PodInitialized, true)
	setReady(pod, false)
}

func setReady(pod *corev1.Pod, ready bool) {
	setCondition(pod, corev1.ContainersReady, ready)
	setCondition(pod, corev1.PodReady, ready)
	for i := range pod.Status.ContainerStatuses {
		pod.Status.ContainerStatuses[i].Ready = ready
	}
}

func finish(pod *corev1.Pod, code int32) {
	setReady(pod, false)
	phase, reason := corev1.PodSucceeded, "Completed"
	if code != 0 {
		phase, reason = corev1.PodFailed, "Error"
	}
	pod.Status.Phase = phase
	for i := range pod.Status.ContainerStatuses {
		container := &pod.Status.ContainerStatuses[i]
		container.Started = new(false)
		container.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: code, Reason: reason, FinishedAt: metav1.Now()}}
	}
}

func setCondition(pod *corev1.Pod, kind corev1.PodConditionType, holds bool) {
	condition := corev1.PodCondition{Type: kind, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Now()}
	if holds {
		condition.Status = corev1.ConditionTrue
	}
	switch i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind }); {
	case i < 0:
		pod.Status.Conditions = append(pod.Status.Conditions, condition)
	case pod.Status.Conditions[i].Status != condition.Status:
		pod.Status.Conditions[i] = condition
	}
}
