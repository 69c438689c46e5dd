package configure

import (
	"context"
	"errors"
	"fmt"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/drift"
	"daytwo.talos/internal/maintenance"
)

type run struct {
	cluster *cluster.Cluster
	tracker *progress.Tracker
	opts    Options
	// session is nil until something needs the lock.
	session *maintenance.Session
}

// job is one node's part of a run.
type job struct {
	node      cluster.Node
	writer    *machineconfig.Writer
	plan      *Plan
	baselines *machineconfig.BaselineStore
	outcome   Outcome
}

// Apply brings nodes to a config. It plans for all of them before it changes any,
// then goes one at a time and stops at the first failure. It is safe to repeat.
// The outcomes are returned on failure too.
func Apply(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, members []cluster.Member, opts Options) (outcomes []Outcome, err error) {
	if err := cl.Talos.RequireAdmin("Reading and changing a machine config"); err != nil {
		return nil, err
	}

	r := &run{cluster: cl, tracker: tracker, opts: opts}

	var jobs []*job

	defer func() {
		if r.session != nil {
			err = r.session.End(err)
		}

		for _, job := range jobs {
			outcomes = append(outcomes, job.outcome)
		}
	}()

	repaired, err := r.settleFlights(ctx, members)
	if err != nil {
		return nil, err
	}

	if jobs, err = r.planAll(r.within(ctx), members); err != nil {
		return nil, err
	}

	for _, job := range jobs {
		if err := r.carryOut(ctx, job); err != nil {
			return nil, err
		}
	}

	return nil, r.release(ctx, repaired)
}

func (r *run) planAll(ctx context.Context, members []cluster.Member) ([]*job, error) {
	var (
		jobs     []*job
		findings []finding.Finding
		failures []error
	)

	type planned struct {
		job *job
		err error
	}

	for _, each := range cluster.Each(members, func(member cluster.Member) (p planned) {
		p.job, p.err = r.planOne(ctx, member)

		return p
	}) {
		if failures = append(failures, each.err); each.err == nil {
			jobs, findings = append(jobs, each.job), append(findings, each.job.plan.Findings...)
		}
	}

	return jobs, errors.Join(r.tracker.Judge("No config was changed.", findings...), errors.Join(failures...))
}

func (r *run) planOne(ctx context.Context, member cluster.Member) (*job, error) {
	j := &job{node: r.cluster.Inspect(ctx, member)}
	if j.node.Err != nil {
		return nil, machineconfig.ExplainSilence(ctx, member.Address, j.node.Err)
	}

	j.writer = machineconfig.NewWriter(j.node.Name, r.cluster.Talos.Node(member.Address), r.tracker)

	var err error

	if j.plan, err = r.planAroundTrial(ctx, j); err != nil {
		return nil, err
	}

	plan := j.plan
	j.writer.Hide(plan.Current, plan.Wanted)

	// A config that is refused already is not sent: it may hold another cluster's secrets.
	if len(finding.Blockers(r.tracker.Policy.Apply(plan.Findings))) == 0 {
		if err := j.askNode(ctx); err != nil {
			return nil, err
		}

		r.protect(ctx, j)
	}

	j.outcome = Outcome{Name: j.node.Name, Mode: plan.Mode, Changes: plan.Changes()}
	j.outcome.MergeBack, err = plan.MergeBack()

	return j, err
}

func (j *job) askNode(ctx context.Context) error {
	if j.plan.Mode == None {
		return nil
	}

	needsReboot, err := j.writer.DryRun(ctx, j.plan.Current.Active, j.plan.Submitted())
	j.plan.Resolve(needsReboot)

	return err
}

// planAroundTrial plans at once where a config on trial is no obstacle, and otherwise waits for the trial to end.
func (r *run) planAroundTrial(ctx context.Context, j *job) (*Plan, error) {
	current, err := j.writer.Read(ctx)
	if err != nil {
		return nil, err
	}

	plan, err := NewPlan(j.node.Name, current, r.opts)

	switch {
	case err != nil || !current.OnTrial:
		return plan, err
	case plan.confirmsOwnTrial() && j.node.Ready:
		return plan, nil
	case plan.Mode == None || r.opts.Check:
		// The real run would plan for the config that the node reverts to.
		if plan.Mode != None {
			if plan, err = NewPlan(j.node.Name, machineconfig.State{Active: current.Next(), Talos: current.Talos}, r.opts); err != nil {
				return nil, err
			}
		}

		plan.Findings = append(plan.Findings, machineconfig.TrialFinding(j.node.Name, finding.Warning))

		return plan, nil
	}

	if current, err = j.writer.AwaitTrial(ctx, current, r.opts.TryTimeout+time.Second); err != nil {
		return nil, err
	}

	return NewPlan(j.node.Name, current, r.opts)
}

func (r *run) protect(ctx context.Context, j *job) {
	if !r.opts.TrackDrift || (j.plan.Mode == None && !j.plan.whole) {
		j.plan.Protect(nil, untracked)

		return
	}

	j.baselines = machineconfig.OpenBaseline(ctx, r.cluster, j.node.Member)
	whyNone := "there is no baseline for this machine yet"

	if err := j.baselines.Err; finding.Reason(err) == drift.FormatUnknown {
		j.plan.add(drift.FormatUnknown, finding.Blocker, "", err.Error(), "Or set track_drift: false.")
		whyNone = untracked
	} else if err != nil {
		whyNone = err.Error()
	}

	j.plan.Protect(j.baselines.Baseline, whyNone)
}

func (r *run) carryOut(ctx context.Context, j *job) error {
	plan := j.plan

	if plan.Mode == Reboot || (plan.Mode != None && r.opts.Maintenance.Lock.Token != "") {
		if err := r.begin(ctx, nil); err != nil {
			return err
		}
	}

	ctx = r.within(ctx)

	if plan.Mode != None {
		if err := r.change(ctx, j); err != nil {
			return err
		}

		j.outcome.Changed = true
		r.tracker.MarkChanged()
	}

	// A whole config that the node holds for good is the new baseline, also if it held it before.
	if plan.whole && plan.Mode != Try && document.Equal(plan.Wanted.Next(), r.opts.Config) {
		r.keepBaseline(j, func() error { return j.baselines.Record(ctx, r.opts.Config) })
	}

	return nil
}

func (r *run) keepBaseline(j *job, record func() error) {
	if j.baselines == nil || r.opts.Check {
		return
	}

	if err := record(); err != nil {
		r.tracker.Report(machineconfig.NotRecorded(j.node.Name, err))
	}
}

func (r *run) change(ctx context.Context, j *job) error {
	plan := j.plan

	if r.opts.Check && plan.Mode != Reboot {
		return nil
	}

	if r.opts.BackupDir != "" && !r.opts.Check {
		if err := backUp(r.opts.BackupDir, plan, &j.outcome); err != nil {
			return err
		}
	}

	if !plan.whole {
		r.keepBaseline(j, func() error { return j.baselines.RecordIfNone(ctx, plan.Current.Next()) })
	}

	if plan.Mode == Reboot {
		return r.reboot(ctx, j)
	}

	if err := j.checkUnchanged(ctx); err != nil {
		return err
	}

	switch {
	case plan.Mode == Try:
		defer r.tracker.Step(j.node.Name, "try the config for "+r.opts.TryTimeout.String())()

		return r.startTrial(ctx, j)
	case plan.Mode == Staged:
		defer r.tracker.Step(j.node.Name, "stage the config")()

		return j.writer.Stage(ctx, plan.Submitted())
	case r.opts.SafetyNet && !document.Equal(plan.Current.Active, plan.Wanted.Active):
		return r.withSafetyNet(ctx, j)
	default:
		return r.withoutSafetyNet(ctx, j)
	}
}

// withoutSafetyNet does not insist on hearing from the node again, since the change may be meant to move it.
func (r *run) withoutSafetyNet(ctx context.Context, j *job) error {
	defer r.tracker.Step(j.node.Name, "apply the config")()

	err := j.writer.Activate(ctx, j.plan.Current, j.plan.Wanted.Active, j.plan.Wanted.Saved)
	if r.opts.SafetyNet || j.plan.Wanted.Saved != nil || !errors.Is(err, machineconfig.ErrNotReadBack) || finding.Reason(err) != finding.Unreachable {
		return err
	}

	return r.tracker.Judge("The config was sent.", finding.Finding{
		Code: finding.Unreachable, Severity: finding.Warning, Node: j.node.Name,
		Message: fmt.Sprintf("it no longer answers at %s, so its new config could not be read back", j.node.Address),
	})
}

// checkUnchanged narrows the time in which we could overwrite someone else's
// change. Talos has no way to make a write depend on what was read.
func (j *job) checkUnchanged(ctx context.Context) error {
	now, err := j.writer.Read(ctx)
	if err == nil && !j.plan.Current.HeldBy(now) {
		return finding.Failf(machineconfig.Superseded, "the config of %s changed after this change was planned, and was left as it is. Run again", j.node.Name)
	}

	return err
}
