package restart

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/kube"
)

// rootCA is the ConfigMap in each namespace from which pods get the cluster's CA.
const rootCA = "kube-root-ca.crt"

const pollInterval = 250 * time.Millisecond

// Holders lists the pods that run with a service account's credentials.
func Holders(ctx context.Context, client *kube.Client) ([]*corev1.Pod, error) {
	return kube.Call(ctx, func(ctx context.Context) ([]*corev1.Pod, error) {
		pods, _, err := kube.List(ctx, client.CoreV1().Pods("").List, metav1.ListOptions{}, Holds)

		return pods, err
	})
}

// AwaitRootCA waits until a new pod of any namespace would get this certificate.
func AwaitRootCA(ctx context.Context, client *kube.Client, certificate []byte) error {
	return kube.Until(ctx, client.CoreV1().ConfigMaps(""), kube.Named(rootCA), func(configMaps []*corev1.ConfigMap) bool {
		return !slices.ContainsFunc(configMaps, func(configMap *corev1.ConfigMap) bool {
			return !strings.Contains(configMap.Data["ca.crt"], strings.TrimSpace(string(certificate)))
		})
	})
}

// Cutoff is when the youngest pod was made, by the cluster's own clock. Pods that are made later count as restarted.
func Cutoff(ctx context.Context, client *kube.Client) (cutoff time.Time, err error) {
	err = kube.Retry(ctx, func(ctx context.Context) error {
		_, _, err := kube.List(ctx, client.CoreV1().Pods("").List, metav1.ListOptions{}, func(pod *corev1.Pod) bool {
			if pod.CreationTimestamp.After(cutoff) {
				cutoff = pod.CreationTimestamp.Time
			}

			return false
		})

		return err
	})

	return cutoff, err
}

// Run evicts the pods that were made up to cutoff, and waits for their replacements. It is safe to repeat.
func Run(ctx context.Context, client *kube.Client, tracker *progress.Tracker, cutoff time.Time, timeout time.Duration) (restarted []string, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	pods, err := kube.Follow[*corev1.Pod](ctx, client.CoreV1().Pods(""), metav1.ListOptions{}, make(chan struct{}, 1))
	if err != nil {
		return nil, err
	}

	queue, evicted := NewQueue(pods.Items(), cutoff), map[types.UID]bool{}

	err = wait.Until(ctx, pollInterval, timeout, func(ctx context.Context) (bool, string, error) {
		// The watch may not have shown an eviction yet.
		present := slices.DeleteFunc(pods.Items(), func(pod *corev1.Pod) bool { return evicted[pod.UID] && pod.DeletionTimestamp == nil })

		due, left := queue.Next(present)
		state := fmt.Sprintf("%d pods have yet to be restarted, or to be ready again", left)

		for _, pod := range due {
			switch err := evict(ctx, client, pod); {
			case err == nil:
				evicted[pod.UID], restarted = true, append(restarted, Name(pod))
				tracker.MarkChanged()
			case apierrors.IsTooManyRequests(err):
				state += "; a budget keeps " + Name(pod)
			case !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) && !kube.Transient(err):
				return false, state, fmt.Errorf("cannot evict %s: %w", Name(pod), err)
			}
		}

		return left == 0, state, pods.Err()
	})

	return restarted, err
}

func evict(ctx context.Context, client *kube.Client, pod *corev1.Pod) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()

	return client.Evict(ctx, pod, &metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(pod.UID))})
}
