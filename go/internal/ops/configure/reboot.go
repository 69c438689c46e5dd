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
	"daytwo.talos/internal/k8s/drain"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/operation"
)

// rebootAction names our flights in the operation record.
const rebootAction = "reboot into a new config"

func (r *run) begin(ctx context.Context, repair []string) (err error) {
	if r.session != nil {
		return r.session.Renew()
	}

	opts := r.opts.Maintenance
	opts.Repair = repair
	r.session, err = maintenance.Begin(ctx, r.cluster, r.tracker, opts)

	return err
}

// within is the context for work, which ends if the lock is held and then lost.
func (r *run) within(ctx context.Context) context.Context {
	if r.session == nil {
		return ctx
	}

	return r.session.Context()
}

// settleFlights finishes the reboots that an earlier run began on these nodes,
// even if their configs now need nothing. It returns the nodes that came back
// unwell and are to get another config, for which it does not wait.
func (r *run) settleFlights(ctx context.Context, members []cluster.Member) (repair []string, err error) {
	kubeClient, err := r.cluster.Kube(ctx)
	if err != nil {
		return nil, nil //nolint:nilerr // Only a reboot needs Kubernetes, and then the lock says so.
	}

	record, err := operation.Read(ctx, kubeClient)
	if err != nil {
		return nil, err
	}

	inFlight := false

	for _, member := range members {
		if flight, found := record.Disruption(member.Name); found && flight.Action == rebootAction {
			inFlight = true

			if r.needsRepair(ctx, member, flight) {
				repair = append(repair, member.Name)
			}
		}
	}

	if !inFlight {
		return nil, nil
	}

	if r.opts.Check {
		r.tracker.MarkChanged()
	}

	return repair, r.begin(ctx, repair)
}

func (r *run) needsRepair(ctx context.Context, member cluster.Member, flight operation.Disruption) bool {
	if node := r.cluster.Inspect(ctx, member); node.Err != nil || node.BootID == flight.BootID {
		return false
	}

	current, err := machineconfig.Read(ctx, r.cluster.Talos.Node(member.Address))
	if err != nil {
		return false
	}

	plan, err := NewPlan(member.Name, current, r.opts)

	return err == nil && plan.Mode != None && plan.Mode != Staged && plan.Mode != Try
}

// release lifts the cordon of a failed reboot from each node that is well again.
func (r *run) release(ctx context.Context, repaired []string) error {
	if len(repaired) == 0 || r.opts.Check || r.opts.Maintenance.KeepCordon {
		return nil
	}

	members, err := r.cluster.Resolve(r.within(ctx), repaired)
	if err != nil {
		return err
	}

	for _, node := range r.cluster.InspectAll(r.within(ctx), members) {
		if !node.Ready {
			repaired = slices.DeleteFunc(repaired, func(name string) bool { return name == node.Name })
			r.tracker.Report(finding.Finding{
				Code: maintenance.NodeNotBack, Severity: finding.Warning, Node: node.Name,
				Message: "it has the config, but is not ready yet, so it stays cordoned", Remedy: "Uncordon it once it is ready.",
			})
		}
	}

	if len(repaired) > 0 {
		_, err = drain.Uncordon(r.within(ctx), r.session.Kube, r.tracker, repaired, r.opts.Maintenance.Drain)
	}

	return err
}

// reboot stages the config only after the drain, so that a refused drain leaves
// nothing behind. Staging and rebooting works on 1.14 too, which has no reboot mode.
func (r *run) reboot(ctx context.Context, j *job) error {
	config, staged := j.plan.Submitted(), false

	node := r.cluster.Inspect(ctx, j.node.Member)
	if err := r.tracker.Judge("The config of "+node.Name+" was not changed.", maintenance.Fit(node)...); err != nil {
		return err
	}

	err := r.session.TakeDown(maintenance.Task{
		Node: node, Action: rebootAction,
		Arm: func(ctx context.Context) error {
			if err := j.checkUnchanged(ctx); err != nil {
				return err
			}

			// A run that was killed before the reboot has staged it already.
			now, err := j.writer.Read(ctx)
			if err == nil && (now.OnTrial || !document.Equal(now.Next(), config)) {
				err = j.writer.Stage(ctx, config)
			}

			staged = err == nil

			return err
		},
		Send: func(ctx context.Context) error {
			err := r.cluster.Talos.Node(node.Address).Reboot(ctx, false)
			staged = staged && err != nil && !errors.Is(err, talos.ErrReplyLost)

			return err
		},
	})
	if err != nil && staged {
		return fmt.Errorf("%w\nThe config is staged on %s, which will take it at its next boot", err, node.Name)
	}

	if err != nil || r.opts.Check {
		return err
	}

	now, err := j.writer.Read(ctx)
	if err == nil && !document.Equal(now.Active, config) {
		return finding.Failf(machineconfig.NotApplied, "%s came back from its reboot with another config; it differs in %s", node.Name, pathsOf(document.Diff(config, now.Active)))
	}

	return err
}
