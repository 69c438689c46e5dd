package lock_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/kube/kubetest"
	"daytwo.talos/internal/maintenance/lock"
)

// held is a cluster whose lock a firmware update has just taken.
type held struct {
	*kubetest.Server

	first *lock.Lock
	began time.Time
}

func (h held) take(t *testing.T, opts lock.Options) (*lock.Lock, error) {
	t.Helper()

	return lock.Take(t.Context(), h.Client(), &progress.Tracker{}, opts)
}

func (h held) holder(t *testing.T) lock.Holder {
	t.Helper()

	holder, err := lock.Peek(t.Context(), h.Client())
	require.NoError(t, err)

	return holder
}

func whileHeld(t *testing.T, test func(t *testing.T, h held)) {
	t.Helper()

	synctest.Test(t, func(t *testing.T) {
		h := held{Server: &kubetest.Server{}, began: time.Now()}

		var err error

		h.first, err = h.take(t, lock.Options{Purpose: "firmware"})
		require.NoError(t, err)

		test(t, h)
	})
}

func TestALiveRunKeepsOthersOutAndIsNamed(t *testing.T) {
	whileHeld(t, func(t *testing.T, h held) {
		ctx, stop := h.first.Keep(t.Context())
		defer stop()

		_, err := h.take(t, lock.Options{Wait: new(20 * time.Minute)})

		assert.Equal(t, lock.Locked, finding.Reason(err))
		assert.Regexp(t, `locked by firmware, run by .* since 2000-01-01T00:00:00Z`, err.Error())
		assert.Equal(t, 20*time.Minute, time.Since(h.began))
		require.NoError(t, ctx.Err())
	})
}

func TestAWaitingRunGetsTheLockTheMomentItIsReleased(t *testing.T) {
	whileHeld(t, func(t *testing.T, h held) {
		time.AfterFunc(time.Minute, func() { assert.NoError(t, h.first.Release(t.Context())) })

		second, err := h.take(t, lock.Options{})
		require.NoError(t, err)
		assert.Equal(t, second.Token(), h.holder(t).Token)
		assert.Equal(t, time.Minute, time.Since(h.began))
	})
}

func TestADeadRunsLockIsWaitedOutAndIsThenLostToIt(t *testing.T) {
	whileHeld(t, func(t *testing.T, h held) {
		// The wait ends in the very moment in which the lock lapses.
		second, err := h.take(t, lock.Options{Wait: new(lock.DefaultDuration)})
		require.NoError(t, err)
		assert.Equal(t, lock.DefaultDuration, time.Since(h.began))

		time.Sleep(time.Hour)

		assert.Equal(t, lock.Lost, finding.Reason(h.first.Confirm(t.Context())), "even once the other has lapsed too")
		require.NoError(t, h.first.Release(t.Context()))
		assert.Equal(t, second.Token(), h.holder(t).Token)
	})
}

func TestALockThatMerelyLapsedIsTakenAgainByItsToken(t *testing.T) {
	whileHeld(t, func(t *testing.T, h held) {
		time.Sleep(time.Hour)
		require.False(t, h.holder(t).Holds(time.Now()))

		_, err := h.take(t, lock.Options{Token: h.first.Token()})
		require.NoError(t, err)
		assert.True(t, h.holder(t).Holds(time.Now()))
		assert.True(t, h.began.Equal(h.holder(t).Since))
	})
}

func TestJoiningAFreshLockWritesNothing(t *testing.T) {
	whileHeld(t, func(t *testing.T, h held) {
		_, err := lock.Join(t.Context(), h.Client(), &progress.Tracker{}, lock.Options{Token: h.first.Token()})
		require.NoError(t, err)
		assert.Equal(t, 1, h.Lease.Writes())
	})
}

func TestOfManyRunsOneHoldsTheLockAtATime(t *testing.T) {
	whileHeld(t, func(t *testing.T, h held) {
		var (
			runs    sync.WaitGroup
			holders atomic.Int32
		)

		for range 8 {
			runs.Go(func() {
				own, err := h.take(t, lock.Options{})
				if !assert.NoError(t, err) {
					return
				}

				assert.EqualValues(t, 1, holders.Add(1))
				time.Sleep(time.Minute)
				holders.Add(-1)
				assert.NoError(t, own.Release(t.Context()))
			})
		}

		runs.Wait()
		assert.Empty(t, h.holder(t).Token)
	})
}

func TestWorkOutlivesAnOutageOfKubernetes(t *testing.T) {
	whileHeld(t, func(t *testing.T, h held) {
		ctx, stop := h.first.Keep(t.Context())
		defer stop()

		h.Lease.Fail(apierrors.NewServiceUnavailable("down"))
		time.Sleep(10 * time.Minute)
		h.Lease.Fail(nil)
		time.Sleep(2 * time.Second)

		require.NoError(t, ctx.Err())
		assert.True(t, h.holder(t).Holds(time.Now()))
	})
}

func TestWorkEndsWhenTheLockIsTakenOver(t *testing.T) {
	whileHeld(t, func(t *testing.T, h held) {
		_, err := h.take(t, lock.Options{Purpose: "an upgrade"})
		require.NoError(t, err)

		ctx, stop := h.first.Keep(t.Context())
		defer stop()

		<-ctx.Done()
		assert.Equal(t, lock.Lost, finding.Reason(context.Cause(ctx)))
		assert.ErrorContains(t, context.Cause(ctx), "taken over by an upgrade")
	})
}

func TestWorkEndsWhenRenewalsAreRefusedUntilTheLockLapses(t *testing.T) {
	whileHeld(t, func(t *testing.T, h held) {
		ctx, stop := h.first.Keep(t.Context())
		defer stop()

		h.Lease.Fail(apierrors.NewUnauthorized("the token has expired"))

		<-ctx.Done()
		require.ErrorContains(t, context.Cause(ctx), "the token has expired")
		assert.Equal(t, lock.DefaultDuration+time.Second, time.Since(h.began))
	})
}
