package modules

import (
	"context"
	"errors"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/ops/checkreport"
)

type maintenanceReportOptions struct {
	ansible.PolicyOptions `added:"0.2.0"`

	Cluster  string         `option:"cluster" doc:"The name of the cluster, for the title."`
	Forecast map[string]any `option:"forecast" required:"true" doc:"The result of M(daytwo.talos.k8s_drain_forecast)."`
	Info     map[string]any `option:"info" doc:"The result of M(daytwo.talos.talos_info)."`
	Health   map[string]any `option:"health" doc:"The result of M(daytwo.talos.talos_health)."`
	Status   map[string]any `option:"status" added:"0.2.0" doc:"The result of M(daytwo.talos.talos_status), for etcd and for an operation that is half done."`
	Dest     string         `option:"dest" path:"true" doc:"Where to write the report, as for M(daytwo.talos.roll_report). Check mode writes nothing."`
}

type maintenanceReportResult struct {
	Ready    bool              `json:"ready" doc:"Whether there is no blocker."`
	Blockers []finding.Finding `json:"blockers" doc:"The blockers among all the findings."`
	Table    []string          `json:"table" doc:"The report as lines of text."`
	Files    report.Files      `json:"files" doc:"Where the report was written."`
}

var _ = register(ansible.Module[maintenanceReportOptions, maintenanceReportResult]{
	Name:    "maintenance_report",
	Summary: "Sum up whether a cluster is ready for maintenance",
	Description: []string{
		"Joins versions, health and drain forecasts into a table, and a report with a grid of workloads by nodes. The role C(maintenance_check) ends with it.",
		"A result that is a failure counts as a blocker. A blocker does not fail the task, and a report is not a change.",
	},
	Examples: `
- name: Write a report
  daytwo.talos.maintenance_report:
    forecast: "{{ outlook }}"
    dest: reports/check
`,
	Run: func(_ context.Context, call *ansible.Call, opts *maintenanceReportOptions, result *maintenanceReportResult) error {
		var results checkreport.Results

		err := errors.Join(
			recast(opts.Forecast, &results.Forecast), recast(opts.Info, &results.Info), recast(opts.Health, &results.Health), recast(opts.Status, &results.Status))
		if err != nil {
			return finding.Failf(finding.InvalidArgument, "forecast, info, health and status must be registered results: %w", err)
		}

		if err := results.Validate(); err != nil {
			return err
		}

		built := checkreport.Build(opts.Cluster, time.Now().UTC().Truncate(time.Second), results, call.Tracker.Policy)

		if opts.Dest != "" && !call.Check {
			result.Files, err = built.Save(opts.Dest)
		}

		result.Ready, result.Blockers, result.Table = built.Ready, finding.Blockers(built.Findings), built.Table(result.Files.HTML)

		if call.Summarize("%s", built.Verdict()); !built.Ready {
			call.Summarize("%s\n%s", built.Verdict(), finding.Describe(result.Blockers))
		}

		return err
	},
})
