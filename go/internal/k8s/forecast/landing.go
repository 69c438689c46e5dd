package forecast

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/forecast/placement"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// reportPlacements settles the outcome of every evicted pod that has a replacement.
func (r *rehearsal) reportPlacements() {
	var doubtful []*mover

	for _, g := range r.sortedGroups() {
		var crowded []*mover

		for _, m := range g.movers {
			if m.evicted && m.candidate != nil && !r.settle(m) {
				crowded = append(crowded, m)
			}
		}

		if len(crowded) == 0 {
			continue
		}

		siblings, others := r.candidates(g)

		proved := min(r.trial.Vacated().Shortfall(siblings, others), len(crowded))
		if proved > 0 {
			r.reportCrowded(crowded[:proved], r.opts.Immobility(), "%d of its pods would have no node to run on (%s).", Waits)
		}

		doubtful = append(doubtful, crowded[proved:]...)
	}

	r.reportDoubtful(doubtful)

	for _, m := range r.pods {
		if m.homeless() && r.predecessor(m) != nil && m.outcome == "" {
			m.outcome = r.firstHomeless(m).outcome
		}
	}
}

// settle reports on one replacement, unless it lacks a node for no reason of its own.
func (r *rehearsal) settle(m *mover) bool {
	conclude := func(outcome Outcome, code finding.Code, severity finding.Severity, message, remedy string) {
		m.outcome = outcome
		r.reportOn(m, about(m.pod, code, severity, message, remedy))
	}

	if m.admission.Verdict == Undecided {
		r.report(about(m.pod, PlacementUnknown, finding.Warning, "a dry run of its replacement gave no clear answer: "+m.admission.Message, ""))
	}

	switch claim, why := r.pinnedClaim(m); {
	case m.admission.Verdict == Refused:
		conclude(Ends, AdmissionRefused, finding.Blocker, "the API server would refuse its replacement: "+m.admission.Message,
			"Mend the template or the policy first: once evicted, the pod does not come back.")
	case r.leaving[m.destination]:
		conclude(Returns, ReturnsToNode, r.opts.Immobility(), "its replacement would run on the drained node, "+r.whyItReturns(m)+".", returnRemedy)
	case m.destination != "":
		m.outcome = Moves

		if placement.ToleratesCordon(m.pod) {
			conclude(Moves, ReturnsToNode, finding.Warning, "it tolerates the cordon, so the scheduler may put its replacement on the drained node.", returnRemedy)
		}
	case claim != "":
		f := about(m.pod, VolumePinned, r.opts.Immobility(), why+", so the pod cannot run while the node is away.",
			"Move the data to storage that other nodes can reach, or let the application rebuild this replica elsewhere.")
		f.Alias, m.outcome = claim, Waits
		r.reportOn(m, f)
	case r.predecessor(m) != nil:
	case r.brokenPredecessor(m) != nil:
		broken := r.brokenPredecessor(m)
		conclude(Ends, AlreadyUnhealthy, finding.Warning,
			fmt.Sprintf("its StatefulSet recreates pod %s only once %s is Ready, and that pod %s.", m.pod.Name, broken.Name, workload.Trouble(broken)),
			"Mend that pod first. To stop instead, refuse: [already_unhealthy].")
	case r.whyUnknown(m) != "":
		m.group.Patient = true
		conclude(Unknown, PlacementUnknown, finding.Warning, "where its replacement runs is unknown: "+r.whyUnknown(m)+".", "")
	default:
		return false
	}

	return true
}

const returnRemedy = "Remove the toleration of node.kubernetes.io/unschedulable or the nodeName, or skip the pod with a rule."

// Returned is the warning for a pod that has been put on a cordoned node.
func Returned(pod *corev1.Pod) finding.Finding {
	return about(pod, ReturnsToNode, finding.Warning, "pod "+pod.Name+" was put on the node in spite of the cordon, and goes down with it.", returnRemedy)
}

func (r *rehearsal) whyItReturns(m *mover) string {
	if r.namesNode(m.pod) {
		return "which its template names"
	}

	return "since it tolerates the cordon and has no node that suits it better"
}

func (r *rehearsal) pinnedClaim(m *mover) (claim, why string) {
	if volume, pinned := r.trial.Pinned(m.candidate); pinned {
		return volume.Claim, fmt.Sprintf("no other node can reach volume %s of claim %s", volume.Name, volume.Claim)
	}

	if claim := r.strandedClaim(m); claim != "" {
		return claim, "claim " + claim + " has its last Longhorn replica here"
	}

	return "", ""
}

// strandedClaim returns a claim of the pod that any node can attach, but whose data is on this node alone.
func (r *rehearsal) strandedClaim(m *mover) string {
	for _, volume := range r.lasting(m.pod) {
		if isLonghornVolume(volume.PersistentVolume) && slices.Contains(r.operators.Stranded(m.pod.Spec.NodeName), volume.Spec.CSI.VolumeHandle) {
			return volume.Claim
		}
	}

	return ""
}

// unjudgeable names what takes a pod's placement out of the default scheduler's filters.
func unjudgeable(pod *corev1.Pod) string {
	switch name := pod.Spec.SchedulerName; {
	case name != "" && name != corev1.DefaultSchedulerName:
		return fmt.Sprintf("the scheduler %q places it", name)
	case len(pod.Spec.ResourceClaims) > 0:
		return "it claims devices"
	default:
		return ""
	}
}

func (r *rehearsal) whyUnknown(m *mover) string {
	switch {
	case unjudgeable(m.pod) != "":
		return unjudgeable(m.pod)
	case r.trial.FitsByPreempting(m.candidate):
		return "it fits only by preempting pods of lower priority"
	case r.autoscaled:
		return "no node fits it now (" + r.trial.Obstacles(m.candidate).String() + "), and an autoscaler may add one"
	default:
		return ""
	}
}

// candidates returns the replacements that look for a node outside the drain: the group's, and all others.
func (r *rehearsal) candidates(g *group) (own, others []*placement.Candidate) {
	for _, m := range r.pods {
		switch {
		case !m.evicted || m.candidate == nil:
		case m.group != g:
			others = append(others, m.candidate)
		case m.outcome == Moves || m.homeless() && m.outcome == "" && r.predecessor(m) == nil:
			own = append(own, m.candidate)
		}
	}

	return own, others
}

// reportDoubtful covers the pods that lost their room to other workloads in this rehearsal.
func (r *rehearsal) reportDoubtful(doubtful []*mover) {
	if len(doubtful) == 0 {
		return
	}

	var rivals []*placement.Candidate

	for _, m := range r.pods {
		if m.outcome == Moves || slices.Contains(doubtful, m) {
			rivals = append(rivals, m.candidate)
		}
	}

	severity, message := finding.Warning, "%d of its pods may find no node, depending on the scheduler's choices (%s)."
	if r.trial.Vacated().Overfull(rivals) {
		severity, message = r.opts.Immobility(), "the evicted pods do not all fit, and %d of its own may be among those left (%s)."
	}

	for _, g := range r.sortedGroups() {
		if own := slices.DeleteFunc(slices.Clone(doubtful), func(m *mover) bool { return m.group != g }); len(own) > 0 {
			r.reportCrowded(own, severity, message, Unknown)
		}
	}
}

func (r *rehearsal) reportCrowded(movers []*mover, severity finding.Severity, format string, outcome Outcome) {
	first := movers[0]
	obstacles := r.trial.Obstacles(first.candidate)

	for _, m := range movers {
		m.outcome = outcome
		r.reportOn(m, about(first.pod, NoEligibleNode, severity, fmt.Sprintf(format, len(movers), obstacles), crowdedRemedy(first.pod, obstacles)))
	}
}

// RoomRemedy is the remedy for a pod that has no node.
const RoomRemedy = "Add a node that can run it, free room on one, or loosen its constraints."

func crowdedRemedy(pod *corev1.Pod, obstacles placement.Obstacles) string {
	if obstacles[placement.SpreadBroken] > 0 {
		return "A cordoned node still counts as an empty domain: set nodeTaintsPolicy: Honor on the constraint, or raise its maxSkew."
	}

	if workload.Of(pod).Kind == workload.Job {
		return "Add a node that can run it, or let it finish with a rule that has action: wait."
	}

	return RoomRemedy
}
