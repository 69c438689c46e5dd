// Package kubenode waits for and deletes Kubernetes Nodes.
//
// A Node stays Ready for most of a minute after its machine dies, so nothing
// here trusts the status alone. It watches for the kubelet's next heartbeat,
// which also spares it from comparing two machines' clocks.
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

// pulse follows one Node and its Lease.
type pulse struct {
	name   string
	nodes  *kube.Mirror[*corev1.Node]
	leases *kube.Mirror[*coordinationv1.Lease]
	wake   chan struct{}
}

func follow(ctx context.Context, client *kube.Client, name string) (*pulse, error) {
	p := &pulse{name: name, wake: make(chan struct{}, 1)}

	var err error

	if p.nodes, err = kube.Follow[*corev1.Node](ctx, client.CoreV1().Nodes(), kube.Named(name), p.wake); err != nil {
		return nil, err
	}

	p.leases, err = kube.Follow[*coordinationv1.Lease](ctx, client.CoordinationV1().Leases(corev1.NamespaceNodeLease), kube.Named(name), p.wake)

	return p, err
}

// node is nil if there is none.
func (p *pulse) node() *corev1.Node {
	node, _ := p.nodes.Get("", p.name)

	return node
}

func (p *pulse) lease() *coordinationv1.Lease {
	lease, _ := p.leases.Get(corev1.NamespaceNodeLease, p.name)

	return lease
}

// beat is the time of the last heartbeat, by the node's own clock.
func (p *pulse) beat() time.Time {
	last := readyCondition(p.node()).LastHeartbeatTime.Time

	if lease := p.lease(); lease != nil && lease.Spec.RenewTime != nil && lease.Spec.RenewTime.After(last) {
		return lease.Spec.RenewTime.Time
	}

	return last
}

// silence is how long without a heartbeat means death. A kubelet renews four times in a Lease's duration.
func (p *pulse) silence() time.Duration {
	if lease := p.lease(); lease != nil && ptr.Deref(lease.Spec.LeaseDurationSeconds, 0) > 0 {
		return time.Duration(*lease.Spec.LeaseDurationSeconds) * time.Second * 3 / 4
	}

	return defaultLease * 3 / 4
}

func (p *pulse) current() bool { return !p.nodes.Stale() && !p.leases.Stale() }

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
