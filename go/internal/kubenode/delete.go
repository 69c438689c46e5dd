package kubenode

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/finding"
	"daytwo.talos/internal/kube"
	"daytwo.talos/internal/progress"
)

// Alive is the code for a Node whose kubelet still reports.
var Alive = finding.Define("node_alive", "The node's kubelet is still running, so its Node is not deleted.")

// Get returns a Node, or nil if there is none.
func Get(ctx context.Context, client *kube.Client, name string) (*corev1.Node, error) {
	node, err := kube.Call(ctx, func(ctx context.Context) (*corev1.Node, error) {
		return client.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
	})
	if apierrors.IsNotFound(err) {
		return nil, nil //nolint:nilnil // Absence is an answer.
	}

	return node, err
}

// IsAlive listens for the node's kubelet, until it is heard or has been silent for too long.
func IsAlive(ctx context.Context, client *kube.Client, tracker *progress.Tracker, name string) (bool, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	p, err := follow(ctx, client, name)
	if err != nil {
		return false, err
	}

	defer tracker.Step(name, "listen for its kubelet")()

	first, silent := p.beat(), time.NewTimer(p.silence())

	for {
		switch {
		case p.beat().After(first):
			return true, nil
		case !p.current():
			// A broken watch hears nothing either.
			silent.Reset(p.silence())
		case readyCondition(p.node()).Status == corev1.ConditionUnknown:
			return false, nil
		}

		select {
		case <-ctx.Done():
			return false, fmt.Errorf("it is not known yet whether %s is alive: %w", name, ctx.Err())
		case <-p.wake:
		case <-silent.C:
			if p.current() {
				// Without a Lease, heartbeats are minutes apart and the status has to be believed.
				return p.lease() == nil && kube.NodeReady(p.node()), nil
			}
		}
	}
}

// StillAlive is the refusal to delete the Node of a running kubelet.
func StillAlive(name string) finding.Finding {
	return finding.Finding{
		Code: Alive, Severity: finding.Blocker, Node: name,
		Message: "its kubelet still reports. Without its Node, its pods would be started elsewhere while they still run there.",
		Remedy:  "Use the role remove_node while its Talos API answers, or power the machine off first.",
	}
}

// Delete removes this very Node, never a later one of its name, and waits until it is gone.
func Delete(ctx context.Context, client *kube.Client, tracker *progress.Tracker, node *corev1.Node) error {
	defer tracker.Step(node.Name, "delete the Node")()

	err := kube.Retry(ctx, func(ctx context.Context) error {
		return client.CoreV1().Nodes().Delete(ctx, node.Name, metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(node.UID))})
	})
	if err != nil && !kube.Raced(err) {
		return fmt.Errorf("the Node %s was not deleted: %w", node.Name, err)
	}

	tracker.MarkChanged()

	finalizers := node.Finalizers

	err = kube.Until(ctx, client.CoreV1().Nodes(), kube.Named(node.Name), func(left []*corev1.Node) bool {
		i := slices.IndexFunc(left, func(other *corev1.Node) bool { return other.UID == node.UID })
		if i >= 0 {
			finalizers = left[i].Finalizers
		}

		return i < 0
	})
	if err != nil {
		return fmt.Errorf("the Node %s is being deleted, and waits for its finalizers %v: %w", node.Name, finalizers, err)
	}

	return nil
}
