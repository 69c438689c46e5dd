package modules

import (
	"context"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/upgrade"
)

type upgradePlanOptions struct {
	planOptions
	installerOptions
	upgradeAPIOptions

	Via []version.Version `option:"via" doc:"The versions to pass through, one for each minor on the way. The default is the last patch of each that this release knows. One of the starting minor is a hop too."`
}

var _ = register(ansible.Module[upgradePlanOptions, maintenance.Plan]{
	Name:    "talos_upgrade_plan",
	Summary: "Plan the upgrade of a whole Talos cluster",
	Description: []string{
		"Works out the hops through each minor, each node's installer and the waves, and reports every finding of the whole roll, the drain forecast included.",
		"It fails on a blocker, and returns the plan even then. It changes nothing in the cluster. Outside check mode, it posts the schematics of O(extensions) to the factory, so that the nodes can pull them.",
	},
	ReadOnly: true,
	Examples: `
- name: Plan an upgrade in batches of a quarter
  daytwo.talos.talos_upgrade_plan:
    version: v1.11.6
    batch_size: 25%
    skip_selector: pool=gpu
  register: plan

- name: Show it
  ansible.builtin.debug:
    var: plan.table
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *upgradePlanOptions, result *maintenance.Plan) error {
		if err := opts.check(); err != nil {
			return err
		}

		return opts.preview(ctx, call, "an upgrade", result,
			func(connected *cluster.Cluster, all []cluster.Member, session *maintenance.Options) (maintenance.RollPlanner, error) {
				session.Operation = upgrade.Kind
				goal, err := opts.goal(call, all, opts.Via)

				return upgrade.Planner{Cluster: connected, Tracker: call.Tracker, Goal: goal, Stage: new(false), Lifecycle: opts.lifecycle()}.Roll, err
			})
	},
})
