package drain

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/k8s/forecast/workload"
)

const (
	// mostInFlight keeps a full node from flooding the API server.
	mostInFlight = 32
	// knockInterval is how often a shut budget is tried all the same, since some operators act only on an attempt.
	knockInterval = 5 * time.Second
)

// A turn orders the evictions under one budget, which would otherwise contend for its status.
type turn struct {
	budget   *policyv1.PodDisruptionBudget
	selector labels.Selector

	busy bool
	// spentVersion is the version of the budget on which the last eviction drew.
	spentVersion string
	nextKnock    time.Time
}

// dispatch sends every request that is due, and says what each target is waiting for.
func (e *eviction) dispatch(ctx, requests context.Context, now time.Time) ([]finding.Finding, error) {
	if len(e.targets) == 0 {
		return nil, nil
	}

	// Within a budget, the pod that has waited longest goes first.
	targets := slices.SortedFunc(maps.Values(e.targets), func(a, b *target) int {
		return cmp.Or(cmp.Compare(a.order, b.order), a.lastTried.Compare(b.lastTried), cmp.Compare(a.pod.Name, b.pod.Name))
	})
	turns := e.refreshTurns()
	calm := !slices.ContainsFunc(targets, func(t *target) bool { return t.sent || t.pod.DeletionTimestamp != nil })
	holdups := make([]finding.Finding, len(targets))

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

			if err := e.considerGivingWay(t, s, now, calm); err != nil {
				return nil, err
			}

			why = "is kept until another is Ready. " + s.holdup().Message
		default:
			why = e.tryEviction(requests, t, s, turnOf(turns[t.pod.Namespace], t.pod), now)
		}

		holdups[i] = finding.Finding{Node: t.pod.Spec.NodeName, Object: workload.Of(t.pod).String(), Message: "pod " + t.pod.Name + " " + why}
	}

	return holdups, nil
}

func (e *eviction) tryEviction(requests context.Context, t *target, s *standing, under *turn, now time.Time) string {
	// A pod on a dead node is spared at its first refusal, so that attempt does not wait for the budget.
	hurried := t.refusals == 0 && e.dead(t.pod.Spec.NodeName, now)

	if under != nil && (under.busy || !hurried && !under.due(t.pod, now)) {
		status := under.budget.Status

		return fmt.Sprintf("is held by budget %q, which wants %d healthy pods and has %d.", under.budget.Name, status.DesiredHealthy, status.CurrentHealthy)
	}

	// A request that is on its way already may be the pod's release.
	idle := !t.inFlight
	why := e.send(requests, t, under, now, e.evict)

	if idle && t.inFlight && !t.sent {
		t.sent = true

		if s != nil && e.view.serving(t.pod) {
			s.serving--
			s.underWay++
		}
	}

	return why
}

// due reports whether an eviction should be sent now.
func (t *turn) due(pod *corev1.Pod, now time.Time) bool {
	status := t.budget.Status

	open := status.DisruptionsAllowed > 0 && status.ObservedGeneration >= t.budget.Generation
	if !workload.Ready(pod) {
		open = open || forecast.Admits(t.budget, false, int(status.CurrentHealthy), int(status.DesiredHealthy))
	}

	return open && t.budget.ResourceVersion != t.spentVersion || !now.Before(t.nextKnock)
}

// refreshTurns returns the present budgets' turns by namespace.
func (e *eviction) refreshTurns() map[string][]*turn {
	turns := map[string][]*turn{}
	if e.view.budgets == nil {
		return turns
	}

	for _, budget := range e.view.budgets.Items() {
		t := e.turns[budget.UID]
		if t == nil {
			t = &turn{}
			e.turns[budget.UID] = t
		}

		if t.budget == nil || t.budget.Generation != budget.Generation {
			t.selector, _ = metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		}

		t.budget = budget
		turns[budget.Namespace] = append(turns[budget.Namespace], t)
	}

	return turns
}

func turnOf(turns []*turn, pod *corev1.Pod) *turn {
	for _, t := range turns {
		if workload.Budgeted(pod) && t.selector != nil && t.selector.Matches(labels.Set(pod.Labels)) {
			return t
		}
	}

	return nil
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
