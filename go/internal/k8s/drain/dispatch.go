package drain

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// maxInFlight keeps a full node from flooding the API server.
const maxInFlight = 32

// dispatch sends every request that is due, and says what each target is waiting for.
func (e *evictor) dispatch(ctx, requests context.Context, now time.Time) ([]finding.Finding, error) {
	if len(e.targets) == 0 {
		return nil, nil
	}

	// Within a budget, the pod that has waited longest goes first.
	targets := slices.SortedFunc(maps.Values(e.targets), func(a, b *target) int {
		return cmp.Or(cmp.Compare(a.order, b.order), a.lastTried.Compare(b.lastTried), cmp.Compare(a.pod.Name, b.pod.Name))
	})
	queues := e.refreshQueues()
	noneStopping := !slices.ContainsFunc(targets, func(t *target) bool { return t.sent || t.pod.DeletionTimestamp != nil })
	pending := make([]finding.Finding, len(targets))

	for i, t := range targets {
		s := e.workloads[workload.Of(t.pod)]

		var why string

		switch {
		case t.accepted || t.pod.DeletionTimestamp != nil:
			why = stopping(t.pod, now)
		case t.action == forecast.Wait && !workload.Finished(t.pod):
			why = "has not completed, and a rule waits for that."
		case t.order > targets[0].order:
			why = fmt.Sprintf("waits for the pods of order %d.", targets[0].order)
		case t.surge && !t.released && !workload.Released(t.pod):
			e.surged[t.pod.Spec.NodeName] = true
			why = e.send(requests, t, nil, now, e.release)
		case e.isLastServing(t, s):
			e.refreshDesired(ctx, s, now)

			if err := e.considerDowntime(t, s, now, noneStopping); err != nil {
				return nil, err
			}

			why = "is kept until another is Ready. " + s.describe().Message
		default:
			why = e.tryEviction(requests, t, s, queueOf(queues[t.pod.Namespace], t.pod), now)
		}

		pending[i] = finding.Finding{Node: t.pod.Spec.NodeName, Object: workload.Of(t.pod).String(), Message: "pod " + t.pod.Name + " " + why}
	}

	return pending, nil
}

func (e *evictor) tryEviction(requests context.Context, t *target, s *workloadStatus, queue *budgetQueue, now time.Time) string {
	// A pod on a dead node is left there at its first refusal, so that attempt does not wait for the budget.
	urgent := t.refusals == 0 && e.dead(t.pod.Spec.NodeName, now)

	if queue != nil && (queue.inFlight > 0 && !queue.hasMore(now) || queue.inFlight == 0 && !urgent && !queue.due(t.pod, now)) {
		return queue.describe()
	}

	// A request that is in flight already may be the patch of a surge, which is no eviction.
	idle := !t.inFlight
	why := e.send(requests, t, queue, now, e.evict)

	if idle && t.inFlight && !t.sent {
		t.sent = true

		if s != nil && e.cache.serving(t.pod) {
			s.serving--
			s.changing++
		}
	}

	return why
}

// stopping says what keeps an evicted pod from being gone.
func stopping(pod *corev1.Pod, now time.Time) string {
	if pod.DeletionTimestamp == nil {
		return "is stopping."
	}

	state := "is past its grace period"
	if left := pod.DeletionTimestamp.Sub(now).Round(time.Second); left > 0 {
		state = fmt.Sprintf("is stopping, with %d s of its grace period left", int(left.Seconds()))
	}

	if len(pod.Finalizers) > 0 {
		return fmt.Sprintf("%s, and is held by the finalizer %s.", state, finding.Names(pod.Finalizers))
	}

	return state + "."
}
