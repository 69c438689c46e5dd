package modules

import (
	"context"
	"errors"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
)

type infoOptions struct {
	talosAccess
	ansible.PolicyOptions

	Nodes   []string      `option:"nodes" aliases:"node" doc:"Addresses or Kubernetes names of the nodes. The default is every node of the cluster."`
	Timeout time.Duration `option:"timeout" default:"2m" doc:"How long the whole task may take."`
}

type infoResult struct {
	Nodes []cluster.Description `json:"nodes" doc:"One entry per node, the control plane first unless O(nodes) gives an order."`
}

var _ = register(ansible.Module[infoOptions, infoResult]{
	Name:    "talos_info",
	Summary: "Describe the nodes of a Talos cluster",
	Description: []string{
		"Reads what each node runs and how it is doing. The role C(os:reader) is enough, except for the boot ID.",
		"A node that does not answer is listed with a warning. The task fails only if none answers.",
	},
	ReadOnly: true,
	Examples: `
- name: Describe every node
  daytwo.talos.talos_info:
    talosconfig: ~/.talos/config
  register: cluster

- name: Show their versions
  ansible.builtin.debug:
    msg: "{{ cluster.nodes | items2dict(key_name='name', value_name='version') }}"
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *infoOptions, result *infoResult) error {
		opts.reportOnly()

		connected, members, err := opts.connectTo(ctx, call, opts.Nodes)
		if err != nil {
			return err
		}

		defer connected.Close()

		var (
			silent   []finding.Finding
			failures []error
		)

		for _, node := range connected.InspectAll(ctx, members) {
			if node.Err != nil {
				silent, failures = append(silent, node.Unreachable(finding.Warning)), append(failures, node.Err)
			}

			result.Nodes = append(result.Nodes, cluster.Describe(node))
		}

		if len(failures) == len(members) {
			return errors.Join(failures...)
		}

		connected.AddServices(ctx, result.Nodes)
		call.Summarize("%d of %d nodes answered.", len(members)-len(failures), len(members))

		return call.Tracker.Judge("Not every node answered.", silent...)
	},
})
