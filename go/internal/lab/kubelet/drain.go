package kubelet

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

// Drainable asks the API server for a node's pods, other than mirror, DaemonSet and finished ones.
func (f *Fleet) Drainable(ctx context.Context, node string) ([]corev1.Pod, error) {
	pods, err := f.client.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + node})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool {
		owner := metav1.GetControllerOf(&pod)
		return isMirror(&pod) || finished(&pod) || owner != nil && owner.Kind == "DaemonSet"
	}), nil
}

// Drain is Talos's own: it evicts all pods that have a controller at once, and keeps trying until ctx ends.
func (f *Fleet) Drain(ctx context.Context, node string, evicted func(pod string)) error {
	pods, err := f.Drainable(ctx, node)
	var all sync.WaitGroup
	for _, pod := range pods {
		if metav1.GetControllerOf(&pod) != nil {
			all.Go(func() { f.evict(ctx, &pod, evicted) })
		}
	}
	all.Wait()
	return err
}

func (f *Fleet) evict(ctx context.Context, pod *corev1.Pod, evicted func(pod string)) {
	name := pod.Namespace + "/" + pod.Name
	eviction := &policyv1.Eviction{
		ObjectMeta:    metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
		DeleteOptions: &metav1.DeleteOptions{GracePeriodSeconds: new(int64(60))},
	}
	if wait.PollUntilContextCancel(ctx, 5*time.Second, true, func(ctx context.Context) (bool, error) {
		err := f.client.PolicyV1().Evictions(pod.Namespace).Evict(ctx, eviction)
		if apierrors.IsTooManyRequests(err) {
			return false, nil
		}
		return true, err
	}) != nil {
		return
	}
	evicted(name)
	_ = wait.PollUntilContextCancel(ctx, 50*time.Millisecond, false, func(context.Context) (bool, error) {
		current := f.Pod(name)
		return current == nil || current.UID != pod.UID, nil
	})
}
