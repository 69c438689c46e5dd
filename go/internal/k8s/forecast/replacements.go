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
func (sim *simulation) reportPlacements() {
	var uncertain []*drainedPod

	for _, g := range sim.sortedGroups() {
		var noRoom []*drainedPod

		for _, p := range g.pods {
			if p.evicted && p.candidate != nil && !sim.settle(p) {
				noRoom = append(noRoom, p)
			}
		}

		if len(noRoom) == 0 {
			continue
		}

		siblings, others := sim.candidates(g)

		proved := min(sim.trial.Vacated().Shortfall(siblings, others), len(noRoom))
		if proved > 0 {
			sim.reportNoRoom(noRoom[:proved], sim.opts.ImmovableSeverity(), "%d of its pods would have no node to run on (%s).", Waits)
		}

		uncertain = append(uncertain, noRoom[proved:]...)
	}

	sim.reportUncertain(uncertain)

	for _, p := range sim.pods {
		if p.unplaced() && sim.predecessor(p) != nil && p.outcome == "" {
			p.outcome = sim.firstUnplaced(p).outcome
		}
	}
}

// settle reports on one replacement, unless it lacks a node for no reason of its own.
func (sim *simulation) settle(p *drainedPod) bool {
	conclude := func(outcome Outcome, code finding.Code, severity finding.Severity, message, remedy string) {
		p.outcome = outcome
		sim.reportOn(p, about(p.pod, code, severity, message, remedy))
	}

	if p.admission.Verdict == Undecided {
		sim.report(about(p.pod, PlacementUnknown, finding.Warning, "a dry run of its replacement gave no clear answer: "+p.admission.Message, ""))
	}

	switch claim, why := sim.pinnedClaim(p); {
	case p.admission.Verdict == Refused:
		conclude(Ends, AdmissionRefused, finding.Blocker, "the API server would refuse its replacement: "+p.admission.Message,
			"Fix the template or the policy first: once evicted, the pod does not come back.")
	case sim.leaving[p.destination]:
		conclude(Returns, ReturnsToNode, sim.opts.ImmovableSeverity(), "its replacement would run on the drained node, "+sim.whyItReturns(p)+".", returnRemedy)
	case p.destination != "":
		p.outcome = Moves

		if placement.ToleratesCordon(p.pod) {
			conclude(Moves, ReturnsToNode, finding.Warning, "it tolerates the cordon, so the scheduler may put its replacement on the drained node.", returnRemedy)
		}
	case claim != "":
		f := about(p.pod, VolumePinned, sim.opts.ImmovableSeverity(), why+", so the pod cannot run while the node is away.",
			"Move the data to storage that other nodes can reach, or let the application rebuild this replica elsewhere.")
		f.Alias, p.outcome = claim, Waits
		sim.reportOn(p, f)
	case sim.predecessor(p) != nil:
	case sim.brokenPredecessor(p) != nil:
		broken := sim.brokenPredecessor(p)
		conclude(Ends, AlreadyUnhealthy, finding.Warning,
			fmt.Sprintf("its StatefulSet recreates pod %s only once %s is Ready, and that pod %s.", p.pod.Name, broken.Name, workload.Trouble(broken)),
			"Fix that pod first. To stop instead, refuse: [already_unhealthy].")
	case sim.whyUnknown(p) != "":
		p.group.MayFindNode = true
		conclude(Unknown, PlacementUnknown, finding.Warning, "where its replacement runs is unknown: "+sim.whyUnknown(p)+".", "")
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

func (sim *simulation) whyItReturns(p *drainedPod) string {
	if sim.namesNode(p.pod) {
		return "which its template names"
	}

	return "since it tolerates the cordon and has no node that suits it better"
}

func (sim *simulation) pinnedClaim(p *drainedPod) (claim, why string) {
	if volume, pinned := sim.trial.Pinned(p.candidate); pinned {
		return volume.Claim, fmt.Sprintf("no other node can reach volume %s of claim %s", volume.Name, volume.Claim)
	}

	if claim := sim.lastReplicaClaim(p); claim != "" {
		return claim, "claim " + claim + " has its last Longhorn replica here"
	}

	return "", ""
}

// lastReplicaClaim returns a claim of the pod that any node can attach, but whose data is on this node alone.
func (sim *simulation) lastReplicaClaim(p *drainedPod) string {
	for _, volume := range sim.lasting(p.pod) {
		if isLonghornVolume(volume.PersistentVolume) && slices.Contains(sim.operators.LastReplicaVolumes(p.pod.Spec.NodeName), volume.Spec.CSI.VolumeHandle) {
			return volume.Claim
		}
	}

	return ""
}

// whyNotModeled names what takes a pod's placement out of the default scheduler's filters.
func whyNotModeled(pod *corev1.Pod) string {
	switch name := pod.Spec.SchedulerName; {
	case name != "" && name != corev1.DefaultSchedulerName:
		return fmt.Sprintf("the scheduler %q places it", name)
	case len(pod.Spec.ResourceClaims) > 0:
		return "it claims devices"
	default:
		return ""
	}
}

func (sim *simulation) whyUnknown(p *drainedPod) string {
	switch {
	case whyNotModeled(p.pod) != "":
		return whyNotModeled(p.pod)
	case sim.trial.FitsByPreempting(p.candidate):
		return "it fits only by preempting pods of lower priority"
	case sim.autoscaled:
		return "no node fits it now (" + sim.trial.Obstacles(p.candidate).String() + "), and an autoscaler may add one"
	default:
		return ""
	}
}

// candidates returns the replacements that look for a node outside the drain: the group's, and all others.
func (sim *simulation) candidates(g *group) (own, others []*placement.Candidate) {
	for _, p := range sim.pods {
		switch {
		case !p.evicted || p.candidate == nil:
		case p.group != g:
			others = append(others, p.candidate)
		case p.outcome == Moves || p.unplaced() && p.outcome == "" && sim.predecessor(p) == nil:
			own = append(own, p.candidate)
		}
	}

	return own, others
}

// reportUncertain covers the pods that lost their room to other workloads in this simulation.
func (sim *simulation) reportUncertain(uncertain []*drainedPod) {
	if len(uncertain) == 0 {
		return
	}

	var competing []*placement.Candidate

	for _, p := range sim.pods {
		if p.outcome == Moves || slices.Contains(uncertain, p) {
			competing = append(competing, p.candidate)
		}
	}

	severity, message := finding.Warning, "%d of its pods may find no node, depending on the scheduler's choices (%s)."
	if sim.trial.Vacated().Overfull(competing) {
		severity, message = sim.opts.ImmovableSeverity(), "the evicted pods do not all fit, and %d of its own may be among those left (%s)."
	}

	for _, g := range sim.sortedGroups() {
		if own := slices.DeleteFunc(slices.Clone(uncertain), func(p *drainedPod) bool { return p.group != g }); len(own) > 0 {
			sim.reportNoRoom(own, severity, message, Unknown)
		}
	}
}

func (sim *simulation) reportNoRoom(pods []*drainedPod, severity finding.Severity, format string, outcome Outcome) {
	first := pods[0]
	obstacles := sim.trial.Obstacles(first.candidate)

	for _, p := range pods {
		p.outcome = outcome
		sim.reportOn(p, about(first.pod, NoEligibleNode, severity, fmt.Sprintf(format, len(pods), obstacles), noRoomRemedy(first.pod, obstacles)))
	}
}

// RoomRemedy is the remedy for a pod that has no node.
const RoomRemedy = "Add a node that can run it, free room on one, or loosen its constraints."

func noRoomRemedy(pod *corev1.Pod, obstacles placement.Obstacles) string {
	if obstacles[placement.SpreadBroken] > 0 {
		return "A cordoned node still counts as an empty domain: set nodeTaintsPolicy: Honor on the constraint, or raise its maxSkew."
	}

	if workload.Of(pod).Kind == workload.Job {
		return "Add a node that can run it, or let it finish with a rule that has action: wait."
	}

	return RoomRemedy
}
