package kubelet

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// installsCNI says whether a pod is a network plugin's agent: it needs no pod network, and writes the CNI's config.
func installsCNI(pod *corev1.Pod) bool {
	return pod.Spec.HostNetwork && slices.ContainsFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool {
		return volume.HostPath != nil && strings.HasPrefix(volume.HostPath.Path, "/etc/cni")
	})
}

// networkReady needs the lock. The CNI's config outlasts the pod that wrote it.
func (f *Fleet) networkReady(node string, spec Spec) bool {
	if !spec.NeedsCNI || f.networked[spec.Info.MachineID] {
		return true
	}
	pods, _ := f.pods.ByIndex(byNode, node) // the index exists
	f.networked[spec.Info.MachineID] = slices.ContainsFunc(pods, func(pod any) bool { return installsCNI(unwrap[*corev1.Pod](pod)) })
	return f.networked[spec.Info.MachineID]
}
