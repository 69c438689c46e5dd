package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster/snapshot"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/lock"
)

type etcdSnapshotOptions struct {
	talosAccess
	ansible.PolicyOptions

	Dest         string        `option:"dest" required:"true" path:"true" doc:"The file to write or replace. If it is a folder or ends in a slash, a file named after the cluster and the time is made in it. Missing folders are created."`
	Nodes        []string      `option:"nodes" aliases:"node" doc:"The nodes that it may be taken from. The default is the healthy voter that is least behind."`
	MaxAge       time.Duration `option:"max_age" doc:"Take no snapshot if O(dest) holds an intact one of this cluster that is younger than this. By default one is always taken."`
	Keep         int           `option:"keep" doc:"With a folder, how many good snapshots of this cluster to keep. By default none is deleted."`
	KeepFor      time.Duration `option:"keep_for" doc:"With a folder, keep every snapshot younger than this, as well as those that O(keep) keeps."`
	LockToken    string        `option:"lock_token" added:"0.2.0" doc:"The token from M(daytwo.talos.k8s_maintenance_lock). That lock is kept renewed while the snapshot is taken. Without one, no lock is needed."`
	LockDuration time.Duration `option:"lock_duration" default:"2m" added:"0.2.0" doc:"How long each renewal of the lock lasts."`
	Timeout      time.Duration `option:"timeout" default:"30m" doc:"How long the whole task may take."`
}

type etcdSnapshotResult struct {
	Dest     string            `json:"dest" doc:"The snapshot's path."`
	Manifest string            `json:"manifest" doc:"The path of its manifest."`
	Snapshot snapshot.Manifest `json:"snapshot" doc:"What the manifest says. Check mode fills in only the cluster and the node."`
	Deleted  []string          `json:"deleted" doc:"The old snapshots that were deleted."`
}

var _ = register(ansible.Module[etcdSnapshotOptions, etcdSnapshotResult]{
	Name:    "talos_etcd_snapshot",
	Summary: "Save a verified etcd snapshot",
	Description: []string{
		"Streams a snapshot from a healthy member to the controller, checks its digest, and only then puts it in place, with mode 0600. " +
			"After any failure, an earlier file is as it was and no new one is left.",
		"A manifest is written beside it, with C(.json) added to the name. The snapshot itself is what C(talosctl etcd snapshot) writes.",
		"Old snapshots are deleted only once a good current one is stored, and only those that this module named, for this cluster.",
	},
	Notes: []string{
		"A snapshot holds every Kubernetes Secret. Restoring it also needs the cluster's machine secrets, so back those up too.",
		"The role C(os:etcd:backup) is enough. It cannot discover nodes, so give O(nodes) as addresses, or rely on those in the talosconfig.",
	},
	Examples: `
- name: Save a snapshot under a fixed name
  daytwo.talos.talos_etcd_snapshot:
    dest: /srv/backup/before-upgrade.snapshot

- name: Take at most one snapshot an hour, and keep the last 48
  daytwo.talos.talos_etcd_snapshot:
    dest: /srv/backup/etcd/
    max_age: 1h
    keep: 48
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *etcdSnapshotOptions, result *etcdSnapshotResult) (err error) {
		if opts.Keep < 0 {
			return finding.Failf(finding.InvalidArgument, "keep must not be negative")
		}

		connected, err := opts.connect(call)
		if err != nil {
			return err
		}

		defer connected.Close()

		if opts.LockToken != "" {
			held := lock.Options{Token: opts.LockToken, Duration: opts.LockDuration}

			session, lockErr := maintenance.Continue(ctx, connected, call.Tracker, maintenance.Options{Purpose: "talos_etcd_snapshot", Check: call.Check, Lock: held})
			if lockErr != nil {
				return lockErr
			}

			ctx = session.Context()

			defer func() { err = session.End(err) }()
		}

		taken, err := snapshot.Take(ctx, connected, call.Tracker, snapshot.Options{
			Dest: opts.Dest, Nodes: opts.Nodes, MaxAge: opts.MaxAge, Check: call.Check,
			Retention: snapshot.Retention{Count: opts.Keep, Age: opts.KeepFor},
		})
		if err != nil && !taken.Taken {
			return err
		}

		*result = etcdSnapshotResult{Dest: taken.Path, Manifest: snapshot.ManifestPath(taken.Path), Snapshot: taken.Manifest, Deleted: taken.Deleted}

		switch {
		case !taken.Taken:
			call.Summarize("%s is young enough.", taken.Path)
		case call.Check:
			call.Summarize("A snapshot from %s would be saved as %s.", taken.Manifest.Node, taken.Path)
		default:
			call.Summarize("Revision %d from %s is saved as %s.", taken.Manifest.Revision, taken.Manifest.Node, taken.Path)
		}

		return err
	},
})
