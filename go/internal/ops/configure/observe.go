package configure

import (
	"context"
	"errors"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/drift"
	"daytwo.talos/internal/config/identity"
	"daytwo.talos/internal/config/validate"
	"daytwo.talos/internal/maintenance"
)

type run struct {
	cluster *cluster.Cluster
	tracker *progress.Tracker
	opts    Options
	// members are all nodes of the cluster, as far as they are known.
	members []cluster.Member
	// session is nil unless something needs the lock.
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

// planAll has every node judge its change. It returns the jobs of those that could be planned for, on failure too.
func (r *run) planAll(ctx context.Context, nodes []cluster.Node) (jobs []*job, findings []finding.Finding, err error) {
	type planned struct {
		job *job
		err error
	}

	var failures []error

	seen := map[string]bool{}

	for _, each := range cluster.Each(nodes, func(node cluster.Node) (p planned) {
		p.job, p.err = r.planOne(ctx, node)

		return p
	}) {
		switch {
		case each.err == nil:
			jobs, findings = append(jobs, each.job), append(findings, each.job.plan.Findings...)
		case r.opts.WithUpgrade && rejected(each.job, each.err):
		case !seen[each.err.Error()]:
			// A fault in a shared file is the same for every node.
			failures, seen[each.err.Error()] = append(failures, each.err), true
		}
	}

	return jobs, findings, errors.Join(failures...)
}

// rejected reports whether a plan failed only because the node's Talos does not take the config.
func rejected(j *job, err error) bool { return j != nil && finding.Reason(err) == validate.Invalid }

// planOne returns the job of a node that was asked about its config, whatever it answered.
func (r *run) planOne(ctx context.Context, node cluster.Node) (*job, error) {
	change, found, err := r.opts.Layers.For(node.Member)
	if err != nil {
		return nil, err
	}

	if node.Err != nil {
		return nil, machineconfig.ExplainSilence(ctx, node.Address, node.Err)
	}

	j := &job{
		node: node, plan: &Plan{Node: node.Name, Mode: None},
		writer:  machineconfig.NewWriter(node.Name, r.cluster.Talos.Node(node.Address), r.tracker),
		outcome: Outcome{Name: node.Name, Status: maintenance.Unchanged, Mode: None},
	}

	if !found || r.opts.BaselineOnly && change.Config == nil {
		return j, nil
	}

	if j.plan, err = r.planAroundTrial(ctx, j, change); err != nil {
		return nil, err
	}

	j.writer.Hide(j.plan.Current, j.plan.Wanted)

	// A config that is refused already is not sent: it may hold another cluster's secrets.
	if !r.tracker.Policy.Blocks(j.plan.Findings...) {
		if err := j.askNode(ctx); err != nil {
			return j, err
		}

		r.protect(ctx, j)
	}

	if j.plan.Mode != None {
		j.outcome.Status = maintenance.Pending
	}

	j.outcome.Mode, j.outcome.Changes = j.plan.Mode, j.plan.Changes()
	j.outcome.MergeBack, err = j.plan.MergeBack()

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

func (r *run) newPlan(member cluster.Member, current machineconfig.State, change Change) (*Plan, error) {
	describe := func(member cluster.Member) identity.Node {
		return identity.Node{Name: member.Name, Addresses: append([]string{member.Address}, member.Addresses...)}
	}

	node := describe(member)
	for _, other := range r.members {
		node.Cluster = append(node.Cluster, describe(other))
	}

	return NewPlan(node, current, change, r.opts.Mode)
}

// planAroundTrial plans at once where a config on trial is no obstacle, and otherwise waits for the trial to end.
func (r *run) planAroundTrial(ctx context.Context, j *job, change Change) (*Plan, error) {
	current, err := j.writer.Read(ctx)
	if err != nil {
		return nil, err
	}

	plan, err := r.newPlan(j.node.Member, current, change)

	switch {
	case err == nil && r.opts.BaselineOnly && plan.Mode != None:
		return &Plan{Node: j.node.Name, Current: current, Wanted: current, Mode: None}, nil
	case err != nil || !current.OnTrial:
		return plan, err
	case plan.confirmsOwnTrial() && j.node.Ready:
		return plan, nil
	case plan.Mode == None || r.opts.Check:
		// The real run would plan for the config that the node reverts to.
		if plan.Mode != None {
			if plan, err = r.newPlan(j.node.Member, machineconfig.State{Active: current.Next(), Talos: current.Talos}, change); err != nil {
				return nil, err
			}
		}

		plan.Findings = append(plan.Findings, machineconfig.TrialFinding(j.node.Name, finding.Warning))

		return plan, nil
	}

	if current, err = j.writer.AwaitTrial(ctx, current, r.opts.TryTimeout+time.Second); err != nil {
		return nil, err
	}

	return r.newPlan(j.node.Member, current, change)
}

func (r *run) protect(ctx context.Context, j *job) {
	if !r.opts.TrackDrift || (j.plan.Mode == None && !j.plan.whole()) {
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
