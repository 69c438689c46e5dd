package drain

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/parallel"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// A view is the live state of what a job touches.
type view struct {
	wake chan struct{}
	// refused is set if the credentials may list the nodes or the pods, and not watch them.
	refused atomic.Pointer[error]

	nodes *kube.Mirror[*corev1.Node]
	pods  *kube.Mirror[*corev1.Pod]
	// These two are nil unless they are needed and may be read.
	budgets     *kube.Mirror[*policyv1.PodDisruptionBudget]
	attachments *kube.Mirror[*storagev1.VolumeAttachment]
}

// follow watches the nodes, and the pods that are on the job's nodes or in these namespaces, until ctx ends.
// The extras start at the same time.
func (j *job) follow(ctx context.Context, namespaces map[string]bool, extras ...func(*view) error) (*view, error) {
	v := &view{wake: make(chan struct{}, 1)}

	var (
		group  parallel.Group
		narrow metav1.ListOptions
	)

	if len(namespaces) == 0 && len(j.nodes) == 1 {
		narrow = onNode(j.nodes[0])
	}

	group.Go(func() (err error) {
		v.nodes, err = followSome(ctx, j.client.CoreV1().Nodes(), metav1.ListOptions{}, v.wake, &v.refused, forecast.TrimNode)

		return err
	})
	group.Go(func() (err error) {
		v.pods, err = followSome(ctx, j.client.CoreV1().Pods(""), narrow, v.wake, &v.refused, func(pod *corev1.Pod) bool {
			workload.Trim(pod)

			return namespaces[pod.Namespace] || slices.Contains(j.nodes, pod.Spec.NodeName)
		})

		return err
	})

	for _, extra := range extras {
		group.Go(func() error { return extra(v) })
	}

	return v, group.Wait()
}

func onNode(name string) metav1.ListOptions {
	return metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("spec.nodeName", name).String()}
}

// followBudgets lets evictions go out the moment that a budget opens. Without it they are tried at intervals.
func (j *job) followBudgets(ctx context.Context, namespaces map[string]bool) func(*view) error {
	return func(v *view) (err error) {
		v.budgets, err = followSome(ctx, j.client.PolicyV1().PodDisruptionBudgets(""), metav1.ListOptions{}, v.wake, nil,
			func(budget *policyv1.PodDisruptionBudget) bool { return namespaces[budget.Namespace] })
		if apierrors.IsForbidden(err) {
			return nil
		}

		return err
	}
}

func (j *job) followAttachments(ctx context.Context) func(*view) error {
	return func(v *view) (err error) {
		v.attachments, err = followSome(ctx, j.client.StorageV1().VolumeAttachments(), metav1.ListOptions{}, v.wake, nil,
			func(a *storagev1.VolumeAttachment) bool { return slices.Contains(j.nodes, a.Spec.NodeName) })
		if apierrors.IsForbidden(err) {
			j.tracker.Report(forecast.Denied("list volumeattachments"))

			return nil
		}

		return err
	}
}

func (v *view) refusal() error {
	if err := v.refused.Load(); err != nil {
		return finding.Failf(finding.Credentials, "%w", *err)
	}

	return nil
}

// stale reports whether the nodes or the pods may have changed unseen.
func (v *view) stale() bool { return v.nodes.Stale() || v.pods.Stale() }

// tick bounds how late a timer is noticed. It makes no request.
const tick = 100 * time.Millisecond

// wait returns after a change or a tick, and reports whether ctx is still alive.
func (v *view) wait(ctx context.Context) bool {
	select {
	case <-ctx.Done():
	case <-v.wake:
	case <-time.After(tick):
	}

	return ctx.Err() == nil
}

func (v *view) poke() {
	select {
	case v.wake <- struct{}{}:
	default:
	}
}

// alive reports whether the named node exists and is Ready.
func (v *view) alive(name string) bool {
	node, _ := v.nodes.Get("", name)

	return kube.NodeReady(node)
}

func (v *view) serving(pod *corev1.Pod) bool {
	return workload.Ready(pod) && v.alive(pod.Spec.NodeName)
}

func (v *view) anyCordonedBut(names []string) bool {
	return slices.ContainsFunc(v.nodes.Items(), func(n *corev1.Node) bool { return n.Spec.Unschedulable && !slices.Contains(names, n.Name) })
}
