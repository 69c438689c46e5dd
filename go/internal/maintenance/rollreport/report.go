// Package rollreport sums up a roll from its plan and the results of its tasks.
package rollreport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/maintenance"
)

// Format is the version of the JSON report.
const Format = 1

// TaskResult is the part of any module's result that the report uses.
type TaskResult struct {
	Nodes    []maintenance.Outcome `json:"nodes"`
	Steps    []progress.Step       `json:"steps"`
	Findings []finding.Finding     `json:"findings"`
	Reason   string                `json:"reason"`
	Msg      any                   `json:"msg"`
}

// Run is what a role collected.
type Run struct {
	Operation, Cluster string
	Started, Ended     time.Time
	Check              bool
	Plan               TaskResult
	Results            []TaskResult
	// Failure is nil if nothing failed.
	Failure *TaskResult
}

// Report is the record of one run.
type Report struct {
	Format    int       `json:"format"`
	Operation string    `json:"operation"`
	Cluster   string    `json:"cluster"`
	Started   time.Time `json:"started"`
	Ended     time.Time `json:"ended"`
	// Outcome is finished, paused, failed, or in check mode planned.
	Outcome  string            `json:"outcome"`
	Reason   string            `json:"reason"`
	Failure  string            `json:"failure"`
	Nodes    []Node            `json:"nodes"`
	Findings []finding.Finding `json:"findings"`
}

// Node is one node's part in it.
type Node struct {
	maintenance.Outcome

	Steps []progress.Step `json:"steps"`
}

// Build replays the results over the plan.
func Build(run Run) Report {
	report := Report{Format: Format, Operation: run.Operation, Cluster: run.Cluster, Started: run.Started, Ended: run.Ended, Nodes: []Node{}}

	for _, planned := range run.Plan.Nodes {
		report.Nodes = append(report.Nodes, Node{Outcome: planned, Steps: []progress.Step{}})
	}

	results, findings := run.Results, run.Plan.Findings
	if run.Failure != nil {
		results = append(slices.Clone(results), TaskResult{Steps: run.Failure.Steps, Findings: run.Failure.Findings})
	}

	for _, result := range results {
		findings = append(findings, result.Findings...)

		for i := range report.Nodes {
			report.Nodes[i].replay(result)
		}
	}

	report.Findings = finding.Sorted(findings)

	switch {
	case run.Failure != nil:
		report.Outcome, report.Reason, report.Failure = "failed", cmp.Or(run.Failure.Reason, string(finding.Unexpected)), fmt.Sprint(run.Failure.Msg)
	case run.Check:
		report.Outcome = "planned"
	case len(report.named(maintenance.Pending)) > 0:
		report.Outcome = "paused"
	default:
		report.Outcome = "finished"
	}

	return report
}

// RolledBack is the status of a node that was upgraded and taken back.
const RolledBack maintenance.Status = "rolled_back"

func (n *Node) replay(result TaskResult) {
	for _, step := range result.Steps {
		if slices.Contains(strings.Split(step.Node, ","), n.Name) && !slices.Contains(n.Steps, step) {
			n.Steps = append(n.Steps, step)
		}
	}

	at := slices.IndexFunc(result.Nodes, func(o maintenance.Outcome) bool { return o.Name == n.Name })
	if at < 0 {
		return
	}

	seen := result.Nodes[at]
	n.Version, n.Schematic, n.Diagnosis = seen.Version, seen.Schematic, cmp.Or(seen.Diagnosis, n.Diagnosis)

	switch {
	case seen.Status == maintenance.Done && seen.Action == maintenance.Rollback:
		n.Status = RolledBack
	case seen.Status == maintenance.Failed:
		n.Status = maintenance.Failed
	// A node that has made one hop of several is still pending.
	case seen.Status != maintenance.Pending && n.Status == maintenance.Pending && seen.Version == n.To:
		n.Status = maintenance.Done
	}
}

func (r Report) named(status maintenance.Status) []string {
	names := []string{}

	for _, node := range r.Nodes {
		if node.Status == status {
			names = append(names, node.Name)
		}
	}

	return names
}

// Seconds is the time spent on the node.
func (n Node) Seconds() float64 {
	var total float64
	for _, step := range n.Steps {
		total += step.Seconds
	}

	return total
}
