package workload

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Trim drops, in place, the bulk of a pod that no drain reads, and attributes a released pod to its Deployment.
// Every pod passes through it on arrival.
func Trim(pod *corev1.Pod) {
	pod.ManagedFields = nil

	maps.DeleteFunc(pod.Annotations, func(key, _ string) bool {
		return key != corev1.MirrorPodAnnotationKey && key != ReleaseAnnotation
	})

	pod.Spec.Volumes = slices.Clone(slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool {
		return v.EmptyDir == nil && v.PersistentVolumeClaim == nil && v.Ephemeral == nil && v.HostPath == nil
	}))

	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i, c := range containers {
			containers[i] = corev1.Container{
				Name: c.Name, Ports: c.Ports, Resources: c.Resources, RestartPolicy: c.RestartPolicy,
				StartupProbe: c.StartupProbe, ReadinessProbe: c.ReadinessProbe, VolumeMounts: hostMounts(pod, &c),
			}
		}
	}

	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses} {
		for i, s := range statuses {
			statuses[i] = corev1.ContainerStatus{Name: s.Name, State: corev1.ContainerState{Waiting: s.State.Waiting}}
		}
	}

	if Released(pod) {
		reattach(pod)
	}
}
