package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/ops/removal"
)

// takeOutOptions are those of a node that leaves the cluster, reachable or not.
type takeOutOptions struct {
	wipeOptions
	takeOutChoices
}

type takeOutChoices struct {
	MemberID any    `option:"member_id" doc:"The etcd member ID of a control plane node that does not answer, in quotes. Without it, such a node is refused and its ID is shown."`
	Wipe     string `option:"wipe" default:"state_and_ephemeral" choices:"state_and_ephemeral,system_disk" doc:"V(state_and_ephemeral) wipes the data and the config, and keeps Talos. V(system_disk) wipes Talos as well."`
	Reboot   bool   `option:"reboot" default:"false" doc:"Whether the machine restarts after the wipe, instead of powering off. A machine whose platform supplies its config would then join again."`
}

func (o takeOutOptions) takeOut(call *ansible.Call, purpose string, drainFor forecast.Purpose) (removal.Options, error) {
	opts, err := o.removal(call, purpose, drainFor, o.Wipe, o.Reboot)
	if err != nil {
		return opts, err
	}

	opts.DeleteNode = true
	opts.MemberID, err = parseMemberID("member_id", o.MemberID)

	return opts, err
}

type removeNodeOptions struct {
	takeOutOptions

	Nodes     []string      `option:"nodes" aliases:"node" required:"true" doc:"Addresses or Kubernetes names of the nodes. All are checked first, then removed one at a time."`
	DrainOnly bool          `option:"drain_only" default:"false" added:"0.2.0" doc:"Make every check and drain the nodes, then stop. The same task without it goes on from there."`
	Timeout   time.Duration `option:"timeout" default:"2h" doc:"How long the whole task may take."`
}

var _ = register(ansible.Module[removeNodeOptions, removal.Result]{
	Name:    "talos_remove_node",
	Summary: "Take nodes out of a Talos cluster for good",
	Description: []string{
		"Under the cluster's lock, it drains each node, takes it out of etcd, wipes it, and deletes its Node. A rerun does what is left.",
		"If the drain of a Ready node fails, the node is left intact. If that of a node that is not Ready fails, the task warns and goes on, " +
			"after two minutes at most, since its pods cannot stop. " +
			"A volume with its only copy on the node stops both.",
		"A machine that does not answer is not wiped. It is removed only if its kubelet is silent too, and its etcd member only by O(member_id).",
	},
	Diff: true,
	Examples: `
- name: Scale down by one worker
  daytwo.talos.talos_remove_node:
    nodes: w3

- name: Remove a control plane node that has died
  daytwo.talos.talos_remove_node:
    nodes: cp3
    member_id: "8e9e05c52164694d"
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *removeNodeOptions, result *removal.Result) error {
		request, err := opts.takeOut(call, "remove_node", forecast.Removal)
		if err != nil {
			return err
		}

		request.StopAfterDrain = opts.DrainOnly

		return opts.run(ctx, call, opts.Nodes, request, result)
	},
})
