package rollreport

import (
	"fmt"
	"strings"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/maintenance"
)

// Stats is the run in figures and names, for AWX.
type Stats struct {
	Outcome    string            `json:"outcome" doc:"V(finished); V(paused) if a window closed; V(failed); or V(planned) in check mode."`
	Reason     string            `json:"reason" doc:"The reason for a failure."`
	Seconds    int               `json:"seconds" doc:"How long the run took."`
	Done       []string          `json:"done" doc:"The nodes that were finished."`
	Unchanged  []string          `json:"unchanged" doc:"The nodes that needed nothing."`
	Failed     []string          `json:"failed" doc:"The nodes that did not come back right."`
	RolledBack []string          `json:"rolled_back" doc:"The nodes that were rolled back."`
	Remaining  []string          `json:"remaining" doc:"The nodes that are left for another run."`
	Versions   map[string]string `json:"versions" doc:"By node, the version that it was last seen running."`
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
	}

	return stats
}

// Headline says how the run ended and where that leaves the nodes.
func (r Report) Headline() string {
	stats := r.Stats()
	parts := []string{fmt.Sprintf("%s %s after %s.", r.Operation, r.Outcome, time.Duration(stats.Seconds)*time.Second)}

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

// Message is the headline, with the failure and the next step if there was one.
func (r Report) Message() string {
	if r.Failure == "" {
		return r.Headline()
	}

	return r.Failure + "\n" + r.Headline() + " Put the cause right and run again: what is done is not repeated."
}

// Table lists the nodes, then the headline.
func (r Report) Table() []string {
	if len(r.Nodes) == 0 {
		return []string{r.Headline()}
	}

	rows := [][]string{{"NODE", "ROLE", "BEFORE", "NOW", "WANTED", "RESULT", "TIME"}}

	for _, node := range r.Nodes {
		rows = append(rows, []string{node.Name, node.Role, node.From, node.Version, node.To, string(node.Status), fmt.Sprintf("%.0fs", node.Seconds())})
	}

	return append(report.Table(rows), r.Headline())
}
