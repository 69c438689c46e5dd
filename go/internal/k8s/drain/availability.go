package drain

import (
	"context"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// isLastServing reports whether the target must stay until another pod of its workload is Ready.
func (e *evictor) isLastServing(t *target, s *workloadStatus) bool {
	if s == nil || s.downtimeAccepted || t.sent || s.serving > 1 || !e.cache.serving(t.pod) {
		return false
	}

	return t.surge && s.Desired > 0 || e.opts.KeepAvailable && s.Desired > 1 && s.Waiting < s.Ready && !s.Refused
}

// considerDowntime lets the last Ready pod go once it is clear that no other is coming. A healthy workload whose
// replacement starts and then fails is never given up: that drain must fail. A pod that is stopping may still free room.
func (e *evictor) considerDowntime(t *target, s *workloadStatus, now time.Time, noneStopping bool) error {
	stalled, stallTimeout := noneStopping && s.stuck(), e.stallTimeout(s.MayFindNode)

	if !s.awaited {
		stalled, stallTimeout = true, e.stallTimeout(s.changing > 0)

		if s.changing == 0 && !s.touched {
			stallTimeout = 0
		}
	}

	if !s.stalledFor(now, stalled, stallTimeout) {
		return nil
	}

	s.downtimeAccepted, s.stalledSince = true, time.Time{}
	e.cache.notify()

	var findings []finding.Finding

	if !s.Down {
		findings = append(findings, finding.Finding{
			Code: forecast.Downtime, Severity: finding.Warning, Node: t.pod.Spec.NodeName, Object: s.String(),
			Message: "its last Ready pod is evicted, since no other is coming. " + s.describe().Message,
		})
	}

	if s.awaited && s.unschedulable > 0 && e.opts.Purpose == forecast.Removal && s.Waiting == 0 && !s.Down {
		findings = append(findings, s.noEligibleNode(finding.Blocker, forecast.RoomRemedy))
	}

	return e.check("a workload has nowhere to go", findings...)
}

// stallTimeout is how long a workload may make no progress. It is at most a third of the drain's timeout, since it can
// pass twice: before the last Ready pod is evicted, and after.
func (e *evictor) stallTimeout(long bool) time.Duration {
	stallTimeout := shortStallTimeout
	if long {
		stallTimeout = longStallTimeout
	}

	if e.opts.Timeout > 0 {
		return min(stallTimeout, e.opts.Timeout/3)
	}

	return stallTimeout
}

// pendingReplacements lists the workloads whose pods are not yet Ready elsewhere. A replacement that the scheduler
// cannot place gets the finding that the forecast gives to a pod with no node.
func (e *evictor) pendingReplacements(ctx context.Context, now time.Time) ([]finding.Finding, error) {
	if !e.opts.WaitForReplacements {
		return nil, nil
	}

	var pending []finding.Finding

	for _, s := range e.workloads.sorted() {
		if !s.awaited || s.gaveUp || s.moved() {
			continue
		}

		e.refreshDesired(ctx, s, now)

		s.gaveUp = s.stalledFor(now, s.stuck(), e.stallTimeout(s.MayFindNode))

		if !s.gaveUp {
			pending = append(pending, s.describe())
		} else if s.unschedulable > 0 {
			if err := e.check("a workload has nowhere to go", s.noEligibleNode(e.opts.ImmovableSeverity(), forecast.RoomRemedy)); err != nil {
				return nil, err
			}
		}
	}

	return pending, nil
}

// stillWaiting counts, by workload, the pods that the end of the drain leaves waiting for the nodes.
func (e *evictor) stillWaiting() map[workload.Ref]int {
	waiting := map[workload.Ref]int{}

	for ref, s := range e.workloads {
		waiting[ref] = max(s.Waiting, s.staying)

		if s.gaveUp && s.unschedulable > 0 {
			waiting[ref] = s.wanted() - s.elsewhere
		}
	}

	return waiting
}
