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

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/k8s/forecast"
)

// CordonLost is the reason for stopping when a node becomes schedulable in the middle of its drain.
var CordonLost = finding.Define("cordon_lost", "Someone lifted a node's cordon while it was being drained.")

// Options describe a drain.
type Options struct {
	forecast.Options

	// Check stops after the plan, and writes nothing.
	Check bool
	// WaitForReplacements makes Drain wait for the pods that move, and Uncordon for those that could not.
	WaitForReplacements bool
	// Repair is set for a node that is taken down to mend what an earlier run did, whose workloads are then not waited for first.
	Repair bool
}

// Result is what was done, or in check mode what would be. It is valid after a failure too.
type Result struct {
	Cordoned   []string       `json:"cordoned" doc:"The nodes that this run cordoned."`
	Uncordoned []string       `json:"uncordoned" doc:"The nodes whose cordon this run lifted, after a failed drain too."`
	Evicted    []string       `json:"evicted" doc:"The pods that this run evicted, as C(namespace/name)."`
	Pods       []forecast.Pod `json:"pods" doc:"The forecast for each pod that was on the nodes."`
}

// A job is one call's work on some nodes.
type job struct {
	client  *kube.Client
	tracker *progress.Tracker
	nodes   []string
	opts    Options
	result  Result
	// surged holds the nodes on which this run has begun a surge move.
	surged map[string]bool
}

func newJob(client *kube.Client, tracker *progress.Tracker, nodes []string, opts Options) *job {
	opts.Policy = tracker.Policy

	return &job{client: client, tracker: tracker, nodes: slices.Compact(slices.Sorted(slices.Values(nodes))), opts: opts, surged: map[string]bool{}}
}

// bound applies the options' timeout, and notes in them how long there is in all.
func (j *job) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	if left, set := wait.Left(ctx); set && (j.opts.Timeout == 0 || left < j.opts.Timeout) {
		j.opts.Timeout = left
	} else if j.opts.Timeout > 0 {
		return wait.WithTimeout(ctx, j.opts.Timeout)
	}

	return context.WithCancel(ctx)
}

// step announces an action on the job's nodes.
func (j *job) step(action string) (done func()) {
	return j.tracker.Step(strings.Join(j.nodes, ","), action)
}

func (j *job) notDrained() string {
	if len(j.nodes) == 1 {
		return j.nodes[0] + " was not drained"
	}

	return finding.Names(j.nodes) + " were not drained"
}

// Drain forecasts, cordons, evicts and waits. It changes nothing if the forecast has a blocker. After any later
// failure, or when ctx ends, it lifts its cordon, and the error says what is left behind.
func Drain(ctx context.Context, client *kube.Client, tracker *progress.Tracker, nodes []string, opts Options) (Result, error) {
	j := newJob(client, tracker, nodes, opts)

	ctx, cancel := j.bound(ctx)
	defer cancel()

	err := j.drain(ctx)

	return j.result, err
}

func (j *job) drain(ctx context.Context) error {
	p, err := j.plan(ctx)
	if err != nil {
		return fmt.Errorf("%s, and nothing was changed: %w", j.notDrained(), err)
	}

	j.result.Pods = p.Pods

	if blockers := finding.Blockers(j.tracker.Report(p.Findings...)); len(blockers) > 0 {
		return j.giveUp(ctx, p, &stop{reason: blockers[0].Code, findings: blockers})
	}

	if j.opts.Check {
		j.pretend(p)

		return nil
	}

	if err := j.carryOut(ctx, p); err != nil {
		return j.giveUp(ctx, p, err)
	}

	return nil
}

func (j *job) pretend(p *plan) {
	for _, name := range j.nodes {
		if cordon.Of(p.snapshot.Node(name)).Kind == cordon.None {
			j.result.Cordoned = append(j.result.Cordoned, name)
			j.tracker.MarkChanged()
		}
	}

	for _, pod := range p.Pods {
		if pod.Action != forecast.Skip {
			j.result.Evicted = append(j.result.Evicted, pod.Namespace+"/"+pod.Name)
			j.tracker.MarkChanged()
		}
	}
}

func (j *job) carryOut(ctx context.Context, p *plan) error {
	for _, name := range j.nodes {
		if err := j.cordon(ctx, p.snapshot.Node(name), p.notes[name]); err != nil {
			return err
		}
	}

	if p.InPlace {
		return nil
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	e, err := j.newEviction(ctx, p)
	if err != nil {
		return err
	}

	if err := e.run(ctx); err != nil {
		return err
	}

	return j.narrowNotes(ctx, p, e.stillWaiting())
}
