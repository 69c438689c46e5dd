package modules

import (
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/lock"
)

// lockOptions is how a module holds the cluster's maintenance lock.
type lockOptions struct {
	LockToken    string         `option:"lock_token" doc:"The token of a lock that M(daytwo.talos.k8s_maintenance_lock) took. Without one, the task takes the lock itself. Every module but that one releases it at its end."`
	LockDuration time.Duration  `option:"lock_duration" default:"2m" doc:"How long the lock outlives a run that was killed."`
	LockWait     *time.Duration `option:"lock_wait" doc:"How long to wait for another run's lock before failing as C(locked). The default is all of O(timeout)."`
}

func (o lockOptions) lock(purpose string) lock.Options {
	return lock.Options{Token: o.LockToken, Purpose: purpose, Duration: o.LockDuration, Wait: o.LockWait}
}

// evacuationOptions is what planning a roll and doing it have in common.
type evacuationOptions struct {
	drainOptions

	Drain         bool          `option:"drain" default:"true" doc:"Whether to drain a node before it goes down. The drain may take 15 minutes before a reboot and 10 before a reset or removal, or O(delete_options.wait_timeout)."`
	Owner         string        `option:"owner" default:"talos_maintenance" doc:"Whose cordon it is. Only cordons of this owner are ever lifted."`
	RebootTimeout time.Duration `option:"reboot_timeout" default:"20m" doc:"How long a node may take to install, boot and become Ready."`
}

func (o evacuationOptions) maintenance(call *ansible.Call, purpose string) (maintenance.Options, error) {
	draining, err := o.forMaintenance(o.Owner, forecast.Reboot, call.Check)
	if o.DeleteOptions.WaitTimeout == nil {
		draining.Timeout = maintenance.DefaultDrainTimeout
	}

	return maintenance.Options{Purpose: purpose, Check: call.Check, Drain: draining, SkipDrain: !o.Drain, RebootTimeout: o.RebootTimeout}, err
}

// takeDownOptions are those of every module that reboots nodes.
type takeDownOptions struct {
	lockOptions
	evacuationOptions

	Uncordon bool `option:"uncordon" default:"true" doc:"Whether to lift the cordon, and wait for the workloads, once the node is back and right."`
}

func (o takeDownOptions) maintenance(call *ansible.Call, purpose string) (maintenance.Options, error) {
	opts, err := o.evacuationOptions.maintenance(call, purpose)
	opts.Lock, opts.KeepCordon = o.lock(purpose), !o.Uncordon

	return opts, err
}
