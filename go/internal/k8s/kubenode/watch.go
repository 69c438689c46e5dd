// Package kubenode waits for and deletes Kubernetes Nodes.
//
// A Node stays Ready for most of a minute after its machine dies, so nothing
// here trusts the status alone. It watches for the kubelet's next heartbeat,
// which also avoids comparing two machines' clocks.
package kubenode

import (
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
	watch := &nodeWatch{name: name, wake: make(chan struct{}, 1)}

	var err error

	if watch.nodes, err = kube.Follow[*corev1.Node](ctx, client.CoreV1().Nodes(), kube.Named(name), watch.wake); err != nil {
		return nil, err
	}

	watch.leases, err = kube.Follow[*coordinationv1.Lease](ctx, client.CoordinationV1().Leases(corev1.NamespaceNodeLease), kube.Named(name), watch.wake)

	return watch, err
}

// node is nil if there is none.
func (watch *nodeWatch) node() *corev1.Node {
	node, _ := watch.nodes.Get("", watch.name)

	return node
}

func (watch *nodeWatch) lease() *coordinationv1.Lease {
	lease, _ := watch.leases.Get(corev1.NamespaceNodeLease, watch.name)

	return lease
}

// lastHeartbeat is the time of the last heartbeat, by the node's own clock.
func (watch *nodeWatch) lastHeartbeat() time.Time {
	last := readyCondition(watch.node()).LastHeartbeatTime.Time

	if lease := watch.lease(); lease != nil && lease.Spec.RenewTime != nil && lease.Spec.RenewTime.After(last) {
		return lease.Spec.RenewTime.Time
	}

	return last
}

// heartbeatTimeout is how long a kubelet may send no heartbeat before it counts as dead. A kubelet renews four times in a Lease's duration.
func (watch *nodeWatch) heartbeatTimeout() time.Duration {
	if lease := watch.lease(); lease != nil && ptr.Deref(lease.Spec.LeaseDurationSeconds, 0) > 0 {
		return time.Duration(*lease.Spec.LeaseDurationSeconds) * time.Second * 3 / 4
	}

	return defaultLease * 3 / 4
}

func (watch *nodeWatch) current() bool { return !watch.nodes.Stale() && !watch.leases.Stale() }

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
