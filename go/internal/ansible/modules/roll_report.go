package modules

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/maintenance/rollreport"
)

type rollReportOptions struct {
	Operation   string         `option:"operation" required:"true" doc:"The name of the run, such as V(rolling_upgrade)."`
	Cluster     string         `option:"cluster" doc:"The name of the cluster, for the title."`
	Started     instant        `option:"started" required:"true" doc:"When the run began, in RFC 3339."`
	Plan        map[string]any `option:"plan" doc:"The result of M(daytwo.talos.talos_upgrade_plan) or M(daytwo.talos.talos_reboot_plan)."`
	TaskResults []any          `option:"task_results" doc:"The results of the tasks that followed it, in order."`
	Failure     map[string]any `option:"failure" doc:"The result of the task that failed, if one did."`
	Dest        string         `option:"dest" path:"true" doc:"Where to write the report, without an extension. C(.json) and C(.html) are added. Check mode writes nothing."`
}

type rollReportResult struct {
	Table []string         `json:"table" doc:"The summary as lines of text."`
	Stats rollreport.Stats `json:"stats" doc:"The summary as data."`
}

var _ = register(ansible.Module[rollReportOptions, rollReportResult]{
	Name:    "roll_report",
	Summary: "Sum up a rolling upgrade or reboot",
	Description: []string{
		"Turns a plan and the results of its waves into a table, statistics, and a report with a timeline per node. The rolling roles end with it.",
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
	Run: func(_ context.Context, call *ansible.Call, opts *rollReportOptions, result *rollReportResult) error {
		run := rollreport.Run{
			Operation: opts.Operation, Cluster: opts.Cluster, Check: call.Check,
			Started: time.Time(opts.Started).UTC(), Ended: time.Now().UTC().Truncate(time.Millisecond),
		}

		err := errors.Join(recast(opts.Plan, &run.Plan), recast(opts.TaskResults, &run.Results))
		if len(opts.Failure) > 0 {
			err = errors.Join(err, recast(opts.Failure, &run.Failure))
		}

		if err != nil {
			return finding.Failf(finding.InvalidArgument, "plan, task_results and failure must be registered results: %w", err)
		}

		report := rollreport.Build(run)
		result.Table, result.Stats = report.Table(), report.Stats()
		call.Summarize("%s", report.Message())

		if opts.Dest == "" || call.Check {
			return nil
		}

		return report.Write(opts.Dest)
	},
})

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
