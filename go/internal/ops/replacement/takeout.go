package replacement

import (
	"cmp"
	"context"

	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/cluster/wipe"
	"daytwo.talos/internal/ops/removal"
)

// Assess says what the replacement needs, and makes every check of taking the node out. It writes nothing.
func (r *Run) Assess(ctx context.Context) error {
	if _, err := r.decide(ctx, r.journal.Name+" was not touched."); err != nil {
		return err
	}

	cutOff := r.journal.Stage == Recreating

	if cutOff && r.Result.Next == Recreate && !r.opts.Check {
		if err := r.awaitCutOff(ctx); err != nil {
			return err
		}
	}

	switch {
	case r.Result.Next == TakeOut:
		opts := r.removal()
		opts.Check = true

		// A forecast is no change, so it keeps an account of its own.
		own := r.tracker.Aside()
		_, err := removal.Run(ctx, r.cluster, own, []string{r.journal.Name}, opts)
		r.tracker.Report(own.Findings()...)

		return err
	case r.Result.Next == Join && cutOff:
		return r.tracker.Judge("The replacement has stopped.", r.journal.Interrupted(r.Result.Unconfigured && r.opts.NoConfig))
	default:
		return nil
	}
}

// removal remembers the member ID that was confirmed, and drops it once it has served, so that one command does for every rerun.
func (r *Run) removal() removal.Options {
	opts := r.opts.Options

	switch old := r.journal.Old.MemberID; {
	case !r.opts.StartOver:
		opts.MemberID = cmp.Or(opts.MemberID, old)
	case opts.MemberID == old && r.journal.Stage != TakingOut:
		opts.MemberID = ""
	}

	return opts
}

// TakeOut drains, wipes and deletes the old node, unless that is done.
func (r *Run) TakeOut(ctx context.Context) error {
	if _, err := r.decide(ctx, r.journal.Name+" was not taken out."); err != nil || r.Result.Next != TakeOut {
		return err
	}

	opts := r.removal()
	opts.Cleared = r.noteOld

	if _, err := removal.Run(ctx, r.cluster, r.tracker, []string{r.journal.Name}, opts); err != nil || r.opts.Check {
		return err
	}

	r.Result.Next = Recreate

	return r.save(ctx, Out)
}

// noteOld writes down which machine is the old one, before it is touched.
func (r *Run) noteOld(ctx context.Context, plan removal.Plan, _ etcd.State) (err error) {
	journal := r.journal

	if !r.Result.Resumed || r.opts.StartOver {
		journal.Old = Identifiers{Reachable: plan.Err == nil, UUID: plan.MachineID, MemberID: plan.Etcd().ID}

		if plan.Object != nil {
			info := plan.Object.Status.NodeInfo
			journal.Old.MachineID, journal.Old.UUID = info.MachineID, cmp.Or(plan.MachineID, info.SystemUUID)
		}
	}

	if len(journal.Workloads) == 0 {
		journal.Workloads = plan.Workloads
	}

	if plan.Err == nil {
		if journal.Old.Installation, err = wipe.Installation(ctx, r.cluster.Talos.Node(plan.Address)); err != nil {
			return err
		}
	}

	return r.save(ctx, TakingOut)
}
