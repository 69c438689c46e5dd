package configure

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/operation"
)

// rebootAction names our reboots in the operation record.
const rebootAction = "reboot into a new config"

// findUnfinished reports whether an earlier run left one of the nodes rebooting into a config. Those that
// came back unhealthy and are to get another config it notes as under repair, so that nothing waits for them to be ready.
func (r *run) findUnfinished(ctx context.Context, targets []cluster.Member) (found bool, err error) {
	kubeClient, err := r.cluster.Kube(ctx)
	if err != nil || r.opts.BaselineOnly {
		return false, nil //nolint:nilerr // Only a reboot needs Kubernetes, and then the lock says so.
	}

	record, err := operation.Read(ctx, kubeClient)
	if err != nil {
		return false, err
	}

	for _, member := range targets {
		disruption, recorded := record.Disruption(member.Name)
		if !recorded || disruption.Action != rebootAction && !r.opts.RepairsUpgrades {
			continue
		}

		found = true

		if r.needsRepair(ctx, member, disruption) {
			r.opts.Maintenance.Repair = append(r.opts.Maintenance.Repair, member.Name)
		}
	}

	return found, nil
}

func (r *run) needsRepair(ctx context.Context, member cluster.Member, disruption operation.Disruption) bool {
	if node := r.cluster.Inspect(ctx, member); node.Err != nil || node.BootID == disruption.BootID {
		return false
	}

	change, found, err := r.opts.Layers.For(member)
	if err != nil || !found {
		return false
	}

	current, err := machineconfig.Read(ctx, r.cluster.Talos.Node(member.Address))
	if err != nil {
		return false
	}

	plan, err := r.newPlan(member, current, change)

	return err == nil && plan.Mode != None && plan.Mode != Staged && plan.Mode != Try
}

// mayRelease reports whether a node has a cordon that this run is to lift, though it does not reboot the node.
func (r *run) mayRelease(member cluster.Member) bool {
	opts := r.opts.Maintenance
	cordoned := member.Object != nil && cordon.Of(member.Object).Is(opts.Drain.Owner)

	return !opts.KeepCordon && !opts.StopAfterDrain && (r.opts.ReleaseCordon && cordoned || slices.Contains(opts.Repair, member.Name))
}

// release lifts the cordon of an earlier run from each node that is ready again.
func (r *run) release(ctx context.Context, jobs []*job) error {
	for _, j := range jobs {
		if r.opts.Check || j.plan.Mode == Reboot || !r.mayRelease(j.node.Member) {
			continue
		}

		if !r.cluster.Inspect(ctx, j.node.Member).Ready {
			r.tracker.Report(finding.Finding{
				Code: maintenance.NodeNotBack, Severity: finding.Warning, Node: j.node.Name,
				Message: "it has the config, but is not ready yet, so it stays cordoned", Remedy: "Uncordon it once it is ready.",
			})

			continue
		}

		released, err := r.session.ReleaseCordons(j.node.Name)
		if err != nil {
			return err
		}

		if len(released) > 0 && j.outcome.Status == maintenance.Unchanged {
			j.outcome.Status = maintenance.Released
		}
	}

	return nil
}

// reboot stages each config only after the drain, so that a refused drain leaves
// nothing behind. Staging and rebooting works on 1.14 too, which has no reboot mode.
func (r *run) reboot(ctx context.Context, batch []*job) error {
	tasks, staged := make([]maintenance.Task, len(batch)), make([]bool, len(batch))

	for i, j := range batch {
		node := r.cluster.Inspect(ctx, j.node.Member)
		if err := r.tracker.Judge("The config of "+node.Name+" was not changed.", maintenance.Fit(node)...); err != nil {
			return err
		}

		tasks[i] = r.rebootTask(j, node, &staged[i])
	}

	err := r.session.TakeDown(tasks...)
	if r.opts.Maintenance.StopAfterDrain {
		return err
	}

	failures := []error{err}

	for i, j := range batch {
		switch {
		case err != nil && staged[i]:
			failures = append(failures, fmt.Errorf("%s has the config staged, and will take it at its next boot", j.node.Name))
		case err == nil && r.opts.Check:
			r.finish(ctx, j)
		case err == nil || r.cameBack(j.node):
			failures = append(failures, r.verifyBooted(ctx, j))
		}
	}

	return errors.Join(failures...)
}

func (r *run) cameBack(node cluster.Node) bool {
	return slices.ContainsFunc(r.session.Returns(), func(back maintenance.Return) bool {
		return back.Err == nil && back.Disruption.Node == node.Name && back.Disruption.BootID == node.BootID
	})
}

// rebootTask sets staged for as long as the node holds a config that it has not been told to boot.
func (r *run) rebootTask(j *job, node cluster.Node, staged *bool) maintenance.Task {
	config, state := j.plan.Submitted(), j.plan.Current

	return maintenance.Task{
		Node: node, Action: rebootAction,
		Arm: func(ctx context.Context) (err error) {
			// A run that was killed before the reboot has staged it already.
			if state.OnTrial || !document.Equal(state.Next(), config) {
				state, err = j.writer.Stage(ctx, state, config)
			}

			*staged = err == nil

			return err
		},
		Send: func(ctx context.Context) error {
			// The node boots whatever is staged by now.
			if err := j.writer.Expect(ctx, state); err != nil {
				*staged = *staged && finding.Reason(err) != machineconfig.Superseded

				return err
			}

			err := r.cluster.Talos.Node(node.Address).Reboot(ctx, false)
			*staged = *staged && err != nil && !errors.Is(err, talos.ErrReplyLost)

			return err
		},
	}
}

func (r *run) verifyBooted(ctx context.Context, j *job) error {
	now, err := j.writer.Read(ctx)
	if err != nil {
		return err
	}

	if config := j.plan.Submitted(); !document.Equal(now.Active, config) {
		return finding.Failf(machineconfig.NotApplied, "%s came back from its reboot with another config; it differs in %s",
			j.node.Name, pathsOf(document.Diff(config, now.Active)))
	}

	r.finish(ctx, j)

	return nil
}
