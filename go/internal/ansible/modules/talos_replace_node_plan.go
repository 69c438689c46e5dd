package modules

import (
	"context"
	"os"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/config/validate"
	"daytwo.talos/internal/ops/replacement"
)

type replaceNodePlanOptions struct {
	replacementOptions
	configSource

	Tasks   string        `option:"tasks" path:"true" file:"tasks" doc:"The task file that is to make the machine anew. Give this or O(terraform_dir)."`
	Order   []string      `option:"order" doc:"Accepted as in every planner. One node has only one order."`
	Timeout time.Duration `option:"timeout" default:"2h" doc:"How long the whole task may take."`
}

type replaceNodePlanResult struct {
	replacement.Plan

	HasConfig bool `json:"has_config" doc:"Whether a config was given for a machine that comes up in maintenance mode."`
}

func (o replaceNodePlanOptions) checkMeans() error {
	if (o.TerraformDir == "") == (o.Tasks == "") {
		return finding.Failf(finding.InvalidArgument,
			"give terraform_dir with terraform_replace, or else a task file as tasks (replace_node_tasks in the role). Nothing was changed")
	}

	if info, err := os.Stat(o.Tasks); o.Tasks != "" && (err != nil || info.IsDir()) {
		return finding.Failf(finding.InvalidArgument, "tasks: %s is not a file. Nothing was changed", o.Tasks)
	}

	return nil
}

func (o replaceNodePlanOptions) checkConfig(call *ansible.Call) (given bool, err error) {
	config, err := o.load(call)
	if err != nil || config == nil {
		return false, err
	}

	// The machine itself checks what depends on its platform.
	request := validate.Options{Platform: "cloud"}
	if len(o.Patches) == 0 {
		request.File = o.Src
	}

	return true, call.Tracker.Judge("The config for the new machine is not valid.", validate.Check(config, request).Findings...)
}

var _ = register(ansible.Module[replaceNodePlanOptions, replaceNodePlanResult]{
	Name:    "talos_replace_node_plan",
	Summary: "Plan the replacement of a Talos node",
	Description: []string{
		"Checks the other nodes, quorum, local data, the drain and the new machine's config, and says which steps of M(daytwo.talos.talos_replace_node) are left.",
		"With O(terraform_dir), it makes and checks a trial plan while the old node is still in the cluster.",
		"It fails on a blocker, and returns the plan even then. It changes nothing, and takes no lock.",
	},
	Added:    release020,
	ReadOnly: true,
	Examples: `
- name: See whether w2 could be replaced now
  daytwo.talos.talos_replace_node_plan:
    node: w2
    terraform_dir: /srv/infra/terraform
    terraform_replace: proxmox_virtual_environment_vm.node["w2"]
  register: plan
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *replaceNodePlanOptions, result *replaceNodePlanResult) (err error) {
		if err := opts.checkMeans(); err != nil {
			return err
		}

		if result.HasConfig, err = opts.checkConfig(call); err != nil {
			return err
		}

		return opts.withRun(ctx, call, replacement.Options{NoConfig: !result.HasConfig}, func(run *replacement.Run) (err error) {
			result.Plan, err = run.Plan(ctx)

			return err
		})
	},
})
