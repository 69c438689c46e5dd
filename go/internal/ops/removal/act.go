package removal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"daytwo.talos/internal/base/finding"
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

func (r *run) takeOut(ctx context.Context, plan Plan) error {
	if err := r.session.Renew(); err != nil {
		return err
	}

	if r.opts.Cleared != nil {
		if err := r.opts.Cleared(ctx, plan, r.view.Etcd); err != nil {
			return err
		}
	}

	if r.opts.Wipe.Returns() {
		return r.wipeInPlace(ctx, plan)
	}

	if err := r.drain(ctx, plan); err != nil {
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

// forget drops what the cluster holds about a node on our account.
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
func (p Plan) leaves() bool { return p.Etcd().Alive && !p.Etcd().Learner }

// wipeInPlace is a reboot with a wipe on the way, and is guarded and resumed as a reboot is.
func (r *run) wipeInPlace(ctx context.Context, plan Plan) error {
	request := r.opts.Wipe
	request.Graceful = plan.leaves()

	err := r.session.TakeDown(maintenance.Task{
		Node: plan.Node, Action: resetAction, Want: operation.Image{Version: plan.Version},
		Send: func(ctx context.Context) error { return request.Send(ctx, r.cluster.Talos.Node(plan.Address)) },
	})
	if err != nil || !plan.ControlPlane {
		return err
	}

	state, err := etcd.AwaitVoter(ctx, r.cluster.Talos, r.tracker, r.view.Known, etcd.Selector{Name: plan.Name})
	r.result.MembersAfter = state.Members

	if _, kept := state.ByID(plan.Etcd().ID); kept && err == nil {
		return finding.Failf(wipe.Failed, "%s came back as the same etcd member, so its reset failed. Read why with talos_logs", plan.Name)
	}

	return err
}

func (r *run) drain(ctx context.Context, plan Plan) error {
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

	defer r.tracker.Step(plan.Name, "drain what can be drained")()

	// Its blockers are not this run's, so it keeps an account of its own.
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

func (r *run) reset(ctx context.Context, plan Plan) error {
	request := r.opts.Wipe
	request.Graceful = plan.leaves() || !plan.ControlPlane && !plan.dead && !r.opts.SkipDrain

	installation, err := wipe.Installation(ctx, r.cluster.Talos.Node(plan.Address))
	if err != nil {
		return r.giveBack(ctx, plan, fmt.Errorf("%s was not reset: %w", plan.Name, err))
	}

	if err := r.lastLook(ctx, plan); err != nil {
		return r.giveBack(ctx, plan, err)
	}

	bounded, cancel := context.WithTimeout(ctx, cmp.Or(r.opts.RebootTimeout, maintenance.DefaultRebootTimeout))
	defer cancel()

	err = request.Run(bounded, r.cluster, r.tracker, plan.Node)

	if err == nil && plan.leaves() {
		err = r.awaitLeave(bounded, plan, installation)
	}

	if finding.Reason(err) == wipe.Failed {
		return r.giveBack(ctx, plan, err)
	}

	return err
}

// lastLook judges quorum again, since the drain may have been long, and writes the intent.
func (r *run) lastLook(ctx context.Context, plan Plan) error {
	if err := r.session.Renew(); err != nil {
		return err
	}

	if err := r.guardQuorum(ctx, plan); err != nil {
		return err
	}

	if now := r.cluster.Inspect(ctx, plan.Member); now.Err != nil || now.BootID != plan.BootID {
		return finding.Failf(finding.Unreachable, "%s went down or restarted during its drain, so it was not reset. Run again", plan.Name)
	}

	if err := fileIntent(ctx, r.session.Kube, plan.Target); err != nil {
		return err
	}

	// That write waits out an outage of Kubernetes, however long.
	return r.guardQuorum(ctx, plan)
}

func (r *run) guardQuorum(ctx context.Context, plan Plan) (err error) {
	if id := plan.Etcd().ID; id != "" {
		_, _, err = etcd.ReadyToRemove(ctx, r.cluster.Talos, r.tracker, r.view.Known, id)
	}

	return err
}

// giveBack undoes the drain of a node that is not going after all.
func (r *run) giveBack(ctx context.Context, plan Plan, cause error) error {
	if plan.Object == nil || finding.Reason(cause) == lock.Lost || finding.Reason(context.Cause(ctx)) == lock.Lost {
		return cause
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
	defer cancel()

	opts := r.opts.Drain
	opts.WaitForReplacements = false

	_, err := drain.Uncordon(ctx, r.session.Kube, r.tracker, []string{plan.Name}, opts)
	if err = errors.Join(err, kubenode.Annotate(ctx, r.session.Kube, plan.Name, intentAnnotation, nil)); err != nil {
		return fmt.Errorf("%w\n%s may still be cordoned (%s)", cause, plan.Name, err.Error())
	}

	return fmt.Errorf("%w\n%s keeps its data, and no cordon of ours", cause, plan.Name)
}

// dropMember removes a member that did not leave by itself.
func (r *run) dropMember(ctx context.Context, plan Plan) error {
	if plan.Etcd().ID == "" {
		return nil
	}

	if err := r.session.Renew(); err != nil {
		return err
	}

	state, err := etcd.Remove(ctx, r.cluster.Talos, r.tracker, r.view.Known, plan.Etcd().ID)
	r.result.MembersAfter = state.Members

	return err
}
