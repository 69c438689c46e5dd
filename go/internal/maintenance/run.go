package maintenance

import (
	"context"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/k8s/drain"
	"daytwo.talos/internal/maintenance/operation"
	"daytwo.talos/internal/maintenance/wave"
)

const nothingChanged = "No node was drained or rebooted."

// Run does a job on some nodes: it observes, plans, and then acts, wave by
// wave, stopping at the first failure. With nothing to do it takes no lock.
// It is safe to kill at any instant and to run again.
func Run(
	ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, targets []cluster.Member, opts Options, shape wave.Options, plan Planner,
) (Result, error) {
	if err := cl.Talos.RequireAdmin(opts.Purpose); err != nil {
		return Result{}, err
	}

	s, err := open(ctx, cl, tracker, opts)
	if err != nil {
		return Result{}, err
	}

	r := &run{Session: s, targets: targets, shape: shape, planner: plan}
	err = perform(ctx, tracker, Work{Plan: r.assess, Act: r.act, Headline: nothingChanged}, func() (*Session, error) { return s, nil })

	return r.result(), err
}

type run struct {
	*Session

	targets []cluster.Member
	shape   wave.Options
	planner Planner

	seen     observation
	tasks    []Task
	findings []finding.Finding
	released []Subject
	// cleared is set once the pre-disruption has passed.
	cleared bool
}

func (r *run) assess(_ context.Context, locked *Session) (Assessment, error) {
	// The first plan only decides whether to take the lock, which a role holds already.
	if locked == nil && r.opts.Lock.Token != "" {
		return Assessment{Provisional: true}, nil
	}

	if err := r.plan(); err != nil {
		return Assessment{}, err
	}

	// The pre-disruption reports these findings together with its own.
	if locked != nil {
		return Assessment{Changes: true}, nil
	}

	return Assessment{Changes: len(r.tasks)+len(r.released) > 0, Findings: r.findings, Provisional: len(r.seen.record.Disruptions) > 0}, nil
}

func (r *run) act(context.Context, *Session) error {
	waves, err := r.preflight()
	if err != nil {
		return err
	}

	r.cleared = true

	if err := r.releaseHeld(); err != nil || r.opts.Check {
		return err
	}

	for _, tasks := range waves {
		if err := r.TakeDown(tasks...); err != nil {
			return err
		}
	}

	return nil
}

func (r *run) plan() (err error) {
	if r.seen, err = r.observe(r.targets); err != nil {
		return err
	}

	fit, unfit := answering(r.seen.subjects)

	r.tasks, r.findings, err = r.planner(r.ctx, fit)
	r.findings, r.released = slices.Concat(r.findings, unfit, checkPendingInstalls(fit, r.tasks)), nil

	if !r.opts.KeepCordon && !r.opts.StopAfterDrain {
		r.released = releasable(fit, r.tasks)
	}

	return err
}

// preflight judges every wave, and prepares every node, before the first cordon.
func (r *run) preflight() ([][]Task, error) {
	// A lone node's own wave makes the same checks before it cordons.
	if len(r.tasks) == 1 && !r.opts.Check {
		return [][]Task{r.tasks}, r.tracker.Judge(nothingChanged, append(r.findings, Fit(r.tasks[0].Node)...)...)
	}

	scheduler, err := r.newScheduler(r.seen.members, r.tasks, r.released, r.shape)
	if err != nil {
		return nil, err
	}

	waves, foreseen := scheduler.waves(r.tasks)
	if err := r.tracker.Judge(nothingChanged, append(r.findings, foreseen...)...); err != nil {
		return nil, err
	}

	if r.opts.Check && len(r.tasks) > 0 {
		r.tracker.MarkChanged()
	}

	err = r.prepare(r.tasks)

	for _, tasks := range waves {
		for i := range tasks {
			tasks[i].Prepare = nil
		}
	}

	return waves, err
}

func (r *run) releaseHeld() error {
	var held []string
	for _, subject := range r.released {
		held = append(held, subject.Name)
	}

	if len(held) == 0 {
		return nil
	}

	if err := r.Renew(); err != nil {
		return err
	}

	if _, err := drain.Uncordon(r.ctx, r.Kube, r.tracker, held, r.opts.Drain); err != nil {
		return err
	}

	return r.updateRecord(r.ctx, func(record *operation.Record) error {
		for _, node := range held {
			delete(record.ExpectedImages, node)
			delete(record.Installs, node)
		}

		return nil
	})
}

func (r *run) result() Result {
	var result Result

	for _, subject := range r.seen.subjects {
		outcome := OutcomeOf(subject.Node)

		if at := slices.Index(names(r.tasks), subject.Name); at >= 0 {
			outcome.plan(r.tasks[at])
		}

		if r.cleared && slices.ContainsFunc(r.released, func(s Subject) bool { return s.Name == subject.Name }) {
			outcome.Status = Released
		}

		result.Nodes = append(result.Nodes, outcome)
	}

	for _, returned := range r.Returns() {
		result.add(returned)
	}

	return result
}
