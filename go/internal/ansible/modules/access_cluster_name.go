package modules

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/config/document"
)

const wrongClusterHeadline = "This is not the cluster that was named, so nothing was done."

// Verify refuses any cluster but the one in cluster_name. It runs before the module does.
func (a talosAccess) Verify(ctx context.Context, call *ansible.Call) error {
	if a.ClusterName == "" {
		return nil
	}

	// A module that uses Kubernetes too checks by itself that both APIs are of one cluster.
	client, err := a.open(call, a.Context, kube.Options{IgnoreEnvironment: true})
	if errors.Is(err, talos.ErrNoTalosconfig) {
		// The module then reaches no cluster, and says so itself if it needs one.
		return nil
	}

	if err != nil {
		return err
	}

	defer client.Close()

	return a.requireName(ctx, call, client)
}

// Verify refuses any cluster but the one in cluster_name. Without Talos, the kubeconfig's name for it has to do.
func (a kubeAccess) Verify(ctx context.Context, call *ansible.Call) error {
	if a.ClusterName == "" {
		return nil
	}

	options, err := a.kubeOptions(call)
	if err != nil {
		return err
	}

	origin := cluster.Origin{Name: options.ClusterName(), Credentials: "the kubeconfig"}
	if !a.throughTalos(options) && origin.Name == a.ClusterName {
		return nil
	}

	connected, err := a.open(call, a.TalosContext, options)
	if errors.Is(err, talos.ErrNoTalosconfig) {
		return call.Tracker.Judge(wrongClusterHeadline, origin.Require(a.ClusterName)...)
	}

	if err != nil {
		return err
	}

	defer connected.Close()

	if err := a.requireName(ctx, call, connected); err != nil || a.throughTalos(options) {
		return err
	}

	// The module will use the kubeconfig alone, so it must be of the cluster that Talos has named.
	if options.Given() || origin.Name == "" {
		_, err = connected.Kube(ctx)

		return err
	}

	return call.Tracker.Judge(wrongClusterHeadline, origin.Require(a.ClusterName)...)
}

// Verify leaves a first config to verifyFirst, since a new cluster has no node yet that could be asked.
func (o *configOptions) Verify(ctx context.Context, call *ansible.Call) error {
	if o.Maintenance {
		return nil
	}

	return o.talosAccess.Verify(ctx, call)
}

// verifyFirst refuses a first config that would make its node part of another cluster.
func (o *configOptions) verifyFirst(call *ansible.Call, config *document.Config) error {
	if o.ClusterName == "" || config == nil {
		return nil
	}

	// A worker's config need not name its cluster.
	origin := cluster.Origin{Name: cmp.Or(config.Get(document.V1Alpha1, "cluster.clusterName"), o.ClusterName), Credentials: "the config"}

	return call.Tracker.Judge(wrongClusterHeadline, origin.Require(o.ClusterName)...)
}

func (a sharedAccess) requireName(ctx context.Context, call *ansible.Call, connected *cluster.Cluster) error {
	origin, err := connected.Origin(ctx)
	if err != nil {
		return fmt.Errorf("the cluster's name could not be read to compare it with %q, so nothing was done: %w", a.ClusterName, err)
	}

	return call.Tracker.Judge(wrongClusterHeadline, origin.Require(a.ClusterName)...)
}
