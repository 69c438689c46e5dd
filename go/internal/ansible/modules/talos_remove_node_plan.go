package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/removal"
)

type removeNodePlanOptions struct {
	takeOutOptions

	Nodes   []string      `option:"nodes" aliases:"node" required:"true" doc:"Addresses or Kubernetes names of the nodes."`
	Order   []string      `option:"order" doc:"Node names in the order of an earlier plan, which this one keeps."`
	Timeout time.Duration `option:"timeout" default:"2h" doc:"How long the whole task may take."`
}

var _ = register(ansible.Module[removeNodePlanOptions, removal.Plan]{
	Name:    "talos_remove_node_plan",
	Summary: "Plan the removal of nodes from a Talos cluster",
	Description: []string{
		"Makes the checks of M(daytwo.talos.talos_remove_node), whose options it takes, and returns one wave for each node. " +
			"Each node is judged on the etcd that those before it would leave.",
		"It fails on a blocker, and returns the plan even then. It changes nothing, and takes no lock.",
	},
	Added:    release020,
	ReadOnly: true,
	Examples: `
- name: See whether two workers could go
  daytwo.talos.talos_remove_node_plan:
    nodes: [w3, w4]
  register: plan
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *removeNodePlanOptions, result *removal.Plan) error {
		request, err := opts.takeOut(call, removal.Kind, forecast.Removal)
		if err != nil {
			return err
		}

		connected, err := opts.connect(call)
		if err != nil {
			return err
		}

		defer connected.Close()

		*result, err = removal.Preview(ctx, connected, call.Tracker, opts.Nodes, opts.Order, request)
		call.Summarize("%s", maintenance.Result{Nodes: result.Nodes}.Summary())

		return err
	},
})
