package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/support"
	"daytwo.talos/internal/maintenance/operation"
	"daytwo.talos/internal/maintenance/status"
)

type supportBundleOptions struct {
	talosAccess
	ansible.PolicyOptions

	Dest    string         `option:"dest" required:"true" path:"true" doc:"The zip to write or replace. If it is a folder or ends in a slash, the file is named after the time."`
	Nodes   []string       `option:"nodes" aliases:"node" doc:"The nodes to collect, by address or name. The default is all."`
	Plan    map[string]any `option:"plan" doc:"The result of a planner, to go into the bundle."`
	Timeout time.Duration  `option:"timeout" default:"1h" doc:"How long the whole task may take. What was collected by then is kept."`
}

var _ = register(ansible.Module[supportBundleOptions, support.Result]{
	Name:    "talos_support_bundle",
	Summary: "Collect logs and state for a bug report",
	Description: []string{
		"Writes a zip in the layout of C(talosctl support), with a folder for each node, and in C(daytwo/) the cluster's status, the operation record and the plan.",
		"It goes on past nodes that do not answer. The secrets of every node's config are masked wherever they appear, also in base64, and so is what looks like a token or a key.",
	},
	Added: release020,
	Notes: []string{"Needs the role C(os:admin).", "Logs may hold secrets of your own workloads that nothing can recognize. Look before you publish a bundle."},
	Examples: `
- name: Collect a bundle
  daytwo.talos.talos_support_bundle:
    dest: support.zip
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *supportBundleOptions, result *support.Result) error {
		opts.reportOnly()
		opts.noWait = true

		connected, members, err := opts.connectTo(ctx, call, opts.Nodes)
		if err != nil {
			return err
		}
		defer connected.Close()

		work := support.Options{Dest: fileIn(opts.Dest, "support-"+time.Now().UTC().Format("20060102T150405.000Z")+".zip"), Nodes: members}

		if result.Dest = work.Dest; call.Check {
			call.Tracker.MarkChanged()
			call.Summarize("A bundle of %s would be saved as %s.", finding.Names(cluster.Names(members)), work.Dest)

			return nil
		}

		if work.All, err = connected.Members(ctx); err != nil {
			return err
		}

		work.Files = opts.ownFiles(ctx, connected)

		if *result, err = support.Collect(ctx, connected, call.Tracker, work); err == nil {
			call.Tracker.Announcef("the support bundle is %s", result.Dest)
			call.Summarize("A bundle of %s is saved as %s.", report.Count(len(result.Collected), "node"), result.Dest)
		}

		return err
	},
})

// ownFiles has what can be read.
func (o *supportBundleOptions) ownFiles(ctx context.Context, connected *cluster.Cluster) map[string]any {
	ctx, cancel := context.WithTimeout(ctx, 2*status.DefaultTimeout)
	defer cancel()

	files := map[string]any{}

	if len(o.Plan) > 0 {
		files["plan.json"] = o.Plan
	}

	if seen, err := status.Observe(ctx, connected, status.DefaultTimeout); err == nil {
		files["status.json"] = seen
	}

	if client, err := connected.Kube(ctx); err == nil {
		if record, err := operation.Read(ctx, client); err == nil {
			files["record.json"] = record
		}
	}

	return files
}
