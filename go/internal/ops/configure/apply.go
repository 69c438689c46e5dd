package configure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/wave"
)

const (
	nothingChanged = "No config was changed."
	needsAdmin     = "Reading and changing a machine config"
)

// Result is what became of the nodes.
type Result struct {
	Nodes  []Outcome `json:"nodes" doc:"One entry per node that could be planned for."`
	BackAt string    `json:"back_at" doc:"When the last node that rebooted was seen to be back, for the C(since) option of M(daytwo.talos.talos_health). Empty if none went down."`
}

// Apply brings nodes to a config. It plans for all of them before it changes any, then goes
// in their order and stops at the first failure. It is safe to repeat. The result is returned on failure too.
func Apply(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, targets []cluster.Member, opts Options) (Result, error) {
	if err := cl.Talos.RequireAdmin(needsAdmin); err != nil {
		return Result{}, err
	}

	r := &run{cluster: cl, tracker: tracker, opts: opts}

	// A single node can be mended while the others cannot be listed, unless the layers name nodes.
	var err error
	if r.members, err = cl.Members(ctx); err != nil && len(opts.Layers.namedNodes()) > 0 {
		return Result{}, err
	}

	for _, target := range targets {
		if !slices.Contains(cluster.Names(r.members), target.Name) {
			r.members = append(r.members, target)
		}
	}

	if err := opts.Layers.CheckNames(r.members); err != nil {
		return Result{}, err
	}

	jobs, err := r.perform(ctx, targets)

	var result Result

	for _, j := range jobs {
		result.Nodes = append(result.Nodes, j.outcome)
	}

	for _, back := range r.session.Returns() {
		if back.Err == nil {
			result.BackAt = max(result.BackAt, back.At.Format(time.RFC3339))
		}
	}

	return result, err
}

// perform takes the lock only for a reboot, for a cordon to lift, or to renew a role's.
func (r *run) perform(ctx context.Context, targets []cluster.Member) (jobs []*job, err error) {
	rebooting, err := r.findUnfinished(ctx, targets)
	if err != nil {
		return nil, err
	}

	if rebooting && r.opts.Check {
		r.tracker.MarkChanged()
	}

	err = maintenance.Perform(ctx, r.cluster, r.tracker, r.opts.Maintenance, maintenance.Work{
		Headline: nothingChanged,
		Plan: func(ctx context.Context, session *maintenance.Session) (maintenance.Assessment, error) {
			r.session = session

			if session == nil && (rebooting || r.opts.Maintenance.Lock.Token != "") {
				return maintenance.Assessment{Provisional: true}, nil
			}

			planned, findings, err := r.planAll(ctx, r.cluster.InspectAll(ctx, targets))
			jobs = planned

			if err != nil {
				return maintenance.Assessment{}, errors.Join(r.tracker.Judge(nothingChanged, findings...), err)
			}

			needsLock := slices.ContainsFunc(jobs, func(j *job) bool { return j.plan.Mode == Reboot || r.mayRelease(j.node.Member) })

			return maintenance.Assessment{Changes: needsLock || session != nil, Findings: findings}, nil
		},
		Act: func(ctx context.Context, session *maintenance.Session) error {
			r.session = session

			return r.act(ctx, jobs)
		},
	})
	if err == nil && r.session == nil {
		err = r.act(ctx, jobs)
	}

	return jobs, err
}

func (r *run) act(ctx context.Context, jobs []*job) error {
	batches, err := r.batches(ctx, jobs)
	if err != nil {
		return err
	}

	for _, batch := range batches {
		if err := r.carryOut(ctx, batch); err != nil {
			return err
		}
	}

	return r.release(ctx, jobs)
}

// batches puts together only workers of one zone that reboot. It keeps the order of the jobs, unless the size is auto.
func (r *run) batches(ctx context.Context, jobs []*job) ([][]*job, error) {
	var (
		nodes  []wave.Node
		order  []string
		byName = map[string]*job{}
	)

	for _, j := range jobs {
		order, byName[j.node.Name] = append(order, j.node.Name), j
		nodes = append(nodes, wave.Node{
			Name: j.node.Name, ControlPlane: j.node.ControlPlane, Zone: j.node.Labels()[corev1.LabelTopologyZone], StaysUp: j.plan.Mode != Reboot,
		})
	}

	allReboot := func(names []string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return byName[name].plan.Mode != Reboot })
	}

	var (
		grouped [][]*job
		client  *kube.Client
	)

	if r.session != nil && !r.opts.Maintenance.SkipDrain {
		client = r.session.Kube
	}

	composed, err := maintenance.Compose(ctx, client, nodes, wave.Options{Size: r.opts.BatchSize, Order: order, Together: allReboot}, r.opts.Maintenance.Drain.Options)

	for _, names := range composed {
		batch := make([]*job, len(names))
		for i, name := range names {
			batch[i] = byName[name]
		}

		grouped = append(grouped, batch)
	}

	return grouped, err
}

func (r *run) carryOut(ctx context.Context, batch []*job) error {
	// Only reboots share a batch.
	first := batch[0]

	switch {
	case r.opts.WithUpgrade && first.plan.Mode == Reboot:
		return nil
	case r.opts.Maintenance.StopAfterDrain && first.plan.Mode == Reboot:
		return r.reboot(ctx, batch)
	case r.opts.Maintenance.StopAfterDrain:
		return nil
	case first.plan.Mode == None:
		r.finish(ctx, first)

		return nil
	}

	for _, j := range batch {
		j.outcome.Status = maintenance.Failed

		if err := r.prepare(ctx, j); err != nil {
			return err
		}
	}

	if first.plan.Mode == Reboot {
		return r.reboot(ctx, batch)
	}

	if err := r.change(ctx, first); err != nil {
		return err
	}

	r.finish(ctx, first)

	return nil
}

// prepare keeps what the node has, so that the change can be undone and told from its past.
func (r *run) prepare(ctx context.Context, j *job) error {
	if r.session != nil {
		j.writer.Guard = r.session.Renew
	}

	if r.opts.BackupDir != "" && !r.opts.Check {
		active, staged, err := backUp(r.opts.BackupDir, j.node.Name, j.plan.Current, "")
		if err != nil {
			return fmt.Errorf("the config of %s could not be backed up, so it was not changed: %w", j.node.Name, err)
		}

		j.outcome.BackupFile, j.outcome.StagedBackupFile = active, staged
	}

	if !j.plan.whole() {
		r.keepBaseline(j, func() error { return j.baselines.RecordIfNone(ctx, j.plan.Current.Next()) })
	}

	return nil
}

// finish notes that a node has its config, or in check mode that it would get it.
func (r *run) finish(ctx context.Context, j *job) {
	plan := j.plan

	if plan.Mode != None {
		r.tracker.MarkChanged()
		j.outcome.Changed, j.outcome.Status = true, maintenance.Done

		if r.opts.Check {
			j.outcome.Status = maintenance.Pending
		}
	}

	// A whole config that the node holds for good is the new baseline, also if it held it before.
	if plan.whole() && plan.Mode != Try && document.Equal(plan.Wanted.Next(), plan.config) {
		r.keepBaseline(j, func() error { return j.baselines.Record(ctx, plan.config) })
	}
}

func (r *run) keepBaseline(j *job, record func() error) {
	if j.baselines == nil || r.opts.Check {
		return
	}

	if err := record(); err != nil {
		r.tracker.Report(machineconfig.NotRecorded(j.node.Name, err))
	}
}

// change makes a change that needs no reboot.
func (r *run) change(ctx context.Context, j *job) error {
	switch plan := j.plan; {
	case r.opts.Check:
		return nil
	case plan.Mode == Try:
		defer r.tracker.Milestone(j.node.Name, "try the config for "+r.opts.TryTimeout.String())()

		return j.writer.Try(ctx, plan.Current, plan.Wanted.Active, r.opts.TryTimeout)
	case plan.Mode == Staged:
		defer r.tracker.Milestone(j.node.Name, "stage the config")()

		_, err := j.writer.Stage(ctx, plan.Current, plan.Submitted())

		return err
	case r.opts.SafetyNet && !document.Equal(machineconfig.InstallImage.Unset(plan.Current.Active), machineconfig.InstallImage.Unset(plan.Wanted.Active)):
		return r.withSafetyNet(ctx, j)
	default:
		return r.withoutSafetyNet(ctx, j)
	}
}

// withoutSafetyNet does not insist on hearing from the node again, since the change may be meant to move it.
func (r *run) withoutSafetyNet(ctx context.Context, j *job) error {
	defer r.tracker.Milestone(j.node.Name, "apply the config")()

	err := j.writer.Activate(ctx, j.plan.Current, j.plan.Wanted)
	if r.opts.SafetyNet || j.plan.Wanted.Saved != nil || !errors.Is(err, machineconfig.ErrNotReadBack) || finding.Reason(err) != finding.Unreachable {
		return err
	}

	return r.tracker.Judge("The config was sent.", finding.Finding{
		Code: finding.Unreachable, Severity: finding.Warning, Node: j.node.Name,
		Message: fmt.Sprintf("it no longer answers at %s, so its new config could not be read back", j.node.Address),
	})
}
