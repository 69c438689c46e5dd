package drain

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// NotBack is the code for a workload that an earlier run disrupted and that has not recovered.
var NotBack = finding.Define("workload_not_recovered", "An earlier run took pods of this workload down, and they are not all Ready again.")

// Awaited reports whether the owner has yet to see the workloads of a node come back.
func Awaited(node *corev1.Node, owner string) bool {
	n, err := readNote(node)

	return err == nil && n.Owner == owner && len(n.Workloads) > 0
}

// AwaitEarlier waits for the workloads that earlier runs, of any owner, took down on nodes that are schedulable again.
// Without it, their damage would pass for the state that the cluster was found in.
// Drain and Remember do this themselves, but only for workloads that have or had pods on their nodes.
func AwaitEarlier(ctx context.Context, client *kube.Client, tracker *progress.Tracker, opts Options) error {
	if !opts.awaitsEarlier() {
		return nil
	}

	d := newDrainer(client, tracker, nil, opts)

	ctx, cancel := d.withTimeout(ctx)
	defer cancel()

	listed, err := client.Nodes(ctx)

	var schedulable []*corev1.Node

	for i := range listed {
		if !listed[i].Spec.Unschedulable {
			schedulable = append(schedulable, &listed[i])
		}
	}

	if err == nil {
		_, err = d.awaitEarlier(ctx, schedulable, nil)
	}

	return err
}

func (o Options) awaitsEarlier() bool { return o.WaitForReplacements && !o.Repair }

// awaitEarlier reports whether any of the nodes had a note to wait for, so that what was read before is out of date.
// Unless atStake is nil, the notes of other nodes than the drained ones count only for the workloads in it.
func (d *drainer) awaitEarlier(ctx context.Context, nodes []*corev1.Node, atStake map[workload.Ref]bool) (found bool, err error) {
	if !d.opts.awaitsEarlier() {
		return false, nil
	}

	awaited, finished := workloadStatuses{}, map[string]string{}

	for _, node := range nodes {
		n, err := readNote(node)
		drained := slices.Contains(d.nodes, node.Name)

		// The drain of a node that is still cordoned takes its note over. A drain refuses its own node's unreadable note.
		if err != nil || n.empty() || drained && node.Spec.Unschedulable {
			continue
		}

		whole := drained || atStake == nil
		if whole {
			finished[node.Name] = node.Annotations[NoteAnnotation]
		}

		for _, e := range n.Workloads {
			if (whole || atStake[e.Ref]) && d.expectsBack(e, node) {
				awaited.expect(&note{Workloads: []expectation{e}})
				awaited[e.Ref].Nodes = append(awaited[e.Ref].Nodes, node.Name)
			}
		}
	}

	if err := d.awaitRecovery(ctx, awaited); err != nil || d.opts.Check {
		return false, err
	}

	return len(awaited)+len(finished) > 0, d.dropNotes(ctx, finished)
}

// workloadsOn is the workloads that have pods on the drained nodes.
func (d *drainer) workloadsOn(snapshot *forecast.Snapshot) map[workload.Ref]bool {
	found := map[workload.Ref]bool{}

	for _, name := range d.nodes {
		for _, pod := range snapshot.PodsOn(name) {
			found[workload.Of(pod)] = true
		}
	}

	return found
}

// expectsBack leaves out pods that nothing recreates, those that need a node which is still cordoned, and what the operator gave up.
func (d *drainer) expectsBack(e expectation, node *corev1.Node) bool {
	accepted := !d.tracker.Policy.Blocks(finding.Finding{Code: NotBack, Severity: finding.Blocker, Node: node.Name, Object: e.String()})

	return (e.Replicated() || e.Custom()) && (e.Waiting == 0 || !node.Spec.Unschedulable) && !accepted
}

func (d *drainer) awaitRecovery(ctx context.Context, awaited workloadStatuses) error {
	if len(awaited) == 0 {
		return nil
	}

	defer d.tracker.Step("", "wait for the workloads that an earlier run took down")()

	d.client.Forget()

	missing, err := d.watchReturn(ctx, awaited)
	if err != nil {
		return fmt.Errorf("the workloads that an earlier run took down were not seen to come back: %w", err)
	}

	if len(missing) == 0 {
		return nil
	}

	if errors.Is(ctx.Err(), context.Canceled) {
		return d.stopped(ctx, missing)
	}

	for i := range missing {
		f := &missing[i]
		f.Code, f.Severity = NotBack, finding.Blocker
		f.Message = fmt.Sprintf("it has not recovered from the maintenance of %s. %s", f.Node, f.Message)
		f.Remedy = fmt.Sprintf("Repair it and run again. To go on without it: accept: [%s:%s].", NotBack, f.Object)

		if d.opts.Check {
			f.Severity, f.Remedy = finding.Warning, "A real run waits for it first."
		}
	}

	return d.tracker.Judge("The time ran out while waiting for workloads that an earlier run took down, so no further node was touched.", missing...)
}

// dropNotes removes the notes that are still as they were read.
func (d *drainer) dropNotes(ctx context.Context, notes map[string]string) error {
	for name, text := range notes {
		_, err := d.editNode(ctx, name, nil, func(node *corev1.Node) edit {
			if node.Spec.Unschedulable || node.Annotations[NoteAnnotation] != text {
				return edit{}
			}

			return edit{annotations: map[string]any{NoteAnnotation: nil}}
		})
		if err != nil {
			return err
		}
	}

	return nil
}
