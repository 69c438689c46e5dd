package operation

import (
	"fmt"
	"strings"
	"time"

	"daytwo.talos/internal/base/finding"
)

// Codes for an operation that an earlier run left open.
var (
	Resumed    = finding.Define("resumed", "An earlier run left this operation unfinished, and it goes on from there.")
	Unfinished = finding.Define("unfinished_operation", "An earlier run left another operation unfinished.")
)

// Outcome is how a run ended.
type Outcome string

// The outcomes.
const (
	Finished Outcome = "finished"
	// Paused is a run that stopped in good order, as at the end of its window.
	Paused Outcome = "paused"
	Failed Outcome = "failed"
)

// Is reports whether this is the open operation.
func (o *Operation) Is(kind, target string) bool {
	return o != nil && o.Kind == kind && o.Target == target
}

func (o *Operation) String() string {
	return strings.TrimSpace(o.Kind+" "+o.Target) + ", begun " + o.Started.UTC().Format(time.RFC3339)
}

// Open resumes the operation if it is the open one and resume is set, and otherwise starts it anew.
func (r *Record) Open(kind, target string, resume bool, now time.Time) []finding.Finding {
	earlier := r.Operation

	if resume && earlier.Is(kind, target) {
		return []finding.Finding{{Code: Resumed, Severity: finding.Info, Message: fmt.Sprintf("resuming %s.", earlier)}}
	}

	r.Operation = &Operation{Kind: kind, Target: target, Started: now.UTC().Truncate(time.Second)}

	if earlier == nil || earlier.Is(kind, target) {
		return nil
	}

	replaced := finding.Finding{
		Code: Unfinished, Severity: finding.Warning, Object: earlier.Kind,
		Message: fmt.Sprintf("%s was not finished, and will start over when it is run again.", earlier),
	}

	// Notes are progress that cannot be read back from the cluster.
	if len(earlier.Notes) > 0 {
		replaced.Severity = finding.Blocker
		replaced.Message = fmt.Sprintf("%s is half done.", earlier)
		replaced.Remedy = "Run it again to finish it, or give it up with accept: [unfinished_operation]."
	}

	return []finding.Finding{replaced}
}

// Close ends a run. What a rerun needs is kept, and nothing else.
func (r *Record) Close(outcome Outcome) {
	open := r.Operation

	switch {
	case open == nil:
	case outcome == Finished, len(open.Done) == 0 && len(open.Notes) == 0 && len(r.Disruptions) == 0:
		r.Operation = nil
	case outcome == Paused:
		// The gates passed, so the next window reads its own start.
		open.Baseline = nil
	}
}
