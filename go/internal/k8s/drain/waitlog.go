package drain

import (
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
)

const waitLogInterval = 10 * time.Second

// A waitLogger says, now and then, what a long wait is for.
type waitLogger struct{ last time.Time }

func (l *waitLogger) log(tracker *progress.Tracker, now time.Time, pending []finding.Finding) {
	if l.last.IsZero() {
		l.last = now
	}

	if len(pending) == 0 || now.Sub(l.last) < waitLogInterval {
		return
	}

	l.last = now
	tracker.Sayf("waiting for %d, such as %s", len(pending), pending[0])
}
