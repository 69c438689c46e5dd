package wait

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/finding"
)

// readyAt is a check of something that is ready after a while.
func readyAt(after time.Duration) Check {
	began := time.Now()

	return func(ctx context.Context) (bool, string, error) {
		return time.Since(began) >= after, "booting", ctx.Err()
	}
}

func TestATimeoutNamesTheLastStateSeen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		err := Until(t.Context(), time.Second, time.Minute, readyAt(time.Hour))

		require.ErrorContains(t, err, "Last seen: booting")
		assert.Equal(t, finding.Timeout, finding.Reason(err))
		assert.Equal(t, time.Minute, time.Since(began))
	})
}

func TestTheStateIsCheckedOnceMoreBeforeADeadlineIsAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		require.NoError(t, Until(t.Context(), time.Hour, time.Minute, readyAt(time.Second)), "the wait's own deadline")

		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()

		require.NoError(t, Until(ctx, time.Hour, 0, readyAt(time.Second)), "the module's deadline")
	})
}

func TestACanceledWaitChecksNoMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Minute, cancel)

		require.ErrorIs(t, Until(ctx, time.Hour, 2*time.Hour, readyAt(time.Second)), context.Canceled)
	})
}

func TestOnlyALackOfAnAnswerIsWaitedOut(t *testing.T) {
	for name, c := range map[string]struct {
		err  error
		took time.Duration
	}{
		"a silent node":       {finding.Failf(finding.Unreachable, "w1 does not answer"), time.Minute},
		"a read that is slow": {context.DeadlineExceeded, time.Minute},
		"refused credentials": {finding.Failf(finding.Credentials, "expired"), 0},
		"any other error":     {errors.New("no such file"), 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				err := Until(t.Context(), time.Second, time.Minute, func(context.Context) (bool, string, error) { return false, "", c.err })

				require.ErrorContains(t, err, c.err.Error())
				assert.Equal(t, c.took, time.Since(began))
			})
		})
	}
}

func TestTimeSpentSuspendedIsNotCounted(t *testing.T) {
	assert.Equal(t, time.Minute-2*tick, remaining(time.Minute, tick, 2*tick), "a late timer on a busy machine counts")
	assert.Equal(t, time.Minute-tick, remaining(time.Minute, tick, 8*time.Hour))
	assert.Equal(t, afterSuspension, remaining(tick, tick, 8*time.Hour), "there is time to connect again")
}

func TestWithTimeoutEndsAsAPlainDeadlineDoes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		outer, cancel := WithTimeout(t.Context(), time.Minute)
		defer cancel()

		inner, stop := WithTimeout(outer, time.Hour)
		defer stop()

		child, release := context.WithCancel(inner)
		defer release()

		left, limited := Left(child)
		assert.True(t, limited)
		assert.Equal(t, time.Minute, left)

		<-child.Done()
		require.ErrorIs(t, child.Err(), context.DeadlineExceeded)
		require.ErrorIs(t, context.Cause(child), context.DeadlineExceeded)

		_, limited = Left(context.WithoutCancel(child))
		assert.False(t, limited, "a clean-up is not bound by the deadline that has passed")
	})
}
