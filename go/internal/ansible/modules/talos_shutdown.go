package modules

import (
	"cmp"
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/client/wakeonlan"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/power"
)

type powerOptions struct {
	RecordDir   string        `option:"record_dir" path:"true" default:"~/.talos/shutdowns" doc:"The folder on the controller in which a shutdown lists the nodes, for while the cluster is off."`
	NodeTimeout time.Duration `option:"node_timeout" default:"15m" doc:"How long to wait for each group of nodes."`
}

// verifyIfOn leaves a cluster that is off unchecked, since nothing can be done to it that would harm another.
func (a talosAccess) verifyIfOn(ctx context.Context, call *ansible.Call) error {
	a.ConnectTimeout = min(a.connectTimeout(), 3*time.Second)

	if err := a.Verify(ctx, call); finding.Reason(err) != finding.Unreachable {
		return err
	}

	return nil
}

type shutdownOptions struct {
	talosAccess
	ansible.PolicyOptions
	lockOptions
	drainOptions
	powerOptions

	Nodes        []string      `option:"nodes" aliases:"node" doc:"The nodes to power off, by address or name. If others stay on, these are drained first and quorum is kept."`
	WholeCluster bool          `option:"whole_cluster" default:"false" doc:"Power off every node. Either this or O(nodes) is needed."`
	StorageNodes []string      `option:"storage_nodes" doc:"Workers that serve volumes, and so go after the others. Those of Rook, Longhorn and Mayastor are found by their pods."`
	Deadline     time.Duration `option:"deadline" doc:"The time within which a whole cluster must be off, as on a UPS. Steps are cut short to meet it, and neither a dead node nor a held lock stops the run."`
	PowerOffTime time.Duration `option:"power_off_time" default:"45s" doc:"How long a node takes from the call to being off. The last nodes are told this long before the deadline."`
	Started      instant       `option:"started" doc:"When the deadline began to run, in RFC 3339. The default is now."`
	Snapshot     bool          `option:"snapshot" default:"true" doc:"Whether to save an etcd snapshot before a whole cluster goes off."`
	SnapshotDest string        `option:"snapshot_dest" path:"true" default:"~/.talos/backups" doc:"The folder for that snapshot."`
	Drain        bool          `option:"drain" default:"true" doc:"Whether to drain the nodes when others stay on. A whole cluster is never drained."`
	Timeout      time.Duration `option:"timeout" default:"2h" doc:"How long the whole task may take."`
}

// Verify passes a rerun that finds every node off.
func (o *shutdownOptions) Verify(ctx context.Context, call *ansible.Call) error {
	return o.verifyIfOn(ctx, call)
}

var _ = register(ansible.Module[shutdownOptions, power.Result]{
	Name:    "talos_shutdown",
	Summary: "Power off a cluster, or some of its nodes",
	Description: []string{
		"For a whole cluster it saves a snapshot and a record, cordons every node, and powers off the workers, then the storage nodes, then the control plane. Each node is dialled directly.",
		"It can be killed and run again, also once Kubernetes is down. M(daytwo.talos.talos_start) brings the nodes back.",
	},
	Added: release020,
	Notes: []string{"Talos does not confirm a power-off, so a node counts as off once it no longer answers."},
	Examples: `
- name: Have everything off before the battery is empty
  daytwo.talos.talos_shutdown:
    whole_cluster: true
    deadline: 5m

- name: Drain one node and power it off
  daytwo.talos.talos_shutdown:
    nodes: w1
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *shutdownOptions, result *power.Result) error {
		work, err := opts.work(call)
		if err != nil {
			return err
		}

		opts.reportOnly()

		connected, err := opts.connect(call)
		if err != nil {
			return err
		}
		defer connected.Close()

		if *result, err = power.Shutdown(ctx, connected, call.Tracker, work); call.Check {
			call.Summarize("%s would go off, in the order of the table.", report.Count(len(result.Nodes), "node"))
		} else {
			call.Summarize("Off: %s. They are listed in %s.", report.Count(len(result.Nodes), "node"), result.Record)
		}

		return err
	},
})

func (o *shutdownOptions) work(call *ansible.Call) (work power.ShutdownOptions, err error) {
	switch {
	case o.WholeCluster == (len(o.Nodes) > 0):
		return work, finding.Failf(finding.InvalidArgument, "give either nodes or whole_cluster: true")
	case o.Deadline > 0 && !o.WholeCluster:
		return work, finding.Failf(finding.InvalidArgument, "deadline needs whole_cluster: true, since it would skip the drain and the check of quorum")
	}

	work = power.ShutdownOptions{Nodes: o.Nodes, StorageNodes: o.StorageNodes, PowerOff: o.PowerOffTime, NodeTimeout: o.NodeTimeout, RecordDir: o.RecordDir}

	if o.Deadline > 0 {
		work.Deadline = cmp.Or(time.Time(o.Started), time.Now()).Add(o.Deadline)
	}

	if o.Snapshot {
		work.SnapshotDir = o.SnapshotDest
	}

	work.Maintenance, err = evacuationOptions{drainOptions: o.drainOptions, Drain: o.Drain, Owner: power.Owner}.maintenance(call, "a shutdown")
	work.Maintenance.Lock = o.lock("a shutdown")

	return work, err
}

type startOptions struct {
	talosAccess
	ansible.PolicyOptions
	lockOptions
	powerOptions

	Nodes     []string         `option:"nodes" aliases:"node" doc:"The nodes to bring back, by address or name. The default is all."`
	Skip      []string         `option:"skip" doc:"Nodes not to wait for. One that was down before the shutdown never is."`
	WakeOnLAN wakeonlan.Target `option:"wake_on_lan" doc:"The broadcast address of the nodes' network, to send Wake-on-LAN packets to. Without it, the task waits for the machines to be switched on."`
	Groups    []power.Group    `option:"groups" default:"controlplane,storage,workers" choices:"controlplane,storage,workers" doc:"The groups of nodes to bring up, in order."`
	ListOnly  bool             `option:"list_only" default:"false" doc:"Only return which nodes of O(groups) are off."`
	Uncordon  bool             `option:"uncordon" default:"true" doc:"Whether to end by lifting the shutdown's cordons."`
	Timeout   time.Duration    `option:"timeout" default:"2h" doc:"How long the whole task may take."`
}

// Verify passes a cluster that is yet to be switched on.
func (o *startOptions) Verify(ctx context.Context, call *ansible.Call) error {
	return o.verifyIfOn(ctx, call)
}

var _ = register(ansible.Module[startOptions, power.Started]{
	Name:    "talos_start",
	Summary: "Bring back the nodes that a shutdown powered off",
	Description: []string{
		"Wakes the control plane and waits for quorum, then the storage nodes, then the workers. At the end it lifts the cordons of M(daytwo.talos.talos_shutdown) together, and no others.",
		"It never bootstraps. It can be killed and run again.",
	},
	Added: release020,
	Examples: `
- name: Wake the cluster
  daytwo.talos.talos_start:
    wake_on_lan: 192.0.2.255
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *startOptions, result *power.Started) error {
		work := power.StartOptions{
			Groups: opts.Groups, Look: opts.ListOnly, Uncordon: opts.Uncordon && !opts.ListOnly, Nodes: opts.Nodes, Skip: opts.Skip,
			RecordDir: opts.RecordDir, Wake: opts.WakeOnLAN, NodeTimeout: opts.NodeTimeout, Known: opts.describedMembers(ctx, call),
			Maintenance: maintenance.Options{Purpose: "a start", Check: call.Check, Lock: opts.lock("a start")},
		}
		work.Maintenance.Drain.Owner = power.Owner

		opts.reportOnly()

		connected, err := opts.connect(call)
		if err != nil {
			return err
		}
		defer connected.Close()

		if *result, err = power.Start(ctx, connected, call.Tracker, work); work.Uncordon && !call.Check {
			call.Summarize("Uncordoned: %s.", cmp.Or(finding.Names(result.Uncordoned), "no node"))
		} else {
			call.Summarize("Found off: %s.", report.Count(len(result.Off), "node"))
		}

		return err
	},
})

// describedMembers are the nodes of the cluster folder, if there is one that can be read.
func (a sharedAccess) describedMembers(ctx context.Context, call *ansible.Call) []cluster.Member {
	source, err := folderSource(ctx, call, a.ClusterDir, a.ClusterData)
	if err != nil || a.ClusterDir == "" {
		return nil
	}

	described, err := folder.Describe(source)
	if err != nil {
		return nil
	}

	return membersOf(described.Present())
}
