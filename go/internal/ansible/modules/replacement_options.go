package modules

import (
	"context"
	"fmt"
	"os"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/tfplan"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/ops/replacement"
)

// terraformOptions say how OpenTofu or Terraform makes a machine anew.
type terraformOptions struct {
	TerraformDir     string   `option:"terraform_dir" path:"true" file:"folder" added:"0.2.0" doc:"The initialised OpenTofu or Terraform folder that makes the machine. The program gets the task's environment, and its output is never shown."`
	TerraformBinary  string   `option:"terraform_binary" default:"tofu" added:"0.2.0" doc:"The program to run there."`
	TerraformReplace []any    `option:"terraform_replace" added:"0.2.0" doc:"The address of the machine's resource, or a list of addresses."`
	TerraformAllow   []string `option:"terraform_allow" added:"0.2.0" doc:"Further addresses that the plan may touch, as in M(daytwo.talos.terraform_plan_check)."`
	TerraformSecrets []string `option:"terraform_secrets" added:"0.2.0" doc:"Addresses that hold the machine secrets, and must be in the state."`
	TerraformKeep    []string `option:"terraform_keep" default:"name,vm_id,vmid,node_name,target_node" added:"0.2.0" doc:"Attributes that the machine must keep. Their values go into the report."`
	TerraformArgs    []string `option:"terraform_args" added:"0.2.0" doc:"Further arguments for C(plan), such as C(-var-file) or C(-target)."`
}

// workspace is nil if no folder was given.
func (o terraformOptions) workspace(check bool) (*tfplan.Workspace, error) {
	if o.TerraformDir == "" {
		return nil, nil //nolint:nilnil // The caller makes the machine.
	}

	if len(o.TerraformReplace) == 0 {
		return nil, finding.Failf(finding.InvalidArgument, "terraform_dir needs terraform_replace, the address of the machine's resource")
	}

	// The option is no list of words, since the key in an address can hold a comma.
	var replace []string
	for _, address := range o.TerraformReplace {
		replace = append(replace, fmt.Sprint(address))
	}

	// The environment is copied now, since the Kubernetes client adds settings of its own to it.
	workspace, err := tfplan.Workspace{
		Program: o.TerraformBinary, Dir: o.TerraformDir, Args: o.TerraformArgs, Env: os.Environ(),
		Scope: tfplan.Scope{Replace: replace, Allow: o.TerraformAllow, Secrets: o.TerraformSecrets, Keep: o.TerraformKeep},
	}.Resolve()
	if err == nil && !check {
		workspace.DeleteAbandoned()
	}

	return &workspace, err
}

// replacementOptions are what planning a replacement and its steps have in common.
type replacementOptions struct {
	takeOutOptions
	terraformOptions

	Node      string        `option:"node" aliases:"name,nodes" required:"true" doc:"The node's Kubernetes name or address."`
	StartOver bool          `option:"start_over" default:"false" doc:"Take out whatever stands in the node's place now, even a replacement, instead of resuming. The steps after V(take_out) ignore it."`
	MinAge    time.Duration `option:"min_age" default:"1h" doc:"A Ready node that was replaced less than this long ago is left alone, so that a job that is run twice replaces it once."`
}

// withRun completes the request, finds the replacement, and hands it to work.
func (o replacementOptions) withRun(ctx context.Context, call *ansible.Call, request replacement.Options, work func(run *replacement.Run) error) error {
	// The node comes back, so pods with nowhere else to go may wait for it.
	takeOut, err := o.takeOut(call, replacement.Kind, forecast.Reboot)
	if err != nil {
		return err
	}

	takeOut.StopAfterDrain = request.StopAfterDrain
	request.Options, request.Node, request.StartOver, request.MinAge = takeOut, o.Node, o.StartOver, o.MinAge

	if request.Terraform, err = o.workspace(call.Check); err != nil {
		return err
	}

	connected, err := o.connect(call)
	if err != nil {
		return err
	}

	defer connected.Close()

	run, err := replacement.Open(ctx, connected, call.Tracker, request)
	if err != nil {
		return err
	}

	err = work(run)
	call.Summarize("%s", run.Summary())

	return err
}
