package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/k8s/gate"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/health"
	"daytwo.talos/internal/maintenance/lock"
)

type healthOptions struct {
	talosAccess
	ansible.PolicyOptions

	Nodes        []string      `option:"nodes" aliases:"node" doc:"Judge only these nodes, by address or Kubernetes name. The default is every node. etcd is always judged as a whole."`
	Exclude      []string      `option:"exclude" aliases:"skip" doc:"Nodes to leave out, with their pods, such as those being worked on. Their etcd members still count."`
	Unfinished   []string      `option:"unfinished" doc:"Nodes that an earlier run left cordoned, and that the next task sees to. While they all have this collection's cordon, a gate that got worse than the baseline only warns."`
	Gates        []gate.Spec   `option:"gates" doc:"Further conditions. A bare name picks a ready-made gate."`
	Baseline     string        `option:"baseline" default:"none" choices:"none,record,compare" doc:"V(none) wants everything healthy. V(record) reports what is broken as warnings, and notes it in the operation that M(daytwo.talos.k8s_maintenance_lock) opened; if that has a baseline already, it compares. V(compare) fails only on what is not in the baseline."`
	Since        instant       `option:"since" doc:"An RFC 3339 time, such as the C(back_at) of an upgrade. A gate's reading from before it does not count."`
	Soak         time.Duration `option:"soak" default:"0" doc:"How long the cluster has to stay healthy. A relapse starts this again. Check mode does not soak."`
	LockToken    string        `option:"lock_token" doc:"The token from M(daytwo.talos.k8s_maintenance_lock). That lock is kept renewed during the wait."`
	LockDuration time.Duration `option:"lock_duration" default:"2m" doc:"How long each renewal of the lock lasts."`
	Timeout      time.Duration `option:"timeout" default:"10m" doc:"How long to wait. O(soak) is added to this."`
}

// ExtraTime keeps a long soak from using up the timeout.
func (o *healthOptions) ExtraTime() time.Duration { return o.Soak }

var _ = register(ansible.Module[healthOptions, health.Result]{
	Name:    "talos_health",
	Summary: "Wait until a Talos cluster is healthy",
	Description: []string{
		"Waits for etcd, each node's Talos stage and Kubernetes Node, the control plane's static pods, the system DaemonSets, CoreDNS, " +
			"and any O(gates). It returns at once if all is well, and otherwise fails at O(timeout) with everything that is wrong.",
		"A cordon is reported, and never waited for.",
	},
	Notes:    []string{"The lock and the baseline are the only things that it writes, and neither counts as a change."},
	ReadOnly: true,
	Examples: `
- name: Wait for the cluster
  daytwo.talos.talos_health:

- name: Wait for storage and for a workload too, and see them stay well
  daytwo.talos.talos_health:
    soak: 2m
    gates:
      - longhorn
      - name: rook-ceph
        allow: [noout]
      - name: shop
        api_version: apps/v1
        kind: Deployment
        namespace: shop
        condition: self.status.readyReplicas == self.spec.replicas
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *healthOptions, result *health.Result) error {
		opts.reportOnly()

		if opts.readAhead = health.Reads(health.Mode(opts.Baseline)); opts.LockToken != "" {
			opts.readAhead = append(opts.readAhead, lock.URI)
		}

		connected, err := opts.connect(call)
		if err != nil {
			return err
		}

		defer connected.Close()

		*result, err = opts.await(ctx, call, connected, health.Options{
			Gates: opts.Gates, Nodes: opts.Nodes, Exclude: opts.Exclude, Unfinished: opts.Unfinished, Mode: health.Mode(opts.Baseline),
			Since: time.Time(opts.Since), Soak: opts.Soak, Check: call.Check,
		})

		if result.Healthy {
			call.Summarize("The cluster is healthy (nodes judged: %d).", len(result.Nodes))
		} else {
			call.Summarize("The cluster has problems, but only such as were accepted or were there at the start.")
		}

		return err
	},
})

// await keeps a role's lock renewed during the wait. If Kubernetes stays down, so that it cannot, the health check says why.
func (o *healthOptions) await(ctx context.Context, call *ansible.Call, connected *cluster.Cluster, opts health.Options) (health.Result, error) {
	if o.LockToken == "" || call.Check || connected.AwaitKube(ctx) != nil || ctx.Err() != nil {
		return health.Await(ctx, connected, call.Tracker, opts)
	}

	session, err := maintenance.Continue(ctx, connected, call.Tracker, maintenance.Options{
		Purpose: "talos_health", Lock: lock.Options{Token: o.LockToken, Duration: o.LockDuration},
	})
	if err != nil {
		return health.Result{}, err
	}

	opts.ConfirmLock = session.Renew
	result, err := health.Await(session.Context(), connected, call.Tracker, opts)

	return result, session.End(err)
}
