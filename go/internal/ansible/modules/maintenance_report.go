package modules

import (
	"context"
	"errors"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/ops/checkreport"
)

type maintenanceReportOptions struct {
	Cluster  string         `option:"cluster" doc:"The name of the cluster, for the title."`
	Forecast map[string]any `option:"forecast" required:"true" doc:"The result of M(daytwo.talos.k8s_drain_forecast)."`
	Info     map[string]any `option:"info" doc:"The result of M(daytwo.talos.talos_info)."`
	Health   map[string]any `option:"health" doc:"The result of M(daytwo.talos.talos_health)."`
	Dest     string         `option:"dest" path:"true" doc:"Where to write the report, without an extension. C(.json) and C(.html) are added. Check mode writes nothing."`
}

type maintenanceReportResult struct {
	Ready    bool              `json:"ready" doc:"Whether there is no blocker."`
	Blockers []finding.Finding `json:"blockers" doc:"The blockers among all the findings."`
	Table    []string          `json:"table" doc:"The report as lines of text."`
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

		err := errors.Join(recast(opts.Forecast, &results.Forecast), recast(opts.Info, &results.Info), recast(opts.Health, &results.Health))
		if err != nil {
			return finding.Failf(finding.InvalidArgument, "forecast, info and health must be registered results: %w", err)
		}

		if err := results.Validate(); err != nil {
			return err
		}

		report := checkreport.Build(opts.Cluster, time.Now().UTC().Truncate(time.Second), results)
		result.Ready, result.Blockers, result.Table = report.Ready, finding.Blockers(report.Findings), report.Table()

		if call.Summarize("%s", report.Verdict()); !report.Ready {
			call.Summarize("%s\n%s", report.Verdict(), finding.Describe(result.Blockers))
		}

		if opts.Dest == "" || call.Check {
			return nil
		}

		return report.Write(opts.Dest)
	},
})
