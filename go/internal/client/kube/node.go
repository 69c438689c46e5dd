package kube

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// NodeReady reports whether a Node's Ready condition is true. A nil Node is not ready.
func NodeReady(node *corev1.Node) bool {
	if node == nil {
		return false
	}

	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			return condition.Status == corev1.ConditionTrue
		}
	}

	return false
}

// Nodes lists every Node.
func (c *Client) Nodes(ctx context.Context) ([]corev1.Node, error) {
	list, err := Call(ctx, func(ctx context.Context) (*corev1.NodeList, error) {
		return c.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	})
	if err != nil {
		return nil, err
	}

	return list.Items, nil
}

// NodesWithin is Nodes for a cluster that may be down: after the timeout it fails as unreachable.
func (c *Client) NodesWithin(ctx context.Context, timeout time.Duration) (nodes []corev1.Node, err error) {
	err = c.within(ctx, timeout, func(ctx context.Context) (err error) {
		nodes, err = c.Nodes(ctx)

		return err
	})

	return nodes, err
}
