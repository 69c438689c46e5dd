package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/ops/k8supgrade"
	"daytwo.talos/internal/ops/route"
)

// routeGoalOptions say where a route ends, and by which versions.
type routeGoalOptions struct {
	TalosVersion      version.Version   `option:"talos_version" required:"true" doc:"The Talos version to end on."`
	KubernetesVersion version.Version   `option:"kubernetes_version" required:"true" doc:"The Kubernetes version to end on."`
	TalosVia          []version.Version `option:"talos_via" doc:"The Talos versions to pass through, as C(via) of M(daytwo.talos.talos_upgrade_plan)."`
	KubernetesVia     []version.Version `option:"kubernetes_via" doc:"The Kubernetes versions to pass through, as C(via) of M(daytwo.talos.talos_k8s_upgrade)."`
}

func (o routeGoalOptions) goal() route.Goal {
	return route.Goal{Talos: o.TalosVersion, TalosVia: o.TalosVia, Kubernetes: k8supgrade.Goal{Version: o.KubernetesVersion, Via: o.KubernetesVia}}
}

type upgradeRouteOptions struct {
	talosAccess
	ansible.PolicyOptions
	routeGoalOptions

	Image   string        `option:"image" doc:"An installer image for every node. Each leg of Talos returns it with the tag of that leg's version."`
	Skip    []string      `option:"skip" doc:"Workers to leave on their versions, by address or name."`
	Timeout time.Duration `option:"timeout" default:"30m" doc:"How long the whole task may take. It waits only for nodes that an earlier run left in flight."`
}

var _ = register(ansible.Module[upgradeRouteOptions, route.Route]{
	Name:    "talos_upgrade_route",
	Summary: "Plan the way to a Talos and a Kubernetes version together",
	Description: []string{
		"Orders the Talos and Kubernetes minors so that each node's Talos supports the running Kubernetes at every moment. M(daytwo.talos.talos_upgrade_cluster_plan) turns it into waves.",
		"It also looks for flags and APIs in use that any Kubernetes version on the way removes. It changes nothing, and needs the role C(os:admin).",
	},
	ReadOnly: true,
	Examples: `
- name: Plan the route
  daytwo.talos.talos_upgrade_route:
    talos_version: v1.12.6
    kubernetes_version: v1.35.2
  register: route

- name: Show it
  ansible.builtin.debug:
    var: route.table
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *upgradeRouteOptions, result *route.Route) error {
		connected, err := opts.connect(call)
		if err != nil {
			return err
		}

		defer connected.Close()

		goal := opts.goal()
		goal.Image = opts.Image

		*result, err = route.Find(ctx, connected, call.Tracker, goal, route.Options{Skip: opts.Skip, NoWait: call.Check})
		call.Summarize("Hops to Talos %s with Kubernetes %s: %d.", opts.TalosVersion, opts.KubernetesVersion, len(result.Hops))

		return err
	},
})
