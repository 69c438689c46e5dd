package forecast

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/forecast/workload"
)

func trim[T metav1.Object](object T) bool {
	object.SetManagedFields(nil)
	object.SetAnnotations(nil)

	return true
}

func trimPod(pod *corev1.Pod) bool {
	workload.Trim(pod)

	return true
}

// TrimNode drops the bulk of a node that no drain reads, and keeps the node.
func TrimNode(node *corev1.Node) bool {
	node.Status.Images = nil
	node.ManagedFields = slices.DeleteFunc(node.ManagedFields, func(e metav1.ManagedFieldsEntry) bool { return e.Manager != kube.FieldManager })

	return true
}

func trimDeployment(deployment *appsv1.Deployment) bool {
	deployment.Spec.Template = corev1.PodTemplateSpec{}

	return trim(deployment)
}

func trimDaemonSet(set *appsv1.DaemonSet) bool {
	set.Spec = appsv1.DaemonSetSpec{}

	return trim(set)
}

// Most ReplicaSets are a Deployment's history.
func trimReplicaSet(set *appsv1.ReplicaSet) bool {
	return (set.Spec.Replicas == nil || *set.Spec.Replicas > 0) && trim(set)
}

func trimJob(job *batchv1.Job) bool { return job.Status.CompletionTime == nil && trim(job) }
