package drain

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// A target is a pod that must leave.
type target struct {
	pod    *corev1.Pod
	action forecast.Action
	order  int
	surge  bool

	released bool
	inFlight bool
	// sent is set while an eviction may have taken effect, and accepted once one is known to have.
	sent, accepted bool
	// inDoubt is set while a request that went unanswered may have been carried out.
	inDoubt bool

	refusals  int
	refusal   string
	notBefore time.Time
	lastTried time.Time
}

// track gives each target its pod, adds the pods that are new on the nodes, and drops the targets that need nothing more.
func (e *evictor) track(pods []*corev1.Pod, now time.Time) error {
	present := map[types.UID]bool{}

	for _, pod := range pods {
		if !slices.Contains(e.nodes, pod.Spec.NodeName) {
			continue
		}

		if !e.seen[pod.UID] {
			if err := e.addLatePod(pod); err != nil {
				return err
			}
		}

		if err := e.retakeOnReadyNode(pod); err != nil {
			return err
		}

		if t := e.targets[pod.UID]; t != nil {
			t.pod, present[pod.UID] = pod, true
		}
	}

	e.begun = true

	maps.DeleteFunc(e.targets, func(uid types.UID, t *target) bool {
		if t.inFlight {
			return false
		}

		// The answer was lost, and the eviction was made all the same.
		if t.sent && (!present[uid] || t.pod.DeletionTimestamp != nil) {
			e.recordEviction(t)
		}

		return !present[uid] || e.leaveOnDeadNode(t, now)
	})

	return nil
}

// addLatePod classifies a pod that the forecast did not see. It was bound just before the cordon took hold, or in spite of it.
func (e *evictor) addLatePod(pod *corev1.Pod) error {
	e.seen[pod.UID] = true

	ref, class := workload.Of(pod), e.plan.snapshot.Classify(pod, e.opts.Options)
	if class.Action == forecast.Skip {
		return nil
	}

	// The scheduler can be a moment late to see a cordon. A workload that keeps coming is bypassing it.
	expected := e.targeted[ref] - e.returned[ref]
	if e.begun && workload.Live(pod) && e.targeted[ref] > 0 && (e.plan.snapshot.IgnoresCordon(pod) || e.returned[ref] > expected+1) {
		e.tracker.Report(forecast.Returned(pod))

		return nil
	}

	e.targeted[ref]++

	if e.returned[ref] < e.attempted[ref] {
		e.returned[ref]++
	}

	return e.addTarget(pod, class, "a pod arrived that may not be evicted")
}

// addTarget makes the pod a target, unless its classification has a blocker.
func (e *evictor) addTarget(pod *corev1.Pod, class forecast.Classification, refusal string) error {
	if err := e.check(refusal, class.Findings...); err != nil {
		return err
	}

	e.targets[pod.UID] = &target{action: class.Action, order: class.Order}

	return nil
}

func (e *evictor) recordEviction(t *target) {
	if !t.accepted {
		t.accepted = true
		e.result.Evicted = append(e.result.Evicted, workload.Name(t.pod))
		e.tracker.MarkChanged()
	}
}
