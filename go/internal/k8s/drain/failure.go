package drain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/cordon"
)

// A stopError is a failure that findings explain.
type stopError struct {
	reason   finding.Code
	cause    string
	findings []finding.Finding
}

func (s *stopError) Error() string {
	return strings.TrimSpace(s.cause + "\n" + finding.Describe(s.findings))
}

// stopped explains the end of ctx by what was still awaited.
func (d *drainer) stopped(ctx context.Context, pending []finding.Finding) *stopError {
	s := &stopError{reason: finding.Reason(context.Cause(ctx)), cause: context.Cause(ctx).Error()}

	switch s.reason {
	case finding.Timeout:
		s.cause = fmt.Sprintf("the timeout of %s ran out", d.opts.Timeout.Round(time.Second))
	case finding.Interrupted, finding.Unexpected:
		s.reason, s.cause = finding.Interrupted, "the run was interrupted"
	}

	for i := range pending {
		pending[i].Code, pending[i].Severity, pending[i].Final = s.reason, finding.Blocker, true
	}

	s.findings = finding.Sorted(d.tracker.Report(pending...))

	return s
}

const cleanupTimeout = 30 * time.Second

// fail undoes what can be undone, and returns an error that says what is left behind.
func (d *drainer) fail(ctx context.Context, p *plan, cause error) error {
	var s *stopError
	if !errors.As(cause, &s) {
		s = &stopError{reason: finding.Reason(cause), cause: cause.Error()}
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()

	var state []string

	for _, name := range d.nodes {
		// A node that an earlier run emptied and left cordoned may have come back wrong, and must stay so.
		if !d.opts.Check && (slices.Contains(d.result.Cordoned, name) || d.surged[name] || p.unfinished(name, d.opts.Owner)) {
			state = append(state, d.undo(ctx, name)...)
		}
	}

	if evicted := d.result.Evicted; len(evicted) > 0 {
		state = append(state, fmt.Sprintf("Already evicted: %s.", finding.Names(evicted)))
	} else if len(state) > 0 {
		state = append(state, "No pod was evicted.")
	}

	headline := d.notDrained()
	if len(state) == 0 {
		headline += ", and nothing was changed"
	}

	if s.cause != "" {
		headline += ": " + s.cause
	}

	lines := slices.DeleteFunc([]string{headline + ".", finding.Describe(s.findings), strings.Join(state, " ")}, func(line string) bool { return line == "" })

	return finding.Failf(s.reason, "%s", strings.Join(lines, "\n"))
}

// undo reverts a node's surges and cordon after a failed drain, and describes the state that results.
func (d *drainer) undo(ctx context.Context, name string) []string {
	var state []string

	if err := d.undoSurges(ctx, name); err != nil {
		state = append(state, fmt.Sprintf("A surge move on %s may be unfinished (%v).", name, err))
	}

	// Once a pod has gone, in this run or the one that set the cordon, the next run needs the note to wait for its workload.
	untouched := len(d.result.Evicted) == 0 && slices.Contains(d.result.Cordoned, name)

	node, err := d.liftCordon(ctx, name, nil, untouched || !d.opts.WaitForReplacements)

	switch {
	case err != nil:
		return append(state, fmt.Sprintf("%s is still cordoned (%v): run again, or uncordon it with k8s_safe_drain and owner %q.", name, err, d.opts.Owner))
	case slices.Contains(d.result.Uncordoned, name):
		return append(state, fmt.Sprintf("The cordon of %s was lifted.", name))
	default:
		return append(state, fmt.Sprintf("%s is %s.", name, cordon.Of(node)))
	}
}
