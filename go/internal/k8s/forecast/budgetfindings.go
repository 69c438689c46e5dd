package forecast

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// checkBudgets ties the pod to its budget, and reports what that budget will do whatever else moves.
func (sim *simulation) checkBudgets(p *drainedPod) {
	budgets := sim.budgetsOf[p.pod]
	if sim.opts.DisableEviction || !workload.Budgeted(p.pod) || len(budgets) == 0 {
		return
	}

	block := func(code finding.Code, message, remedy string) {
		sim.reportOn(p, about(p.pod, code, finding.Blocker, message, remedy))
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
	sim.sum(b)

	if b.manager != "" {
		sim.checkOperatorBudget(p, b)

		return
	}

	p.budget = b

	if _, tracked := sim.healthy[b]; !tracked {
		sim.healthy[b] = b.expectedReady
	}

	if b.Status.ObservedGeneration < b.Generation && b.syncError == "" {
		sim.report(about(p.pod, PDBStale, finding.Warning,
			fmt.Sprintf("the status of budget %q is behind its spec, and evictions are refused until it catches up.", b.Name),
			"If that lasts, check kube-controller-manager."))
	}
}

// checkOperatorBudget expects the operator to open the budget, unless there is a reason not to.
func (sim *simulation) checkOperatorBudget(p *drainedPod, b *budget) {
	blocker, broken := sim.operators.Blocker(b.PodDisruptionBudget, p.pod), sim.brokenPods(b)

	switch {
	case blocker != nil:
		sim.reportOn(p, about(p.pod, PDBNeverAllows, finding.Blocker, fmt.Sprintf("budget %q will not open: %s.", b.Name, blocker.Evidence), blocker.Remedy))
	case b.ready > b.desired:
	case b.desired < b.full && b.expectedReady <= b.desired && len(broken) > 0:
		sim.report(about(p.pod, PDBOperator, finding.Warning,
			fmt.Sprintf("budget %q allows no eviction because %s, so the cordon may not be enough for %s to open it.", b.Name, finding.Names(broken), b.manager),
			"Fix those pods first."))
	default:
		sim.report(about(p.pod, PDBOperator, finding.Info,
			fmt.Sprintf("budget %q allows no eviction now, and %s is expected to open it after the cordon.", b.Name, b.manager), ""))
	}
}

// brokenPods describes the budget's pods that are not expected to become Ready.
func (s *Snapshot) brokenPods(b *budget) (broken []string) {
	for _, pod := range b.pods {
		if s.broken(pod) {
			broken = append(broken, pod.Name+" "+workload.Trouble(pod))
		}
	}

	return broken
}

func (s *Snapshot) broken(pod *corev1.Pod) bool { return workload.Live(pod) && !s.expectedReady(pod) }

func (sim *simulation) budgetAllows(p *drainedPod) bool {
	b := p.budget

	switch {
	case b == nil:
		return true
	case b.syncError != "":
		return Admits(b.PodDisruptionBudget, p.healthy, 0, 1)
	case p.surge && !workload.Released(p.pod):
		return Admits(b.PodDisruptionBudget, true, sim.healthy[b]+1, b.desired)
	case p.surge:
		return true
	default:
		return Admits(b.PodDisruptionBudget, p.healthy, sim.healthy[b], b.desired)
	}
}

// reportBudgets explains every pod that the simulation could not evict.
func (sim *simulation) reportBudgets() {
	for _, p := range sim.pods {
		b := p.budget

		switch {
		case b == nil:
		case !p.evicted:
			p.outcome = Unknown
			sim.reportOn(p, sim.whyHeld(p))
		case b.ready <= b.desired && b.ready < b.expectedReady && !p.surge:
			sim.report(about(p.pod, PDBWaiting, finding.Warning,
				fmt.Sprintf("budget %q wants %d pods available and has %d, so the drain waits for those that are starting.", b.Name, b.desired, b.ready), ""))
		}
	}
}

func (sim *simulation) whyHeld(p *drainedPod) finding.Finding {
	b := p.budget
	held := func(code finding.Code, remedy, format string, args ...any) finding.Finding {
		return about(p.pod, code, finding.Blocker, fmt.Sprintf("budget %q ", b.Name)+fmt.Sprintf(format, args...), remedy)
	}

	if b.syncError != "" {
		return held(PDBNeverAllows, "Give it a whole number as minAvailable, or narrow its selector.", "can never allow an eviction: %s.", b.syncError)
	}

	if b.desired >= b.full && b.unselected > 0 {
		return held(PDBNeverAllows, "Make it select all of the workload's pods. If it guards a primary, switch over to a pod on another node first.",
			"selects only %d of the workload's %d pods (%s) and wants %d available, so no pod that it selects can leave.",
			b.full, b.full+b.unselected, metav1.FormatLabelSelector(b.Spec.Selector), b.desired)
	}

	if b.desired >= b.full {
		return held(PDBNeverAllows, loosenRemedy(b), "wants %d of %d replicas available, so no pod can ever leave.", b.desired, b.full)
	}

	if stuck, uncertain := sim.lostReplacements(b); stuck+uncertain > 0 {
		f := held(PDBDeadlock, "Make room for the replacement on another node, or loosen the budget.",
			"wants %d of %d replicas available, and would wait for a replacement that cannot start while the node is cordoned.", b.desired, b.full)

		if Admits(b.PodDisruptionBudget, p.healthy, sim.healthy[b]+uncertain, b.desired) {
			f.Severity = finding.Warning
			f.Message = fmt.Sprintf("budget %q holds the drain unless the replacements of its pods find a node.", b.Name)
		}

		return f
	}

	code, remedy := PDBNeverAllows, "Fix those pods first."

	if slices.ContainsFunc(b.pods, func(pod *corev1.Pod) bool { return sim.broken(pod) && workload.Unschedulable(pod) }) {
		code = PDBDeadlock
	}

	if !p.healthy {
		remedy = "Fix those pods, or set unhealthyPodEvictionPolicy: AlwaysAllow on the budget."
	}

	return held(code, remedy, "wants %d healthy pods and has %d, so it lets none go until unhealthy pods recover: %s.",
		b.desired, b.ready, cmp.Or(finding.Names(sim.brokenPods(b)), "some are missing"))
}

// lostReplacements counts the budget's healthy pods that were evicted and not replaced.
func (sim *simulation) lostReplacements(b *budget) (stuck, uncertain int) {
	for _, p := range sim.pods {
		switch {
		case p.budget != b || !p.evicted || !p.healthy || p.destination != "" || p.surge:
		case p.outcome == Unknown:
			uncertain++
		default:
			stuck++
		}
	}

	return stuck, uncertain
}

func loosenRemedy(b *budget) string {
	if b.Spec.MaxUnavailable != nil {
		return "Raise maxUnavailable to 1."
	}

	if b.Spec.MinAvailable.Type == intstr.Int {
		return fmt.Sprintf("Raise replicas to %d, or lower minAvailable to %d.", b.desired+1, max(b.full-1, 0))
	}

	return "Replace minAvailable, whose percentage rounds up, with maxUnavailable: 1."
}
