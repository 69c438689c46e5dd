package modules

import (
	"context"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance"
)

type rebootPlanOptions struct {
	planOptions

	Resume bool `option:"resume" default:"true" doc:"Whether to leave out the nodes that an unfinished rolling reboot has done."`
}

var _ = register(ansible.Module[rebootPlanOptions, maintenance.Plan]{
	Name:    "talos_reboot_plan",
	Summary: "Plan the reboot of a whole Talos cluster",
	Description: []string{
		"Works out the waves, and reports every finding of the whole roll, the drain forecast included.",
		"It fails on a blocker, and returns the plan even then. It changes nothing.",
	},
	ReadOnly: true,
	Examples: `
- name: Plan a reboot of one zone
  daytwo.talos.talos_reboot_plan:
    selector: topology.kubernetes.io/zone=a
  register: plan
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *rebootPlanOptions, result *maintenance.Plan) error {
		return opts.preview(ctx, call, "a reboot", result,
			func(connected *cluster.Cluster, _ []cluster.Member, session *maintenance.Options) (maintenance.RollPlanner, error) {
				session.Operation, session.Resume = maintenance.RollingReboot, opts.Resume

				return func(ctx context.Context, subjects []maintenance.Subject) ([]maintenance.PassTasks, []finding.Finding, error) {
					tasks, findings, err := maintenance.PlanReboot(connected, false, nil)(ctx, subjects)

					return []maintenance.PassTasks{{Tasks: tasks}}, findings, err
				}, nil
			})
	},
})
