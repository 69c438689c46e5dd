package k8supgrade

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/manifests"
	"daytwo.talos/internal/k8s/drain"
	"daytwo.talos/internal/k8s/gate"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/health"
	"daytwo.talos/internal/maintenance/lock"
	"daytwo.talos/internal/maintenance/operation"
	"daytwo.talos/internal/maintenance/wave"
)

// Options says where to go, and with what care.
type Options struct {
	Goal

	// Until, if set, ends the run after the hop to that minor. The later hops are still checked, and their images pulled.
	Until version.Version

	Check bool
	Lock  lock.Options
	// Skip names workers to leave out.
	Skip      []string
	Manifests manifests.Options
	Gates     []gate.Spec
	// Soak is how long the cluster has to stay healthy after each hop.
	Soak time.Duration

	// Drain drains a node before its kubelet changes minor, as Draining says.
	Drain    bool
	Draining drain.Options
	// BatchSize is the most workers whose kubelets restart together.
	BatchSize wave.Size

	// ComponentTimeout bounds the wait for one restart, and HealthTimeout that for the gates.
	ComponentTimeout, HealthTimeout time.Duration
	// RebootTimeout bounds the wait for a node that an earlier run left rebooting.
	RebootTimeout time.Duration
}

// Kind is the operation that the role upgrade_kubernetes opens.
const Kind = "upgrade_kubernetes"

type run struct {
	*State

	opts    Options
	tracker *progress.Tracker
	session *maintenance.Session
	result  Result

	// movesProxy is set if kube-proxy's DaemonSet is ours to update.
	movesProxy bool
	baseline   []string

	mu sync.Mutex
	// since is when a drained node last came back into service.
	since time.Time
	// stuck are the nodes on which a component did not come up.
	stuck []string
}

// Run observes, plans, then acts. It keeps no state of its own, so it can be stopped at any instant and run again.
func Run(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, opts Options) (Result, error) {
	r := newRun(tracker, opts)
	err := r.perform(ctx, cl, r.act)
	r.result.Nodes = r.outcomes(err)

	return r.result, err
}

func newRun(tracker *progress.Tracker, opts Options) *run {
	opts.ComponentTimeout, opts.HealthTimeout = cmp.Or(opts.ComponentTimeout, 5*time.Minute), cmp.Or(opts.HealthTimeout, 10*time.Minute)

	return &run{opts: opts, tracker: tracker, result: Result{Version: opts.Version.String()}}
}

func (r *run) perform(ctx context.Context, cl *cluster.Cluster, act func(context.Context) error) error {
	if _, err := gate.Compile(r.opts.Gates); err != nil {
		return err
	}

	opts := maintenance.Options{
		Purpose: "a Kubernetes upgrade to " + r.result.Version, Check: r.opts.Check, Lock: r.opts.Lock,
		Drain: r.opts.Draining, RebootTimeout: r.opts.RebootTimeout,
	}

	return maintenance.Perform(ctx, cl, r.tracker, opts, maintenance.Work{
		Headline: fmt.Sprintf("Kubernetes was not upgraded to %s, and no config was changed.", r.opts.Version),
		Plan: func(ctx context.Context, _ *maintenance.Session) (maintenance.Assessment, error) {
			findings, err := r.plan(ctx, cl)
			if err != nil {
				return maintenance.Assessment{}, err
			}

			// A node that a killed run left rebooting is silent now, and is waited for under the lock.
			return maintenance.Assessment{Changes: !r.idle(), Findings: findings, Provisional: len(r.Silent) > 0}, nil
		},
		Act: func(ctx context.Context, session *maintenance.Session) error {
			r.session = session

			return act(ctx)
		},
	})
}

func (r *run) idle() bool {
	return len(r.result.Hops) == 0 && len(r.result.Manifests.Acting()) == 0 && len(r.leftCordoned()) == 0
}

func (r *run) plan(ctx context.Context, cl *cluster.Cluster) (findings []finding.Finding, err error) {
	defer r.tracker.Step("", "plan the upgrade to Kubernetes "+r.opts.Version.String())()

	if r.State, err = Observe(ctx, cl, r.opts.Skip); err != nil {
		return nil, err
	}

	if len(r.Parts) == 0 {
		return r.Silent, nil
	}

	oldest, _ := Span(r.Parts)
	r.result.From, r.result.Parts = oldest.String(), r.Parts
	r.result.Hops, findings = Plan(r.Parts, r.opts.Goal)

	judged := r.result.Hops
	if len(findings) > 0 {
		judged = []Hop{{Version: r.result.Version, to: r.opts.Version}}
	}

	findings = slices.Concat(findings, r.Silent, r.WithoutNode, r.Check(r.opts.Goal, judged), r.Removed(ctx, r.opts.Version))

	if len(r.Silent) == 0 {
		if r.result.Manifests, err = r.foreseeManifests(ctx); err != nil {
			return nil, err
		}
	}

	r.movesProxy = slices.ContainsFunc(r.result.Manifests.Acting(), func(c manifests.Change) bool {
		return c.Object == manifests.Proxy && c.Action != manifests.Prune
	})
	r.result.Table, r.result.UpToDate = r.result.table(), r.idle()

	record, err := operation.Read(ctx, r.client)
	if err != nil {
		return nil, err
	}

	if record.Operation != nil {
		r.result.Operation = record.Operation.Kind
	}

	forecast, err := r.forecast(ctx)

	return slices.Concat(findings, r.result.Manifests.Findings(), forecast), cmp.Or(err, ctx.Err())
}

func (r *run) act(ctx context.Context) error {
	if err := r.releaseFinished(ctx); err != nil {
		return err
	}

	if err := r.gates(ctx, health.Record, 0); err != nil {
		return err
	}

	if r.opts.Check {
		r.tracker.MarkChanged()

		return nil
	}

	if err := r.pull(ctx); err != nil {
		return err
	}

	hops := r.result.Hops
	if len(hops) == 0 {
		hops = []Hop{{to: r.opts.Version}}
	}

	for _, hop := range hops {
		if !r.opts.Until.IsZero() && hop.to.Minor > r.opts.Until.Minor {
			break
		}

		if err := r.hop(ctx, hop); err != nil {
			return fmt.Errorf("%w\n%s", err, r.result.Progress())
		}
	}

	return nil
}

func (r *run) hop(ctx context.Context, hop Hop) error {
	var kubelets []*Move

	for i := range hop.Moves {
		move := &hop.Moves[i]

		if move.Component == Kubelet {
			kubelets = append(kubelets, move)
		} else if err := r.moveControlPlane(ctx, move, hop); err != nil {
			return err
		}
	}

	if err := r.syncManifests(ctx, hop); err != nil {
		return err
	}

	waves, err := r.kubeletWaves(ctx, kubelets)
	if err != nil {
		return err
	}

	for _, batch := range waves {
		if err := r.gates(ctx, health.Compared, 0); err != nil {
			return err
		}

		if err := r.moveKubelets(ctx, batch, hop); err != nil {
			return err
		}
	}

	return r.gates(ctx, health.Compared, r.opts.Soak)
}

func (r *run) moveControlPlane(ctx context.Context, move *Move, hop Hop) error {
	if move.Component.static() && !move.unwatched {
		if err := r.awaitPeers(ctx, *move); err != nil {
			return err
		}
	}

	if err := r.edit(ctx, *move, hop); err != nil {
		return err
	}

	if err := r.verify(ctx, *move, hop.to); err != nil {
		return err
	}

	move.Done = true

	// A new API server is the likeliest to break something, and its peers still run the old version.
	if move.Component == APIServer {
		return r.gates(ctx, health.Compared, 0)
	}

	return nil
}

func (r *run) gates(ctx context.Context, mode health.Mode, soak time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, r.opts.HealthTimeout+soak)
	defer cancel()

	result, err := health.Await(ctx, r.cluster, r.tracker, health.Options{
		Gates: r.opts.Gates, Exclude: r.opts.Skip, Mode: mode, Baseline: r.baseline, Detached: r.opts.Lock.Token == "",
		Since: r.since, Soak: soak, Check: r.opts.Check,
	})
	r.baseline = result.Baseline

	return err
}
