package forecast

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/k8s/forecast/operators"
	"daytwo.talos/internal/k8s/forecast/placement"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// A simulation runs a drain in memory, in the order of the real one: evict what the budgets allow, place the replacements,
// credit the budgets, and repeat until nothing moves.
type simulation struct {
	*Snapshot

	opts      Options
	leaving   map[string]bool
	inPlace   bool
	trial     *placement.Trial
	operators operators.Cluster

	pods     []*drainedPod
	groups   map[workload.Ref]*group
	healthy  map[*budget]int
	findings []finding.Finding
}

// A drainedPod is a pod on a drained node.
type drainedPod struct {
	Classification

	pod       *corev1.Pod
	group     *group
	budget    *budget
	admission Admission
	// candidate is nil if nothing replaces the pod.
	candidate *placement.Candidate
	// healthy is set if the pod, and so its replacement, can be expected to be Ready.
	healthy        bool
	surge          bool
	leftOnDeadNode bool

	evicted     bool
	destination string
	// outcome is empty while the simulation has not settled it.
	outcome Outcome
	blocked bool
}

func (s *Snapshot) simulate(nodes []string, opts Options) *simulation {
	sim := s.movePods(nodes, opts)

	sim.reportPlacements()
	sim.reportBudgets()
	sim.reportAvailability()
	sim.reportDenied()

	return sim
}

// movePods is a simulation without the proofs and findings that follow it, which cost the most where room is short.
func (s *Snapshot) movePods(nodes []string, opts Options) *simulation {
	sim := &simulation{
		Snapshot: s, opts: opts, leaving: map[string]bool{}, trial: s.cluster.Cordon(nodes),
		groups: map[workload.Ref]*group{}, healthy: map[*budget]int{},
	}

	nodes = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(nodes))), func(name string) bool { return s.nodes[name] == nil })
	for _, name := range nodes {
		sim.leaving[name] = true
	}

	sim.inPlace = len(s.nodes) == 1 && len(nodes) == 1 && opts.Purpose != Removal
	sim.operators = operators.Cluster{
		Pods: s.index, Longhorn: s.longhorn, InService: sim.inService,
		Leaving: func(node string) bool { return sim.leaving[node] },
		Awaited: func(node string) bool { return !sim.dead(node) && !opts.DisableEviction },
		Guarded: func(pod *corev1.Pod) bool { return len(s.budgetsOf[pod]) > 0 },
		Nodes:   s.objects.Nodes, Siblings: s.siblings, KeptMounted: sim.keptMounted,
		ExpectedReady: func(pod *corev1.Pod) bool {
			return s.expectedReady(pod) && (pod.Spec.NodeName == "" || !s.dead(pod.Spec.NodeName))
		},
		AwaitsRebuild: func(node, volume string) bool {
			f := sim.rebuildFinding(node, volume)
			f.Severity = finding.Blocker

			return opts.Policy.Blocks(f)
		},
		CanMove: func(pod *corev1.Pod) bool { return sim.trial.Fits(s.candidate(pod)) },
	}

	for _, name := range nodes {
		sim.reportNode(s.nodes[name])

		for _, pod := range s.podsOn[name] {
			sim.pods = append(sim.pods, sim.addPod(pod))
		}
	}

	slices.SortStableFunc(sim.pods, func(a, b *drainedPod) int {
		return cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(schedulinghelper.PodPriority(b.pod), schedulinghelper.PodPriority(a.pod)))
	})

	sim.run()

	return sim
}

func (sim *simulation) inService(node string) bool {
	return !sim.dead(node) && !sim.leaving[node] && !sim.nodes[node].Spec.Unschedulable
}

// addPod decides what depends on this pod alone.
func (sim *simulation) addPod(pod *corev1.Pod) *drainedPod {
	p := &drainedPod{pod: pod, Classification: Classification{Action: Skip}, healthy: sim.expectedReady(pod)}
	p.group = sim.addToGroup(p)

	if !sim.inPlace {
		p.Classification = sim.Classify(pod, sim.opts)
	}

	if p.Action == Evict && sim.cameBack(pod) {
		p.Action, p.outcome = Skip, Returns
		sim.report(Returned(pod))
	}

	if err := workload.ReleaseErr(pod); err != nil {
		f := about(pod, finding.Reason(err), finding.Blocker, err.Error()+".", "")
		f.Final = true
		p.Findings = append(p.Findings, f)
	}

	for _, f := range p.Findings {
		sim.reportOn(p, f)
	}

	if sim.opts.Purpose == Removal {
		for _, f := range sim.hostPathData(pod) {
			sim.reportOn(p, f)
		}
	}

	refused := sim.opts.Policy.Blocks(p.Findings...)

	switch {
	case p.Action != Skip && sim.dead(pod.Spec.NodeName) && (refused || p.Action == Wait):
		p.Action, p.outcome, p.leftOnDeadNode = Skip, Stays, true
	case p.Action == Evict:
		sim.prepare(p)
	case p.Action == Wait:
		p.outcome = Completes
	default:
		p.outcome = cmp.Or(p.outcome, Stays)
	}

	return p
}

// cameBack reports whether the pod was put on the node in spite of this owner's cordon. Evicting it again would only
// repeat that.
func (sim *simulation) cameBack(pod *corev1.Pod) bool {
	holder := cordon.Of(sim.nodes[pod.Spec.NodeName])

	return holder.Is(sim.opts.Owner) && !holder.Since.IsZero() && !pod.CreationTimestamp.Time.Before(holder.Since) &&
		workload.Live(pod) && workload.Of(pod).Kind != workload.Pod && sim.IgnoresCordon(pod)
}

// prepare readies a pod for eviction.
func (sim *simulation) prepare(p *drainedPod) {
	kind := p.group.Kind
	failsJob := slices.ContainsFunc(p.Findings, func(f finding.Finding) bool { return f.Code == JobFails })

	switch {
	case !workload.Live(p.pod), kind == workload.Pod, kind == workload.DaemonSet, failsJob, operators.IsInstanceManager(p.pod):
	case workload.Released(p.pod):
		// A killed run has asked for the second copy already.
		p.surge = true
	default:
		p.candidate = sim.candidate(p.pod)
		p.admission = sim.objects.Admissions[workload.Controller(p.pod)]
		sim.considerSurge(p)
	}

	sim.checkBudgets(p)
}

func (sim *simulation) run() {
	for {
		moved := false

		for _, p := range sim.pods {
			if sim.mayEvict(p) && !sim.lastServing(p) {
				sim.evict(p)
				moved = true
			}
		}

		for _, p := range sim.pods {
			if p.unplaced() && sim.place(p) {
				moved = true
			}
		}

		if moved {
			continue
		}

		// Keeping a workload available gives way when nothing else can happen.
		held := slices.IndexFunc(sim.pods, sim.mayEvict)
		if held < 0 {
			return
		}

		sim.evict(sim.pods[held])
	}
}

func (sim *simulation) mayEvict(p *drainedPod) bool {
	return p.Action == Evict && !p.evicted && sim.budgetAllows(p)
}

func (sim *simulation) evict(p *drainedPod) {
	p.evicted = true
	sim.trial.Remove(p.pod)

	if p.surge {
		p.outcome = Surges

		return
	}

	if p.candidate == nil {
		p.outcome = Ends
	}

	sim.count(p, -1)
}

func (p *drainedPod) unplaced() bool { return p.evicted && p.candidate != nil && p.destination == "" }

func (sim *simulation) place(p *drainedPod) bool {
	switch {
	case p.admission.Verdict == Refused, sim.predecessor(p) != nil, sim.brokenPredecessor(p) != nil, whyNotModeled(p.pod) != "":
		return false
	case sim.namesNode(p.pod):
		p.destination = p.pod.Spec.NodeName
	case sim.lastReplicaClaim(p) != "":
		return false
	default:
		p.destination = sim.trial.Place(p.candidate)
		if p.destination == "" {
			return false
		}
	}

	sim.count(p, 1)

	return true
}

// count records a pod's eviction (-1) or the start of its replacement (1).
func (sim *simulation) count(p *drainedPod, change int) {
	if !p.healthy {
		return
	}

	if p.budget != nil {
		sim.healthy[p.budget] += change
	}

	if sim.serving(p.pod) {
		p.group.serving += change
		p.group.fewest = min(p.group.fewest, p.group.serving)
	}
}
