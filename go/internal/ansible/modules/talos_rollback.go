package modules

import (
	"context"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/upgrade"
)

type rollbackOptions struct {
	runOptions

	FromVersion version.Version `option:"from_version" aliases:"from" required:"true" doc:"The version to leave. A node on any other is left alone, which makes the task safe to repeat."`
}

var _ = register(ansible.Module[rollbackOptions, maintenance.Result]{
	Name:    "talos_rollback",
	Summary: "Boot Talos nodes back into their previous image",
	Description: []string{
		"Takes the lock, guards quorum, drains, switches to the node's other boot entry, and waits for it to be Ready on another version.",
		"The node's Talos API must answer, but the node need not be ready. Its config and data stay as they are.",
	},
	Notes: []string{
		"Talos does not tell which version the other boot entry holds. It is known only if M(daytwo.talos.talos_upgrade) made the last upgrade.",
		"A control plane node is refused with V(etcd_downgrade) if it would, or for all that is known might, get an older etcd minor than the cluster's.",
	},
	Diff: true,
	Examples: `
- name: Take a node off a bad release
  daytwo.talos.talos_rollback:
    nodes: w1
    from_version: v1.9.6
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *rollbackOptions, result *maintenance.Result) error {
		return opts.run(ctx, call, "talos_rollback", result,
			func(connected *cluster.Cluster, targets []cluster.Member, session *maintenance.Options) (maintenance.Planner, error) {
				session.Repair = cluster.Names(targets)

				return upgrade.PlanRollback(connected, opts.FromVersion), nil
			})
	},
})
