package drain

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// An evictor does the work between the cordon and the end of a drain. One goroutine owns it: each pass reads the
// cache and sends the requests that are due, whose responses come back over a channel.
type evictor struct {
	*drainer

	plan      *plan
	cache     *cache
	workloads workloadStatuses

	// targets are the pods that are yet to go, and seen all that have been classified.
	targets map[types.UID]*target
	seen    map[types.UID]bool
	// targeted counts each workload's targets, attempted those whose eviction was tried, and returned those that were
	// bound to the nodes in the place of an evicted pod.
	targeted, attempted, returned map[workload.Ref]int
	begun                         bool
	queues                        map[types.UID]*budgetQueue
	// downSince holds the nodes that are not Ready, and leftOnDeadNode the pods that are left on them for that reason.
	downSince      map[string]time.Time
	leftOnDeadNode map[types.UID]bool

	responses chan response
	inFlight  int
}

func (d *drainer) newEvictor(ctx context.Context, p *plan) (*evictor, error) {
	e := &evictor{
		drainer: d, plan: p, workloads: workloadStatuses{}, targets: map[types.UID]*target{}, seen: map[types.UID]bool{},
		targeted: map[workload.Ref]int{}, attempted: map[workload.Ref]int{}, returned: map[workload.Ref]int{},
		queues: map[types.UID]*budgetQueue{}, responses: make(chan response, maxInFlight),
		downSince: map[string]time.Time{}, leftOnDeadNode: map[types.UID]bool{},
	}

	// A node that the forecast found dead gets no time to recover.
	for _, name := range d.nodes {
		if !kube.NodeReady(p.snapshot.Node(name)) {
			e.downSince[name] = time.Time{}
		}
	}

	for ref, w := range p.Workloads {
		e.workloads[ref] = &workloadStatus{Workload: *w}
	}

	var volumes bool

	for _, n := range p.notes {
		e.workloads.expect(n)
		volumes = volumes || len(n.Volumes) > 0
	}

	namespaces := e.workloads.namespaces()

	for _, pod := range p.Pods {
		e.seen[pod.UID], e.leftOnDeadNode[pod.UID] = true, pod.LeftOnDeadNode

		if pod.Action != forecast.Skip {
			e.targets[pod.UID] = &target{action: pod.Action, order: pod.Order, surge: pod.Surge}
			e.targeted[pod.Owner]++
			namespaces[pod.Namespace] = true
		}
	}

	var extras []func(*cache) error

	if len(e.targets) > 0 && !d.opts.DisableEviction {
		extras = append(extras, d.followBudgets(ctx, namespaces))
	}

	if volumes {
		extras = append(extras, d.followAttachments(ctx))
	}

	var err error
	e.cache, err = d.follow(ctx, namespaces, extras...)

	return e, err
}

func (e *evictor) run(ctx context.Context) error {
	// Requests that are on their way get a moment to be answered, so that the result lists what was evicted.
	requests, abandon := context.WithCancel(context.WithoutCancel(ctx))

	defer func() {
		defer abandon()

		timer := time.AfterFunc(lastResponsesTimeout, abandon)
		defer timer.Stop()

		for e.inFlight > 0 {
			_ = e.receive(<-e.responses)
		}

		slices.Sort(e.result.Evicted)
	}()

	if err := e.repeat(ctx, "evict pods", func(now time.Time) ([]finding.Finding, error) { return e.evictPass(ctx, requests, now) }); err != nil {
		return err
	}

	return e.repeat(ctx, "wait for replacements and volumes", func(now time.Time) ([]finding.Finding, error) {
		// A pod that tolerates the cordon can still be bound to the node.
		pending, err := e.evictPass(ctx, requests, now)
		if err != nil || len(pending) > 0 {
			return pending, err
		}

		pending, err = e.pendingReplacements(ctx, now)

		return append(pending, e.pendingVolumes()...), err
	})
}

const lastResponsesTimeout = 3 * time.Second

// repeat runs a pass again and again until it finds nothing to wait for.
func (e *evictor) repeat(ctx context.Context, action string, pass func(now time.Time) ([]finding.Finding, error)) error {
	var (
		logger  waitLogger
		pending []finding.Finding
		done    func()
	)

	for {
		for len(e.responses) > 0 {
			if err := e.receive(<-e.responses); err != nil {
				return err
			}
		}

		if err := e.cache.refusal(); err != nil {
			return err
		}

		stale := e.cache.stale()

		if !stale {
			var err error
			if pending, err = pass(time.Now()); err != nil || len(pending) == 0 {
				return err
			}

			logger.log(e.tracker, time.Now(), pending)
		}

		if done == nil {
			done = e.step(action)
			defer done()
		}

		if !e.cache.wait(ctx) {
			if stale {
				pending = append(pending, finding.Finding{Message: "the Kubernetes API is not answering, so the rest is as last seen."})
			}

			return e.stopped(ctx, pending)
		}
	}
}

// evictPass brings the targets up to date, sends what is due, and returns what is left.
func (e *evictor) evictPass(ctx, requests context.Context, now time.Time) ([]finding.Finding, error) {
	for _, name := range e.nodes {
		if node, found := e.cache.nodes.Get("", name); found && !node.Spec.Unschedulable {
			return nil, &stopError{reason: CordonLost, cause: "someone lifted the cordon of " + name}
		}
	}

	e.trackNotReady(now)

	pods := e.cache.pods.Items()
	if err := e.track(pods, now); err != nil {
		return nil, err
	}

	e.workloads.count(e.cache, pods, e.nodes, func(uid types.UID) bool { return e.targets[uid] != nil && e.targets[uid].sent })

	return e.dispatch(ctx, requests, now)
}

func (e *evictor) check(cause string, findings ...finding.Finding) error {
	if blockers := finding.Blockers(e.tracker.Report(findings...)); len(blockers) > 0 {
		return &stopError{reason: blockers[0].Code, cause: cause, findings: blockers}
	}

	return nil
}
