package rotate

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/config/rotation"
	"daytwo.talos/internal/k8s/restart"
)

// restartPods comes after the swap and not before, since a pod is given the issuing CA alone.
func (a *action) restartPods(ctx context.Context) error {
	if !a.podsPending() || !a.opts.RestartPods {
		return nil
	}

	defer a.tracker.Step("", "restart the pods that hold the old secrets")()

	cutoff, err := time.Parse(time.RFC3339, a.notes[podsNote])
	if err != nil {
		if cutoff, err = a.noteOldPods(ctx); err != nil {
			return err
		}
	}

	if a.result.Restarted, err = restart.Run(ctx, a.kube, a.tracker, cutoff, a.opts.PodTimeout); err != nil {
		return fmt.Errorf("%w. The old secrets are still accepted. Run again, or with restart_pods: false to leave the pods to you", err)
	}

	return a.note(ctx, podsNote, finished)
}

func (a *action) noteOldPods(ctx context.Context) (time.Time, error) {
	waiting, cancel := wait.WithTimeout(ctx, a.opts.NodeTimeout)
	defer cancel()

	if err := restart.AwaitRootCA(waiting, a.kube, a.To.Certs.K8s.Crt); err != nil {
		return time.Time{}, fmt.Errorf("the controller manager has not published the new CA in every namespace: %w", err)
	}

	cutoff, err := restart.Cutoff(ctx, a.kube)
	if err != nil {
		return cutoff, err
	}

	return cutoff, a.note(ctx, podsNote, cutoff.UTC().Format(time.RFC3339))
}

// rewriteSecrets has the API server store every Secret under the key that is first now. One that it has stored so is not written again.
func (a *action) rewriteSecrets(ctx context.Context) error {
	if !a.Has(rotation.EncryptionKey) {
		return nil
	}

	defer a.tracker.Step("", "encrypt every Secret with the new key")()

	var stored []types.NamespacedName

	err := kube.Retry(ctx, func(ctx context.Context) error {
		stored = nil
		_, _, err := kube.List(ctx, a.kube.CoreV1().Secrets("").List, metav1.ListOptions{}, func(secret *corev1.Secret) bool {
			stored = append(stored, types.NamespacedName{Namespace: secret.Namespace, Name: secret.Name})

			return false
		})

		return err
	})
	if err != nil {
		return err
	}

	return errors.Join(cluster.Each(stored, func(name types.NamespacedName) error {
		_, err := kube.Update(ctx, func(ctx context.Context) (*corev1.Secret, error) {
			secret, err := a.kube.CoreV1().Secrets(name.Namespace).Get(ctx, name.Name, metav1.GetOptions{})
			if err != nil {
				return nil, err
			}

			return a.kube.CoreV1().Secrets(name.Namespace).Update(ctx, secret, metav1.UpdateOptions{})
		})
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("the Secret %s was not written again, so the old key is kept: %w", name, err)
		}

		return nil
	})...)
}
