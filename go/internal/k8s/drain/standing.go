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

// How long a workload may make no headway before the drain stops expecting any.
const (
	// shortPatience outlasts the scheduler's longest back-off.
	shortPatience = 15 * time.Second
	// longPatience is for an autoscaler to bring a node, or for a slow pod to start.
	longPatience = 5 * time.Minute
)

// A standing is how one workload is doing.
type standing struct {
	forecast.Workload
	census

	// awaited is set if the workload was healthy before the drain.
	awaited bool
	// touched is set once one of its pods has been evicted or released.
	touched bool
	// gaveWay is set when its last Ready pod is no longer held back, and gaveUp when its replacements are not awaited.
	gaveWay, gaveUp bool

	stalledSince, desiredAsOf time.Time
}

// A census counts a workload's pods.
type census struct {
	// serving counts the Ready pods that no eviction has been sent for, and elsewhere those of them off the drained nodes.
	serving, elsewhere int
	// staying counts the live pods on the drained nodes.
	staying int
	// underWay counts the pods that are starting or stopping.
	underWay      int
	unschedulable int
	unready       []*corev1.Pod
}

type standings map[workload.Ref]*standing

func (all standings) expect(n *note) {
	for _, e := range n.Workloads {
		s := all[e.Ref]
		if s == nil {
			s = &standing{Workload: forecast.Workload{Ref: e.Ref, Desired: e.Ready}}
			all[e.Ref] = s
		}

		s.awaited, s.Ready, s.Waiting = true, max(s.Ready, e.Ready), max(s.Waiting, e.Waiting)
	}
}

func (all standings) namespaces() map[string]bool {
	namespaces := map[string]bool{}
	for ref := range all {
		namespaces[ref.Namespace] = true
	}

	return namespaces
}

func (all standings) sorted() []*standing {
	return slices.SortedFunc(maps.Values(all), func(a, b *standing) int { return workload.Compare(a.Ref, b.Ref) })
}

// count takes every census afresh. An eviction has been sent for the doomed pods, which the view may not show yet.
func (all standings) count(v *view, pods []*corev1.Pod, drained []string, doomed func(types.UID) bool) {
	now := time.Now()

	for _, s := range all {
		s.census = census{}
	}

	for _, pod := range pods {
		s, node := all[workload.Of(pod)], pod.Spec.NodeName
		if s == nil || workload.Finished(pod) || node != "" && !v.alive(node) {
			continue
		}

		switch {
		case pod.DeletionTimestamp != nil || doomed(pod.UID):
			s.underWay++

			continue
		case workload.Ready(pod):
			s.serving++
		case workload.Unschedulable(pod):
			s.unschedulable++
		case workload.Starting(pod, now):
			s.underWay++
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
func (s *standing) wanted() int { return min(s.Ready, s.Desired) }

// moved reports whether every pod that can move is Ready on another node.
func (s *standing) moved() bool { return s.elsewhere+max(s.Waiting, s.staying) >= s.wanted() }

// stuck reports that nothing is under way, and that either the scheduler has refused a pod, or an unknown controller
// has made none.
func (s *standing) stuck() bool {
	return s.underWay == 0 && (s.unschedulable > 0 || s.Custom() && len(s.unready) == 0)
}

// stalledFor keeps the clock of a stall, and reports whether it has run for the given time.
func (s *standing) stalledFor(now time.Time, stalled bool, patience time.Duration) bool {
	if !stalled {
		s.stalledSince = time.Time{}

		return false
	}

	if s.stalledSince.IsZero() {
		s.stalledSince = now
	}

	return now.Sub(s.stalledSince) >= patience
}

// back reports whether an uncordon need wait no longer for the workload.
func (s *standing) back(now time.Time, othersCordoned bool, tracker *progress.Tracker) bool {
	if s.gaveUp || s.serving >= s.wanted() {
		return true
	}

	s.gaveUp = s.stalledFor(now, s.stuck() && (s.unschedulable == 0 || othersCordoned), shortPatience)

	if s.gaveUp && s.unschedulable > 0 {
		tracker.Report(s.homeless(finding.Warning, "It may be waiting for another node that is still cordoned."))
	}

	return s.gaveUp
}

func (s *standing) homeless(severity finding.Severity, remedy string) finding.Finding {
	f := s.holdup()
	f.Code, f.Severity, f.Remedy = forecast.NoEligibleNode, severity, remedy

	return f
}

// holdup describes what the workload lacks.
func (s *standing) holdup() finding.Finding {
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
