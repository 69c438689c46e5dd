package drain

import (
	"context"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// isLastServing reports whether the target must stay until another pod of its workload is Ready.
func (e *eviction) isLastServing(t *target, s *standing) bool {
	if s == nil || s.gaveWay || t.sent || s.serving > 1 || !e.view.serving(t.pod) {
		return false
	}

	return t.surge && s.Desired > 0 || e.opts.KeepAvailable && s.Desired > 1 && s.Waiting < s.Ready && !s.Refused
}

// considerGivingWay lets the last Ready pod go once it is clear that no other is coming. A healthy workload whose
// replacement starts and then fails is never given up: that drain must fail. Calm means that no pod is stopping.
func (e *eviction) considerGivingWay(t *target, s *standing, now time.Time, calm bool) error {
	stalled, patience := calm && s.stuck(), e.patience(s.Patient)

	if !s.awaited {
		stalled, patience = true, e.patience(s.underWay > 0)

		if s.underWay == 0 && !s.touched {
			patience = 0
		}
	}

	if !s.stalledFor(now, stalled, patience) {
		return nil
	}

	s.gaveWay, s.stalledSince = true, time.Time{}
	e.view.poke()

	var findings []finding.Finding

	if !s.Down {
		findings = append(findings, finding.Finding{
			Code: forecast.Downtime, Severity: finding.Warning, Node: t.pod.Spec.NodeName, Object: s.String(),
			Message: "its last Ready pod is evicted, since no other is coming. " + s.holdup().Message,
		})
	}

	if s.awaited && s.unschedulable > 0 && e.opts.Purpose == forecast.Removal && s.Waiting == 0 && !s.Down {
		findings = append(findings, s.homeless(finding.Blocker, forecast.RoomRemedy))
	}

	return e.judge("a workload has nowhere to go", findings...)
}

// patience can be spent twice, on the last Ready pod and on its replacement, and still leave time.
func (e *eviction) patience(long bool) time.Duration {
	patience := shortPatience
	if long {
		patience = longPatience
	}

	if e.opts.Timeout > 0 {
		return min(patience, e.opts.Timeout/3)
	}

	return patience
}

// replacementHoldups lists the workloads whose pods are not yet Ready elsewhere. The scheduler has the last word:
// a pod that it cannot place is treated as if the forecast had said so.
func (e *eviction) replacementHoldups(ctx context.Context, now time.Time) ([]finding.Finding, error) {
	if !e.opts.WaitForReplacements {
		return nil, nil
	}

	var holdups []finding.Finding

	for _, s := range e.workloads.sorted() {
		if !s.awaited || s.gaveUp || s.moved() {
			continue
		}

		e.refreshDesired(ctx, s, now)

		if s.gaveUp = s.stalledFor(now, s.stuck(), e.patience(s.Patient)); !s.gaveUp {
			holdups = append(holdups, s.holdup())
		} else if s.unschedulable > 0 {
			if err := e.judge("a workload has nowhere to go", s.homeless(e.opts.Immobility(), forecast.RoomRemedy)); err != nil {
				return nil, err
			}
		}
	}

	return holdups, nil
}

// stillWaiting counts, by workload, the pods that the end of the drain leaves waiting for the nodes.
func (e *eviction) stillWaiting() map[workload.Ref]int {
	waiting := map[workload.Ref]int{}

	for ref, s := range e.workloads {
		if waiting[ref] = max(s.Waiting, s.staying); s.gaveUp && s.unschedulable > 0 {
			waiting[ref] = s.wanted() - s.elsewhere
		}
	}

	return waiting
}
