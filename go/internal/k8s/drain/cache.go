package drain

import (
	"cmp"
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

// A cache holds watched copies of the objects that a drain depends on.
type cache struct {
	wake chan struct{}
	// refused is set if the credentials may list the nodes or the pods, and not watch them.
	refused atomic.Pointer[error]

	nodes *kube.Mirror[*corev1.Node]
	pods  *kube.Mirror[*corev1.Pod]
	// These two are nil unless they are needed and may be read.
	budgets     *kube.Mirror[*policyv1.PodDisruptionBudget]
	attachments *kube.Mirror[*storagev1.VolumeAttachment]
}

// follow watches the nodes, and the pods that are on the drained nodes or in these namespaces, until ctx ends.
// The extras start further watches, in parallel.
func (d *drainer) follow(ctx context.Context, namespaces map[string]bool, extras ...func(*cache) error) (*cache, error) {
	c := &cache{wake: make(chan struct{}, 1)}

	var (
		group       parallel.Group
		nodes, pods metav1.ListOptions
	)

	// With no pod to move, the rest of the cluster does not matter.
	if len(namespaces) == 0 && len(d.nodes) == 1 {
		nodes, pods = kube.Named(d.nodes[0]), onNode(d.nodes[0])
	}

	group.Go(func() (err error) {
		c.nodes, err = followFiltered(ctx, d.client.CoreV1().Nodes(), nodes, c.wake, &c.refused, forecast.TrimNode)

		return err
	})
	group.Go(func() (err error) {
		c.pods, err = followFiltered(ctx, d.client.CoreV1().Pods(""), pods, c.wake, &c.refused, func(pod *corev1.Pod) bool {
			workload.Trim(pod)

			return namespaces[pod.Namespace] || slices.Contains(d.nodes, pod.Spec.NodeName)
		})

		return err
	})

	for _, extra := range extras {
		group.Go(func() error { return extra(c) })
	}

	return c, group.Wait()
}

func onNode(name string) metav1.ListOptions {
	return metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("spec.nodeName", name).String()}
}

// followBudgets lets evictions go out the moment that a budget opens. Without it they are tried at intervals.
func (d *drainer) followBudgets(ctx context.Context, namespaces map[string]bool) func(*cache) error {
	return func(c *cache) (err error) {
		c.budgets, err = followFiltered(ctx, d.client.PolicyV1().PodDisruptionBudgets(""), metav1.ListOptions{}, c.wake, nil,
			func(budget *policyv1.PodDisruptionBudget) bool { return namespaces[budget.Namespace] })
		if apierrors.IsForbidden(err) {
			return nil
		}

		return err
	}
}

func (d *drainer) followAttachments(ctx context.Context) func(*cache) error {
	return func(c *cache) (err error) {
		c.attachments, err = followFiltered(ctx, d.client.StorageV1().VolumeAttachments(), metav1.ListOptions{}, c.wake, nil,
			func(a *storagev1.VolumeAttachment) bool { return slices.Contains(d.nodes, a.Spec.NodeName) })
		if apierrors.IsForbidden(err) {
			d.tracker.Report(forecast.Denied("list volumeattachments"))

			return nil
		}

		return err
	}
}

func (c *cache) refusal() error {
	if err := c.refused.Load(); err != nil {
		return finding.Failf(finding.Credentials, "%w", *err)
	}

	if c.attachments != nil && c.attachments.Err() != nil {
		return c.attachments.Err()
	}

	return cmp.Or(c.nodes.Err(), c.pods.Err())
}

// stale reports whether the nodes or the pods may have changed unseen.
func (c *cache) stale() bool { return c.nodes.Stale() || c.pods.Stale() }

// tick is how often a pass runs when no object has changed, so that timeouts and retries are noticed.
const tick = 100 * time.Millisecond

// wait returns after a change or a tick, and reports whether ctx is still alive.
func (c *cache) wait(ctx context.Context) bool {
	select {
	case <-ctx.Done():
	case <-c.wake:
	case <-time.After(tick):
	}

	return ctx.Err() == nil
}

func (c *cache) notify() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// nodeReady reports whether the named node exists and is Ready.
func (c *cache) nodeReady(name string) bool {
	node, _ := c.nodes.Get("", name)

	return kube.NodeReady(node)
}

func (c *cache) serving(pod *corev1.Pod) bool {
	return workload.Ready(pod) && c.nodeReady(pod.Spec.NodeName)
}

func (c *cache) anyCordonedBut(names []string) bool {
	return slices.ContainsFunc(c.nodes.Items(), func(n *corev1.Node) bool { return n.Spec.Unschedulable && !slices.Contains(names, n.Name) })
}
