package k8supgrade

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/diagnose"
	"daytwo.talos/internal/maintenance/health"
)

// verify waits until the moved component runs the version and is Ready.
func (r *run) verify(ctx context.Context, move Move, to version.Version) error {
	if move.unwatched {
		return nil
	}

	defer r.tracker.Milestone(move.Node, fmt.Sprintf("wait for %s %s", move.Component, to))()

	bounded, cancel := wait.WithTimeout(ctx, r.opts.ComponentTimeout)
	defer cancel()

	seen := "Kubernetes did not answer"

	arrived := func(found bool, running version.Version, ready bool) bool {
		switch {
		case !found:
			seen = "it is missing"
		case running != to:
			seen = "it still runs " + running.String()
		default:
			seen = "it is not Ready"
		}

		return found && running == to && ready
	}

	var err error

	switch member := r.member(move.Node); {
	case member.Object == nil:
		err = wait.Until(bounded, time.Second, 0, func(ctx context.Context) (bool, string, error) {
			running, ready, err := r.observeThroughTalos(ctx, member, move.Component)

			return err == nil && arrived(!running.IsZero(), running, ready), "", err
		})
	case move.Component == Kubelet:
		err = kube.Until(bounded, r.client.CoreV1().Nodes(), kube.Named(move.Node), func(nodes []*corev1.Node) bool {
			if len(nodes) == 0 {
				return arrived(false, to, false)
			}

			return arrived(true, version.Of(nodes[0].Status.NodeInfo.KubeletVersion), kube.NodeReady(nodes[0]))
		})
	default:
		err = kube.Until(bounded, r.client.CoreV1().Pods(metav1.NamespaceSystem), cluster.StaticPods, func(pods []*corev1.Pod) bool {
			pod := staticPodOf(pods, move.Component, move.Node)
			if pod == nil {
				return arrived(false, to, false)
			}

			return arrived(true, version.OfImage(pod.Spec.Containers[0].Image), kube.PodReady(pod))
		})
	}

	switch {
	case err == nil:
		return nil
	case bounded.Err() == nil || ctx.Err() != nil:
		return fmt.Errorf("the %s of %s is set to %s, and %s: %w", move.Component, move.Node, to, seen, err)
	default:
		r.mu.Lock()
		r.stuck = append(r.stuck, move.Node)
		r.mu.Unlock()

		report := diagnose.Node(ctx, r.node(move.Node))

		return finding.Failf(ComponentStuck, "The %s of %s was set to %s, and after %s %s.\n%s",
			move.Component, move.Node, move.Image, r.opts.ComponentTimeout, seen, report)
	}
}

// awaitPeers keeps a working static pod from being restarted while one of its kind is down.
func (r *run) awaitPeers(ctx context.Context, move Move) error {
	bounded, cancel := wait.WithTimeout(ctx, r.opts.ComponentTimeout)
	defer cancel()

	var down []finding.Finding

	err := kube.Until(bounded, r.client.CoreV1().Pods(metav1.NamespaceSystem), cluster.StaticPods, func(pods []*corev1.Pod) bool {
		down = nil

		for _, part := range r.Parts {
			if pod := staticPodOf(pods, part.Component, part.Node); part.Component != move.Component || part.Unwatched || kube.PodReady(pod) {
				continue
			}

			// There is nothing to lose by restarting one that is down itself.
			if part.Node == move.Node {
				return true
			}

			down = append(down, finding.Finding{
				Code: health.StaticPodNotReady, Severity: finding.Blocker, Node: part.Node,
				Message: fmt.Sprintf("its %s is not Ready.", part.Component), Remedy: "Repair it, then run again.",
			})
		}

		return !r.tracker.Policy.Blocks(down...)
	})
	if err != nil && ctx.Err() == nil && len(down) > 0 {
		return r.tracker.Judge(fmt.Sprintf("The %s of %s was not restarted.", move.Component, move.Node), down...)
	}

	return err
}

func staticPodOf(pods []*corev1.Pod, component Component, node string) *corev1.Pod {
	for _, pod := range pods {
		if isStaticPod(pod, component, node) {
			return pod
		}
	}

	return nil
}
