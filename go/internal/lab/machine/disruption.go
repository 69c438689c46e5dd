package machine

import (
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/kubelet"
)

// disrupt records a request that takes the node down, with the evidence that the audit needs. start runs under the
// lock, and says whether the node acts on the request.
func (b *boot) disrupt(ctx context.Context, action, object string, start func(*journal.Disruption) bool, details ...string) {
	disruption := &journal.Disruption{}
	var serves bool
	b.locked(func() { serves = b.world.kubernetesServes() })
	if serves {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		disruption.Pods, disruption.Unlocked = b.podsLeft(ctx), b.world.unlocked(ctx)
	}
	b.update(func() {
		b.countVoters(disruption)
		if !start(disruption) {
			disruption, details = nil, append(details, "dropped", "true")
		}
		b.noteChange(action, object, disruption, details...)
	})
}

// countVoters counts a member that is about to go down as down. It needs the lock.
func (b *boot) countVoters(disruption *journal.Disruption) {
	view := b.world.anyServingMember()
	if view == nil {
		return
	}
	for _, listed := range view.Members() {
		if listed.IsLearner {
			continue
		}
		disruption.Voters++
		host := b.world.hostOf(uint64(listed.ID))
		serving := host != nil && host.member().Serving() && host.sequence == nil
		if host == b.Machine {
			disruption.Voter, disruption.Serving, disruption.Leader = true, serving, host.member().Leader() == uint64(listed.ID)
		} else if serving {
			disruption.OthersServing++
		}
	}
}

func (b *boot) podsLeft(ctx context.Context) []string {
	var name string
	b.locked(func() { name = b.nodename })
	nodes, err := b.world.Kube.CoreV1().Nodes().List(ctx, metav1.ListOptions{Limit: 2})
	if err != nil || len(nodes.Items) < 2 {
		return nil
	}
	// The kubelets' watch may lag behind what the client has seen.
	if node, err := b.world.Kube.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{}); err != nil || !kubelet.NodeReady(node) {
		return nil
	}
	pods, err := b.world.Kubelets.Drainable(ctx, name)
	logFailure(b.Name, err)
	var names []string
	for _, pod := range pods {
		if !slices.ContainsFunc(pod.Spec.Tolerations, toleratesCordon) {
			names = append(names, pod.Namespace+"/"+pod.Name)
		}
	}
	return names
}

// toleratesCordon marks a pod that comes back however often it is evicted.
func toleratesCordon(t corev1.Toleration) bool {
	return (t.Key == "" || t.Key == corev1.TaintNodeUnschedulable) && (t.Effect == "" || t.Effect == corev1.TaintEffectNoSchedule)
}

func (w *World) unlocked(ctx context.Context) bool {
	leases, err := w.Kube.CoordinationV1().Leases(metav1.NamespaceSystem).List(ctx, metav1.ListOptions{})
	if err != nil {
		return false
	}
	for _, lease := range leases.Items {
		if holder := lease.Spec.HolderIdentity; strings.HasPrefix(lease.Name, "daytwo-talos") && holder != nil && *holder != "" {
			return false
		}
	}
	return true
}
