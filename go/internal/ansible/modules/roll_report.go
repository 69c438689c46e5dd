package modules

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/maintenance/rollreport"
	"daytwo.talos/internal/maintenance/status"
)

type rollReportOptions struct {
	talosAccess `added:"0.2.0"`

	Operation   string         `option:"operation" required:"true" doc:"The name of the run, such as V(rolling_upgrade)."`
	Cluster     string         `option:"cluster" doc:"The name of the cluster, for the title and the files' names."`
	Started     instant        `option:"started" required:"true" doc:"When the run began, in RFC 3339."`
	Outcome     string         `option:"outcome" added:"0.2.0" choices:"finished,paused,failed" doc:"How the run ended. Without it, a run that left nodes to do counts as paused."`
	Plan        map[string]any `option:"plan" doc:"The result of a planner, such as M(daytwo.talos.talos_upgrade_plan) or M(daytwo.talos.talos_reboot_plan)."`
	LatestPlan  map[string]any `option:"latest_plan" added:"0.2.0" doc:"The last plan that was made, which shows what another run did while this one waited for the lock."`
	TaskResults []any          `option:"task_results" doc:"The results of the tasks that followed the plan, in order."`
	Failure     map[string]any `option:"failure" doc:"The result of the task that failed, if one did."`
	Notes       []any          `option:"notes" added:"0.2.0" doc:"Further lines for the summary."`
	Replaces    string         `option:"replaces" added:"0.2.0" doc:"The path of a report of this same run, as in RV(files), to bring up to date instead of writing another."`
	Dest        string         `option:"dest" path:"true" doc:"Where to write the report, as JSON and as HTML. The files are named after the cluster and the time, and are never overwritten. A folder holds them. Any other path begins their names, and with C(.json) and C(.html) added is also a copy of the newest. Check mode writes nothing."`
}

type rollReportResult struct {
	Table   []string         `json:"table" doc:"The summary as lines of text."`
	Stats   rollreport.Stats `json:"stats" doc:"The summary as data."`
	Next    []status.Advice  `json:"next" doc:"What can be done next, after a failure or a pause."`
	Files   report.Files     `json:"files" doc:"Where the report was written."`
	Failure *rollFailure     `json:"failure,omitempty" returned:"when the run failed" doc:"What the C(on_failure) hooks are told."`
}

type rollFailure struct {
	Reason  string         `json:"reason" doc:"The stable code of the failure."`
	Nodes   []string       `json:"nodes" doc:"The nodes that it is about."`
	Message string         `json:"message" doc:"What went wrong, in words."`
	Report  string         `json:"report" doc:"The path of the HTML report. Empty if none was written."`
	Result  map[string]any `json:"result" doc:"The whole result of the task that failed."`
}

var reportNotWritten = finding.Define("report_not_written", "The report of a failed run could not be written.")

var _ = register(ansible.Module[rollReportOptions, rollReportResult]{
	Name:    "roll_report",
	Summary: "Sum up a roll",
	Description: []string{
		"Turns a plan and the results of its waves into a table, statistics, and a report with a timeline per node. The rolling roles end with it.",
		"If the run failed and the task is given access to the cluster, it reads the cluster once, as M(daytwo.talos.talos_status) does.",
		"A report is not a change to the cluster, so the task never reports one.",
	},
	Examples: `
- name: Write a report
  daytwo.talos.roll_report:
    operation: upgrade
    started: "2030-01-31T22:00:00Z"
    plan: "{{ plan }}"
    task_results: ["{{ first_wave }}", "{{ second_wave }}"]
    dest: reports/upgrade
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *rollReportOptions, result *rollReportResult) error {
		run, err := opts.run(ctx, call)
		if err != nil {
			return err
		}

		built := rollreport.Build(run)

		if opts.Dest != "" && !call.Check {
			result.Files, err = built.Save(opts.Dest, opts.Replaces)
		}

		result.Table, result.Stats, result.Next = built.Table(cmp.Or(result.Files.HTML, run.OwnPage())), built.Stats(), built.Next
		call.Summarize("%s", built.Message())

		if built.Outcome != rollreport.Failed {
			return err
		}

		result.Failure = &rollFailure{
			Reason: built.Reason, Nodes: built.FailedNodes, Message: report.Plain(built.Failure), Report: result.Files.HTML, Result: opts.Failure,
		}

		// The run's own failure, and its hooks, matter more.
		if err != nil {
			call.Tracker.Report(finding.Finding{Code: reportNotWritten, Severity: finding.Warning, Message: err.Error()})
		}

		return nil
	},
})

func (o *rollReportOptions) run(ctx context.Context, call *ansible.Call) (rollreport.Run, error) {
	run := rollreport.Run{
		Operation: o.Operation, Cluster: o.Cluster, Check: call.Check, Outcome: o.Outcome, Caller: call.Caller,
		Started: time.Time(o.Started).UTC(), Ended: time.Now().UTC().Truncate(time.Millisecond),
	}

	for _, note := range o.Notes {
		run.Notes = append(run.Notes, fmt.Sprint(note))
	}

	err := errors.Join(recast(o.Plan, &run.Plan), recast(o.LatestPlan, &run.LatestPlan), recast(o.TaskResults, &run.Results))
	if len(o.Failure) > 0 {
		err = errors.Join(err, recast(o.Failure, &run.Failure))
	}

	if err != nil {
		return run, finding.Failf(finding.InvalidArgument, "plan, latest_plan, task_results and failure must be registered results: %w", err)
	}

	if o.worthReading(call, run) {
		run.Status = o.readCluster(ctx, call)
	}

	return run, nil
}

// worthReading is false where the run never reached the cluster, or reached the wrong one.
func (o *rollReportOptions) worthReading(call *ansible.Call, run rollreport.Run) bool {
	hasAccess := call.Caller.Role != "" || call.Given("talosconfig") || call.Given("talosconfig_content") || call.Given("endpoints") || call.Given("context")

	// Without secrets of its own, a folder would be reported on with whatever talosconfig the shell has.
	if run.Failure == nil || !hasAccess || o.ClusterDir != "" && !o.hasCredentials(call) {
		return false
	}

	return len(run.Plan.Nodes) > 0 || len(finding.Blockers(run.Failure.Findings)) > 0 && finding.Blockers(run.Failure.Findings)[0].Node != ""
}

// readCluster returns nil if the cluster cannot be read, since the summary is wanted all the more then.
func (o *rollReportOptions) readCluster(ctx context.Context, call *ansible.Call) *status.Status {
	const briefly = 15 * time.Second

	o.reportOnly()
	o.noWait = true

	connected, err := o.connect(call)
	if err != nil {
		return nil
	}

	defer connected.Close()

	seen, err := status.Observe(ctx, connected, min(briefly, o.ConnectTimeout))
	if err != nil {
		return nil
	}

	return &seen
}

// recast reads what it knows from a registered result. A hook's result may use the same keys for other things.
func recast(from, into any) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}

	var foreign *json.UnmarshalTypeError
	if err := json.Unmarshal(text, into); !errors.As(err, &foreign) || foreign.Field == "" {
		return err
	}

	return nil
}
