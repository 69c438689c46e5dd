// Package kubenode waits for and deletes Kubernetes Nodes.
//
// A Node stays Ready for most of a minute after its machine dies, so nothing
// here trusts the status alone. It watches for the kubelet's next heartbeat,
// which also avoids comparing two machines' clocks.
package kubenode

import (
	"cmp"
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"daytwo.talos/internal/client/kube"
)

const defaultLease = 40 * time.Second

// nodeWatch follows one Node and its Lease.
type nodeWatch struct {
	name   string
	nodes  *kube.Mirror[*corev1.Node]
	leases *kube.Mirror[*coordinationv1.Lease]
	wake   chan struct{}
}

func follow(ctx context.Context, client *kube.Client, name string) (*nodeWatch, error) {
	w := &nodeWatch{name: name, wake: make(chan struct{}, 1)}

	var err error

	if w.nodes, err = kube.Follow[*corev1.Node](ctx, client.CoreV1().Nodes(), kube.Named(name), w.wake); err != nil {
		return nil, err
	}

	w.leases, err = kube.Follow[*coordinationv1.Lease](ctx, client.CoordinationV1().Leases(corev1.NamespaceNodeLease), kube.Named(name), w.wake)

	return w, err
}

// node is nil if there is none.
func (w *nodeWatch) node() *corev1.Node {
	node, _ := w.nodes.Get("", w.name)

	return node
}

func (w *nodeWatch) lease() *coordinationv1.Lease {
	lease, _ := w.leases.Get(corev1.NamespaceNodeLease, w.name)

	return lease
}

// lastHeartbeat is the time of the last heartbeat, by the node's own clock.
func (w *nodeWatch) lastHeartbeat() time.Time {
	last := readyCondition(w.node()).LastHeartbeatTime.Time

	if lease := w.lease(); lease != nil && lease.Spec.RenewTime != nil && lease.Spec.RenewTime.After(last) {
		return lease.Spec.RenewTime.Time
	}

	return last
}

// heartbeatTimeout is how long a kubelet may send no heartbeat before it counts as dead. A kubelet renews four times in a Lease's duration.
func (w *nodeWatch) heartbeatTimeout() time.Duration {
	if lease := w.lease(); lease != nil && ptr.Deref(lease.Spec.LeaseDurationSeconds, 0) > 0 {
		return time.Duration(*lease.Spec.LeaseDurationSeconds) * time.Second * 3 / 4
	}

	return defaultLease * 3 / 4
}

// err is set once the watches are refused for good.
func (w *nodeWatch) err() error { return cmp.Or(w.nodes.Err(), w.leases.Err()) }

func (w *nodeWatch) current() bool { return !w.nodes.Stale() && !w.leases.Stale() }

func readyCondition(node *corev1.Node) corev1.NodeCondition {
	if node != nil {
		for _, condition := range node.Status.Conditions {
			if condition.Type == corev1.NodeReady {
				return condition
			}
		}
	}

	return corev1.NodeCondition{Status: corev1.ConditionUnknown}
}
