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

// A rehearsal plays a drain through as the real one goes: evict what the budgets allow, place the replacements,
// credit the budgets, and repeat until nothing moves.
type rehearsal struct {
	*Snapshot

	opts      Options
	leaving   map[string]bool
	inPlace   bool
	trial     *placement.Trial
	operators operators.View

	pods     []*mover
	groups   map[workload.Ref]*group
	healthy  map[*budget]int
	findings []finding.Finding
}

// A mover is a pod on a drained node.
type mover struct {
	Treatment

	pod       *corev1.Pod
	group     *group
	budget    *budget
	admission Admission
	// candidate is nil if nothing replaces the pod.
	candidate *placement.Candidate
	// sound is set if the pod, and so its replacement, can be expected to be Ready.
	sound  bool
	surge  bool
	spared bool

	evicted     bool
	destination string
	// outcome is empty while the rehearsal has not settled it.
	outcome Outcome
	blocked bool
}

func (s *Snapshot) rehearse(nodes []string, opts Options) *rehearsal {
	r := &rehearsal{
		Snapshot: s, opts: opts, leaving: map[string]bool{}, trial: s.cluster.Cordon(nodes),
		groups: map[workload.Ref]*group{}, healthy: map[*budget]int{},
	}

	nodes = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(nodes))), func(name string) bool { return s.nodes[name] == nil })
	for _, name := range nodes {
		r.leaving[name] = true
	}

	r.inPlace = len(s.nodes) == 1 && len(nodes) == 1 && opts.Purpose != Removal
	r.operators = operators.View{
		Pods: s.index, Longhorn: s.longhorn, InService: r.inService,
		Leaving: func(node string) bool { return r.leaving[node] },
		Awaited: func(node string) bool { return !r.dead(node) && !opts.DisableEviction },
		Guarded: func(pod *corev1.Pod) bool { return len(s.budgetsOf[pod]) > 0 },
		CanMove: func(pod *corev1.Pod) bool { return r.trial.Fits(s.candidate(pod)) },
	}

	for _, name := range nodes {
		r.reportNode(s.nodes[name])

		for _, pod := range s.podsOn[name] {
			r.pods = append(r.pods, r.enlist(pod))
		}
	}

	slices.SortStableFunc(r.pods, func(a, b *mover) int {
		return cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(schedulinghelper.PodPriority(b.pod), schedulinghelper.PodPriority(a.pod)))
	})

	r.play()
	r.reportPlacements()
	r.reportBudgets()
	r.reportAvailability()
	r.reportDenied()

	return r
}

func (r *rehearsal) inService(node string) bool {
	return !r.dead(node) && !r.leaving[node] && !r.nodes[node].Spec.Unschedulable
}

// enlist settles what can be said of a pod alone.
func (r *rehearsal) enlist(pod *corev1.Pod) *mover {
	m := &mover{pod: pod, Treatment: Treatment{Action: Skip}, sound: r.hopeful(pod)}
	m.group = r.join(m)

	if !r.inPlace {
		m.Treatment = r.Treat(pod, r.opts)
	}

	if m.Action == Evict && r.cameBack(pod) {
		m.Action, m.outcome = Skip, Returns
		r.report(Returned(pod))
	}

	if err := workload.ReleaseErr(pod); err != nil {
		f := about(pod, finding.Reason(err), finding.Blocker, err.Error()+".", "")
		f.Final = true
		m.Findings = append(m.Findings, f)
	}

	for _, f := range m.Findings {
		r.reportOn(m, f)
	}

	if r.opts.Purpose == Removal {
		for _, f := range r.hostPathData(pod) {
			r.reportOn(m, f)
		}
	}

	refused := len(finding.Blockers(r.opts.Policy.Apply(m.Findings))) > 0

	switch {
	case m.Action != Skip && r.dead(pod.Spec.NodeName) && (refused || m.Action == Wait):
		m.Action, m.outcome, m.spared = Skip, Stays, true
	case m.Action == Evict:
		r.prepare(m)
	case m.Action == Wait:
		m.outcome = Completes
	default:
		m.outcome = cmp.Or(m.outcome, Stays)
	}

	return m
}

// cameBack reports whether the pod was put on the node in spite of this owner's cordon. Evicting it again would only
// repeat that.
func (r *rehearsal) cameBack(pod *corev1.Pod) bool {
	holder := cordon.Of(r.nodes[pod.Spec.NodeName])

	return holder.Is(r.opts.Owner) && !holder.Since.IsZero() && !pod.CreationTimestamp.Time.Before(holder.Since) &&
		workload.Live(pod) && workload.Of(pod).Kind != workload.Pod && r.IgnoresCordon(pod)
}

// prepare readies a pod for eviction.
func (r *rehearsal) prepare(m *mover) {
	kind := m.group.Kind
	failsJob := slices.ContainsFunc(m.Findings, func(f finding.Finding) bool { return f.Code == JobFails })

	switch {
	case !workload.Live(m.pod), kind == workload.Pod, kind == workload.DaemonSet, failsJob, operators.IsInstanceManager(m.pod):
	case workload.Released(m.pod):
		// A killed run has asked for the second copy already.
		m.surge = true
	default:
		m.candidate = r.candidate(m.pod)
		m.admission = r.objects.Admissions[workload.Controller(m.pod)]
		r.considerSurge(m)
	}

	r.consultBudgets(m)
}

func (r *rehearsal) play() {
	for {
		moved := false

		for _, m := range r.pods {
			if r.mayEvict(m) && !r.lastServing(m) {
				r.evict(m)
				moved = true
			}
		}

		for _, m := range r.pods {
			if m.homeless() && r.place(m) {
				moved = true
			}
		}

		if moved {
			continue
		}

		// Keeping a workload available gives way when nothing else can happen.
		held := slices.IndexFunc(r.pods, r.mayEvict)
		if held < 0 {
			return
		}

		r.evict(r.pods[held])
	}
}

func (r *rehearsal) mayEvict(m *mover) bool {
	return m.Action == Evict && !m.evicted && r.budgetAllows(m)
}

func (r *rehearsal) evict(m *mover) {
	m.evicted = true
	r.trial.Remove(m.pod)

	if m.surge {
		m.outcome = Surges

		return
	}

	if m.candidate == nil {
		m.outcome = Ends
	}

	r.count(m, -1)
}

func (m *mover) homeless() bool { return m.evicted && m.candidate != nil && m.destination == "" }

func (r *rehearsal) place(m *mover) bool {
	switch {
	case m.admission.Verdict == Refused, r.predecessor(m) != nil, r.brokenPredecessor(m) != nil, unjudgeable(m.pod) != "":
		return false
	case r.namesNode(m.pod):
		m.destination = m.pod.Spec.NodeName
	case r.strandedClaim(m) != "":
		return false
	default:
		if m.destination = r.trial.Place(m.candidate); m.destination == "" {
			return false
		}
	}

	r.count(m, 1)

	return true
}

// count books a pod's going, or its replacement's coming.
func (r *rehearsal) count(m *mover, change int) {
	if !m.sound {
		return
	}

	if m.budget != nil {
		r.healthy[m.budget] += change
	}

	if r.serving(m.pod) {
		m.group.serving += change
		m.group.fewest = min(m.group.fewest, m.group.serving)
	}
}
