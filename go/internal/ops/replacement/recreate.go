package replacement

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"daytwo.talos/internal/base/finding"
)

// awaitInterrupted gives the machine of an interrupted recreation time to show itself. One that never does holds nothing.
func (r *Run) awaitInterrupted(ctx context.Context) error {
	defer r.tracker.Milestone(r.journal.Name, "wait in case the interrupted run did make the machine")()

	began := time.Now()

	state, err := r.poll(ctx, r.journal.Name+" was not made anew.", func(s State) ([]finding.Finding, string) {
		r.Result.Next = r.journal.Next(s)
		if r.Result.Next == Recreate && time.Since(began) < r.opts.BootWait {
			return r.journal.OthersDown(s, true), "no new machine shows at " + r.journal.Address
		}

		return r.journal.OthersDown(s, true), ""
	})
	r.Result.Unconfigured = state.Unconfigured

	return err
}

// Interrupted tells what a recreation that was cut off has left undone. It stops the run if the
// machine is stranded: in maintenance mode, with only the rest of that recreation to configure it.
func (j *Journal) Interrupted(stranded bool) finding.Finding {
	found := finding.Finding{
		Code: CutOff, Severity: finding.Warning, Node: j.Name,
		Message: "an earlier run was cut off while it made this machine, which is kept. The rest of that apply, or of those tasks, is not run again.",
		// A state is saved only now and then during an apply.
		Remedy: "Terraform's state may be locked, lack the machine, hold it as tainted, or still describe the old one and plan no change. " +
			"Compare `state show` with the machine, and put the state right before your next apply.",
	}

	if stranded {
		found.Severity = finding.Blocker
		found.Message += " It is in maintenance mode, and this run has no config for it."
		found.Remedy = fmt.Sprintf("Run again with replace_node_config to keep it, or with replace_node_start_over to make it anew. "+
			"If something else will configure it, accept: [%s].", CutOff)
	}

	return found
}

func isInterruption(f finding.Finding) bool { return f.Code == CutOff }

// judgeInterruption reports a machine that an interrupted recreation did make.
func (r *Run) judgeInterruption() error {
	if r.journal.Stage != Recreating || r.Result.Next != Join {
		return nil
	}

	return r.tracker.Judge("The replacement has stopped.", r.journal.Interrupted(r.Result.Unconfigured && r.opts.NoConfig))
}

// Recreate checks the cluster once more, and records that the machine is being made anew. With a Terraform workspace
// it then does that, under the lock. Without one, the caller may destroy the machine, but only if Next is Recreate.
func (r *Run) Recreate(ctx context.Context) error {
	return r.underLock(ctx, func(ctx context.Context) error {
		r.opts.StartOver = false

		state, err := r.mayDestroy(ctx)
		if err != nil || r.Result.Next != Recreate {
			return err
		}

		if r.opts.Check {
			if r.opts.Terraform != nil {
				r.tracker.MarkChanged()
			}

			return nil
		}

		if r.journal.Stage == Recreating {
			if err := r.awaitInterrupted(ctx); err != nil || r.Result.Next != Recreate {
				return cmp.Or(err, r.judgeInterruption())
			}

			state.Unconfigured = r.Result.Unconfigured
		}

		if r.opts.Terraform != nil {
			return r.applyTerraform(ctx)
		}

		return r.beginRecreating(ctx, state)
	})
}

// mayDestroy leaves Next at Recreate only if the old node is out, no new machine shows, and the other nodes are well.
func (r *Run) mayDestroy(ctx context.Context) (State, error) {
	state, err := r.decide(ctx, r.journal.Name+" is out of the cluster, and its machine was not destroyed.")
	if err == nil && r.Result.Next == TakeOut {
		err = finding.Failf(OutOfOrder, "%s is in the cluster, so its machine was not destroyed. Run again, to take it out first", r.journal.Name)
	}

	return state, err
}

func (r *Run) beginRecreating(ctx context.Context, state State) error {
	r.journal.WaitedUnconfigured, r.journal.RecreatingRun = state.Unconfigured, r.opts.Lock.Token
	r.journal.Findings = slices.DeleteFunc(r.journal.Findings, isInterruption)

	return r.save(ctx, Recreating)
}
