package removal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/cluster/wipe"
	"daytwo.talos/internal/k8s/drain"
	"daytwo.talos/internal/k8s/kubenode"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/lock"
	"daytwo.talos/internal/maintenance/operation"
)

const (
	resetAction = "reset"
	// The pods of a dead node never stop, so its drain only asks.
	deadDrainTimeout = 2 * time.Minute
	cleanUpTimeout   = 15 * time.Second
)

func (r *run) takeOut(ctx context.Context, plan NodePlan) error {
	if err := r.session.Renew(); err != nil {
		return err
	}

	if r.opts.BeforeChange != nil {
		if err := r.opts.BeforeChange(ctx, plan, r.state.Etcd); err != nil {
			return err
		}
	}

	if r.opts.Wipe.Returns() {
		return r.wipeInPlace(ctx, plan)
	}

	if err := r.drain(ctx, plan); err != nil || r.opts.StopAfterDrain {
		return err
	}

	if plan.Err == nil {
		if err := r.reset(ctx, plan); err != nil {
			return err
		}
	}

	if err := r.dropMember(ctx, plan); err != nil || !r.opts.DeleteNode || plan.Object == nil {
		return err
	}

	// A kubelet registers only as it starts, so one that runs again would be left without a Node.
	if plan.Err == nil {
		switch now := r.cluster.Inspect(ctx, plan.Member); {
		case now.Err != nil:
		case now.BootID == plan.BootID:
			return finding.Failf(kubenode.Alive, "%s answers again and has not finished its reset, so its Node was kept. Run again once it is down", plan.Name)
		default:
			return finding.Failf(kubenode.Alive,
				"%s was wiped, but its platform gave it a config and it is joining again, so its Node was kept. To remove it, run again with reboot: false", plan.Name)
		}
	}

	if err := r.session.Renew(); err != nil {
		return err
	}

	// The Node goes last, since without it a rerun finds nothing to do.
	if err := r.forget(ctx, plan.Name); err != nil {
		return err
	}

	return kubenode.Delete(ctx, r.session.Kube, r.tracker, plan.Object)
}

// forget drops this collection's records of a node.
func (r *run) forget(ctx context.Context, node string) error {
	if err := machineconfig.DeleteBaseline(ctx, r.session.Kube, node); err != nil {
		// It does no harm where it is, so a removal needs no right to Secrets.
		r.tracker.Sayf("%s: %v", node, err)
	}

	_, err := operation.Update(ctx, r.session.Kube, func(record *operation.Record) error {
		record.Forget(node)

		return nil
	})

	return err
}

// leaves reports whether the node's member can take itself out. A graceful reset with one that cannot wipes nothing.
func (p NodePlan) leaves() bool { return p.Etcd().Alive && !p.Etcd().Learner }

// wipeInPlace is a reboot with a wipe on the way, and is guarded and resumed as a reboot is.
func (r *run) wipeInPlace(ctx context.Context, plan NodePlan) error {
	request := r.opts.Wipe
	request.Graceful = plan.leaves()

	err := r.session.TakeDown(maintenance.Task{
		Node: plan.Node, Action: resetAction, Want: operation.Image{Version: plan.Version},
		Send: func(ctx context.Context) error { return request.Send(ctx, r.cluster.Talos.Node(plan.Address)) },
	})
	if err != nil || !plan.ControlPlane {
		return err
	}

	state, err := etcd.AwaitVoter(ctx, r.cluster.Talos, r.tracker, r.state.Known, etcd.Selector{Name: plan.Name})
	r.result.MembersAfter = state.Members

	if _, kept := state.ByID(plan.Etcd().ID); kept && err == nil {
		return finding.Failf(wipe.Failed, "%s came back as the same etcd member, so its reset failed. Read why with talos_logs", plan.Name)
	}

	return err
}

func (r *run) drain(ctx context.Context, plan NodePlan) error {
	if plan.Object == nil || r.opts.SkipDrain || plan.Err != nil && plan.Intent != nil {
		return nil
	}

	opts := r.opts.Drain

	if !plan.dead {
		if _, err := drain.Drain(ctx, r.session.Kube, r.tracker, []string{plan.Name}, opts); err != nil {
			return fmt.Errorf("%s is Ready, so it is left intact and running. %w", plan.Name, err)
		}

		return nil
	}

	defer r.tracker.Milestone(plan.Name, "drain what can be drained")()

	// Its blockers must not become this run's.
	own := r.tracker.Aside()
	opts.Timeout, opts.WaitForReplacements = min(cmp.Or(opts.Timeout, deadDrainTimeout), deadDrainTimeout), false

	_, err := drain.Drain(ctx, r.session.Kube, own, []string{plan.Name}, opts)
	if own.Changed() {
		r.tracker.MarkChanged()
	}

	if err == nil || ctx.Err() != nil {
		return err
	}

	return r.tracker.Judge(plan.Name+" was not removed.", finding.Finding{
		Code: DrainFailed, Severity: finding.Warning, Node: plan.Name,
		Message: "it is not Ready, so there is nothing left to protect, and its failed drain is passed over: " + err.Error(),
	})
}

func (r *run) reset(ctx context.Context, plan NodePlan) error {
	request := r.opts.Wipe
	request.Graceful = plan.leaves() || !plan.ControlPlane && !plan.dead && !r.opts.SkipDrain

	guard := func(ctx context.Context) error { return r.guard(ctx, plan) }

	installation, err := wipe.Installation(ctx, r.cluster.Talos.Node(plan.Address))
	if err != nil {
		return r.abort(ctx, plan, fmt.Errorf("%s was not reset: %w", plan.Name, err))
	}

	// An intent tells a rerun that the machine may be wiped, so none is written for a reset that is refused anyway.
	if err = guard(ctx); err == nil {
		err = writeIntent(ctx, r.session.Kube, plan.Target)
	}

	if err != nil {
		return r.abort(ctx, plan, err)
	}

	bounded, cancel := wait.WithTimeout(ctx, cmp.Or(r.opts.RebootTimeout, maintenance.DefaultRebootTimeout))
	defer cancel()

	err = request.Run(bounded, r.cluster, r.tracker, plan.Node, guard)
	if err == nil && plan.leaves() {
		err = r.awaitLeave(bounded, plan, installation)
	}

	if wipe.Intact(err) {
		return r.abort(ctx, plan, err)
	}

	return err
}

// guard checks the lock, the machine's boot and quorum. Quorum comes last, since the others can wait out an outage.
func (r *run) guard(ctx context.Context, plan NodePlan) (err error) {
	if err := r.session.Renew(); err != nil {
		return err
	}

	if now := r.cluster.Inspect(ctx, plan.Member); now.Err != nil || now.BootID != plan.BootID {
		return finding.Failf(finding.Unreachable, "%s went down or restarted during its drain, so it was not reset. Run again", plan.Name)
	}

	if id := plan.Etcd().ID; id != "" {
		_, _, err = etcd.ReadyToRemove(ctx, r.cluster.Talos, r.tracker, r.state.Known, id)
	}

	return err
}

// abort withdraws the intent and lifts the cordon of a node that is not going after all.
func (r *run) abort(ctx context.Context, plan NodePlan, cause error) error {
	if plan.Object == nil {
		return cause
	}

	// After a lost lock, the intent may be that of the run that took over.
	if finding.Reason(cause) != lock.Lost && finding.Reason(context.Cause(ctx)) != lock.Lost {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
		defer cancel()

		cause = errors.Join(fmt.Errorf("%w\n%s keeps its data", cause, plan.Name), kubenode.Annotate(ctx, r.session.Kube, plan.Name, intentAnnotation, nil))
	}

	return r.session.Abort(cause, plan.Name)
}

// dropMember removes a member that did not leave by itself.
func (r *run) dropMember(ctx context.Context, plan NodePlan) error {
	if plan.Etcd().ID == "" {
		return nil
	}

	if err := r.session.Renew(); err != nil {
		return err
	}

	state, err := etcd.Remove(ctx, r.cluster.Talos, r.tracker, r.state.Known, plan.Etcd().ID, r.session.Renew)
	r.result.MembersAfter = state.Members

	return err
}
