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

// A stop is a failure that findings explain.
type stop struct {
	reason   finding.Code
	cause    string
	findings []finding.Finding
}

func (s *stop) Error() string {
	return strings.TrimSpace(s.cause + "\n" + finding.Describe(s.findings))
}

// stopped explains the end of ctx by what was still awaited.
func (j *job) stopped(ctx context.Context, holdups []finding.Finding) *stop {
	s := &stop{reason: finding.Reason(context.Cause(ctx)), cause: context.Cause(ctx).Error()}

	switch s.reason {
	case finding.Timeout:
		s.cause = fmt.Sprintf("the timeout of %s ran out", j.opts.Timeout.Round(time.Second))
	case finding.Interrupted, finding.Unexpected:
		s.reason, s.cause = finding.Interrupted, "the run was interrupted"
	}

	for i := range holdups {
		holdups[i].Code, holdups[i].Severity, holdups[i].Final = s.reason, finding.Blocker, true
	}

	s.findings = finding.Sorted(j.tracker.Report(holdups...))

	return s
}

const cleanupTimeout = 30 * time.Second

// giveUp undoes what can be undone, and words the failure.
func (j *job) giveUp(ctx context.Context, p *plan, cause error) error {
	var s *stop
	if !errors.As(cause, &s) {
		s = &stop{reason: finding.Reason(cause), cause: cause.Error()}
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()

	var state []string

	for _, name := range j.nodes {
		// A node that an earlier run emptied and left cordoned may have come back wrong, and must stay so.
		if !j.opts.Check && (slices.Contains(j.result.Cordoned, name) || j.surged[name] || p.unfinished(name, j.opts.Owner)) {
			state = append(state, j.retreat(ctx, name)...)
		}
	}

	if evicted := j.result.Evicted; len(evicted) > 0 {
		state = append(state, fmt.Sprintf("Already evicted: %s.", finding.Names(evicted)))
	} else if len(state) > 0 {
		state = append(state, "No pod was evicted.")
	}

	headline := j.notDrained()
	if len(state) == 0 {
		headline += ", and nothing was changed"
	}

	if s.cause != "" {
		headline += ": " + s.cause
	}

	lines := slices.DeleteFunc([]string{headline + ".", finding.Describe(s.findings), strings.Join(state, " ")}, func(line string) bool { return line == "" })

	return finding.Failf(s.reason, "%s", strings.Join(lines, "\n"))
}

// retreat gives a node back after a failed drain, and says how that went.
func (j *job) retreat(ctx context.Context, name string) []string {
	var state []string

	if err := j.undoSurges(ctx, name); err != nil {
		state = append(state, fmt.Sprintf("A surge move on %s may be unfinished (%v).", name, err))
	}

	// Once a pod has gone, in this run or the one that set the cordon, the next run needs the note to wait for its workload.
	untouched := len(j.result.Evicted) == 0 && slices.Contains(j.result.Cordoned, name)

	node, err := j.lift(ctx, name, nil, untouched || !j.opts.WaitForReplacements)

	switch {
	case err != nil:
		return append(state, fmt.Sprintf("%s is still cordoned (%v): run again, or uncordon it with k8s_safe_drain and owner %q.", name, err, j.opts.Owner))
	case slices.Contains(j.result.Uncordoned, name):
		return append(state, fmt.Sprintf("The cordon of %s was lifted.", name))
	default:
		return append(state, fmt.Sprintf("%s is %s.", name, cordon.Of(node)))
	}
}
