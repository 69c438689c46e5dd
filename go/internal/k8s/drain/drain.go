// Package drain empties nodes while it keeps their workloads up, and gives them back.
//
// Every function is idempotent, and rides out an API outage until its context ends. What a later run needs is kept on
// the Node and on the pods.
package drain

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/parallel"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/k8s/forecast"
)

// CordonLost is the reason for stopping when a node becomes schedulable in the middle of its drain.
var CordonLost = finding.Define("cordon_lost", "Someone lifted a node's cordon while it was being drained.")

// EvictionRefused is the reason for stopping when the API server refuses an eviction in a way that waiting cannot change.
var EvictionRefused = finding.Define("eviction_refused", "The API server refuses to evict a pod, and will go on refusing.")

// Options describe a drain.
type Options struct {
	forecast.Options

	// Check stops after the plan, and writes nothing.
	Check bool
	// WaitForReplacements makes Drain wait for the pods that move, and Uncordon for those that could not.
	WaitForReplacements bool
	// Repair is set for a node that is taken down to repair what an earlier run did, whose workloads are then not waited for first.
	Repair bool
	// Annotations are set on a node in the write that lifts the cordon.
	Annotations map[string]any
}

// Result is what was done, or in check mode what would be. It is valid after a failure too.
type Result struct {
	Cordoned   []string       `json:"cordoned" doc:"The nodes that this run cordoned."`
	Uncordoned []string       `json:"uncordoned" doc:"The nodes whose cordon this run lifted, after a failed drain too."`
	Evicted    []string       `json:"evicted" doc:"The pods that this run evicted, as C(namespace/name)."`
	Pods       []forecast.Pod `json:"pods" doc:"The forecast for each pod that was on the nodes."`
}

// A drainer holds the state of one call of an exported function.
type drainer struct {
	client  *kube.Client
	tracker *progress.Tracker
	nodes   []string
	opts    Options
	result  Result
	// surged holds the nodes on which this run has begun a surge move.
	surged map[string]bool
	// cordoning guards the result while several nodes are cordoned at once.
	cordoning sync.Mutex
}

func newDrainer(client *kube.Client, tracker *progress.Tracker, nodes []string, opts Options) *drainer {
	opts.Policy = tracker.Policy

	return &drainer{client: client, tracker: tracker, nodes: slices.Compact(slices.Sorted(slices.Values(nodes))), opts: opts, surged: map[string]bool{}}
}

// withTimeout applies the options' timeout, or shortens that option to the time that ctx has left.
func (d *drainer) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if left, set := wait.Left(ctx); set && (d.opts.Timeout == 0 || left < d.opts.Timeout) {
		d.opts.Timeout = left
	} else if d.opts.Timeout > 0 {
		return wait.WithTimeout(ctx, d.opts.Timeout)
	}

	return context.WithCancel(ctx)
}

// step announces an action on the drained nodes.
func (d *drainer) step(action string) (done func()) {
	return d.tracker.Step(strings.Join(d.nodes, ","), action)
}

func (d *drainer) notDrained() string {
	if len(d.nodes) == 1 {
		return d.nodes[0] + " was not drained"
	}

	return finding.Names(d.nodes) + " were not drained"
}

// Drain forecasts, cordons, evicts and waits. It changes nothing if the forecast has a blocker. After any later
// failure, or when ctx ends, it lifts its cordon, and the error says what is left behind.
func Drain(ctx context.Context, client *kube.Client, tracker *progress.Tracker, nodes []string, opts Options) (Result, error) {
	d := newDrainer(client, tracker, nodes, opts)

	ctx, cancel := d.withTimeout(ctx)
	defer cancel()

	err := d.drain(ctx)

	return d.result, err
}

func (d *drainer) drain(ctx context.Context) error {
	p, err := d.plan(ctx)

	for err == nil && len(p.Rebuilding) > 0 && !d.opts.Check && !d.tracker.Policy.Blocks(p.Findings...) {
		if err := d.awaitRebuilds(ctx, p); err != nil {
			return d.fail(ctx, p, err)
		}

		p, err = d.plan(ctx)
	}

	if err != nil {
		return fmt.Errorf("%s, and nothing was changed: %w", d.notDrained(), err)
	}

	d.result.Pods = p.Pods

	if blockers := finding.Blockers(d.tracker.Report(p.Findings...)); len(blockers) > 0 {
		return d.fail(ctx, p, &stopError{reason: blockers[0].Code, findings: blockers})
	}

	if d.opts.Check {
		d.predict(p)

		return nil
	}

	if err := d.execute(ctx, p); err != nil {
		return d.fail(ctx, p, err)
	}

	return nil
}

func (d *drainer) predict(p *plan) {
	for _, name := range d.nodes {
		if cordon.Of(p.snapshot.Node(name)).Kind == cordon.None {
			d.result.Cordoned = append(d.result.Cordoned, name)
			d.tracker.MarkChanged()
		}
	}

	for _, pod := range p.Pods {
		if pod.Action != forecast.Skip {
			d.result.Evicted = append(d.result.Evicted, pod.Namespace+"/"+pod.Name)
			d.tracker.MarkChanged()
		}
	}
}

func (d *drainer) execute(ctx context.Context, p *plan) error {
	var group parallel.Group

	group.SetLimit(maxInFlight)

	for _, name := range d.nodes {
		group.Go(func() error { return d.cordon(ctx, p.snapshot.Node(name), p.notes[name]) })
	}

	if err := group.Wait(); err != nil {
		return err
	}

	if p.InPlace {
		return nil
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	e, err := d.newEvictor(ctx, p)
	if err != nil {
		return err
	}

	if err := e.run(ctx); err != nil {
		return err
	}

	return d.narrowNotes(ctx, p, e.cache.nodes, e.stillWaiting())
}
