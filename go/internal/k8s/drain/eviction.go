package drain

import (
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// An eviction is the work between the cordon and the end of a drain. One goroutine owns it: each pass looks at the
// view afresh and sends the requests that are due, whose answers come back over a channel.
type eviction struct {
	*job

	plan      *plan
	view      *view
	workloads standings

	// targets are the pods that are yet to go, and seen all that have been judged.
	targets map[types.UID]*target
	seen    map[types.UID]bool
	// taken counts each workload's targets, and retaken those of them that were bound after the evictions began.
	taken, retaken map[workload.Ref]int
	begun          bool
	turns          map[types.UID]*turn
	// downSince holds the nodes that are not Ready, and spared the pods that are left on them for that reason.
	downSince map[string]time.Time
	spared    map[types.UID]bool

	answers  chan answer
	inFlight int
}

// A target is a pod that must leave.
type target struct {
	pod    *corev1.Pod
	action forecast.Action
	order  int
	surge  bool

	released bool
	inFlight bool
	// sent is set while an eviction may have taken effect, and accepted once one is known to have.
	sent, accepted bool
	// doubt is set while a request that went unanswered may have been carried out.
	doubt bool

	refusals  int
	refusal   string
	notBefore time.Time
	lastTried time.Time
}

func (j *job) newEviction(ctx context.Context, p *plan) (*eviction, error) {
	e := &eviction{
		job: j, plan: p, workloads: standings{}, targets: map[types.UID]*target{}, seen: map[types.UID]bool{},
		taken: map[workload.Ref]int{}, retaken: map[workload.Ref]int{}, turns: map[types.UID]*turn{}, answers: make(chan answer, mostInFlight),
		downSince: map[string]time.Time{}, spared: map[types.UID]bool{},
	}

	// A node that the forecast found dead gets no time to recover.
	for _, name := range j.nodes {
		if !kube.NodeReady(p.snapshot.Node(name)) {
			e.downSince[name] = time.Time{}
		}
	}

	for ref, w := range p.Workloads {
		e.workloads[ref] = &standing{Workload: *w}
	}

	var volumes bool

	for _, n := range p.notes {
		e.workloads.expect(n)
		volumes = volumes || len(n.Volumes) > 0
	}

	namespaces := e.workloads.namespaces()

	for _, pod := range p.Pods {
		e.seen[pod.UID], e.spared[pod.UID] = true, pod.Spared

		if pod.Action != forecast.Skip {
			e.targets[pod.UID] = &target{action: pod.Action, order: pod.Order, surge: pod.Surge}
			e.taken[pod.Owner]++
			namespaces[pod.Namespace] = true
		}
	}

	var extras []func(*view) error

	if len(e.targets) > 0 && !j.opts.DisableEviction {
		extras = append(extras, j.followBudgets(ctx, namespaces))
	}

	if volumes {
		extras = append(extras, j.followAttachments(ctx))
	}

	var err error
	e.view, err = j.follow(ctx, namespaces, extras...)

	return e, err
}

func (e *eviction) run(ctx context.Context) error {
	// Requests that are on their way get a moment to be answered, so that the result lists what was evicted.
	requests, abandon := context.WithCancel(context.WithoutCancel(ctx))

	defer func() {
		defer abandon()

		timer := time.AfterFunc(lastAnswers, abandon)
		defer timer.Stop()

		for e.inFlight > 0 {
			_ = e.receive(<-e.answers)
		}

		slices.Sort(e.result.Evicted)
	}()

	if err := e.until(ctx, "evict pods", func(now time.Time) ([]finding.Finding, error) { return e.evictPass(ctx, requests, now) }); err != nil {
		return err
	}

	return e.until(ctx, "wait for replacements and volumes", func(now time.Time) ([]finding.Finding, error) {
		// A pod can still arrive.
		holdups, err := e.evictPass(ctx, requests, now)
		if err != nil || len(holdups) > 0 {
			return holdups, err
		}

		holdups, err = e.replacementHoldups(ctx, now)

		return append(holdups, e.volumeHoldups()...), err
	})
}

const lastAnswers = 3 * time.Second

// until repeats a pass until it finds nothing to wait for.
func (e *eviction) until(ctx context.Context, action string, pass func(now time.Time) ([]finding.Finding, error)) error {
	var (
		voice   narrator
		holdups []finding.Finding
		done    func()
	)

	for {
		for len(e.answers) > 0 {
			if err := e.receive(<-e.answers); err != nil {
				return err
			}
		}

		if err := e.view.refusal(); err != nil {
			return err
		}

		stale := e.view.stale()

		if !stale {
			var err error
			if holdups, err = pass(time.Now()); err != nil || len(holdups) == 0 {
				return err
			}

			voice.tell(e.tracker, time.Now(), holdups)
		}

		if done == nil {
			done = e.step(action)
			defer done()
		}

		if !e.view.wait(ctx) {
			if stale {
				holdups = append(holdups, finding.Finding{Message: "the Kubernetes API is not answering, so the rest is as last seen."})
			}

			return e.stopped(ctx, holdups)
		}
	}
}

// evictPass brings the targets up to date, sends what is due, and returns what is left.
func (e *eviction) evictPass(ctx, requests context.Context, now time.Time) ([]finding.Finding, error) {
	for _, name := range e.nodes {
		if node, found := e.view.nodes.Get("", name); found && !node.Spec.Unschedulable {
			return nil, &stop{reason: CordonLost, cause: "someone lifted the cordon of " + name}
		}
	}

	e.noteOutages(now)

	pods := e.view.pods.Items()
	if err := e.track(pods, now); err != nil {
		return nil, err
	}

	e.workloads.count(e.view, pods, e.nodes, func(uid types.UID) bool { return e.targets[uid] != nil && e.targets[uid].sent })

	return e.dispatch(ctx, requests, now)
}

// track gives each target its pod, takes on newcomers, and drops the targets that need nothing more.
func (e *eviction) track(pods []*corev1.Pod, now time.Time) error {
	present := map[types.UID]bool{}

	for _, pod := range pods {
		if !slices.Contains(e.nodes, pod.Spec.NodeName) {
			continue
		}

		if !e.seen[pod.UID] {
			if err := e.admit(pod); err != nil {
				return err
			}
		}

		if err := e.resume(pod); err != nil {
			return err
		}

		if t := e.targets[pod.UID]; t != nil {
			t.pod, present[pod.UID] = pod, true
		}
	}

	e.begun = true

	maps.DeleteFunc(e.targets, func(uid types.UID, t *target) bool {
		if t.inFlight {
			return false
		}

		// The answer was lost, and the eviction was made all the same.
		if t.sent && (!present[uid] || t.pod.DeletionTimestamp != nil) {
			e.recordEviction(t)
		}

		return !present[uid] || e.spare(t, now)
	})

	return nil
}

// admit judges a pod that the forecast did not see. It was bound just before the cordon took hold, or in spite of it.
func (e *eviction) admit(pod *corev1.Pod) error {
	e.seen[pod.UID] = true

	ref, treatment := workload.Of(pod), e.plan.snapshot.Treat(pod, e.opts.Options)
	if treatment.Action == forecast.Skip {
		return nil
	}

	// The scheduler can be a moment late to see a cordon. A workload that keeps coming is bypassing it.
	expected := e.taken[ref] - e.retaken[ref]
	if e.begun && workload.Live(pod) && e.taken[ref] > 0 && (e.plan.snapshot.IgnoresCordon(pod) || e.retaken[ref] > expected+1) {
		e.tracker.Report(forecast.Returned(pod))

		return nil
	}

	if e.taken[ref]++; e.begun {
		e.retaken[ref]++
	}

	return e.take(pod, treatment, "a pod arrived that may not be evicted")
}

// take makes the pod a target, unless its treatment has a blocker.
func (e *eviction) take(pod *corev1.Pod, treatment forecast.Treatment, refusal string) error {
	if err := e.judge(refusal, treatment.Findings...); err != nil {
		return err
	}

	e.targets[pod.UID] = &target{action: treatment.Action, order: treatment.Order}

	return nil
}

func (e *eviction) judge(cause string, findings ...finding.Finding) error {
	if blockers := finding.Blockers(e.tracker.Report(findings...)); len(blockers) > 0 {
		return &stop{reason: blockers[0].Code, cause: cause, findings: blockers}
	}

	return nil
}

func (e *eviction) recordEviction(t *target) {
	if !t.accepted {
		t.accepted = true
		e.result.Evicted = append(e.result.Evicted, workload.Name(t.pod))
		e.tracker.MarkChanged()
	}
}
