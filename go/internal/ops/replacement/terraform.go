package replacement

import (
	"context"
	"fmt"

	"daytwo.talos/internal/client/tfplan"
)

// planMachine returns a saved plan that has passed its check. The caller closes it.
func (r *Run) planMachine(ctx context.Context, headline string) (*tfplan.Saved, error) {
	defer r.tracker.Milestone(r.journal.Name, "plan the new machine, and check that the plan touches nothing else")()

	saved, err := r.opts.Terraform.Plan(ctx)
	if err != nil {
		return nil, err
	}

	if err := r.tracker.Judge(headline, saved.Findings...); err != nil {
		saved.Close()

		return nil, err
	}

	return saved, nil
}

// applyTerraform plans, checks the plan, and applies that same plan.
func (r *Run) applyTerraform(ctx context.Context) error {
	saved, err := r.planMachine(ctx, r.journal.Name+" is out of the cluster, and its machine was not destroyed, since the plan must not be applied.")
	if err != nil {
		return err
	}

	defer saved.Close()

	// Planning can take minutes.
	state, err := r.mayDestroy(ctx)
	if err != nil || r.Result.Next != Recreate {
		return err
	}

	r.journal.addEvidence(map[string]any{"plan": map[string]any{"sha256": saved.SHA256, "changes": saved.Changes}})

	if err := r.beginRecreating(ctx, state); err != nil {
		return err
	}

	defer r.tracker.Milestone(r.journal.Name, "apply the plan")()

	r.tracker.MarkChanged()

	if err := saved.Apply(ctx, func(line string) { r.tracker.Sayf("%s", line) }); err != nil {
		return fmt.Errorf("%w.\n%s is out of the cluster. A rerun keeps a new machine if one shows, and otherwise plans again", err, r.journal.Name)
	}

	r.Result.Next = Join

	return r.save(ctx, Recreated)
}
