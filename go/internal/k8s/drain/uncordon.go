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
	j := newJob(client, tracker, nodes, opts)

	ctx, cancel := j.bound(ctx)
	defer cancel()

	found, err := j.inspect(ctx)

	for _, node := range found {
		if err = j.cordon(ctx, node, nil); err != nil {
			break
		}
	}

	return j.result, err
}

// inspect reads all the nodes and judges their cordons, so that a fault in the last spares the first.
func (j *job) inspect(ctx context.Context) ([]*corev1.Node, error) {
	var (
		nodes    []*corev1.Node
		findings []finding.Finding
	)

	for _, name := range j.nodes {
		node, err := j.getNode(ctx, name)
		if err != nil {
			return nil, err
		}

		if _, err := readNote(node); err != nil {
			return nil, err
		}

		nodes, findings = append(nodes, node), append(findings, forecast.CordonFindings(node, j.opts.Owner)...)
	}

	if err := j.tracker.Judge("No cordon was changed.", findings...); err != nil {
		return nil, err
	}

	return nodes, nil
}

// Uncordon lifts the owner's cordon and no other. With WaitForReplacements it then does what AwaitWorkloads does,
// even if an earlier run lifted the cordon.
func Uncordon(ctx context.Context, client *kube.Client, tracker *progress.Tracker, nodes []string, opts Options) (Result, error) {
	return newJob(client, tracker, nodes, opts).uncordon(ctx, opts.WaitForReplacements)
}

// Cancel is Uncordon for nodes that will not go down after all. It does not wait, and leaves that to the next run.
func Cancel(ctx context.Context, client *kube.Client, tracker *progress.Tracker, nodes []string, opts Options) (Result, error) {
	return newJob(client, tracker, nodes, opts).uncordon(ctx, false)
}

func (j *job) uncordon(ctx context.Context, await bool) (Result, error) {
	ctx, cancel := j.bound(ctx)
	defer cancel()

	found, err := j.inspect(ctx)
	if err != nil {
		return j.result, fmt.Errorf("%s may still be cordoned: %w", finding.Names(j.nodes), err)
	}

	for i, node := range found {
		if cordon.Of(node).Is(j.opts.Owner) || j.ownsNote(node) {
			err = j.undoSurges(ctx, node.Name)
		}

		if err == nil {
			found[i], err = j.lift(ctx, node.Name, node, !j.opts.WaitForReplacements)
		}

		if err != nil {
			return j.result, fmt.Errorf("%s is still cordoned: %w", node.Name, err)
		}
	}

	if await {
		err = j.await(ctx, found)
	}

	return j.result, err
}

// Remember notes on the nodes which of their workloads are healthy, for AwaitWorkloads after a reboot with no drain.
func Remember(ctx context.Context, client *kube.Client, tracker *progress.Tracker, nodes []string, opts Options) error {
	j := newJob(client, tracker, nodes, opts)
	j.opts.Rules = []forecast.Rule{{Action: forecast.Skip}}

	ctx, cancel := j.bound(ctx)
	defer cancel()

	snapshot, err := j.load(ctx)
	if err != nil {
		return err
	}

	p := &plan{Forecast: snapshot.Drain(j.nodes, j.opts.Options), snapshot: snapshot}

	for _, name := range j.nodes {
		_, err := j.editNode(ctx, name, snapshot.Node(name), func(node *corev1.Node) edit {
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
	j := newJob(client, tracker, nodes, opts)

	ctx, cancel := j.bound(ctx)
	defer cancel()

	found := make([]*corev1.Node, len(j.nodes))

	for i, name := range j.nodes {
		var err error
		if found[i], err = j.getNode(ctx, name); err != nil {
			return err
		}
	}

	return j.await(ctx, found)
}

func (j *job) await(ctx context.Context, nodes []*corev1.Node) error {
	if j.opts.Check {
		return nil
	}

	nodes = slices.DeleteFunc(nodes, func(node *corev1.Node) bool { return !j.ownsNote(node) || cordon.Of(node).Is(j.opts.Owner) })

	awaited := standings{}

	for _, node := range nodes {
		// Talos lifts its own cordon as it boots.
		if kind := cordon.Of(node).Kind; kind == cordon.None || kind == cordon.Talos {
			n, _ := readNote(node)
			awaited.expect(n)
		}
	}

	if len(awaited) > 0 {
		if err := j.awaitReturn(ctx, awaited); err != nil {
			return err
		}
	}

	for _, node := range nodes {
		if err := j.replaceNote(ctx, node.Name, nil); err != nil {
			return err
		}
	}

	return nil
}

func (j *job) awaitReturn(ctx context.Context, awaited standings) error {
	defer j.step("wait for the workloads to come back")()

	holdups, err := j.watchReturn(ctx, awaited)
	if err != nil {
		return fmt.Errorf("the cordon is lifted, but the workloads of %s were not seen to come back: %w", finding.Names(j.nodes), err)
	}

	if len(holdups) == 0 {
		return nil
	}

	s := j.stopped(ctx, holdups)

	return finding.Failf(s.reason, "The workloads of %s are not all back: %s.\n%s\nThe cordon is lifted. Another run waits for them again, unless wait_for_replacements is off.",
		finding.Names(j.nodes), s.cause, finding.Describe(s.findings))
}

// watchReturn waits for the workloads until ctx ends, and describes those that are not back by then. Check mode does not wait.
func (j *job) watchReturn(ctx context.Context, awaited standings) ([]finding.Finding, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	v, err := j.follow(ctx, awaited.namespaces())
	if err != nil {
		return nil, err
	}

	var voice narrator

	for {
		if err := v.refusal(); err != nil {
			return nil, err
		}

		now := time.Now()
		awaited.count(v, v.pods.Items(), nil, func(types.UID) bool { return false })

		var holdups []finding.Finding

		for _, s := range awaited.sorted() {
			j.refreshDesired(ctx, s, now)

			if !s.back(now, v.anyCordonedBut(j.nodes), j.tracker) {
				holdups = append(holdups, s.holdup())
			}
		}

		if len(holdups) == 0 && !v.stale() || j.opts.Check {
			return holdups, nil
		}

		voice.tell(j.tracker, now, holdups)

		switch {
		case v.wait(ctx):
		case len(holdups) == 0:
			return nil, ctx.Err()
		default:
			return holdups, nil
		}
	}
}
