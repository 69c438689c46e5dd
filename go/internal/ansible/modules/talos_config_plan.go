package modules

import (
	"context"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/configure"
)

type configPlanOptions struct {
	planOptions
	configChangeOptions

	CanaryNode string `option:"canary_node" doc:"The node to change first, by name or address. The default is the first worker that needs a change."`
}

var _ = register(ansible.Module[configPlanOptions, maintenance.Plan]{
	Name:    "talos_config_plan",
	Summary: "Plan a change of config for a whole Talos cluster",
	Description: []string{
		"Gives each node its config and patches, has the node judge them, and works out the waves: a node that an earlier run left unfinished, " +
			"the canary, the control plane with the etcd leader last, and the workers by zone.",
		"The plan says which nodes will reboot, and has the quorum findings and the drain forecast for those. With C(--diff) it shows each change, with secrets masked.",
		"It fails on a blocker, and returns the plan even then. It changes nothing. M(daytwo.talos.talos_config) takes the same options for a wave.",
	},
	Added:    release020,
	Notes:    []string{"Needs the role C(os:admin)."},
	ReadOnly: true,
	Diff:     true,
	Examples: `
- name: See which nodes the configs in Git would reboot
  daytwo.talos.talos_config_plan:
    controlplane: talos/controlplane.yaml
    worker: talos/worker.yaml
    node_patches:
      w1: [talos/w1.yaml]
  register: plan
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *configPlanOptions, result *maintenance.Plan) error {
		request, err := opts.change(nil, true)

		switch {
		case err != nil:
			return err
		case request.Layers.IsEmpty():
			return finding.Failf(finding.InvalidArgument, "There is nothing to apply. Set controlplane, worker, or some patches")
		case request.Mode == configure.Try:
			return finding.Failf(finding.InvalidArgument, "mode: try is for talos_config, since each node would revert while the next is changed")
		}

		if err := configure.CheckBackupDir(request.BackupDir); err != nil {
			return err
		}

		var roll *configure.Roll

		err = opts.preview(ctx, call, "a change of config", result,
			func(connected *cluster.Cluster, all []cluster.Member, session *maintenance.Options) (_ maintenance.RollPlanner, err error) {
				roll, err = configure.NewRoll(ctx, connected, call.Tracker, all, request, session, opts.CanaryNode, opts.Canary)

				return roll.Plan, err
			})

		if roll != nil {
			roll.MarkCanaries(result)
			addConfigDiffs(call, roll.Outcomes)
		}

		return err
	},
})
