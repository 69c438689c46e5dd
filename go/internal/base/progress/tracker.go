// Package progress keeps the account of one piece of work: what it found, what
// it did, and whether it changed anything. The account outlives a failure.
package progress

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
)

// Step is one thing that was done.
type Step struct {
	Node    string    `json:"node" doc:"The node concerned, if there is one."`
	Action  string    `json:"action" doc:"What was done."`
	Started time.Time `json:"started" doc:"When it began, in UTC."`
	Seconds float64   `json:"seconds" doc:"How long it took."`
}

// Tracker is the account. It is safe for concurrent use, and its zero value
// records silently with no policy.
type Tracker struct {
	// Policy is applied to every finding that is reported.
	Policy finding.Policy
	// Say, if set, receives each line of live progress, one call at a time.
	Say func(line string)
	// Brief limits that to announcements, milestones and reminders.
	Brief bool

	mu       sync.Mutex
	changed  bool
	steps    []Step
	findings []finding.Finding

	// open holds the indexes of the steps that have not ended, and news the last thing said during the newest.
	open      []int
	news      string
	waits     map[string]Wait
	shownAt   time.Time
	reminders int
}

// Sayf tells the operator a detail of what is happening now.
func (t *Tracker) Sayf(format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()

	t.news = fmt.Sprintf(format, args...)

	if !t.Brief {
		t.show(t.news)
	}
}

// Announcef is Sayf for what the operator follows a roll by. A wave should need no more than three.
func (t *Tracker) Announcef(format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()

	t.show(fmt.Sprintf(format, args...))
}

func (t *Tracker) show(line string) {
	t.shownAt, t.reminders = time.Now(), 0

	if t.Say != nil {
		t.Say(report.Plain(line))
	}
}

// Aside returns a tracker with the same policy and voice, whose changes, steps and findings are its own.
func (t *Tracker) Aside() *Tracker {
	return &Tracker{Policy: t.Policy, Brief: t.Brief, Say: func(line string) { t.Announcef("%s", line) }}
}

// Step says that an action on a node (or on none) begins, and returns the function that ends it.
func (t *Tracker) Step(node, action string) (done func()) {
	t.Sayf("%s", about(node, action))

	return t.begin(node, action)
}

// Milestone is a Step that is announced.
func (t *Tracker) Milestone(node, action string) (done func()) {
	t.Announcef("%s", about(node, action))

	return t.begin(node, action)
}

func (t *Tracker) begin(node, action string) (done func()) {
	t.mu.Lock()
	defer t.mu.Unlock()

	started, index := time.Now(), len(t.steps)
	t.steps = append(t.steps, Step{Node: node, Action: action, Started: started.UTC().Truncate(time.Millisecond)})
	t.open, t.news = append(t.open, index), ""

	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()

		t.steps[index].Seconds = float64(time.Since(started).Milliseconds()) / 1000
		t.open, t.news = slices.DeleteFunc(t.open, func(i int) bool { return i == index }), ""
		delete(t.waits, node)
	}
}

// MarkChanged records that something was changed, or in check mode that it would be.
func (t *Tracker) MarkChanged() {
	t.mu.Lock()
	defer t.mu.Unlock()

	t.changed = true
}

// Report records findings, and returns them as the policy judges them.
func (t *Tracker) Report(findings ...finding.Finding) []finding.Finding {
	judged := t.Policy.Apply(findings)

	t.mu.Lock()
	defer t.mu.Unlock()

	t.findings = append(t.findings, judged...)

	return judged
}

// Judge reports findings, and fails under the headline if the policy leaves a blocker among them.
func (t *Tracker) Judge(headline string, findings ...finding.Finding) error {
	return finding.Refusal(headline, t.Report(findings...))
}

// Changed reports whether anything was changed.
func (t *Tracker) Changed() bool {
	t.mu.Lock()
	defer t.mu.Unlock()

	return t.changed
}

// Steps returns what was done, in the order in which it began.
func (t *Tracker) Steps() []Step {
	t.mu.Lock()
	defer t.mu.Unlock()

	return slices.Clone(t.steps)
}

// Findings returns all that was reported, sorted.
func (t *Tracker) Findings() []finding.Finding {
	t.mu.Lock()
	defer t.mu.Unlock()

	return finding.Sorted(t.findings)
}
