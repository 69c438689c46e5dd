package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/ops/recovery"
)

type etcdRecoverOptions struct {
	talosAccess
	ansible.PolicyOptions

	Src           string        `option:"src" required:"true" path:"true" file:"binary" doc:"The snapshot, from M(daytwo.talos.talos_etcd_snapshot) or from talosctl."`
	Confirm       string        `option:"confirm" required:"true" doc:"The cluster's name, to show that you mean to lose every write since the snapshot."`
	RecoverOn     string        `option:"recover_on" doc:"The control plane node to restore on. The default is the first that is up."`
	Nodes         []string      `option:"nodes" aliases:"node" doc:"Addresses of control plane nodes, besides those found through discovery, the talosconfig and the snapshot's own membership."`
	SalvageDir    string        `option:"salvage_dir" path:"true" doc:"Where the surviving members' data is saved before they are wiped. The default is the folder of O(src)."`
	SkipHashCheck bool          `option:"skip_hash_check" default:"false" doc:"Take a copy of a member's C(member/snap/db), which has no digest. Only its structure can be verified."`
	Timeout       time.Duration `option:"timeout" default:"1h" doc:"How long the whole task may take."`
}

var _ = register(ansible.Module[etcdRecoverOptions, recovery.Result]{
	Name:    "talos_etcd_recover",
	Summary: "Restore etcd from a snapshot after quorum is lost",
	Description: []string{
		"It first verifies the snapshot and that it is this cluster's. It refuses while any quorum exists, " +
			"and while a control plane node cannot be read, unless O(accept) has V(node_state_unknown) for it.",
		"It then saves the data of each surviving member, wipes the EPHEMERAL partition of those that have any, restores on one node, and waits for the others to vote.",
		"Once a snapshot is restored, running again with the same one changes nothing.",
	},
	Notes: []string{"It takes no lock, since there is no cluster to hold one. Make sure that nobody else is recovering it."},
	Examples: `
- name: Restore after cp2 and cp3 were destroyed
  daytwo.talos.talos_etcd_recover:
    src: /srv/backup/etcd/etcd-shop-20300131T020000.000Z.snapshot
    confirm: shop
    accept:
      - node_state_unknown:cp2
      - node_state_unknown:cp3
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *etcdRecoverOptions, result *recovery.Result) error {
		src, err := text.Locate(opts.Src)
		if err != nil {
			return finding.Failf(finding.InvalidArgument, "src: %w", err)
		}

		connected, err := opts.connect(call)
		if err != nil {
			return err
		}

		defer connected.Close()

		*result, err = recovery.Run(ctx, connected, call.Tracker, recovery.Options{
			Src: src, AllowBare: opts.SkipHashCheck, Confirm: opts.Confirm, On: opts.RecoverOn,
			Nodes: opts.Nodes, SalvageDir: opts.SalvageDir, Check: call.Check,
		}, call.Mask)

		switch {
		case result.RecoveredOn == "":
			call.Summarize("%s was restored from this snapshot already.", result.Cluster)
		case call.Check:
			call.Summarize("Revision %d would be restored on %s, after wiping %v.", result.Revision, result.RecoveredOn, result.Wiped)
		default:
			call.Summarize("Revision %d is restored on %s. Members now: %d.", result.Revision, result.RecoveredOn, len(result.Members))
		}

		return err
	},
})
