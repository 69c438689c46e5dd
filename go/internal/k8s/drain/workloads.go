package drain

import (
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// How long a workload may make no progress before the drain stops expecting any.
const (
	// shortStallTimeout outlasts the scheduler's longest back-off.
	shortStallTimeout = 15 * time.Second
	// longStallTimeout is for an autoscaler to bring a node, or for a slow pod to start.
	longStallTimeout = 5 * time.Minute
)

// A workloadStatus is how one workload is doing.
type workloadStatus struct {
	forecast.Workload
	podCounts

	// awaited is set if the workload was healthy before the drain.
	awaited bool
	// touched is set once one of its pods has been evicted or released.
	touched bool
	// downtimeAccepted is set when its last Ready pod is no longer held back, and gaveUp when its replacements are not awaited.
	downtimeAccepted, gaveUp bool

	stalledSince, desiredAsOf time.Time
}

// podCounts counts a workload's pods.
type podCounts struct {
	// serving counts the Ready pods that no eviction has been sent for, and elsewhere those of them off the drained nodes.
	serving, elsewhere int
	// staying counts the live pods on the drained nodes.
	staying int
	// changing counts the pods that are starting or stopping.
	changing      int
	unschedulable int
	unready       []*corev1.Pod
}

type workloadStatuses map[workload.Ref]*workloadStatus

func (all workloadStatuses) expect(n *note) {
	for _, e := range n.Workloads {
		s := all[e.Ref]
		if s == nil {
			s = &workloadStatus{Workload: forecast.Workload{Ref: e.Ref, Desired: e.Ready}}
			all[e.Ref] = s
		}

		s.awaited, s.Ready, s.Waiting = true, max(s.Ready, e.Ready), max(s.Waiting, e.Waiting)
	}
}

func (all workloadStatuses) namespaces() map[string]bool {
	namespaces := map[string]bool{}
	for ref := range all {
		namespaces[ref.Namespace] = true
	}

	return namespaces
}

func (all workloadStatuses) sorted() []*workloadStatus {
	return slices.SortedFunc(maps.Values(all), func(a, b *workloadStatus) int { return workload.Compare(a.Ref, b.Ref) })
}

// count recounts the pods of each workload. A pod whose eviction has been sent counts as stopping before the cache shows it.
func (all workloadStatuses) count(c *cache, pods []*corev1.Pod, drained []string, evicting func(types.UID) bool) {
	now := time.Now()

	for _, s := range all {
		s.podCounts = podCounts{}
	}

	for _, pod := range pods {
		s, node := all[workload.Of(pod)], pod.Spec.NodeName
		if s == nil || workload.Finished(pod) || node != "" && !c.nodeReady(node) {
			continue
		}

		switch {
		case pod.DeletionTimestamp != nil || evicting(pod.UID):
			s.changing++

			continue
		case workload.Ready(pod):
			s.serving++
		case workload.Unschedulable(pod):
			s.unschedulable++
		case workload.Starting(pod, now):
			s.changing++
		}

		switch {
		case slices.Contains(drained, node):
			s.staying++
		case workload.Ready(pod):
			s.elsewhere++
		default:
			s.unready = append(s.unready, pod)
		}
	}
}

// wanted is the number of Ready pods that the workload should have again.
func (s *workloadStatus) wanted() int { return min(s.Ready, s.Desired) }

// moved reports whether every pod that can move is Ready on another node.
func (s *workloadStatus) moved() bool { return s.elsewhere+max(s.Waiting, s.staying) >= s.wanted() }

// stuck reports that nothing is under way, and that either the scheduler has refused a pod, or an unknown controller
// has made none.
func (s *workloadStatus) stuck() bool {
	return s.changing == 0 && (s.unschedulable > 0 || s.Custom() && len(s.unready) == 0)
}

// stalledFor notes when a stall began, and reports whether it has lasted for the given time.
func (s *workloadStatus) stalledFor(now time.Time, stalled bool, stallTimeout time.Duration) bool {
	if !stalled {
		s.stalledSince = time.Time{}

		return false
	}

	if s.stalledSince.IsZero() {
		s.stalledSince = now
	}

	return now.Sub(s.stalledSince) >= stallTimeout
}

// recovered reports whether an uncordon need wait no longer for the workload.
func (s *workloadStatus) recovered(now time.Time, othersCordoned bool, tracker *progress.Tracker) bool {
	if s.gaveUp || s.serving >= s.wanted() {
		return true
	}

	s.gaveUp = s.stalledFor(now, s.stuck() && (s.unschedulable == 0 || othersCordoned), shortStallTimeout)

	if s.gaveUp && s.unschedulable > 0 {
		tracker.Report(s.noEligibleNode(finding.Warning, "It may be waiting for another node that is still cordoned."))
	}

	return s.gaveUp
}

func (s *workloadStatus) noEligibleNode(severity finding.Severity, remedy string) finding.Finding {
	f := s.describe()
	f.Code, f.Severity, f.Remedy = forecast.NoEligibleNode, severity, remedy

	return f
}

// describe says what the workload lacks.
func (s *workloadStatus) describe() finding.Finding {
	var troubles []string
	for _, pod := range s.unready {
		troubles = append(troubles, pod.Name+" "+workload.Trouble(pod))
	}

	if len(troubles) == 0 {
		troubles = []string{"no replacement has been created"}
	}

	f := finding.Finding{Object: s.String(), Message: fmt.Sprintf("%d of %d pods are Ready: %s.", s.serving, s.wanted(), finding.Names(troubles))}
	if len(s.Nodes) > 0 {
		f.Node = s.Nodes[0]
	}

	return f
}
