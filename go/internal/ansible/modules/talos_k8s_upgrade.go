package modules

import (
	"cmp"
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster/manifests"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/k8s/gate"
	"daytwo.talos/internal/maintenance/wave"
	"daytwo.talos/internal/ops/k8supgrade"
)

// k8sGoalOptions is what planning a Kubernetes upgrade and doing it have in common.
type k8sGoalOptions struct {
	drainOptions

	Version version.Version   `option:"version" aliases:"to" required:"true" doc:"The Kubernetes version to end on, such as V(v1.32.4)."`
	Via     []version.Version `option:"via" doc:"The versions to pass through, one for each minor on the way. The default for each is the newest that a Talos release came with."`
	Pin     bool              `option:"pin" default:"false" doc:"Name the images in a config that leaves them to Talos, even where they need no change. A Talos upgrade then no longer moves Kubernetes."`

	Manifests string   `option:"manifests" default:"talos" choices:"talos,all,none" doc:"Which bootstrap manifests to apply. V(talos) is Talos's own, such as kube-proxy, CoreDNS and Flannel. V(all) adds your inline and extra ones. With V(none), kube-proxy stays on its version."`
	TakeOver  []string `option:"take_over" doc:"Objects to apply even though they are yours or another manager's, named as in V(ConfigMap/kube-system/coredns)."`
	Prune     bool     `option:"prune" default:"false" doc:"Delete what Talos made from a manifest that no longer has it. Namespaces, volumes and CRDs are never deleted."`

	Drain     bool      `option:"drain" default:"false" doc:"Whether to drain a node before its kubelet moves to another minor."`
	Owner     string    `option:"owner" default:"talos_k8s_upgrade" doc:"Whose cordon it is. Only cordons of this owner are ever lifted."`
	BatchSize wave.Size `option:"batch_size" default:"1" doc:"The most workers whose kubelets restart together, as a count or a percentage, or V(auto) for as many as the workloads could do without. The first worker goes alone, and except with V(auto) so does each that is drained."`

	ComponentTimeout time.Duration `option:"component_timeout" default:"5m" doc:"How long one component on one node may take to be Ready on its new version."`
}

type k8sUpgradeOptions struct {
	talosAccess
	ansible.PolicyOptions
	lockOptions
	k8sGoalOptions

	Skip  []string        `option:"skip" doc:"Workers to leave on their version, by address or name."`
	Until version.Version `option:"until" added:"0.2.0" doc:"Stop after the minor of this version. The later ones are still checked, and their images pulled."`

	Gates         []gate.Spec   `option:"gates" doc:"Further conditions, as for M(daytwo.talos.talos_health)."`
	Soak          time.Duration `option:"soak" default:"0" doc:"How long the cluster has to stay healthy after each minor."`
	HealthTimeout time.Duration `option:"health_timeout" default:"10m" doc:"How long each wait for the cluster's health may take."`
	Timeout       time.Duration `option:"timeout" default:"8h" doc:"How long the whole task may take, the wait for the lock included."`
}

// k8sUpgradeResult adds the names that a node has in the result of a Talos upgrade.
type k8sUpgradeResult struct {
	k8supgrade.Result

	Origin string `json:"from" doc:"The same as RV(from_version)."`
	Target string `json:"to" doc:"The same as RV(version)."`
}

var _ = register(ansible.Module[k8sUpgradeOptions, k8sUpgradeResult]{
	Name:    "talos_k8s_upgrade",
	Summary: "Upgrade Kubernetes on a Talos cluster",
	Description: []string{
		"Goes one minor at a time: API servers, controller managers and schedulers node by node, then kube-proxy and the other bootstrap manifests, " +
			"then the kubelets. Each is verified by what really runs. Nothing reboots.",
		"Before the first change it checks Talos's support, version skew, and removed flags and APIs, and pulls every image. " +
			"Only the images' versions change, and a staged config is kept.",
		"It holds the maintenance lock, can be stopped at any point and run again, and changes nothing on a cluster that is up to date.",
	},
	Notes: []string{"It needs the role C(os:admin). Check mode pulls nothing, so it cannot tell that a tag is missing."},
	Diff:  true,
	Examples: `
- name: Upgrade Kubernetes
  daytwo.talos.talos_k8s_upgrade:
    version: v1.32.4

- name: Cross two minors, draining each node and waiting for Longhorn
  daytwo.talos.talos_k8s_upgrade:
    version: v1.34.1
    via: [v1.33.6]
    drain: true
    gates: [longhorn]
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *k8sUpgradeOptions, result *k8sUpgradeResult) error {
		work, err := opts.work(call, opts.Skip)
		if err != nil {
			return err
		}

		work.Until, work.Lock, work.Gates, work.Soak, work.HealthTimeout = opts.Until, opts.lock(""), opts.Gates, opts.Soak, opts.HealthTimeout

		connected, err := opts.connect(call)
		if err != nil {
			return err
		}

		defer connected.Close()

		result.Result, err = k8supgrade.Run(ctx, connected, call.Tracker, work)
		result.Origin, result.Target = result.From, result.Version
		showKubernetesDiff(call, result.Result)

		switch {
		case !call.Tracker.Changed():
			call.Summarize("Kubernetes is on %s already.", opts.Version)
		case len(result.Hops) == 0:
			call.Summarize("Kubernetes is on %s already. Bootstrap objects to change: %d.", opts.Version, len(result.Manifests.Acting()))
		case call.Check:
			call.Summarize("Kubernetes would go from %s to %s.", result.From, opts.Version)
		default:
			call.Summarize("Kubernetes went from %s to %s.", result.From, cmp.Or(opts.Until, opts.Version))
		}

		return err
	},
})

func (o k8sGoalOptions) work(call *ansible.Call, skip []string) (k8supgrade.Options, error) {
	if manifests.Scope(o.Manifests) == manifests.None && (o.Prune || len(o.TakeOver) > 0) {
		return k8supgrade.Options{}, finding.Failf(finding.InvalidArgument, "prune and take_over do not go with manifests: none")
	}

	draining, err := o.forMaintenance(o.Owner, forecast.Reboot, call.Check)

	return k8supgrade.Options{
		Goal:  k8supgrade.Goal{Version: o.Version, Via: o.Via, Pin: o.Pin},
		Check: call.Check, Skip: skip,
		Manifests: manifests.Options{Scope: manifests.Scope(o.Manifests), TakeOver: o.TakeOver, Prune: o.Prune},
		Drain:     o.Drain, Draining: draining, BatchSize: o.BatchSize,
		ComponentTimeout: o.ComponentTimeout,
	}, err
}

func showKubernetesDiff(call *ansible.Call, result k8supgrade.Result) {
	for _, part := range result.Parts {
		// Each node has one kubelet.
		if part.Component != k8supgrade.Kubelet {
			continue
		}

		if before, after := result.Images(part.Node); len(after) > 0 {
			call.AddDiff(part.Node, before, after)
		}
	}

	for _, change := range result.Manifests.Acting() {
		before, after := manifests.Sides(change.Before, change.After)
		call.AddDiff(change.Object, before, after)
	}
}
