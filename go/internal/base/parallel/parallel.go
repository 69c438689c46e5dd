// Package parallel starts goroutines whose panics reach the caller. A panic that leaves a goroutine
// would end the process with no result, and with the lock still held.
package parallel

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"daytwo.talos/internal/base/finding"
)

// Group is an errgroup.Group whose Wait panics if one of its functions did. The zero value is ready for use.
type Group struct {
	group    errgroup.Group
	panicked atomic.Pointer[error]
}

// SetLimit bounds the functions that run at one time.
func (g *Group) SetLimit(limit int) { g.group.SetLimit(limit) }

// Go runs work in a goroutine.
func (g *Group) Go(work func() error) {
	g.group.Go(func() error {
		err := finding.Recover(work)
		if finding.IsPanic(err) {
			g.panicked.CompareAndSwap(nil, &err)
		}

		return err
	})
}

// Wait returns the first error once every function has returned.
func (g *Group) Wait() error {
	err := g.group.Wait()

	if panicked := g.panicked.Load(); panicked != nil {
		panic(*panicked)
	}

	return err
}

type stopKey struct{}

// WithCancel is context.WithCancelCause for a whole run. A panic under Go cancels it, with the panic as the cause.
func WithCancel(parent context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(parent)

	return context.WithValue(ctx, stopKey{}, cancel), cancel
}

// Go runs work that nobody waits for. If it panics, the run that ctx belongs to is canceled.
func Go(ctx context.Context, work func()) {
	go func() {
		err := finding.Recover(func() error {
			work()

			return nil
		})
		if err == nil {
			return
		}

		cancel, inRun := ctx.Value(stopKey{}).(context.CancelCauseFunc)
		if !inRun {
			panic(err)
		}

		cancel(err)
	}()
}
