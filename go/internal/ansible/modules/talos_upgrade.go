package modules

import (
	"context"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/parallel"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/upgrade"
)

type upgradeAPIOptions struct {
	API string `option:"api" added:"0.2.0" default:"auto" choices:"auto,lifecycle" doc:"V(auto) uses the old Upgrade call before Talos 1.18, which is to remove it. V(lifecycle) uses LifecycleService on each node of 1.13 or later: it installs while the drained node runs, and then reboots it."`
}

func (o upgradeAPIOptions) lifecycle() bool { return o.API == "lifecycle" }

type upgradeOptions struct {
	runOptions
	installerOptions
	upgradeAPIOptions
	rebootModeOptions

	Stage *bool `option:"stage" doc:"Install early in an extra boot, for a node on which open files make the ordinary upgrade fail. By default only a one-node cluster with a disruption budget is staged, which spares it five minutes in Talos's own drain. A node whose config has C(UnattendedInstallConfig) cannot be staged."`

	PullAhead map[string]string `option:"pull_ahead" added:"0.2.0" doc:"By node name, installer images for other nodes to pull meanwhile, so that their turn starts sooner. A failure there is left to that turn."`

	UpdateInstallImage bool `option:"update_install_image" default:"false" doc:"Afterwards, set the install image in each node's config to the installer that it now runs, also on nodes that needed no upgrade. A config that names none is left alone."`
}

var _ = register(ansible.Module[upgradeOptions, maintenance.Result]{
	Name:    "talos_upgrade",
	Summary: "Upgrade Talos on nodes, safely",
	Description: []string{
		"Changes nothing on a node that has the version and the schematic already.",
		"Before any cordon it checks the version path, the running Kubernetes version and etcd's quorum, and has the node pull the image. " +
			"It then drains the node, upgrades it, and waits for a new boot with the wanted version and extensions and a Ready Node.",
		"It holds the cluster's lock, so it is safe to run on many hosts at once. If it is killed, run it again.",
		"It needs the role C(os:admin). For several minors, or a whole cluster with health gates, use the role C(rolling_upgrade).",
	},
	Diff: true,
	Examples: `
- name: Upgrade one node, keeping its extensions
  daytwo.talos.talos_upgrade:
    nodes: 192.0.2.10
    version: v1.9.6

- name: Move two workers to another schematic, from a mirror
  daytwo.talos.talos_upgrade:
    nodes: [w1, w2]
    version: v1.9.6
    schematic: ce4c980550dd2ab1b17bbf2b08801c7eb59418eafe8f279833297925d67c7515
    factory: registry.example:5000
    batch_size: 1
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *upgradeOptions, result *maintenance.Result) error {
		// A request that makes no sense fails before anything is dialled.
		if err := opts.check(); err != nil {
			return err
		}

		var (
			planner upgrade.Planner
			members []cluster.Member
		)

		pulling, stopPulling := context.WithCancel(ctx)
		defer stopPulling()

		err := opts.run(ctx, call, "talos_upgrade", result,
			func(connected *cluster.Cluster, targets []cluster.Member, _ *maintenance.Options) (maintenance.Planner, error) {
				known := targets

				if opts.namesNodes() {
					all, err := connected.Members(ctx)
					if err != nil {
						return nil, err
					}

					known = append(all, targets...)
				}

				goal, err := opts.goal(call, known, nil)
				planner = upgrade.Planner{Cluster: connected, Tracker: call.Tracker, Goal: goal, Stage: opts.Stage, PowerCycle: opts.powerCycle(), Lifecycle: opts.lifecycle()}
				members = targets

				if len(opts.PullAhead) > 0 && !call.Check && err == nil {
					parallel.Go(pulling, func() { upgrade.PullAhead(pulling, connected, targets, opts.PullAhead) })
				}

				return planner.Step, err
			})
		if err != nil || !opts.UpdateInstallImage || opts.DrainOnly {
			return err
		}

		defer planner.Cluster.Close()

		return planner.UpdateInstallImages(ctx, members, call.Check)
	},
})
