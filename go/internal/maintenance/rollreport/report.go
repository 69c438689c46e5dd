// Package rollreport sums up a roll from its plan and the results of its tasks.
package rollreport

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/remedy"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/status"
)

// Format is the version of the JSON report.
const Format = 1

// How a run can end.
const (
	Finished = "finished"
	Paused   = "paused"
	Failed   = "failed"
	Planned  = "planned"
)

// TaskResult is the part of any module's result that the report uses.
type TaskResult struct {
	// Module is added by the role's log.
	Module   string                `json:"module"`
	Nodes    []maintenance.Outcome `json:"nodes"`
	Steps    []progress.Step       `json:"steps"`
	Findings []finding.Finding     `json:"findings"`
	Reason   string                `json:"reason"`
	Msg      any                   `json:"msg"`
	// Report is the JSON file of a report that the module wrote itself, as a replacement does.
	Report string `json:"report"`

	// Only the restore of a config has this.
	Restored []string `json:"restored"`

	// Only a plan has these.
	Target string             `json:"target"`
	Passes []maintenance.Pass `json:"hops"`
	Waves  *int               `json:"wave_count"`
}

// Run is what a role collected.
type Run struct {
	Operation, Cluster string
	Started, Ended     time.Time
	Check              bool
	// Outcome is how the role says that it ended. If it is empty, the nodes that are left decide.
	Outcome          string
	Plan, LatestPlan TaskResult
	Results          []TaskResult
	// Failure is nil if nothing failed.
	Failure *TaskResult
	// Status is the cluster after a failure, or nil if it was not read.
	Status *status.Status
	Caller remedy.Caller
	// Notes are what the role has to say beyond its nodes.
	Notes []string
}

// OwnPage is the page of the last report that one of the run's modules wrote, if any did.
func (run Run) OwnPage() (page string) {
	for _, result := range run.Results {
		if result.Report != "" {
			_, page = report.Paths(result.Report)
		}
	}

	return page
}

// Report is the record of one run.
type Report struct {
	Format    int       `json:"format"`
	Operation string    `json:"operation"`
	Cluster   string    `json:"cluster"`
	Target    string    `json:"target"`
	Started   time.Time `json:"started"`
	Ended     time.Time `json:"ended"`
	// Outcome is finished, paused, failed, or in check mode planned.
	Outcome     string            `json:"outcome"`
	Reason      string            `json:"reason"`
	Failure     string            `json:"failure"`
	FailedNodes []string          `json:"failed_nodes"`
	Notes       []string          `json:"notes,omitempty"`
	Next        []status.Advice   `json:"next"`
	Status      *status.Status    `json:"status,omitempty"`
	Nodes       []Node            `json:"nodes"`
	Findings    []finding.Finding `json:"findings"`
	// Restore says what came of giving nodes their previous configs, or why a rollback failed.
	Restore string `json:"restore,omitempty"`
}

// Build replays the results over the plan.
func Build(run Run) Report {
	r := Report{
		Format: Format, Operation: run.Operation, Cluster: run.Cluster, Target: run.Plan.Target, Started: run.Started, Ended: run.Ended,
		Status: run.Status, Notes: run.Notes, Nodes: []Node{}, FailedNodes: []string{},
	}

	for _, planned := range run.Plan.Nodes {
		if planned.Name != "" {
			r.Nodes = append(r.Nodes, replay(planned, run))
		}
	}

	findings := slices.Clone(run.Plan.Findings)
	for _, result := range run.Results {
		findings = append(findings, result.Findings...)

		if result.Restored != nil {
			r.Restore = fmt.Sprint(result.Msg)
		} else if result.Module == "talos_rollback" && result.Reason != "" {
			r.Restore = fmt.Sprintf("The rollback failed [%s]. %s", result.Reason, result.Msg)
		}
	}

	switch {
	case run.Failure != nil || run.Outcome == Failed:
		failure := cmp.Or(run.Failure, &TaskResult{})
		findings = append(findings, failure.Findings...)
		r.fail(*failure)
	case run.Check:
		r.Outcome = Planned
	case run.Outcome != "":
		r.Outcome = run.Outcome
	case len(r.named(maintenance.Pending)) > 0:
		r.Outcome = Paused
	default:
		r.Outcome = Finished
	}

	r.Findings = finding.Sorted(findings)
	r.Next = append([]status.Advice{}, r.next(run.Caller)...)

	return r
}

func (r *Report) fail(failure TaskResult) {
	r.Outcome, r.Reason, r.Failure = Failed, cmp.Or(failure.Reason, string(finding.Unexpected)), "A task failed, and gave no message."
	if failure.Msg != nil && failure.Msg != "" {
		r.Failure = fmt.Sprint(failure.Msg)
	}

	r.FailedNodes = append(r.named(maintenance.Failed), r.named(RolledBack)...)

	for _, blocker := range finding.Blockers(failure.Findings) {
		if blocker.Node != "" && !slices.Contains(r.FailedNodes, blocker.Node) {
			r.FailedNodes = append(r.FailedNodes, blocker.Node)
		}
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
