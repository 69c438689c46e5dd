// Package workload reads pods: whose they are, and how they are doing.
package workload

import (
	"cmp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The kinds of workload that Kubernetes itself runs. Any other is spelt Kind.group.
const (
	Deployment            = "Deployment"
	ReplicaSet            = "ReplicaSet"
	ReplicationController = "ReplicationController"
	StatefulSet           = "StatefulSet"
	DaemonSet             = "DaemonSet"
	Job                   = "Job"
	Pod                   = "Pod"
)

// Ref names a workload. A pod without a controller is its own.
type Ref struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// Of returns the pod's workload. It needs no other object, since a Deployment names its ReplicaSets by their hash.
func Of(pod *corev1.Pod) Ref {
	ref := Controller(pod)
	if ref.Kind != ReplicaSet {
		return ref
	}

	if name, found := strings.CutSuffix(ref.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]); found {
		return Ref{Kind: Deployment, Namespace: pod.Namespace, Name: name}
	}

	return ref
}

// Controller returns the object that made the pod.
func Controller(pod *corev1.Pod) Ref {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return Ref{Kind: Pod, Namespace: pod.Namespace, Name: pod.Name}
	}

	kind := owner.Kind
	if group, _, grouped := strings.Cut(owner.APIVersion, "/"); grouped && group != "apps" && group != "batch" {
		kind += "." + group
	}

	return Ref{Kind: kind, Namespace: pod.Namespace, Name: owner.Name}
}

// Replicated reports whether Kubernetes keeps a stated number of the workload's pods running.
func (r Ref) Replicated() bool {
	return r.Kind == Deployment || r.Kind == StatefulSet || r.Kind == ReplicaSet || r.Kind == ReplicationController
}

// Custom reports whether the workload belongs to a controller whose habits are unknown.
func (r Ref) Custom() bool { return strings.Contains(r.Kind, ".") }

func (r Ref) String() string { return r.Namespace + "/" + r.Name }

// Compare orders workloads by namespace, name and kind.
func Compare(a, b Ref) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
}

// Name is an object's namespace/name.
func Name(object metav1.Object) string { return object.GetNamespace() + "/" + object.GetName() }
