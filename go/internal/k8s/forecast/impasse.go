package forecast

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// consultBudgets ties the pod to its budget, and reports what that budget will do whatever else moves.
func (r *rehearsal) consultBudgets(m *mover) {
	budgets := r.budgetsOf[m.pod]
	if r.opts.DisableEviction || !workload.Budgeted(m.pod) || len(budgets) == 0 {
		return
	}

	block := func(code finding.Code, message, remedy string) {
		r.reportOn(m, about(m.pod, code, finding.Blocker, message, remedy))
	}

	// An operator may have two for a moment, while it swaps one for the other.
	if len(budgets) > 1 && slices.ContainsFunc(budgets, func(b *budget) bool { return b.manager == "" }) {
		var names []string
		for _, b := range budgets {
			names = append(names, fmt.Sprintf("%q", b.Name))
		}

		block(PDBOverlap, "budgets "+finding.Names(names)+" all select its pods, and Kubernetes evicts no pod that has more than one.",
			"Narrow their selectors, or delete all but one.")

		return
	}

	b := budgets[0]
	r.sum(b)

	if b.manager != "" {
		if impasse := r.operators.Impasse(b.PodDisruptionBudget, m.pod); impasse != nil {
			block(PDBNeverAllows, fmt.Sprintf("budget %q will not open: %s.", b.Name, impasse.Evidence), impasse.Remedy)
		} else if b.ready <= b.desired {
			r.report(about(m.pod, PDBOperator, finding.Info,
				fmt.Sprintf("budget %q allows no eviction now, and %s is expected to open it after the cordon.", b.Name, b.manager), ""))
		}

		return
	}

	m.budget = b

	if _, tracked := r.healthy[b]; !tracked {
		r.healthy[b] = b.hopeful
	}

	if b.Status.ObservedGeneration < b.Generation && b.unworkable == "" {
		r.report(about(m.pod, PDBStale, finding.Warning,
			fmt.Sprintf("the status of budget %q is behind its spec, and evictions are refused until it catches up.", b.Name),
			"If that lasts, check kube-controller-manager."))
	}
}

func (r *rehearsal) budgetAllows(m *mover) bool {
	b := m.budget

	switch {
	case b == nil:
		return true
	case b.unworkable != "":
		return Admits(b.PodDisruptionBudget, m.sound, 0, 1)
	case m.surge && !workload.Released(m.pod):
		return Admits(b.PodDisruptionBudget, true, r.healthy[b]+1, b.desired)
	case m.surge:
		return true
	default:
		return Admits(b.PodDisruptionBudget, m.sound, r.healthy[b], b.desired)
	}
}

// reportBudgets explains every pod that the rehearsal could not evict.
func (r *rehearsal) reportBudgets() {
	for _, m := range r.pods {
		b := m.budget

		switch {
		case b == nil:
		case !m.evicted:
			m.outcome = Unknown
			r.reportOn(m, r.whyHeld(m))
		case b.ready <= b.desired && b.ready < b.hopeful && !m.surge:
			r.report(about(m.pod, PDBWaiting, finding.Warning,
				fmt.Sprintf("budget %q wants %d pods available and has %d, so the drain waits for those that are starting.", b.Name, b.desired, b.ready), ""))
		}
	}
}

func (r *rehearsal) whyHeld(m *mover) finding.Finding {
	b := m.budget
	held := func(code finding.Code, remedy, format string, args ...any) finding.Finding {
		return about(m.pod, code, finding.Blocker, fmt.Sprintf("budget %q ", b.Name)+fmt.Sprintf(format, args...), remedy)
	}

	if b.unworkable != "" {
		return held(PDBNeverAllows, "Give it a whole number as minAvailable, or narrow its selector.", "can never allow an eviction: %s.", b.unworkable)
	}

	if b.desired >= b.full {
		return held(PDBNeverAllows, loosening(b), "wants %d of %d replicas available, so no pod can ever leave.", b.desired, b.full)
	}

	if stuck, doubtful := r.lostReplacements(b); stuck+doubtful > 0 {
		f := held(PDBDeadlock, "Make room for the replacement on another node, or loosen the budget.",
			"wants %d of %d replicas available, and would wait for a replacement that cannot start while the node is cordoned.", b.desired, b.full)

		if Admits(b.PodDisruptionBudget, m.sound, r.healthy[b]+doubtful, b.desired) {
			f.Severity = finding.Warning
			f.Message = fmt.Sprintf("budget %q holds the drain unless the replacements of its pods find a node.", b.Name)
		}

		return f
	}

	code, remedy := PDBNeverAllows, "Mend those pods first."

	var unwell []string

	for _, pod := range b.pods {
		if workload.Live(pod) && !r.hopeful(pod) {
			unwell = append(unwell, pod.Name+" "+workload.Trouble(pod))

			if workload.Unschedulable(pod) {
				code = PDBDeadlock
			}
		}
	}

	if !m.sound {
		remedy = "Mend those pods, or set unhealthyPodEvictionPolicy: AlwaysAllow on the budget."
	}

	return held(code, remedy, "wants %d healthy pods and has %d, so it lets none go until unhealthy pods recover: %s.",
		b.desired, b.ready, cmp.Or(finding.Names(unwell), "some are missing"))
}

// lostReplacements counts the budget's healthy pods that were evicted and not replaced.
func (r *rehearsal) lostReplacements(b *budget) (stuck, doubtful int) {
	for _, m := range r.pods {
		switch {
		case m.budget != b || !m.evicted || !m.sound || m.destination != "" || m.surge:
		case m.outcome == Unknown:
			doubtful++
		default:
			stuck++
		}
	}

	return stuck, doubtful
}

func loosening(b *budget) string {
	if b.Spec.MaxUnavailable != nil {
		return "Raise maxUnavailable to 1."
	}

	if b.Spec.MinAvailable.Type == intstr.Int {
		return fmt.Sprintf("Raise replicas to %d, or lower minAvailable to %d.", b.desired+1, max(b.full-1, 0))
	}

	return "Replace minAvailable, whose percentage rounds up, with maxUnavailable: 1."
}
