package placement

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
)

// Obstacle is why a node cannot take a pod, in words that follow a count of nodes.
type Obstacle string

// The obstacles, besides a lack of some resource.
const (
	none         Obstacle = ""
	NotSelected  Obstacle = "outside its node selector or affinity"
	Cordoned     Obstacle = "cordoned"
	NotReady     Obstacle = "not Ready"
	Tainted      Obstacle = "with a taint that it does not tolerate"
	OutOfReach   Obstacle = "out of reach of its volume"
	PortTaken    Obstacle = "with its host port taken"
	PodLimit     Obstacle = "at the pod limit"
	Avoided      Obstacle = "ruled out by its anti-affinity"
	Unwelcome    Obstacle = "ruled out by another pod's anti-affinity"
	NoCompany    Obstacle = "without the pods that its affinity needs"
	SpreadBroken Obstacle = "ruled out by its topology spread"
)

// ignoredRules says what a filter overlooks.
type ignoredRules struct {
	// unordered drops affinity and spread, the rules that a later placement can come to satisfy.
	unordered bool
	// preempting overlooks pods of lower priority.
	preempting bool
}

// A filter judges nodes for one candidate at one point of a trial.
type filter struct {
	*Candidate
	ignoredRules

	trial                  *Trial
	floor                  int32
	closed, closedByOthers domains
	open                   domains
	tallies                []tally
}

func (t *Trial) filter(c *Candidate, ignored ignoredRules) *filter {
	f := &filter{Candidate: c, ignoredRules: ignored, trial: t, floor: math.MinInt32}
	if ignored.preempting {
		f.floor = schedulinghelper.PodPriority(c.pod)
	}

	f.closed, f.closedByOthers = f.avoided(), f.antiAffinityDomains()

	if ignored.unordered {
		return f
	}

	if len(c.attracts) > 0 {
		f.open = f.affinityDomains()
	}

	for _, s := range c.spreads {
		f.tallies = append(f.tallies, f.tally(s))
	}

	return f
}

// counts reports whether a pod stands in the candidate's way.
func (f *filter) counts(r *resident) bool {
	return !f.trial.removed[r] && schedulinghelper.PodPriority(r.pod) >= f.floor
}

func (f *filter) obstacle(n *node) Obstacle {
	if fixed := f.fixedObstacle(n); fixed != none {
		return fixed
	}

	if resource, short := f.free(n).lacks(f.requests); short {
		if resource == podSlots {
			return PodLimit
		}

		return Obstacle("short of " + f.trial.cluster.resources[resource])
	}

	switch {
	case len(f.ports) > 0 && f.portTaken(n):
		return PortTaken
	case f.closed.hold(n):
		return Avoided
	case f.closedByOthers.hold(n):
		return Unwelcome
	case f.open != nil && !f.satisfiesAffinity(n):
		return NoCompany
	case slices.ContainsFunc(f.tallies, func(t tally) bool { return !t.admits(n) }):
		return SpreadBroken
	default:
		return none
	}
}

// fixedObstacle judges what no other pod affects.
func (f *filter) fixedObstacle(n *node) Obstacle {
	switch {
	case !f.class.selected[n.index]:
		return NotSelected
	case (n.Spec.Unschedulable || f.trial.cordoned[n]) && !f.class.toleratesCordon:
		return Cordoned
	case !n.ready:
		return NotReady
	case !f.class.tolerated[n.index]:
		return Tainted
	case slices.ContainsFunc(f.volumes, func(r reach) bool { return !r.covers(n) }):
		return OutOfReach
	default:
		return none
	}
}

func (f *filter) free(n *node) amounts {
	free := f.trial.freeOn(n)
	if !f.preempting {
		return free
	}

	free = slices.Clone(free)

	for _, r := range n.residents {
		if !f.trial.removed[r] && !f.counts(r) {
			free.take(r.requests, -1)
		}
	}

	return free
}

func (f *filter) portTaken(n *node) bool {
	holds := func(r *resident) bool { return r.node == n && portsClash(f.ports, r.ports) && f.counts(r) }

	return slices.ContainsFunc(n.portHolders, holds) || slices.ContainsFunc(f.trial.added, holds)
}

// fitsElsewhere reports whether a node outside the drain passes.
func (f *filter) fitsElsewhere() bool {
	return slices.ContainsFunc(f.nodes, func(n *node) bool { return !f.trial.cordoned[n] && f.obstacle(n) == none })
}

func mayPreempt(pod *corev1.Pod) bool {
	return pod.Spec.PreemptionPolicy == nil || *pod.Spec.PreemptionPolicy != corev1.PreemptNever
}
