package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/maintenance/wave"
	"daytwo.talos/internal/ops/route"
)

type clusterPlanOptions struct {
	talosAccess
	ansible.PolicyOptions
	routeGoalOptions

	Skip       []string            `option:"skip" doc:"Workers to leave on their versions, by address or name."`
	Order      []string            `option:"order" doc:"Node names in an order to keep to in the first pass of Talos, as an earlier plan showed it."`
	Talos      clusterTalosOptions `option:"talos" doc:"How Talos is upgraded, as in M(daytwo.talos.talos_upgrade_plan)."`
	Kubernetes clusterK8sOptions   `option:"kubernetes" doc:"How Kubernetes is upgraded, as in M(daytwo.talos.talos_k8s_upgrade_plan)."`
	Timeout    time.Duration       `option:"timeout" default:"30m" doc:"How long the whole task may take. It waits only for nodes that an earlier run left rebooting."`
}

type clusterTalosOptions struct {
	installerOptions
	upgradeAPIOptions
	evacuationOptions

	BatchSize wave.Size `option:"batch_size" default:"1" doc:"The most workers in one wave, as a count or a percentage, or V(auto)."`
	Canary    bool      `option:"canary" default:"true" doc:"Whether the first worker goes alone."`
}

type clusterK8sOptions struct {
	k8sGoalOptions

	// It hides the required option of the same name.
	Version version.Version `option:"version" doc:"Passed over, since the route names the versions."`
	Timeout time.Duration   `option:"timeout" doc:"Passed over, since it bounds the upgrade and not its plan."`
}

var _ = register(ansible.Module[clusterPlanOptions, k8sPlanResult]{
	Name:    "talos_upgrade_cluster_plan",
	Summary: "Plan an upgrade of Talos and Kubernetes together, wave by wave",
	Description: []string{
		"Follows the route of M(daytwo.talos.talos_upgrade_route), and returns each of its hops as a pass. The role C(upgrade_cluster) runs the result.",
		"It fails on a blocker. It changes nothing in the cluster.",
	},
	Added:    release020,
	ReadOnly: true,
	Examples: `
- name: Plan the way
  daytwo.talos.talos_upgrade_cluster_plan:
    talos_version: v1.12.6
    kubernetes_version: v1.34.3
    talos:
      batch_size: 2
  register: plan
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *clusterPlanOptions, result *k8sPlanResult) error {
		work := route.Work{
			Options:   route.Options{Skip: opts.Skip, NoWait: call.Check, RebootTimeout: opts.Talos.RebootTimeout},
			Shape:     wave.Options{Size: opts.Talos.BatchSize, Canary: opts.Talos.Canary, Order: opts.Order},
			Lifecycle: opts.Talos.lifecycle(),
		}

		var err error

		if work.Maintenance, err = opts.Talos.maintenance(call, "an upgrade"); err != nil {
			return err
		}

		if work.Kubernetes, err = opts.Kubernetes.work(call, opts.Skip); err != nil {
			return err
		}

		connected, all, err := opts.connectTo(ctx, call, nil)
		if err != nil {
			return err
		}

		defer connected.Close()

		if work.Talos, err = opts.Talos.request(call, all); err != nil {
			return err
		}

		planned, err := route.Preview(ctx, connected, call.Tracker, opts.goal(), work)
		*result = k8sPlanResult{Plan: planned.Plan, From: planned.KubernetesFrom, Version: opts.KubernetesVersion.String(), UpToDate: !planned.MovesKubernetes}
		call.Summarize("Waves to Talos %s with Kubernetes %s: %d.", opts.TalosVersion, opts.KubernetesVersion, planned.Waves)

		return err
	},
})
