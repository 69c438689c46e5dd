package talos

import (
	"context"
	"errors"
	"time"

	"daytwo.talos/internal/base/finding"
)

const (
	// maxSends bounds how often a call is made that was seen to have had no effect.
	maxSends = 3
	// guardValidity is how old the guard's verdict may be when the call leaves.
	guardValidity = 5 * time.Second
	maxGuardRuns  = 5
)

// Reply is what came back from a send.
type Reply int

// The replies.
const (
	// Accepted is an OK. It proves little: Talos also answers so when it drops a call because another sequence is running.
	Accepted Reply = iota
	// Lost is no answer, so the call may or may not have arrived.
	Lost
	// RepeatRefused is the refusal of a call that was sent again. The earlier one may be the reason.
	RepeatRefused
)

// ErrNoEffect is what an observer returns once it has seen that the call did nothing.
var ErrNoEffect = errors.New("the call had no effect")

var errStaleGuard = finding.Failf(finding.Unreachable, "the cluster answers so slowly that the safety checks were out of date each time, so nothing was sent")

// NotStartedError is a guarded write that is known to have done nothing, so that its preparations can be undone.
// After any other error, the call may have taken effect.
type NotStartedError struct {
	// Cause is the guard's error, the node's refusal, or ErrNoEffect.
	Cause error
	// Guarded is set if it was the guard that stopped the call.
	Guarded bool
}

func (e *NotStartedError) Error() string { return e.Cause.Error() }

func (e *NotStartedError) Unwrap() error { return e.Cause }

// GuardedWrite is a call that disrupts a node or etcd, and is not safe to repeat blindly.
type GuardedWrite struct {
	// Guard runs before every send, and stops the call with an error. It checks quorum and the like.
	Guard func(ctx context.Context) error
	// Confirm, if set, is a second guard, for checks that wait out an outage of Kubernetes, such as that of the lock.
	// If it takes long, both are run again.
	Confirm func(ctx context.Context) error
	// Send makes the call once, by Node.Write under the context that it is given.
	Send func(ctx context.Context) error
	// Observe follows each send that may have taken effect, so it is the place to record a change.
	// It returns nil once the effect is seen, ErrNoEffect if there is none, or why it cannot tell.
	Observe func(ctx context.Context, reply Reply) error
}

// Run sends the call and observes the result. It sends again only if the reply was lost and no effect was seen.
// It returns the observer's result, or a *NotStartedError.
func (w GuardedWrite) Run(ctx context.Context) error {
	for sends := 1; ; sends++ {
		reply, refusal := w.guardAndSend(ctx)

		// Only a first refusal proves that nothing began. A later one, the guard's too, may be the work of the lost call.
		if refusal != nil && sends == 1 {
			return refusal
		}

		switch err := w.Observe(ctx, reply); {
		case !errors.Is(err, ErrNoEffect):
			return err
		case refusal != nil:
			return refusal
		case reply == Accepted, sends == maxSends:
			return &NotStartedError{Cause: err}
		}
	}
}

func (w GuardedWrite) guardAndSend(ctx context.Context) (Reply, *NotStartedError) {
	for runs := 1; ; runs++ {
		if err := w.Guard(ctx); err != nil {
			return Lost, &NotStartedError{Cause: err, Guarded: true}
		}

		guarded := context.WithValue(ctx, guardTimeKey{}, time.Now())

		if w.Confirm != nil {
			if err := w.Confirm(ctx); err != nil {
				return Lost, &NotStartedError{Cause: err, Guarded: true}
			}
		}

		switch err := w.Send(guarded); {
		case err == nil:
			return Accepted, nil
		case errors.Is(err, ErrReplyLost):
			return Lost, nil
		case !errors.Is(err, errStaleGuard), runs == maxGuardRuns:
			return RepeatRefused, &NotStartedError{Cause: err}
		}
	}
}

type guardTimeKey struct{}

// checkGuardAge fails if the wait for an endpoint, or a suspended process, has outlasted the guard's verdict.
func checkGuardAge(ctx context.Context) error {
	passed, guarded := ctx.Value(guardTimeKey{}).(time.Time)

	// Only the wall clock, which Round selects, is sure to go on while the computer sleeps.
	if guarded && max(time.Since(passed), time.Since(passed.Round(0))) > guardValidity {
		return errStaleGuard
	}

	return nil
}
