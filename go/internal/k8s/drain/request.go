package drain

import (
	"cmp"
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/parallel"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/forecast/workload"
)

const (
	requestTimeout = 30 * time.Second
	firstBackoff   = 100 * time.Millisecond
	longestBackoff = 2 * time.Second
)

// A request is made once, in a goroutine of its own. Retry is set if an earlier one for the pod failed.
type request func(ctx context.Context, pod *corev1.Pod, retry bool) error

type response struct {
	target *target
	queue  *budgetQueue
	err    error
}

// send starts a request if one may go now, and says what the target is waiting for.
func (e *evictor) send(ctx context.Context, t *target, queue *budgetQueue, now time.Time, do request) string {
	if !t.inFlight && !now.Before(t.notBefore) && e.inFlight < maxInFlight {
		if t.lastTried.IsZero() {
			e.attempted[workload.Of(t.pod)]++
		}

		t.inFlight, t.lastTried = true, now
		e.inFlight++

		if queue != nil {
			queue.noteSent(now)
			time.AfterFunc(evictionSpacing, e.cache.notify)
		}

		pod, retry := t.pod, t.refusals > 0

		parallel.Go(ctx, func() {
			ctx, cancel := context.WithTimeout(ctx, requestTimeout)
			defer cancel()

			e.responses <- response{target: t, queue: queue, err: finding.Recover(func() error { return do(ctx, pod, retry) })}

			e.cache.notify()
		})
	}

	return "is not evicted yet. " + cmp.Or(t.refusal, "The API server has not answered.")
}

var errGone = errors.New("the pod is gone")

// evict makes one attempt.
func (e *evictor) evict(ctx context.Context, pod *corev1.Pod, retry bool) error {
	// If a new pod has the same name, the eviction fails on its UID, but still takes a disruption from the budget for two minutes.
	if retry {
		current, err := e.client.CoreV1().Pods(pod.Namespace).List(ctx, kube.Named(pod.Name))
		if err != nil {
			return err
		}

		if len(current.Items) == 0 || current.Items[0].UID != pod.UID {
			return errGone
		}
	}

	options := &metav1.DeleteOptions{GracePeriodSeconds: e.opts.GracePeriod, Preconditions: metav1.NewUIDPreconditions(string(pod.UID))}

	if e.opts.DisableEviction {
		return e.client.CoreV1().RESTClient().Delete().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).
			MaxRetries(0).Body(options).Do(ctx).Error()
	}

	return e.client.Evict(ctx, pod, options)
}

// receive records a response, and fails only if no later attempt can succeed.
func (e *evictor) receive(r response) error {
	t := r.target
	t.inFlight = false
	e.inFlight--

	if r.queue != nil {
		r.queue.inFlight, r.queue.refusal = r.queue.inFlight-1, ""
	}

	if r.err == nil {
		e.succeeded(t, r.queue)

		return nil
	}

	if finding.IsPanic(r.err) {
		return r.err
	}

	refusal := ReadRefusal(r.err)
	if refusal.Fatal {
		t.sent = false

		return finding.Failf(finding.Credentials, "pod %s cannot be evicted: %w", workload.Name(t.pod), r.err)
	}

	if refusal.Remedy != "" {
		t.sent = false

		return e.refusedForGood(t, refusal)
	}

	t.refusals++
	// No budget is asked about a pod that is stopping, so its refusal shows that no earlier attempt took effect.
	t.refusal, t.inDoubt = refusal.Text, refusal.InDoubt || t.inDoubt && !refusal.ByBudget
	t.sent = t.sent && t.inDoubt

	// The next attempt follows a change of the budget, so it needs no back-off.
	if refusal.ByBudget && r.queue != nil {
		r.queue.refusal = refusal.Text

		return nil
	}

	t.notBefore = time.Now().Add(max(refusal.Pause, min(firstBackoff<<min(t.refusals-1, 10), longestBackoff)))

	if r.queue != nil {
		r.queue.spentVersion = ""
	}

	return nil
}

func (e *evictor) refusedForGood(t *target, refusal Refusal) error {
	return e.check("an eviction was refused for good", finding.Finding{
		Code: EvictionRefused, Severity: finding.Blocker, Final: true, Node: t.pod.Spec.NodeName, Object: workload.Of(t.pod).String(),
		Message: "pod " + t.pod.Name + " cannot be evicted. " + refusal.Text, Remedy: refusal.Remedy,
	})
}

func (e *evictor) succeeded(t *target, queue *budgetQueue) {
	if s := e.workloads[workload.Of(t.pod)]; s != nil {
		s.touched = true
	}

	t.refusals, t.refusal = 0, ""

	if !t.sent {
		t.released = true
		e.tracker.MarkChanged()

		return
	}

	e.recordEviction(t)

	// An unready pod uses none of its budget's disruptions.
	if queue != nil && !workload.Ready(t.pod) {
		queue.spentVersion = ""
	}
}
