package replacement

import (
	"cmp"
	"context"
	"slices"

	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/cluster/wipe"
	"daytwo.talos/internal/ops/removal"
)

// Assess says what the replacement needs, and makes every check of taking the node out. It writes nothing.
func (r *Run) Assess(ctx context.Context) error {
	if _, err := r.decide(ctx, r.journal.Name+" was not touched."); err != nil {
		return err
	}

	if r.journal.Stage == Recreating && r.Result.Next == Recreate && !r.opts.Check {
		if err := r.awaitInterrupted(ctx); err != nil {
			return err
		}
	}

	return r.checkNext(ctx)
}

// checkNext makes the checks of the next step that can be made beforehand.
func (r *Run) checkNext(ctx context.Context) error {
	if r.Result.Next != TakeOut {
		return r.judgeInterruption()
	}

	opts := r.removal()
	opts.Check = true

	// The removal reports that it would change something, which an assessment must not.
	own := r.tracker.Aside()
	_, err := removal.Run(ctx, r.cluster, own, []string{r.journal.Name}, opts)
	r.tracker.Report(own.Findings()...)

	if err != nil || r.opts.Terraform == nil {
		return err
	}

	saved, err := r.planMachine(ctx, r.journal.Name+" was not touched, since the plan must not be applied.")
	if err == nil {
		saved.Close()
	}

	return err
}

// removal remembers the member ID that was confirmed, and drops it once it has served, so that one command does for every rerun.
func (r *Run) removal() removal.Options {
	opts := r.opts.Options

	switch old := r.journal.Old.MemberID; {
	case !r.opts.StartOver:
		opts.MemberID = cmp.Or(opts.MemberID, old)
	case opts.MemberID == old && r.journal.Stage != TakingOut, slices.Contains(r.journal.EarlierMembers, opts.MemberID):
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
	opts.BeforeChange = r.recordOldMachine

	if _, err := removal.Run(ctx, r.cluster, r.tracker, []string{r.journal.Name}, opts); err != nil || r.opts.Check || r.opts.StopAfterDrain {
		return err
	}

	r.Result.Next = Recreate

	return r.save(ctx, Out)
}

// recordOldMachine writes down which machine is the old one, before it is touched.
func (r *Run) recordOldMachine(ctx context.Context, plan removal.NodePlan, _ etcd.State) (err error) {
	journal := r.journal

	if !r.Result.Resumed || r.opts.StartOver {
		if earlier := journal.Old.MemberID; earlier != "" && earlier != plan.Etcd().ID {
			journal.EarlierMembers = append(journal.EarlierMembers, earlier)
		}

		// The image stays that of the first machine: one that is started over may have had the wrong one.
		journal.Old = Identifiers{
			Reachable: plan.Err == nil, UUID: plan.MachineID, MemberID: plan.Etcd().ID, Version: journal.Old.Version, Schematic: journal.Old.Schematic,
		}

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
