package drain

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// trackNotReady keeps the time since which each of the nodes has not been Ready.
func (e *evictor) trackNotReady(now time.Time) {
	for _, name := range e.nodes {
		if _, down := e.downSince[name]; e.cache.nodeReady(name) {
			delete(e.downSince, name)
		} else if !down {
			e.downSince[name] = now
		}
	}
}

// dead reports whether the drain has given up on the node. A kubelet that restarts is not Ready for a moment, and
// that must not end the drain with pods left.
func (e *evictor) dead(node string, now time.Time) bool {
	since, down := e.downSince[node]

	return down && now.Sub(since) >= e.stallTimeout(false)
}

// leaveOnDeadNode drops a target whose node is dead, once its eviction has been accepted or refused. The pod cannot stop there.
func (e *evictor) leaveOnDeadNode(t *target, now time.Time) bool {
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
	e.leftOnDeadNode[t.pod.UID] = true

	return true
}

// retakeOnReadyNode makes a pod that was left on a dead node a target again, once that node is Ready.
func (e *evictor) retakeOnReadyNode(pod *corev1.Pod) error {
	if _, down := e.downSince[pod.Spec.NodeName]; down || !e.leftOnDeadNode[pod.UID] {
		return nil
	}

	delete(e.leftOnDeadNode, pod.UID)

	return e.addTarget(pod, e.plan.snapshot.Classify(pod, e.opts.Options), pod.Spec.NodeName+" is Ready again, with a pod that may not be evicted")
}
