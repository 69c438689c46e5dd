// Package wait pauses and polls under a context.
package wait

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"daytwo.talos/internal/base/finding"
)

// finalCheckTimeout bounds the check that is made after a deadline has passed.
const finalCheckTimeout = 5 * time.Second

// Pause waits for the duration, and reports false if ctx ended first.
func Pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

// Check reads the current state, and changes nothing. While it is not done, state says in words what it saw.
type Check func(ctx context.Context) (done bool, state string, err error)

// Error is a wait that ran out of time or was canceled. It matches the context's error.
type Error struct {
	// LastState is the latest state that a check reported, if any.
	LastState string
	cause     error
}

func (e *Error) Error() string {
	if e.LastState == "" {
		return e.cause.Error()
	}

	return fmt.Sprintf("%s. Last seen: %s", e.cause, e.LastState)
}

func (e *Error) Unwrap() error { return e.cause }

// Until runs check at once, and again after each interval, until it is done. A timeout of zero leaves the deadline to ctx.
//
// An error from check ends the wait at once, unless it only says that no answer came in time.
// When a deadline passes, whether ours or that of ctx, check runs once more: the state may be right by now.
// If it is not, or ctx is canceled, the result is an *Error.
func Until(ctx context.Context, interval, timeout time.Duration, check Check) error {
	polling := ctx

	if timeout > 0 {
		var cancel context.CancelFunc

		polling, cancel = WithTimeout(ctx, timeout)
		defer cancel()
	}

	var lastState string

	condition := func(ctx context.Context) (bool, error) {
		done, state, err := check(ctx)

		switch reason := finding.Reason(err); {
		case err == nil && done:
			return true, nil
		case ctx.Err() != nil && (err != nil || lastState != ""):
			// A check that was cut short saw nothing.
		case err == nil:
			lastState = state
		case reason == finding.Unreachable, reason == finding.Timeout:
			lastState = err.Error()
		default:
			return false, err
		}

		return false, nil //nolint:nilerr // The error is kept as the last state.
	}

	var failure error

	interrupted := wait.PollUntilContextCancel(polling, interval, true, func(ctx context.Context) (done bool, _ error) {
		done, failure = condition(ctx)

		return done || failure != nil, nil
	})
	if interrupted == nil {
		return failure
	}

	if errors.Is(interrupted, context.DeadlineExceeded) {
		final, cancel := Overtime(ctx)
		defer cancel()

		if done, err := condition(final); done || err != nil {
			return err
		}
	}

	return &Error{LastState: lastState, cause: interrupted}
}

// Overtime returns a context for one last read. It briefly outlives the deadline of ctx, but not its cancellation.
func Overtime(ctx context.Context) (context.Context, context.CancelFunc) {
	final, cancel := context.WithTimeout(context.WithoutCancel(ctx), finalCheckTimeout)

	stop := context.AfterFunc(ctx, func() {
		if errors.Is(ctx.Err(), context.Canceled) {
			cancel()
		}
	})

	return final, func() {
		stop()
		cancel()
	}
}

// Permanent reports whether an error is one that no wait can mend: bad credentials or a bad option.
// It is for checks that wait out every other error, such as those of a node that is still booting.
func Permanent(err error) bool {
	reason := finding.Reason(err)

	return reason == finding.Credentials || reason == finding.InvalidArgument
}
