package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/lock"
	"daytwo.talos/internal/maintenance/operation"
)

type maintenanceLockOptions struct {
	kubeAccess
	ansible.PolicyOptions
	lockOptions

	State       string            `option:"state" default:"present" choices:"present,absent" doc:"V(present) takes the lock, or renews it when O(lock_token) is given. V(absent) releases it."`
	Operation   string            `option:"operation" doc:"What the lock is for, such as V(rolling_upgrade). It opens an operation of that kind in the record, or resumes the one left open."`
	Target      string            `option:"target" doc:"What the operation aims at, such as a version or a node. An operation with another target is another operation."`
	Resume      bool              `option:"resume" default:"true" doc:"Set to false to start over instead of resuming."`
	Notes       map[string]string `option:"notes" doc:"Progress to add to the open operation, which a rerun gets back. An operation with notes keeps others from starting until it is finished."`
	Outcome     string            `option:"outcome" choices:"finished,paused,failed" doc:"How the operation ended. V(finished) closes it; the others keep what a rerun needs. With O(state=absent) the default is V(finished)."`
	KeepRenewed bool              `option:"keep_renewed" default:"false" added:"0.2.0" doc:"Keep the lock renewed between tasks, by a background process that ends when the lock is released or taken over, or when C(ansible-playbook) ends. It has no effect in a task that is delegated to another machine or runs with C(async)."`
	Timeout     time.Duration     `option:"timeout" default:"5m" doc:"How long the whole task may take."`
}

var _ = register(ansible.Module[maintenanceLockOptions, maintenance.Hold]{
	Name:    "k8s_maintenance_lock",
	Summary: "Take, renew or release a cluster's maintenance lock",
	Description: []string{
		"The lock is a Lease in C(kube-system). Every module that takes a node down holds it, so one maintenance runs at a time.",
		"Take it once for several tasks, and give each of them its token. It is lost only when another run takes it over after it has lapsed.",
		"The lock and the record are bookkeeping, so this module never reports a change. In check mode it only says who holds the lock.",
	},
	Examples: `
- name: Take the lock
  daytwo.talos.k8s_maintenance_lock:
    operation: firmware
  register: lock

- name: Reboot a node under it
  daytwo.talos.talos_reboot:
    nodes: w1
    lock_token: "{{ lock.lock_token }}"

- name: Release it
  daytwo.talos.k8s_maintenance_lock:
    state: absent
    lock_token: "{{ lock.lock_token }}"
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *maintenanceLockOptions, result *maintenance.Hold) error {
		release := opts.State == "absent"
		if release && opts.LockToken == "" && !call.Check {
			return finding.Failf(finding.InvalidArgument, "lock_token is needed to release the lock. A dead run's lock lapses by itself")
		}

		opts.readAhead = []string{lock.URI, operation.URI}

		client, err := opts.connect(ctx, call)
		if finding.Reason(err) == finding.Unreachable && opts.LockToken == "" {
			return call.Tracker.Judge("The lock was not taken.", maintenance.WithoutKubernetes(err))
		}

		if err != nil {
			return err
		}

		request := maintenance.HoldOptions{
			Check: call.Check, Lock: opts.lock(""), Kind: opts.Operation, Target: opts.Target,
			Resume: opts.Resume, Notes: opts.Notes, Outcome: operation.Outcome(opts.Outcome),
		}

		if release {
			return maintenance.Release(ctx, client, request)
		}

		*result, err = maintenance.Acquire(ctx, client, call.Tracker, request)

		return err
	},
})
