package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/maintenance"
)

type etcdDefragOptions struct {
	etcdAccess
	ansible.PolicyOptions
	lockOptions

	Threshold int           `option:"threshold" default:"30" doc:"The percentage of a member's database file that must be free space."`
	MinFreeMB int           `option:"min_free_mb" default:"16" doc:"How many MiB that free space must come to as well, so that a small database is left alone."`
	Timeout   time.Duration `option:"timeout" default:"1h" doc:"How long the whole task may take."`
}

type etcdDefragResult struct {
	Members  []etcd.Defragmented `json:"members" doc:"The members that were defragmented, in order."`
	Disarmed []etcd.Alarm        `json:"disarmed" doc:"The alarms that were disarmed."`
}

var _ = register(ansible.Module[etcdDefragOptions, etcdDefragResult]{
	Name:    "talos_etcd_defrag",
	Summary: "Defragment etcd, one member at a time",
	Description: []string{
		"Gives back the free space in each member's database that is above the threshold. " +
			"A member serves nothing meanwhile, so they go singly, under the quorum rule and the cluster's lock, and the leader goes last.",
		"With a C(NOSPACE) alarm the threshold does not apply, and the alarm is disarmed afterwards. " +
			"A full etcd cannot store the lock, so none is taken then. A C(CORRUPT) alarm is refused.",
	},
	Examples: `
- name: Defragment the members that are at least half empty
  daytwo.talos.talos_etcd_defrag:
    threshold: 50
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *etcdDefragOptions, result *etcdDefragResult) error {
		if opts.Threshold < 0 || opts.Threshold > 100 || opts.MinFreeMB < 0 || opts.MinFreeMB > 1<<20 {
			return finding.Failf(finding.InvalidArgument, "threshold must be from 0 to 100, and min_free_mb from 0 to %d", 1<<20)
		}

		connected, nodes, err := opts.connectEtcd(ctx, call)
		if err != nil {
			return err
		}

		defer connected.Close()

		err = opts.defragment(ctx, call, connected, nodes, result)

		var freed int64
		for _, member := range result.Members {
			freed += member.SizeBefore - member.SizeAfter
		}

		call.Summarize("Members above the threshold: %d, with %d MiB to give back. Space alarms: %d.", len(result.Members), freed>>20, len(result.Disarmed))

		return err
	},
})

func (o *etcdDefragOptions) defragment(
	ctx context.Context, call *ansible.Call, connected *cluster.Cluster, nodes []cluster.Member, result *etcdDefragResult,
) error {
	var plan etcd.DefragPlan

	job := etcd.Defragmenter{
		Talos: connected.Talos, Tracker: call.Tracker, Nodes: nodes, Threshold: etcd.Threshold{Percent: o.Threshold, Bytes: int64(o.MinFreeMB) << 20},
	}

	act := func(ctx context.Context) (err error) {
		if !call.Check {
			result.Members, result.Disarmed, err = job.Run(ctx)

			return err
		}

		for _, member := range plan.Members {
			result.Members = append(result.Members, member.Expected())
		}

		result.Disarmed = plan.Disarm
		call.Tracker.MarkChanged()

		return nil
	}

	// A full etcd cannot store the lock, and check mode needs no Kubernetes.
	unlocked := false

	err := maintenance.Perform(ctx, connected, call.Tracker, maintenance.Options{Purpose: "talos_etcd_defrag", Lock: o.lock("talos_etcd_defrag")}, maintenance.Work{
		Headline: "No member was defragmented.",
		Plan: func(ctx context.Context, _ *maintenance.Session) (_ maintenance.Assessment, err error) {
			plan, err = etcd.ObserveDefrag(ctx, connected.Talos, nodes, job.Threshold)
			unlocked = !plan.Empty() && (call.Check || len(plan.Disarm) > 0)

			return maintenance.Assessment{Changes: !plan.Empty() && !unlocked, Findings: plan.Findings}, err
		},
		Act: func(ctx context.Context, session *maintenance.Session) error {
			job.ConfirmLock = func(context.Context) error { return session.Renew() }

			return act(ctx)
		},
	})
	if err != nil || !unlocked {
		return err
	}

	return act(ctx)
}
