package workload

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// Index finds pods by selector without reading the whole namespace.
type Index struct {
	pods map[indexKey][]*corev1.Pod
}

// An indexKey without a label stands for the whole namespace.
type indexKey struct{ namespace, label, value string }

// NewIndex indexes the pods.
func NewIndex(pods []*corev1.Pod) *Index {
	index := &Index{pods: map[indexKey][]*corev1.Pod{}}

	for _, pod := range pods {
		all := indexKey{namespace: pod.Namespace}
		index.pods[all] = append(index.pods[all], pod)

		for label, value := range pod.Labels {
			key := indexKey{pod.Namespace, label, value}
			index.pods[key] = append(index.pods[key], pod)
		}
	}

	return index
}

// Select returns the pods of a namespace that match the selector.
func (x *Index) Select(namespace string, selector labels.Selector) []*corev1.Pod {
	requirements, selectable := selector.Requirements()
	if !selectable {
		return nil
	}

	narrowest := x.pods[indexKey{namespace: namespace}]

	for _, requirement := range requirements {
		if value, exact := ExactValue(requirement); exact {
			if pods := x.pods[indexKey{namespace, requirement.Key(), value}]; len(pods) < len(narrowest) {
				narrowest = pods
			}
		}
	}

	var selected []*corev1.Pod

	for _, pod := range narrowest {
		if selector.Matches(labels.Set(pod.Labels)) {
			selected = append(selected, pod)
		}
	}

	return selected
}

// ExactValue returns the one value that a requirement allows, if it is of that form.
func ExactValue(requirement labels.Requirement) (string, bool) {
	operator, values := requirement.Operator(), requirement.ValuesUnsorted()
	if len(values) != 1 || (operator != selection.Equals && operator != selection.In) {
		return "", false
	}

	return values[0], true
}
