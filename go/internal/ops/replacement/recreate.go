package replacement

import (
	"context"
	"fmt"
	"slices"
	"time"

	"daytwo.talos/internal/base/finding"
)

// awaitCutOff gives the machine of an interrupted recreation time to show itself. One that never does holds nothing.
func (r *Run) awaitCutOff(ctx context.Context) error {
	defer r.tracker.Step(r.journal.Name, "wait in case the interrupted run did make the machine")()

	began := time.Now()

	sight, err := r.watch(ctx, r.journal.Name+" was not made anew.", func(s Sight) ([]finding.Finding, string) {
		if r.Result.Next = r.journal.Next(s); r.Result.Next == Recreate && time.Since(began) < r.opts.BootWait {
			return r.journal.OthersDown(s, true), "no new machine shows at " + r.journal.Address
		}

		return r.journal.OthersDown(s, true), ""
	})
	r.Result.Unconfigured = sight.Unconfigured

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

func isCutOff(f finding.Finding) bool { return f.Code == CutOff }

// Recreate is the last look before the machine is destroyed. The caller may destroy it only if Next is then Recreate.
func (r *Run) Recreate(ctx context.Context) error {
	return r.held(ctx, func(ctx context.Context) error {
		r.opts.StartOver = false

		sight, err := r.decide(ctx, r.journal.Name+" is out of the cluster, and its machine was not destroyed.")

		switch {
		case err != nil:
			return err
		case r.Result.Next == TakeOut:
			return finding.Failf(OutOfOrder, "%s is in the cluster, so its machine was not destroyed. Run again, to take it out first", r.journal.Name)
		case r.Result.Next != Recreate || r.opts.Check:
			return nil
		}

		r.journal.WaitedUnconfigured, r.journal.RecreatingRun = sight.Unconfigured, r.opts.Lock.Token
		r.journal.Findings = slices.DeleteFunc(r.journal.Findings, isCutOff)

		return r.save(ctx, Recreating)
	})
}
