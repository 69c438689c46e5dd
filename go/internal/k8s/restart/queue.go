// Package restart replaces the pods that read the cluster's CA and their token when they started, within their budgets.
package restart

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"daytwo.talos/internal/client/kube"
)

// Holds reports whether a pod runs with a service account's credentials.
func Holds(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool {
		return volume.ConfigMap != nil && volume.ConfigMap.Name == rootCA ||
			volume.Projected != nil && slices.ContainsFunc(volume.Projected.Sources, func(source corev1.VolumeProjection) bool {
				return source.ServiceAccountToken != nil || source.ConfigMap != nil && source.ConfigMap.Name == rootCA
			})
	})
}

// Restartable reports whether another pod would take this one's place, with no work lost.
func Restartable(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOf(pod)

	return owner != nil && owner.Kind != "Job" && owner.Kind != "Node"
}

// Name is the pod's namespace and name.
func Name(pod *corev1.Pod) string { return pod.Namespace + "/" + pod.Name }

// workload is the pods of one controller.
type workload struct {
	daemonSet bool
	// old have yet to be restarted.
	old []*corev1.Pod
	// ready counts the pods that serve, and coming those that were restarted and do not yet.
	ready, coming int
}

// workloadsOf takes the pods that were created up to cutoff as old.
func workloadsOf(pods []*corev1.Pod, cutoff time.Time) map[types.UID]*workload {
	workloads := map[types.UID]*workload{}

	for _, pod := range pods {
		if !Restartable(pod) {
			continue
		}

		owner := metav1.GetControllerOf(pod)
		if workloads[owner.UID] == nil {
			workloads[owner.UID] = &workload{daemonSet: owner.Kind == "DaemonSet"}
		}

		w, isNew := workloads[owner.UID], pod.CreationTimestamp.After(cutoff)
		if Holds(pod) && !isNew {
			w.old = append(w.old, pod)
		}

		switch leaving := pod.DeletionTimestamp != nil; {
		case !leaving && kube.PodReady(pod):
			w.ready++
		// A ReplicaSet has made the replacement already, which the others do once the pod is gone.
		case leaving && owner.Kind != "ReplicaSet", !leaving && isNew:
			w.coming++
		}
	}

	return workloads
}

// Queue decides which pods go next.
type Queue struct {
	cutoff time.Time
	// wanted holds, by controller, how many pods are to be ready again.
	wanted map[types.UID]int
}

// NewQueue notes how much of each workload serves. Pods that were broken already are not waited for.
func NewQueue(pods []*corev1.Pod, cutoff time.Time) Queue {
	q := Queue{cutoff: cutoff, wanted: map[types.UID]int{}}

	for uid, w := range workloadsOf(pods, cutoff) {
		if len(w.old) > 0 {
			q.wanted[uid] = w.ready + w.coming
		}
	}

	return q
}

// Next lists the pods to evict now: one of each workload, or a tenth of a DaemonSet. DaemonSets are done first,
// since the network plugin is one and no other pod starts without it. Left is what is unfinished.
func (q Queue) Next(pods []*corev1.Pod) (evict []*corev1.Pod, left int) {
	workloads := workloadsOf(pods, q.cutoff)

	for _, daemonSets := range []bool{true, false} {
		for _, uid := range slices.Sorted(maps.Keys(q.wanted)) {
			// A controller without pods was deleted, or is between its only pod and the next.
			w := workloads[uid]
			if w == nil || w.daemonSet != daemonSets {
				continue
			}

			missing := max(0, q.wanted[uid]-w.ready)
			left += len(w.old) + missing
			evict = append(evict, w.pick(q.wanted[uid], missing)...)
		}

		if left > 0 {
			break
		}
	}

	return evict, left
}

func (w *workload) pick(size, missing int) (pods []*corev1.Pod) {
	room := 1 - missing
	if w.daemonSet {
		room = max(1, size/10) - missing
	}

	for _, pod := range w.old {
		if !kube.PodReady(pod) {
			pods = append(pods, pod)
		} else if room--; room >= 0 {
			pods = append(pods, pod)
		}
	}

	return pods
}
