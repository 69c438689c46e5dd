package replacement

import (
	"context"
	"time"

	"daytwo.talos/internal/finding"
)

// awaitCutOff gives the machine of an interrupted recreation time to show itself. One that never does holds nothing.
func (r *Run) awaitCutOff(ctx context.Context) error {
	defer r.tracker.Step(r.journal.Name, "wait in case the interrupted run did make the machine")()

	began := time.Now()

	_, err := r.watch(ctx, r.journal.Name+" was not made anew.", func(s Sight) ([]finding.Finding, string) {
		if r.Result.Next = r.journal.Next(s); r.Result.Next == Recreate && time.Since(began) < r.opts.BootWait {
			return r.journal.OthersDown(s, true), "no new machine shows at " + r.journal.Address
		}

		return r.journal.OthersDown(s, true), ""
	})

	return err
}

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

		r.journal.WaitedUnconfigured = sight.Unconfigured

		return r.save(ctx, Recreating)
	})
}
