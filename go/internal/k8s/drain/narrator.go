package drain

import (
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
)

const narrationInterval = 10 * time.Second

// A narrator says, now and then, what a long wait is for.
type narrator struct{ last time.Time }

func (n *narrator) tell(tracker *progress.Tracker, now time.Time, holdups []finding.Finding) {
	if n.last.IsZero() {
		n.last = now
	}

	if len(holdups) == 0 || now.Sub(n.last) < narrationInterval {
		return
	}

	n.last = now
	tracker.Sayf("waiting for %d, such as %s", len(holdups), holdups[0])
}
