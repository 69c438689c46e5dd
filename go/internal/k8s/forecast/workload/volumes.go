package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Claims lists the names of the pod's persistent volume claims, without those that end with the pod.
func Claims(pod *corev1.Pod) []string {
	var claims []string

	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil {
			claims = append(claims, volume.PersistentVolumeClaim.ClaimName)
		}
	}

	return claims
}

// WritableHostPaths lists the paths of its node that a container of the pod can write to.
func WritableHostPaths(pod *corev1.Pod) []*corev1.HostPathVolumeSource {
	var sources []*corev1.HostPathVolumeSource

	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for _, mount := range hostMounts(pod, &container) {
			sources = append(sources, hostPath(pod, mount.Name))
		}
	}

	return sources
}

// hostMounts returns the container's writable mounts of hostPath volumes.
func hostMounts(pod *corev1.Pod, container *corev1.Container) []corev1.VolumeMount {
	var mounts []corev1.VolumeMount

	for _, mount := range container.VolumeMounts {
		if !mount.ReadOnly && hostPath(pod, mount.Name) != nil {
			mounts = append(mounts, mount)
		}
	}

	return mounts
}

func hostPath(pod *corev1.Pod, volume string) *corev1.HostPathVolumeSource {
	for _, v := range pod.Spec.Volumes {
		if v.Name == volume {
			return v.HostPath
		}
	}

	return nil
}
