package wait

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	tick = 250 * time.Millisecond
	// A timer that fires this late shows that the process was not running.
	suspension = time.Second
	// afterSuspension is the least time that is left on waking, since connections have to be made anew.
	afterSuspension = 15 * time.Second
)

// WithTimeout is context.WithTimeout for a deadline whose end fails the run. It counts only the time in which
// this process runs. Go's monotonic clock goes on while a process is stopped or its virtual machine is paused,
// and on some systems while the computer sleeps, so a plain deadline would fail work that nobody had looked at.
//
// Since the deadline can move, the context's Deadline method does not report it. Left does.
func WithTimeout(parent context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	inner, cancel := context.WithCancelCause(parent)
	ctx := &timeoutContext{Context: inner, done: make(chan struct{})}
	ctx.left.Store(int64(timeout))

	go func() {
		defer close(ctx.done)

		for left := timeout; left > 0; {
			asked, started := min(left, tick), time.Now()

			if !Pause(inner, asked) {
				ctx.err = inner.Err()

				return
			}

			left = remaining(left, asked, time.Since(started)) + time.Duration(ctx.extra.Swap(0))
			ctx.left.Store(int64(left))
		}

		ctx.err = context.DeadlineExceeded
		cancel(ctx.err)
	}()

	return ctx, func() {
		cancel(nil)
		<-ctx.done
	}
}

// remaining is what is left of a timeout after a pause that was asked for and one that was taken.
func remaining(left, asked, taken time.Duration) time.Duration {
	if taken-asked >= suspension {
		return max(left-asked, afterSuspension)
	}

	return left - taken
}

// timeoutContext has a channel of its own, so that contexts derived from it take over its error.
type timeoutContext struct {
	context.Context //nolint:containedctx // It is a context.

	done  chan struct{}
	err   error
	left  atomic.Int64
	extra atomic.Int64
}

func (c *timeoutContext) Done() <-chan struct{} { return c.done }

func (c *timeoutContext) Err() error {
	if c.Context.Err() == nil {
		return nil
	}

	<-c.done

	return c.err
}

type timeoutKey struct{}

func (c *timeoutContext) Value(key any) any {
	if key == (timeoutKey{}) {
		return c
	}

	return c.Context.Value(key)
}

// Extend moves the innermost deadline that WithTimeout has set on ctx, unless it has passed.
func Extend(ctx context.Context, extra time.Duration) {
	if timeout, found := ctx.Value(timeoutKey{}).(*timeoutContext); found {
		timeout.extra.Add(int64(extra))
	}
}

// Left is about how long there is until the first deadline of ctx, those of WithTimeout included.
func Left(ctx context.Context) (left time.Duration, limited bool) {
	if deadline, set := ctx.Deadline(); set {
		left, limited = time.Until(deadline), true
	}

	// Values outlive context.WithoutCancel, which is how a clean-up gets past a deadline that has ended.
	timeout, found := ctx.Value(timeoutKey{}).(*timeoutContext)

	for ; found && timeout.Err() == nil; timeout, found = timeout.Context.Value(timeoutKey{}).(*timeoutContext) {
		if own := time.Duration(timeout.left.Load()); !limited || own < left {
			left, limited = own, true
		}
	}

	return left, limited
}
