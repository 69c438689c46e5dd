package modules

import (
	"context"
	"slices"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/probe"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/ops/bootstrap"
)

type bootstrapOptions struct {
	talosAccess
	ansible.PolicyOptions

	Nodes   []string      `option:"nodes" aliases:"node" doc:"Addresses of the control plane nodes. The talosconfig's endpoints, and the nodes of O(cluster_dir), are always looked at too."`
	Workers []string      `option:"workers" doc:"Addresses of the workers."`
	Timeout time.Duration `option:"timeout" default:"20m" doc:"How long the whole task may take."`
}

type bootstrapResult struct {
	Node string `json:"node" doc:"The node that was asked, or in check mode would be. Empty if the cluster exists."`
}

// Verify asks no cluster for its name, since there is none yet.
func (o *bootstrapOptions) Verify(context.Context, *ansible.Call) error { return nil }

var _ = register(ansible.Module[bootstrapOptions, bootstrapResult]{
	Name:    "talos_bootstrap",
	Summary: "Start a new cluster's etcd, once",
	Description: []string{
		"Dials every machine directly. If etcd serves on any, it changes nothing. It bootstraps only if every control plane node answers and shows no etcd data, " +
			"and no worker has been in a cluster. Anything less is C(bootstrap_unsafe), which cannot be accepted.",
		"It always asks the control plane node whose name or address sorts first, so a rerun asks the same one. It returns once etcd serves.",
		"Machines that are still starting have O(connect_timeout) to answer. An endpoint that is a VIP does not answer before the bootstrap, so give O(endpoints) without it.",
	},
	Notes: []string{"Needs the role C(os:admin)."},
	Added: release020,
	Examples: `
- name: Bootstrap the cluster
  daytwo.talos.talos_bootstrap:
    nodes: [192.0.2.10, 192.0.2.11, 192.0.2.12]
    workers: [192.0.2.20]
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *bootstrapOptions, result *bootstrapResult) error {
		credentials, _, err := opts.talosOptions(call, opts.Context)
		if err != nil {
			return err
		}

		client, err := talos.Connect(credentials)
		if err != nil {
			return err
		}

		call.Mask(client.Secrets()...)

		if err := client.RequireAdmin("a bootstrap"); err != nil {
			return err
		}

		founding := bootstrap.Cluster{Prober: probe.Prober{Credentials: credentials}, Check: call.Check}
		if founding.Members, err = opts.machines(ctx, call, client.Endpoints()); err != nil {
			return err
		}

		if !call.Check {
			founding.Patience = opts.connectTimeout()
		}

		if result.Node, err = founding.Run(ctx, call.Tracker); result.Node == "" {
			call.Summarize("The cluster exists.")
		} else {
			call.Summarize("etcd starts on %s.", result.Node)
		}

		return err
	},
})

// machines are all that the options know of, each once.
func (o *bootstrapOptions) machines(ctx context.Context, call *ansible.Call, endpoints []string) (members []cluster.Member, err error) {
	if o.ClusterDir != "" {
		source, err := folderSource(ctx, call, o.ClusterDir, o.ClusterData)
		if err != nil {
			return nil, err
		}

		described, err := folder.Describe(source)
		if err != nil {
			return nil, err
		}

		members = append(members, membersOf(described.Present())...)
	}

	for i, given := range slices.Concat(o.Nodes, endpoints, o.Workers) {
		host, err := address.ParseNode(given)
		if err != nil {
			return nil, finding.Failf(finding.InvalidArgument, "nodes: %w", err)
		}

		if !slices.ContainsFunc(members, func(m cluster.Member) bool { return m.Is(host) }) {
			members = append(members, cluster.Member{Name: host, Address: host, ControlPlane: i < len(o.Nodes)+len(endpoints)})
		}
	}

	return members, nil
}
