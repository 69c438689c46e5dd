package kubenode

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/kube"
)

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

// Delete removes this very Node, never a later one of its name, and waits until it is gone.
func Delete(ctx context.Context, client *kube.Client, tracker *progress.Tracker, node *corev1.Node) error {
	defer tracker.Milestone(node.Name, "delete the Node")()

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
