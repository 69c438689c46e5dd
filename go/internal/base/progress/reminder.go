package progress

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"daytwo.talos/internal/base/report"
)

const (
	firstReminder    = time.Minute
	reminderInterval = 5 * time.Minute
)

// Wait is what a node is being waited for in.
type Wait struct {
	// State is short, such as "no answer". Detail is the evidence, if there is any.
	State, Detail string
	// Deadline is when the wait becomes a failure.
	Deadline time.Time

	since time.Time
}

// Waiting notes what is holding a node up, for the reminders. It lasts until the node's step ends.
func (t *Tracker) Waiting(node string, wait Wait) {
	t.mu.Lock()
	defer t.mu.Unlock()

	if wait.since = time.Now(); t.waits[node].State == wait.State {
		wait.since = t.waits[node].since
	}

	if t.waits == nil {
		t.waits = map[string]Wait{}
	}

	t.waits[node] = wait
}

// Remind says what the work is waiting for, whenever it has been silent for long: after a minute, then at every fifth. It returns when ctx ends.
func (t *Tracker) Remind(ctx context.Context) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()

	t.mu.Lock()
	t.shownAt = time.Now()
	t.mu.Unlock()

	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			t.remind(time.Now())
		}
	}
}

func (t *Tracker) remind(now time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()

	due := time.Duration(t.reminders) * reminderInterval
	if t.reminders == 0 {
		due = firstReminder

		// A short wait is named before it ends.
		for _, wait := range t.waits {
			due = min(due, max(firstReminder/6, wait.Deadline.Sub(t.shownAt)/2))
		}
	}

	if t.Say == nil || now.Sub(t.shownAt) < due {
		return
	}

	t.reminders++

	for _, line := range t.reminderLines(now) {
		t.Say(line)
	}
}

func (t *Tracker) reminderLines(now time.Time) []string {
	var lines []string

	for _, node := range slices.Sorted(maps.Keys(t.waits)) {
		wait := t.waits[node]

		line := fmt.Sprintf("%s for %s", about(node, wait.State), rounded(now.Sub(wait.since)))
		if wait.Detail != "" {
			line += " (" + report.Plain(wait.Detail) + ")"
		}

		format := "15:04"
		if wait.Deadline.Sub(now) < reminderInterval {
			format = time.TimeOnly
		}

		lines = append(lines, line+"; giving up at "+wait.Deadline.Format(format))
	}

	if len(lines) > 0 {
		return lines
	}

	if len(t.open) == 0 {
		return []string{fmt.Sprintf("still at work after %s", rounded(now.Sub(t.shownAt)))}
	}

	step := t.steps[slices.Max(t.open)]
	line := fmt.Sprintf("%s, for %s so far", about(step.Node, step.Action), rounded(now.Sub(step.Started)))

	return []string{strings.TrimSuffix(line+"; "+report.Plain(t.news), "; ")}
}

// rounded drops the seconds of a long time, which would only be noise.
func rounded(d time.Duration) string {
	if d >= 55*time.Second {
		d = d.Round(time.Minute)
	}

	return report.Duration(d)
}

func about(node, text string) string {
	if node == "" {
		return text
	}

	return node + ": " + text
}
