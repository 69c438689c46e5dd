package rollreport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/status"
)

// Stats is the run in figures and names, for AWX.
type Stats struct {
	Outcome     string            `json:"outcome" doc:"V(finished); V(paused) if a window closed; V(failed); or V(planned) in check mode."`
	Reason      string            `json:"reason" doc:"The reason for a failure."`
	Seconds     int               `json:"seconds" doc:"How long the run took."`
	Done        []string          `json:"done" doc:"The nodes that were finished."`
	Unchanged   []string          `json:"unchanged" doc:"The nodes that needed nothing."`
	Failed      []string          `json:"failed" doc:"The nodes that did not come back right."`
	RolledBack  []string          `json:"rolled_back" doc:"The nodes that were rolled back."`
	Remaining   []string          `json:"remaining" doc:"The nodes that are left for another run."`
	Unreachable []string          `json:"unreachable" doc:"The nodes that did not answer at the end. What they run now is unknown."`
	Versions    map[string]string `json:"versions" doc:"By node, the version that it was last seen running."`
}

// Stats sums the report up.
func (r Report) Stats() Stats {
	stats := Stats{
		Outcome: r.Outcome, Reason: r.Reason, Seconds: int(r.Ended.Sub(r.Started).Seconds()),
		Done: r.named(maintenance.Done), Unchanged: r.named(maintenance.Unchanged), Failed: r.named(maintenance.Failed),
		RolledBack: r.named(RolledBack), Remaining: r.named(maintenance.Pending), Versions: map[string]string{},
	}

	for _, node := range r.Nodes {
		stats.Versions[node.Name] = node.Version

		if node.Unreachable {
			stats.Unreachable = append(stats.Unreachable, node.Name)
		}
	}

	return stats
}

// Headline says how the run ended and where that leaves the nodes.
func (r Report) Headline() string {
	stats := r.Stats()
	parts := []string{fmt.Sprintf("%s %s after %s.", r.Operation, r.Outcome, r.duration())}

	for _, group := range []struct {
		label string
		names []string
	}{
		{"Done", stats.Done}, {"Failed", stats.Failed}, {"Rolled back", stats.RolledBack}, {"Remaining", stats.Remaining}, {"Unchanged", stats.Unchanged},
	} {
		if len(group.names) > 0 {
			parts = append(parts, fmt.Sprintf("%s: %s.", group.label, finding.Names(group.names)))
		}
	}

	return strings.Join(parts, " ")
}

func (r Report) duration() string {
	return report.Duration(r.Ended.Sub(r.Started).Truncate(time.Second))
}

// Message is the headline with the reason. The explanation is left to the summary, so that it is printed once.
func (r Report) Message() string {
	if r.Reason == "" {
		return r.Headline()
	}

	return fmt.Sprintf("%s [%s]", r.Headline(), r.Reason)
}

// Table lists the nodes, then the summary. Page is where the report was written, if it was.
func (r Report) Table(page string) []string {
	title, why := r.verdict()
	lines := slices.Concat(r.nodeTable(), []string{fmt.Sprintf("%-8s %s", strings.ToUpper(r.Outcome), title)}, report.Labelled("Why", why...))

	lines = append(lines, report.Labelled("Result", report.Prose(strings.Join(r.Notes, "\n"))...)...)

	if r.Status != nil {
		lines = append(lines, report.Labelled("Cluster", report.Joined(r.Health(), ", ")...)...)
	}

	if r.Restore != "" {
		lines = append(lines, report.Labelled("Restore", report.Prose(r.Restore)...)...)
	}

	if r.Outcome == Failed || r.Outcome == Paused {
		lines = append(lines, report.Labelled("State", report.Joined(r.State(), " | ")...)...)
	}

	lines = append(lines, report.Labelled("Next", status.AdviceLines(r.Next)...)...)

	if page == "" {
		return lines
	}

	return append(lines, report.Labelled("Report", page)...)
}

// nodeTable is left out where it would only repeat the plan.
func (r Report) nodeTable() []string {
	if !slices.ContainsFunc(r.Nodes, func(n Node) bool {
		return n.Status != maintenance.Pending && n.Status != maintenance.Unchanged || n.Version != n.From
	}) {
		return nil
	}

	rows := [][]string{{"NODE", "ROLE", "BEFORE", "NOW", "WANTED", "RESULT", "TIME"}}

	for _, n := range r.Nodes {
		spent := report.Duration(time.Duration(n.Seconds() * float64(time.Second)))
		rows = append(rows, []string{n.Name, n.Role, cmp.Or(n.From, "-"), r.Now(n), cmp.Or(n.To, "-"), string(n.Status), spent})
	}

	return report.Table(rows)
}

// Now is what a node runs, as far as that is known.
func (r Report) Now(n Node) string {
	switch {
	case r.removed(n):
		return "removed"
	case n.Unreachable, n.Version == "":
		return "unknown"
	case n.KubernetesVersion != "":
		return n.Version + ", Kubernetes " + n.KubernetesVersion
	default:
		return n.Version
	}
}

// verdict is the summary's first line, and for a failure the rest of its message.
func (r Report) verdict() (title string, why []string) {
	const mostLines = 24

	if r.Outcome != Failed {
		return r.Headline(), nil
	}

	first, rest, _ := strings.Cut(strings.TrimSpace(r.Failure), "\n")
	lines := append(report.Prose(first), "")
	title, why = lines[0], lines[1:len(lines)-1]

	// Findings are indented under their headline, and here the label does that.
	why = append(why, report.Prose(strings.TrimPrefix(strings.ReplaceAll(rest, "\n  ", "\n"), "  "))...)
	if len(why) > mostLines {
		why = append(why[:mostLines], fmt.Sprintf("and %d more lines, in the report.", len(why)-mostLines))
	}

	return fmt.Sprintf("%s [%s]", strings.TrimSuffix(title, "."), r.Reason), why
}

// Health sums up etcd, the workloads and the lock after a failure.
func (r Report) Health() []string {
	switch parts := r.Status.Health(); {
	case r.Status.Lock != nil:
		return append(parts, "lock held by "+r.Status.Lock.Name)
	case r.Status.Kubernetes.Reachable:
		return append(parts, "lock released")
	default:
		return parts
	}
}

// State groups the nodes by version and cordon. Each is in one group.
func (r Report) State() []string {
	var labels []string

	groups := map[string][]string{}

	for _, node := range r.everyNode() {
		label := cmp.Or(report.Version(runningVersion(r.Operation, node)), "unknown")
		if node.Reachable && node.Problem != "" {
			label += ", not ready"
		}

		if node.Cordoned {
			label += ", cordoned"
		}

		if groups[label] == nil {
			labels = append(labels, label)
		}

		groups[label] = append(groups[label], node.Name)
	}

	// The nodes in trouble come last, next to the advice about them.
	inTrouble := func(label string) int { return strings.Count(label, ",") + 2*strings.Count(label, "unknown") }
	slices.SortStableFunc(labels, func(a, b string) int { return inTrouble(a) - inTrouble(b) })

	for i, label := range labels {
		labels[i] = label + ": " + strings.Join(groups[label], " ")
	}

	return labels
}
