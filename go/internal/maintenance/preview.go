package maintenance

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance/operation"
	"daytwo.talos/internal/maintenance/wave"
)

// PassTasks is the work of one pass, before it is ordered into waves.
type PassTasks struct {
	Version string
	Tasks   []Task
	// First, if set, is the node to go before the others, as wave.Options.First.
	First string
}

// RollPlanner is a Planner for a roll of several passes.
type RollPlanner func(ctx context.Context, subjects []Subject) ([]PassTasks, []finding.Finding, error)

// Preview plans a whole roll and judges all of it. It writes nothing and takes
// no lock, but outside check mode waits for disrupted nodes, which would falsify the plan.
func Preview(
	ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, targets []cluster.Member, opts Options, shape wave.Options, plan RollPlanner,
) (Plan, error) {
	if err := cl.Talos.RequireAdmin(opts.Purpose); err != nil {
		return Plan{}, err
	}

	opts.Check = true

	s, err := open(ctx, cl, tracker, opts)
	if err != nil {
		return Plan{}, err
	}

	s.planning = true

	// Check mode has not waited for a node that is still down, and shows the rest of the plan beside that blocker.
	seen, err := s.observeAtRest(targets)
	if err != nil && (finding.Reason(err) != NodeNotBack || !cl.Talos.NoWait()) {
		return Plan{}, err
	}

	fit, findings := answering(seen.subjects)
	findings = append(findings, slices.DeleteFunc(tracker.Findings(), func(f finding.Finding) bool { return f.Code != NodeNotBack })...)

	passes, planned, err := plan(ctx, fit)
	if err != nil {
		return Plan{}, err
	}

	var all []Task
	for _, pass := range passes {
		all = append(all, pass.Tasks...)
	}

	shape.Workers = len(targets) - len(cluster.ControlPlanes(targets))

	var firstTasks []Task
	if len(passes) > 0 {
		firstTasks = passes[0].Tasks
	}

	released := releasable(fit, firstTasks)
	findings = append(findings, checkPendingInstalls(fit, firstTasks)...)

	scheduler, err := s.newScheduler(seen.members, all, released, shape)
	if err != nil {
		return Plan{}, err
	}

	result := newPlan(opts.Operation, "", seen.record, cl.Talos.Endpoints())

	for _, subject := range seen.subjects {
		result.Nodes = append(result.Nodes, OutcomeOf(subject.Node))
	}

	for _, member := range seen.members {
		if result.Node(member.Name) == nil {
			result.Skipped = append(result.Skipped, member.Name)
		}
	}

	result.Exclude = result.Skipped
	past := historyOf(cluster.Each(seen.members, func(member cluster.Member) *corev1.Node { return member.Object }))

	for _, pass := range passes {
		scheduler.shape.First = cmp.Or(pass.First, shape.First)
		waves, foreseen := scheduler.waves(pass.Tasks)
		findings = append(findings, foreseen...)

		result.addPass(pass.Version, waves, scheduler.replanned, past)
		result.Target = pass.Version
		// The order that was shown is that of the pass at hand.
		scheduler.shape.Order = nil
	}

	result.Limits = scheduler.limits
	result.addReleases(released)
	result.Finish()

	var cordoned []string

	for _, subject := range fit {
		if scheduler.holds(subject.Node) {
			cordoned = append(cordoned, subject.Name)
		}
	}

	result.NoteUnfinished(cordoned)

	return result, tracker.Judge("The roll cannot start, and nothing was changed.", append(findings, planned...)...)
}

// observeAtRest observes once every disruption on the record has been waited for.
func (s *Session) observeAtRest(targets []cluster.Member) (observation, error) {
	var waited []operation.Disruption

	for {
		seen, err := s.observe(targets)

		fresh := slices.ContainsFunc(seen.record.Disruptions, func(disruption operation.Disruption) bool {
			return !slices.ContainsFunc(waited, func(w operation.Disruption) bool { return w.Node == disruption.Node && w.Since.Equal(disruption.Since) })
		})
		if err != nil || !fresh {
			return seen, err
		}

		if err := s.settleAll(seen.record.Disruptions); err != nil {
			return seen, err
		}

		waited = seen.record.Disruptions
	}
}
