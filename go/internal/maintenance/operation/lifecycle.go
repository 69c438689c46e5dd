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
	Stale      = finding.Define("stale_operation", "The operation that would be resumed began more than 30 days ago.")
)

// RollingReboot is the kind of operation in which a node that is done is not rebooted again.
const RollingReboot = "rolling_reboot"

// staleAfter allows for a roll that is spread over a month of maintenance windows.
const staleAfter = 30 * 24 * time.Hour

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

// Staleness is the finding, if any, against resuming the operation now. It is a blocker if the record alone says which
// nodes to leave out. Any other operation reads its progress from the cluster, or checks its notes against it.
func (o *Operation) Staleness(now time.Time) []finding.Finding {
	if o == nil || now.Sub(o.Started) <= staleAfter {
		return nil
	}

	stale := finding.Finding{
		Code: Stale, Severity: finding.Warning, Object: o.Kind,
		Message: fmt.Sprintf("%s, is %d days old and was never finished.", o, now.Sub(o.Started)/(24*time.Hour)),
	}

	if o.Kind == RollingReboot && len(o.Done) > 0 {
		stale.Severity = finding.Blocker
		stale.Message += " Resuming it would leave out " + finding.Names(o.Done) + "."
		stale.Remedy = "To reboot every node, set the role's resume to false. To go on from there: accept: [stale_operation]."
	}

	return []finding.Finding{stale}
}

// Open resumes the operation if it is the open one and resume is set, and otherwise starts it anew.
func (r *Record) Open(kind, target string, resume bool, now time.Time) []finding.Finding {
	earlier := r.Operation

	if resume && earlier.Is(kind, target) {
		return append(earlier.Staleness(now), finding.Finding{Code: Resumed, Severity: finding.Info, Message: fmt.Sprintf("resuming %s.", earlier)})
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
