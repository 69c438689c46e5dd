package replacement

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/drain"
)

// await watches the new machine under every stop condition.
func (r *Run) await(ctx context.Context, awaited func(State) string) (State, error) {
	r.Result.Next = Join

	return r.poll(ctx, "The replacement of "+r.journal.Name+" has not joined.", func(s State) ([]finding.Finding, string) {
		findings := append(r.journal.OthersDown(s, true), r.journal.JudgeIdentity(s)...)
		if r.opts.Check {
			return findings, ""
		}

		return findings, awaited(s)
	})
}

// Boot notes that the machine was made anew, and waits until it answers, with a config or without.
func (r *Run) Boot(ctx context.Context) error {
	return r.underLock(ctx, func(ctx context.Context) error {
		if r.journal.Stage == TakingOut || r.journal.Stage == Out {
			if _, err := r.decide(ctx, "The replacement has stopped."); err != nil || r.Result.Next != Join {
				return cmp.Or(err, finding.Failf(OutOfOrder, "%s has not been made anew: the step %s comes first", r.journal.Name, r.Result.Next))
			}
		}

		if began := r.journal.RecreatingRun; r.journal.Stage == Recreating && began != "" && began != r.opts.Lock.Token {
			if err := r.tracker.Judge("The replacement has stopped.", r.journal.Interrupted(false)); err != nil {
				return err
			}
		}

		if !r.opts.Check {
			if err := r.save(ctx, Recreated); err != nil {
				return err
			}
		}

		defer r.tracker.Milestone(r.journal.Name, "wait for the new machine")()

		state, err := r.await(ctx, func(s State) string {
			if s.Unconfigured || s.Machine.Err == nil {
				return ""
			}

			return r.journal.Awaited(s)
		})
		r.Result.Unconfigured = state.Unconfigured

		return withRemedy(err)
	})
}

func withRemedy(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%w, and never makes the machine anew unless start_over is set", err)
	}

	return err
}

func (r *Run) joined(ctx context.Context) (State, error) {
	if r.journal.Stage != Recreated {
		return State{}, finding.Failf(OutOfOrder, "%s has not been seen to boot: the step boot comes first", r.journal.Name)
	}

	defer r.tracker.Milestone(r.journal.Name, "wait for it to join")()

	state, err := r.await(ctx, r.journal.Awaited)

	return state, withRemedy(err)
}

// Join waits for the same name and address, a Ready Node, and on the control plane a voter with no learner left.
func (r *Run) Join(ctx context.Context) error {
	return r.underLock(ctx, func(ctx context.Context) error {
		state, err := r.joined(ctx)
		if err != nil || r.opts.Check || !state.object(r.journal.Name).Spec.Unschedulable {
			return err
		}

		// A machine that was made anew before its Node was deleted inherits that Node, with our cordon.
		opts := r.opts.Drain
		opts.WaitForReplacements = false
		_, err = drain.Uncordon(ctx, r.kube, r.tracker, []string{r.journal.Name}, opts)

		return err
	})
}
