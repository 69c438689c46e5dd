package modules

import (
	"context"
	"maps"
	"slices"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/image"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/lock"
)

type imagePullOptions struct {
	talosAccess
	ansible.PolicyOptions

	Images       map[string][]string `option:"images" required:"true" doc:"By node address or name, the images that it should hold."`
	LockToken    string              `option:"lock_token" doc:"The token of a lock to keep renewed meanwhile. A pull needs no lock of its own."`
	LockDuration time.Duration       `option:"lock_duration" default:"2m" doc:"How long that lock outlives a run that was killed."`
	Timeout      time.Duration       `option:"timeout" default:"30m" doc:"How long the whole task may take."`
}

var _ = register(ansible.Module[imagePullOptions, struct{}]{
	Name:    "talos_image_pull",
	Summary: "Have Talos nodes pull installer images ahead of time",
	Description: []string{
		"Pulls on all nodes at once, and names every image that a node cannot get, so that a roll does not find out half way.",
		"This proves that the images can be had, and saves no download: Talos fetches the installer again when it upgrades.",
	},
	Examples: `
- name: Plan the upgrade
  daytwo.talos.talos_upgrade_plan:
    version: v1.9.6
  register: plan

- name: Prove that every node can get its images
  daytwo.talos.talos_image_pull:
    images: "{{ plan.images }}"
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *imagePullOptions, _ *struct{}) (err error) {
		nodes := slices.Sorted(maps.Keys(opts.Images))

		if opts.LockToken != "" {
			opts.readAhead = []string{lock.URI}
		}

		connected, members, err := opts.connectTo(ctx, call, nil)
		if err != nil {
			return err
		}

		defer connected.Close()

		if opts.LockToken != "" {
			held := lockOptions{LockToken: opts.LockToken, LockDuration: opts.LockDuration}.lock("talos_image_pull")

			session, beginErr := maintenance.Continue(ctx, connected, call.Tracker, maintenance.Options{Check: call.Check, Lock: held})
			if beginErr != nil {
				return beginErr
			}

			ctx = session.Context()

			defer func() { err = session.End(err) }()
		}

		found := cluster.Each(nodes, func(node string) []finding.Finding {
			name, err := cluster.NameOf(members, "images", node)
			if err != nil {
				return []finding.Finding{{Code: finding.InvalidArgument, Severity: finding.Blocker, Final: true, Message: err.Error()}}
			}

			address := members[slices.Index(cluster.Names(members), name)].Address

			return image.Pull(ctx, call.Tracker, connected.Talos.Node(address), name, image.System, opts.Images[node], call.Check)
		})

		return call.Tracker.Judge("Not every image could be pulled.", slices.Concat(found...)...)
	},
})
