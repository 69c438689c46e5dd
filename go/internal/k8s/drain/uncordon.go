package drain

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/k8s/forecast"
)

// Cordon sets the owner's cordon on the nodes that have none.
func Cordon(ctx context.Context, client *kube.Client, tracker *progress.Tracker, nodes []string, opts Options) (Result, error) {
	d := newDrainer(client, tracker, nodes, opts)

	ctx, cancel := d.withTimeout(ctx)
	defer cancel()

	found, err := d.inspect(ctx)

	for _, node := range found {
		if err = d.cordon(ctx, node, nil); err != nil {
			break
		}
	}

	return d.result, err
}

// inspect reads all the nodes and checks their cordons, so that no node is changed if any has a problem.
func (d *drainer) inspect(ctx context.Context) ([]*corev1.Node, error) {
	var (
		nodes    []*corev1.Node
		findings []finding.Finding
	)

	for _, name := range d.nodes {
		node, err := d.getNode(ctx, name)
		if err != nil {
			return nil, err
		}

		if _, err := readNote(node); err != nil {
			return nil, err
		}

		nodes, findings = append(nodes, node), append(findings, forecast.CordonFindings(node, d.opts.Owner)...)
	}

	if err := d.tracker.Judge("No cordon was changed.", findings...); err != nil {
		return nil, err
	}

	return nodes, nil
}

// Uncordon lifts the owner's cordon and no other. With WaitForReplacements it then does what AwaitWorkloads does,
// even if an earlier run lifted the cordon.
func Uncordon(ctx context.Context, client *kube.Client, tracker *progress.Tracker, nodes []string, opts Options) (Result, error) {
	return newDrainer(client, tracker, nodes, opts).uncordon(ctx, opts.WaitForReplacements)
}

// UncordonReads lists what Uncordon requests first, for kube.Client.ReadAhead.
func UncordonReads(node string) []string {
	return []string{kube.NodesURI + "/" + node, kube.PageURI("/api/v1/pods", onNode(node))}
}

// Cancel is Uncordon for nodes that will not go down after all. It does not wait, and leaves that to the next run.
func Cancel(ctx context.Context, client *kube.Client, tracker *progress.Tracker, nodes []string, opts Options) (Result, error) {
	return newDrainer(client, tracker, nodes, opts).uncordon(ctx, false)
}

func (d *drainer) uncordon(ctx context.Context, await bool) (Result, error) {
	ctx, cancel := d.withTimeout(ctx)
	defer cancel()

	found, err := d.inspect(ctx)
	if err != nil {
		return d.result, fmt.Errorf("%s may still be cordoned: %w", finding.Names(d.nodes), err)
	}

	for i, node := range found {
		if cordon.Of(node).Is(d.opts.Owner) || d.ownsNote(node) {
			err = d.undoSurges(ctx, node.Name)
		}

		if err == nil {
			found[i], err = d.liftCordon(ctx, node.Name, node, !d.opts.WaitForReplacements)
		}

		if err != nil {
			return d.result, fmt.Errorf("%s is still cordoned: %w", node.Name, err)
		}
	}

	if await {
		err = d.await(ctx, found)
	}

	return d.result, err
}

// Remember notes on the nodes which of their workloads are healthy, for AwaitWorkloads after a reboot with no drain.
func Remember(ctx context.Context, client *kube.Client, tracker *progress.Tracker, nodes []string, opts Options) error {
	d := newDrainer(client, tracker, nodes, opts)
	d.opts.Rules = []forecast.Rule{{Action: forecast.Skip}}

	ctx, cancel := d.withTimeout(ctx)
	defer cancel()

	snapshot, err := d.load(ctx)
	if err != nil {
		return err
	}

	p := &plan{Forecast: snapshot.Drain(d.nodes, d.opts.Options), snapshot: snapshot}

	for _, name := range d.nodes {
		_, err := d.editNode(ctx, name, snapshot.Node(name), func(node *corev1.Node) edit {
			earlier, err := readNote(node)
			if err != nil || !earlier.empty() && earlier.Owner != opts.Owner && node.Spec.Unschedulable {
				return edit{}
			}

			n := p.noteFor(node, opts.Owner)
			if earlier.Owner == opts.Owner {
				n.merge(earlier)
			}

			if n.isOn(node) {
				return edit{}
			}

			return edit{annotations: map[string]any{NoteAnnotation: n.encode()}}
		})
		if err != nil {
			return err
		}
	}

	return nil
}

// AwaitWorkloads waits until the workloads that Drain or Remember noted on the nodes are as Ready as they were.
// It does not wait for a node that stays cordoned.
func AwaitWorkloads(ctx context.Context, client *kube.Client, tracker *progress.Tracker, nodes []string, opts Options) error {
	d := newDrainer(client, tracker, nodes, opts)

	ctx, cancel := d.withTimeout(ctx)
	defer cancel()

	found := make([]*corev1.Node, len(d.nodes))

	for i, name := range d.nodes {
		var err error
		if found[i], err = d.getNode(ctx, name); err != nil {
			return err
		}
	}

	return d.await(ctx, found)
}

func (d *drainer) await(ctx context.Context, nodes []*corev1.Node) error {
	if d.opts.Check {
		return nil
	}

	nodes = slices.DeleteFunc(nodes, func(node *corev1.Node) bool { return !d.ownsNote(node) || cordon.Of(node).Is(d.opts.Owner) })

	awaited := workloadStatuses{}

	for _, node := range nodes {
		// Talos lifts its own cordon as it boots.
		if kind := cordon.Of(node).Kind; kind == cordon.None || kind == cordon.Talos {
			n, _ := readNote(node)
			awaited.expect(n)
		}
	}

	if len(awaited) > 0 {
		if err := d.awaitReturn(ctx, awaited); err != nil {
			return err
		}
	}

	for _, node := range nodes {
		if err := d.replaceNote(ctx, node.Name, node, nil); err != nil {
			return err
		}
	}

	return nil
}

func (d *drainer) awaitReturn(ctx context.Context, awaited workloadStatuses) error {
	defer d.step("wait for the workloads to come back")()

	pending, err := d.watchReturn(ctx, awaited)
	if err != nil {
		return fmt.Errorf("the cordon is lifted, but the workloads of %s were not seen to come back: %w", finding.Names(d.nodes), err)
	}

	if len(pending) == 0 {
		return nil
	}

	s := d.stopped(ctx, pending)

	return finding.Failf(s.reason, "The workloads of %s are not all back: %s.\n%s\nThe cordon is lifted. Another run waits for them again, unless wait_for_replacements is off.",
		finding.Names(d.nodes), s.cause, finding.Describe(s.findings))
}

// watchReturn waits for the workloads until ctx ends, and describes those that are not back by then. Check mode does not wait.
func (d *drainer) watchReturn(ctx context.Context, awaited workloadStatuses) ([]finding.Finding, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	c, err := d.follow(ctx, awaited.namespaces())
	if err != nil {
		return nil, err
	}

	var logger waitLogger

	for {
		if err := c.refusal(); err != nil {
			return nil, err
		}

		now := time.Now()
		awaited.count(c, c.pods.Items(), nil, func(types.UID) bool { return false })

		var pending []finding.Finding

		for _, s := range awaited.sorted() {
			d.refreshDesired(ctx, s, now)

			if !s.recovered(now, c.anyCordonedBut(d.nodes), d.tracker) {
				pending = append(pending, s.describe())
			}
		}

		if len(pending) == 0 && !c.stale() || d.opts.Check {
			return pending, nil
		}

		logger.log(d.tracker, now, pending)

		switch {
		case c.wait(ctx):
		case len(pending) == 0:
			return nil, ctx.Err()
		default:
			return pending, nil
		}
	}
}
