package modules

import (
	"context"
	"crypto/sha256"
	"fmt"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/client/tfplan"
)

type planCheckOptions struct {
	ansible.PolicyOptions

	PlanJSON string   `option:"plan_json" required:"true" path:"true" file:"text" doc:"Path of a file that holds the output of C(tofu show -json PLAN) or C(terraform show -json PLAN)."`
	Replace  []string `option:"replace" required:"true" doc:"The resource addresses that the plan must replace, as C(state list) prints them."`
	Allow    []string `option:"allow" doc:"Further addresses that the plan may touch in any way, such as the resource that applies the node's config. V(*) stands for any text."`
	Secrets  []string `option:"secrets" doc:"Addresses that hold the machine secrets. They must be in the state, and untouched. A resource with C(machine_secrets) in its type or name is protected without being listed."`
	Keep     []string `option:"keep" default:"name,vm_id,vmid,node_name,target_node" doc:"Attributes that a replaced resource must keep, where it has them. A nested one is written as V(disk.0.datastore_id). Their values are returned, unless the plan marks them as sensitive."`
}

type planCheckResult struct {
	Changes []tfplan.Change `json:"changes" doc:"All that the plan would do."`
	SHA256  string          `json:"sha256" doc:"The digest of O(plan_json), for the record."`
}

var _ = register(ansible.Module[planCheckOptions, planCheckResult]{
	Name:    "terraform_plan_check",
	Summary: "Check that a saved OpenTofu or Terraform plan replaces only what it should",
	Description: []string{
		"Fails unless the plan replaces every address in O(replace), and touches nothing else but those in O(allow).",
		"A change to the machine secrets always fails, whatever O(allow) and O(accept) say.",
		"It runs no program and contacts nothing. Apply the same saved plan afterwards, since a new one may differ.",
	},
	Notes:    []string{"The JSON form of a plan holds the state's secrets in clear text. Keep it in a private folder, and delete it afterwards."},
	ReadOnly: true,
	Examples: `
- name: Check that only the VM of w2 and its config are replaced
  daytwo.talos.terraform_plan_check:
    plan_json: /run/user/1000/replace.json
    replace:
      - proxmox_virtual_environment_vm.node["w2"]
    allow:
      - talos_machine_configuration_apply.node["w2"]
`,
	Run: func(_ context.Context, call *ansible.Call, opts *planCheckOptions, result *planCheckResult) error {
		file, err := text.ReadFile(opts.PlanJSON, text.TerraformPlan)
		if err != nil {
			return finding.Failf(finding.InvalidArgument, "plan_json: %w", err)
		}

		plan, err := tfplan.Parse(file.Text)
		if err != nil {
			return finding.Failf(finding.InvalidArgument, "plan_json: %s cannot be checked: %w", opts.PlanJSON, err)
		}

		changes, findings := plan.Check(tfplan.Scope{Replace: opts.Replace, Allow: opts.Allow, Secrets: opts.Secrets, Keep: opts.Keep})
		result.Changes, result.SHA256 = changes, fmt.Sprintf("%x", sha256.Sum256(file.Raw))

		call.Summarize("The plan replaces %s, and touches %d resources in all.", finding.Names(opts.Replace), len(changes))

		return call.Tracker.Judge("The plan must not be applied.", findings...)
	},
})
