package drain

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/k8s/forecast/operators"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// budgetRetryInterval is how often an eviction is tried though its budget allows none, since some operators act only on an attempt.
const budgetRetryInterval = 5 * time.Second

// evictionSpacing is the gap between evictions that are on their way under one budget. Each writes the budget's status,
// and the API server sleeps for half a second when two such writes collide.
const evictionSpacing = 60 * time.Millisecond

// A budgetQueue orders the evictions under one budget, which would otherwise contend for its status.
type budgetQueue struct {
	budget   *policyv1.PodDisruptionBudget
	selector labels.Selector

	inFlight int
	// refusal is set if the budget refused the last eviction.
	refusal  string
	lastSent time.Time
	// uncounted is how many evictions the status of spentVersion may not show yet.
	uncounted int
	// spentVersion is the budget's resourceVersion at the last eviction. Until it changes, the status is out of date.
	spentVersion string
	nextAttempt  time.Time
}

func (q *budgetQueue) noteSent(now time.Time) {
	q.uncounted = q.unseen() + 1
	q.inFlight++
	q.spentVersion, q.lastSent, q.nextAttempt = q.budget.ResourceVersion, now, now.Add(budgetRetryInterval)
}

func (q *budgetQueue) unseen() int {
	if q.budget.ResourceVersion != q.spentVersion {
		return q.inFlight
	}

	return q.uncounted
}

// hasMore reports whether the budget allows another eviction beside those in flight, whose answers may be a long way off.
func (q *budgetQueue) hasMore(now time.Time) bool {
	status := q.budget.Status

	return int(status.DisruptionsAllowed) > q.unseen() && status.ObservedGeneration >= q.budget.Generation && q.refusal == "" &&
		now.Sub(q.lastSent) >= evictionSpacing
}

// due reports whether an eviction should be sent now, given that none is in flight.
func (q *budgetQueue) due(pod *corev1.Pod, now time.Time) bool {
	status := q.budget.Status

	open := status.DisruptionsAllowed > 0 && status.ObservedGeneration >= q.budget.Generation
	if !workload.Ready(pod) {
		open = open || forecast.Admits(q.budget, false, int(status.CurrentHealthy), int(status.DesiredHealthy))
	}

	return open && q.budget.ResourceVersion != q.spentVersion || !now.Before(q.nextAttempt)
}

// refreshQueues returns the queues of the present budgets, by namespace.
func (e *evictor) refreshQueues() map[string][]*budgetQueue {
	queues := map[string][]*budgetQueue{}
	if e.cache.budgets == nil {
		return queues
	}

	for _, budget := range e.cache.budgets.Items() {
		q := e.queues[budget.UID]
		if q == nil {
			q = &budgetQueue{}
			e.queues[budget.UID] = q
		}

		if q.budget == nil || q.budget.Generation != budget.Generation {
			q.selector, _ = metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		}

		q.budget = budget
		queues[budget.Namespace] = append(queues[budget.Namespace], q)
	}

	return queues
}

func queueOf(queues []*budgetQueue, pod *corev1.Pod) *budgetQueue {
	for _, q := range queues {
		if workload.Budgeted(pod) && q.selector != nil && q.selector.Matches(labels.Set(pod.Labels)) {
			return q
		}
	}

	return nil
}

// describe says why a pod waits for the budget, in words that follow the pod's name. An eviction lowers
// disruptionsAllowed at once and the count of healthy pods only later, so that count alone can mislead.
func (q *budgetQueue) describe() string {
	status := q.budget.Status
	held := fmt.Sprintf("is held by budget %q, ", q.budget.Name)
	condition := meta.FindStatusCondition(status.Conditions, policyv1.DisruptionAllowedCondition)

	switch manager := operators.Manager(q.budget); {
	case status.ObservedGeneration < q.budget.Generation:
		return held + "whose status is behind its spec. If that lasts, check kube-controller-manager."
	case condition != nil && condition.Reason == policyv1.SyncFailedReason:
		return held + "which its controller cannot evaluate: " + strings.TrimSuffix(condition.Message, ".") + "."
	case status.DisruptionsAllowed > 0 && q.refusal != "":
		return held + "which refused the last attempt: " + q.refusal
	case status.DisruptionsAllowed > 0:
		return fmt.Sprintf("waits for the result of another eviction under budget %q.", q.budget.Name)
	case status.CurrentHealthy > status.DesiredHealthy:
		return held + "whose allowed disruptions have just been used. It allows more as replacements become Ready."
	case manager != "":
		return held + "which " + manager + " has not opened yet. See that operator's log."
	default:
		return held + fmt.Sprintf("which wants %d healthy pods and has %d.", status.DesiredHealthy, status.CurrentHealthy)
	}
}
