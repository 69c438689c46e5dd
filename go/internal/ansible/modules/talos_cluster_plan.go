package modules

import (
	"cmp"
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster/secretstore"
	"daytwo.talos/internal/config/secrets"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/maintenance/wave"
	"daytwo.talos/internal/ops/converge"
	"daytwo.talos/internal/ops/removal"
)

type folderPlanOptions struct {
	convergeOptions
	evacuationOptions

	BatchSize  wave.Size            `option:"batch_size" default:"1" doc:"The most workers in one wave, as in M(daytwo.talos.talos_upgrade_plan)."`
	Canary     bool                 `option:"canary" default:"true" doc:"Whether the first worker goes alone."`
	Order      []string             `option:"order" doc:"Node names in an order to keep to in the first pass, as an earlier plan showed it."`
	Via        []version.Version    `option:"via" doc:"The versions of Talos to pass through, one for each minor on the way. The default for each is its last patch release."`
	Kubernetes clusterK8sOptions    `option:"kubernetes" doc:"How Kubernetes is upgraded, as in M(daytwo.talos.talos_k8s_upgrade_plan)."`
	Removal    folderTakeOutOptions `option:"removal" doc:"How nodes are removed, as in M(daytwo.talos.talos_remove_node_plan)."`
	Timeout    time.Duration        `option:"timeout" default:"30m" doc:"How long the whole task may take. It waits only for nodes that an earlier run left rebooting."`
}

type folderTakeOutOptions struct {
	evacuationOptions
	takeOutChoices

	UserDisks []string `option:"user_disks" doc:"Further disks to wipe."`
}

var _ = register(ansible.Module[folderPlanOptions, converge.Plan]{
	Name:    "talos_cluster_plan",
	Summary: "Plan all that it takes to bring a cluster to its folder",
	Description: []string{
		"Compares the cluster with O(cluster_dir) in its nodes, configs, Talos, extensions and Kubernetes, and returns one plan with its reboots, findings and drain forecasts. " +
			"With C(--diff) it shows each change of config, with secrets masked. The role C(converge) runs the result.",
		"The cluster is as the folder says if RV(wave_count) is 0. It fails on a blocker, and returns the plan even then. It changes nothing in the cluster. Outside check mode, it posts new schematics to the factory.",
	},
	Notes:    []string{"Needs the role C(os:admin), which the folder's secrets give."},
	Added:    release020,
	ReadOnly: true,
	Diff:     true,
	Examples: `
- name: Fail if the cluster has drifted from Git
  daytwo.talos.talos_cluster_plan:
    cluster_dir: clusters/prod
  register: plan
  failed_when: plan is failed or plan.wave_count > 0
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *folderPlanOptions, result *converge.Plan) error {
		provider, err := opts.readProvider(ctx, call)
		if err != nil {
			return err
		}

		work, saved, err := opts.load(ctx, call)
		if work.Provider = provider; err == nil {
			err = opts.complete(call, &work)
		}

		if err != nil {
			return err
		}

		*result, err = opts.plan(ctx, call, work, saved)
		result.Machines, result.Dir = opts.Machines, work.Folder.Dir

		addConfigDiffs(call, result.Configs)
		call.Summarize("Waves from the cluster to %s: %d.", work.Folder.Dir, result.Waves)

		return err
	},
})

func (o *folderPlanOptions) plan(ctx context.Context, call *ansible.Call, work converge.Options, saved secretstore.Saved) (plan converge.Plan, err error) {
	if work.SecretsPending = saved.Bundle == nil; work.SecretsPending {
		if work.Secrets, err = secrets.StandIn(); err != nil {
			return plan, err
		}
	}

	switch start, err := work.ObserveStart(ctx); {
	case err != nil:
		return plan, err
	case start == converge.OtherSecrets && work.SecretsPending:
		return plan, saved.Missing()
	case start == converge.OtherSecrets:
		return plan, call.Tracker.Judge("Nothing was changed.", converge.Foreign("the control plane does not take the credentials of "+saved.Path+", so that file is of another cluster."))
	case start == converge.New && len(work.Only) > 0:
		return plan, finding.Failf(finding.Unreachable, "no etcd serves on the folder's control plane, so there is no cluster to add to. The role converge makes one")
	case start == converge.New:
		if plan, err = converge.PreviewCreation(ctx, call.Tracker, work); err != nil || plan.NewCluster {
			return plan, cmp.Or(err, o.checkNewSecrets(ctx, call, work))
		}
	}

	connected, err := o.connectToOwn(call, saved)
	if err != nil {
		return plan, err
	}

	defer connected.Close()

	return converge.Preview(ctx, connected, call.Tracker, work)
}

// checkNewSecrets finds out whether secrets could be saved, and makes none.
func (o *folderPlanOptions) checkNewSecrets(ctx context.Context, call *ansible.Call, work converge.Options) error {
	store := o.store(call, work.Folder.Dir)
	store.Check, store.Tracker = true, call.Tracker.Aside()

	_, err := store.Ensure(ctx, nil)
	call.Tracker.Report(store.Tracker.Findings()...)

	return err
}

func (o *folderPlanOptions) complete(call *ansible.Call, work *converge.Options) (err error) {
	work.Shape, work.Talos.Via = wave.Options{Size: o.BatchSize, Canary: o.Canary, Order: o.Order}, o.Via

	if work.Maintenance, err = o.maintenance(call, "a converge"); err != nil {
		return err
	}

	if work.Kubernetes, err = o.Kubernetes.work(call, nil); err != nil {
		return err
	}

	takeOut := takeOutOptions{wipeOptions{evacuationOptions: o.Removal.evacuationOptions, UserDisks: o.Removal.UserDisks}, o.Removal.takeOutChoices}
	work.Removal, err = takeOut.takeOut(call, removal.Kind, forecast.Removal)

	return err
}
