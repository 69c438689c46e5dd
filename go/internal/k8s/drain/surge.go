package drain

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// release takes a pod from its ReplicaSet, which then starts another, while Services and budgets still select the
// first. The Deployment is never written, so neither an autoscaler nor a GitOps tool has anything to undo.
func (d *drainer) release(ctx context.Context, pod *corev1.Pod, _ bool) error {
	return d.patchPod(ctx, pod, workload.ReleasePatch(pod))
}

// undoSurges gives the node's released pods back to their ReplicaSets, which then drop the less ready copy.
func (d *drainer) undoSurges(ctx context.Context, node string) error {
	return kube.Retry(ctx, func(ctx context.Context) error {
		pods, _, err := kube.List(ctx, d.client.CoreV1().Pods("").List, onNode(node), func(pod *corev1.Pod) bool {
			return workload.Released(pod) && pod.DeletionTimestamp == nil
		})
		if err != nil {
			return err
		}

		for _, pod := range pods {
			patch, err := workload.RestorePatch(pod)
			if err == nil && !d.opts.Check {
				err = d.patchPod(ctx, pod, patch)
			}

			if err != nil && !apierrors.IsNotFound(err) {
				return err
			}

			d.tracker.MarkChanged()
			d.tracker.Step(node, "undo the surge move of "+workload.Name(pod))()
		}

		return nil
	})
}

func (d *drainer) patchPod(ctx context.Context, pod *corev1.Pod, patch []byte) error {
	_, err := d.client.CoreV1().Pods(pod.Namespace).Patch(ctx, pod.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: kube.FieldManager})

	return err
}
