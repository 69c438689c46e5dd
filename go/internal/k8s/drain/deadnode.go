package drain

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// noteOutages keeps the time since which each of the nodes has not been Ready.
func (e *eviction) noteOutages(now time.Time) {
	for _, name := range e.nodes {
		if _, down := e.downSince[name]; e.view.alive(name) {
			delete(e.downSince, name)
		} else if !down {
			e.downSince[name] = now
		}
	}
}

// dead reports whether the drain has given up on the node. A kubelet that restarts is not Ready for a moment, and
// that must not pass for the end of a drain.
func (e *eviction) dead(node string, now time.Time) bool {
	since, down := e.downSince[node]

	return down && now.Sub(since) >= e.patience(false)
}

// spare leaves the target alone if its node cannot stop it, and all that can be asked has been.
func (e *eviction) spare(t *target, now time.Time) bool {
	node := t.pod.Spec.NodeName
	asked := t.accepted || t.pod.DeletionTimestamp != nil

	if !e.dead(node, now) || !asked && t.action != forecast.Wait && (t.refusals == 0 || t.sent) {
		return false
	}

	message := fmt.Sprintf("pod %s cannot finish stopping while the node is not Ready.", t.pod.Name)
	if !asked {
		message = fmt.Sprintf("pod %s is left on the node, which is not Ready. %s", t.pod.Name, t.refusal)
	}

	e.tracker.Report(finding.Finding{Code: forecast.DeadNode, Severity: finding.Warning, Node: node, Object: workload.Of(t.pod).String(), Message: message})
	e.spared[t.pod.UID] = true

	return true
}

// resume takes a spared pod on again once its node is Ready, and judges it as on any other node.
func (e *eviction) resume(pod *corev1.Pod) error {
	if _, down := e.downSince[pod.Spec.NodeName]; down || !e.spared[pod.UID] {
		return nil
	}

	delete(e.spared, pod.UID)

	return e.take(pod, e.plan.snapshot.Treat(pod, e.opts.Options), pod.Spec.NodeName+" is Ready again, with a pod that may not be evicted")
}
