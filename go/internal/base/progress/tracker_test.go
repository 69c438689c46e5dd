package progress_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/base/progress"
)

// heard runs the work on a simulated clock, which starts at midnight UTC, and returns the lines shown.
func heard(t *testing.T, brief bool, work func(tracker *progress.Tracker)) (lines []string) {
	t.Helper()

	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		tracker := &progress.Tracker{Brief: brief, Say: func(line string) { lines = append(lines, line) }}

		go tracker.Remind(ctx)

		work(tracker)
		cancel()
		synctest.Wait()
	})

	return lines
}

func TestBriefProgressKeepsOnlyWhatARollIsFollowedBy(t *testing.T) {
	work := func(tracker *progress.Tracker) {
		tracker.Step("w1", "cordon")()
		tracker.Sayf("a detail")
		tracker.Milestone("w1", "reset")()
		tracker.Announcef("w1: back")
	}

	assert.Equal(t, []string{"w1: reset", "w1: back"}, heard(t, true, work))
	assert.Equal(t, []string{"w1: cordon", "a detail", "w1: reset", "w1: back"}, heard(t, false, work))
}

func TestALongWaitForANodeIsNamedAtIntervalsWithItsEnd(t *testing.T) {
	var end string

	lines := heard(t, true, func(tracker *progress.Tracker) {
		defer tracker.Step("w1", "upgrade")()

		deadline := time.Now().Add(20 * time.Minute)
		end = deadline.Format("15:04")

		for range 11 {
			tracker.Waiting("w1", progress.Wait{State: "no answer", Detail: "dial tcp 192.0.2.7:50000: connect: connection refused", Deadline: deadline})
			time.Sleep(time.Minute)
		}
	})

	assert.Equal(t, []string{
		"w1: no answer for 1m (port 50000 refused); giving up at " + end,
		"w1: no answer for 5m (port 50000 refused); giving up at " + end,
		"w1: no answer for 10m (port 50000 refused); giving up at " + end,
	}, lines)
}

func TestAnyLongStepIsNamedWithItsLatestDetail(t *testing.T) {
	assert.Equal(t, []string{"w1: drain, for 1m so far; waiting for shop/api"}, heard(t, true, func(tracker *progress.Tracker) {
		defer tracker.Step("w1", "drain")()

		tracker.Sayf("waiting for shop/api")
		time.Sleep(2 * time.Minute)
	}))
}
