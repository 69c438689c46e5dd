// Package health waits until a cluster is sound, or no worse than it was when a run began.
package health

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/diagnose"
	"daytwo.talos/internal/k8s/gate"
	"daytwo.talos/internal/maintenance/lock"
)

// Mode says what to make of problems that were there before a run.
type Mode string

// The modes.
const (
	// None wants everything healthy.
	None Mode = "none"
	// Record takes the present problems as the baseline, unless the open operation has one.
	Record Mode = "record"
	// Compared wants nothing wrong beyond the baseline.
	Compared Mode = "compare"
)

const (
	// startTimeout rides out an election or a reconciliation, in a mode that otherwise does not wait.
	startTimeout = 10 * time.Second
	// overtime lets the first reading finish after a very short timeout, so that the failure can say what is wrong.
	overtime      = 25 * time.Second
	shortestPause = 20 * time.Millisecond
	maxDiagnosed  = 3
)

// Options says what to wait for. The zero value wants the whole cluster healthy.
type Options struct {
	Gates []gate.Spec
	// Nodes, if any, are the only ones judged, and Exclude are left out. Neither narrows etcd.
	Nodes, Exclude []string
	// Unfinished are nodes that an earlier run left cordoned, and that the caller sees to next.
	Unfinished []string
	Mode       Mode
	// Baseline is used where no operation is open: pass on what Record returned.
	Baseline []string
	// Detached is for a run that opened no operation, so that it neither reads nor writes another's baseline.
	Detached bool
	// Since is the time before which a gate's reading does not count.
	Since time.Time
	Soak  time.Duration
	// ConfirmLock, if set, proves that the lock is still ours before the cluster is called sound.
	ConfirmLock func() error
	Check       bool
}

// Result is what was last seen. It is valid on failure too.
type Result struct {
	Healthy   bool              `json:"healthy" doc:"Whether nothing at all is wrong. It is false if a problem was accepted or was there at the start, though the task then succeeds."`
	Nodes     []string          `json:"nodes" doc:"The nodes that were judged."`
	Cordoned  []string          `json:"cordoned" doc:"Those of them that are cordoned, by anyone."`
	Baseline  []string          `json:"baseline" doc:"Opaque keys of the problems that were there at the start."`
	Diagnoses []diagnose.Report `json:"diagnoses" returned:"on failure" doc:"What the first few nodes in trouble say of themselves."`
}

// Await returns as soon as the cluster is sound. If ctx ends first, it fails with all that is wrong.
func Await(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, opts Options) (Result, error) {
	checks, err := gate.Compile(opts.Gates)
	if err != nil {
		return Result{}, err
	}

	w := &waiter{
		Options: opts, checks: checks, tracker: tracker,
		observer: observer{cluster: cl, wake: make(chan struct{}, 1), machines: map[string]Machine{}},
	}

	for _, text := range opts.Exclude {
		host, err := address.ParseNode(text)
		if err != nil {
			return Result{}, finding.Failf(finding.InvalidArgument, "exclude: %w", err)
		}

		w.exclude = append(w.exclude, host)
	}

	if opts.Check {
		w.Soak = 0
	}

	defer tracker.Step("", "check the cluster's health")()

	working, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stop(nil)

	defer context.AfterFunc(ctx, func() {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) && !w.observed.Load() {
			wait.Pause(working, overtime)
		}

		stop(context.Cause(ctx))
	})()

	err = w.wait(ctx, working)

	return w.conclude(ctx, context.Cause(working), err)
}

func (w *waiter) wait(ctx, working context.Context) (err error) {
	if len(w.Nodes) > 0 {
		if w.only, err = w.cluster.Resolve(working, w.Nodes); err != nil {
			return err
		}
	}

	began := time.Now()

	for thorough := true; ; {
		fresh, err := w.judge(working, thorough)
		if err != nil {
			return err
		}

		blockers := w.blockers()
		w.reportProgress(blockers)
		w.allowForRepair(ctx, blockers)

		// What was right a moment ago is asked once more before it is believed.
		thorough = len(blockers) == 0 && time.Since(w.soundSince) >= w.Soak
		if thorough && fresh {
			return w.finish(working)
		}

		// Only a stale reading mends by waiting.
		hopeless := (w.Check || w.recording && time.Since(began) > startTimeout) &&
			slices.ContainsFunc(blockers, func(f finding.Finding) bool { return f.Code != GateStale })

		if !thorough && (hopeless || !w.pause(ctx)) {
			return errGaveUp
		}
	}
}

// allowForRepair adds Longhorn's own delay to the timeout, once. By default the two are equal, so a rebuild would never fit.
func (w *waiter) allowForRepair(ctx context.Context, blockers []finding.Finding) {
	delay := time.Until(w.snapshot.repairAt())
	if w.extended || w.recording || delay <= 0 || !slices.ContainsFunc(blockers, func(f finding.Finding) bool { return f.Code == GateFailed }) {
		return
	}

	w.extended = true
	wait.Extend(ctx, delay)
	w.tracker.Sayf("Longhorn replaces the removed node's replicas in %s, which is added to the timeout", delay.Round(time.Second))
}

var errGaveUp = errors.New("gave up")

func (w *waiter) pause(ctx context.Context) bool {
	w.client.Forget()

	select {
	case <-w.wake:
	case <-time.After(recheckUnhealthy):
	}

	return wait.Pause(ctx, shortestPause) && ctx.Err() == nil
}

func (w *waiter) blockers() []finding.Finding {
	return finding.Blockers(w.tracker.Policy.Apply(w.findings))
}

// reportProgress keeps the soak's clock, and says what is awaited whenever that changes.
func (w *waiter) reportProgress(blockers []finding.Finding) {
	var line string

	switch {
	case len(blockers) > 0:
		w.soundSince, line = time.Time{}, "waiting: "+blockers[0].String()
		if len(blockers) > 1 {
			line += fmt.Sprintf(" And %d more.", len(blockers)-1)
		}
	case w.soundSince.IsZero():
		w.soundSince = time.Now()

		if w.Soak > 0 {
			w.tracker.Announcef("the cluster is sound, and has to stay so for %s", w.Soak)
		}
	}

	if line != "" && line != w.said && time.Since(w.saidAt) > 2*time.Second {
		w.said, w.saidAt = line, time.Now()
		w.tracker.Sayf("%s", line)
	}
}

func (w *waiter) conclude(ctx context.Context, cause, err error) (Result, error) {
	result, blockers := w.result(), finding.Blockers(w.tracker.Report(w.findings...))

	switch {
	case finding.Reason(cause) == lock.Lost:
		return result, cause
	case err == nil:
		return result, nil
	case errors.Is(ctx.Err(), context.Canceled):
		return result, fmt.Errorf("the health check was stopped: %w", context.Cause(ctx))
	case !w.observed.Load() && cause != nil:
		return result, fmt.Errorf("the cluster could not be read in time (%s): %w", err.Error(), cause)
	case !errors.Is(err, errGaveUp) && cause == nil:
		return result, err
	case len(blockers) == 0:
		return result, finding.Failf(finding.Timeout, "The cluster is sound, but the time ran out when it had been so for %s of the %s wanted.",
			time.Since(w.soundSince).Round(time.Second), w.Soak)
	}

	headline := "The cluster did not become healthy in time."

	switch {
	case w.recording:
		headline = "The cluster is not fit to start on, and nothing was changed."
	case w.Check:
		headline = "The cluster is not healthy, and check mode does not wait."
	}

	lines := []string{finding.Refusal(headline, blockers).Error()}

	if result.Diagnoses = w.diagnose(ctx, blockers); len(result.Diagnoses) > 0 {
		lines = append(lines, result.Diagnoses[0].String())
	}

	return result, finding.Failf(blockers[0].Code, "%s", strings.Join(lines, "\n"))
}

func (w *waiter) result() Result {
	result := Result{Nodes: cluster.Names(w.snapshot.Members), Baseline: w.Baseline}
	result.Healthy = w.observed.Load() && !slices.ContainsFunc(w.problems, func(p Problem) bool { return p.Severity == finding.Blocker })

	for _, member := range w.snapshot.Members {
		if member.Object != nil && member.Object.Spec.Unschedulable {
			result.Cordoned = append(result.Cordoned, member.Name)
		}
	}

	return result
}

func (w *waiter) diagnose(ctx context.Context, blockers []finding.Finding) []diagnose.Report {
	troubled := slices.DeleteFunc(slices.Clone(w.snapshot.Members), func(member cluster.Member) bool {
		return !slices.ContainsFunc(blockers, func(f finding.Finding) bool {
			return f.Node == member.Name && slices.Contains([]finding.Code{NodeNotReady, TalosNotReady, StaticPodNotReady, EtcdUnhealthy}, f.Code)
		})
	})

	return cluster.Each(troubled[:min(len(troubled), maxDiagnosed)], func(member cluster.Member) diagnose.Report {
		return diagnose.Node(ctx, w.cluster.Talos.Node(member.Address))
	})
}
