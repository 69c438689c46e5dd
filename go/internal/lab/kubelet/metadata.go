package kubelet

import (
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The annotations in which Talos notes what it has set on a Node, so that it takes away nothing else.
const (
	cordonedKey         = "talos.dev/cordoned"
	ownedLabelsKey      = "talos.dev/owned-labels"
	ownedAnnotationsKey = "talos.dev/owned-annotations"
	ownedTaintsKey      = "talos.dev/owned-taints"
)

// withMetadata returns the Node with the labels, annotations, taints and cordon that Talos wants.
func withMetadata(node *corev1.Node, spec Spec) *corev1.Node {
	node = node.DeepCopy()
	for _, name := range own(node, ownedLabelsKey, slices.Sorted(maps.Keys(spec.Labels))) {
		delete(node.Labels, name)
	}
	for name, value := range spec.Labels {
		metav1.SetMetaDataLabel(&node.ObjectMeta, name, value)
	}
	for _, name := range own(node, ownedAnnotationsKey, slices.Sorted(maps.Keys(spec.Annotations))) {
		delete(node.Annotations, name)
	}
	maps.Copy(node.Annotations, spec.Annotations)

	var taintKeys []string
	for _, taint := range spec.Taints {
		taintKeys = append(taintKeys, taint.Key)
	}
	owned := own(node, ownedTaintsKey, taintKeys)
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return slices.Contains(owned, taint.Key) && !slices.Contains(spec.Taints, taint)
	})
	for _, taint := range spec.Taints {
		if !slices.ContainsFunc(node.Spec.Taints, func(present corev1.Taint) bool { return present.MatchTaint(&taint) }) {
			node.Spec.Taints = append(node.Spec.Taints, taint)
		}
	}

	switch _, marked := node.Annotations[cordonedKey]; {
	case spec.Cordon && !node.Spec.Unschedulable:
		node.Spec.Unschedulable, node.Annotations[cordonedKey] = true, "true"
	case !spec.Cordon && marked:
		node.Spec.Unschedulable = false
		delete(node.Annotations, cordonedKey)
	}
	return node
}

// own notes names under an annotation, and returns those noted before.
func own(node *corev1.Node, annotation string, names []string) (before []string) {
	_ = json.Unmarshal([]byte(node.Annotations[annotation]), &before) // absent on a new Node
	encoded, _ := json.Marshal(names)
	metav1.SetMetaDataAnnotation(&node.ObjectMeta, annotation, string(encoded))
	if len(names) == 0 {
		delete(node.Annotations, annotation)
	}
	return before
}
