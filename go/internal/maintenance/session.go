// Package maintenance takes nodes down safely, whatever the reason: under the
// lock, within quorum, drained, on the record, and verified when they return.
package maintenance

import (
	"context"
	"errors"
	"sync"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/k8s/drain"
	"daytwo.talos/internal/maintenance/lock"
	"daytwo.talos/internal/maintenance/operation"
)

const (
	// DefaultOwner owns the cordons of everything that takes nodes down.
	DefaultOwner = "talos_maintenance"
	// DefaultRebootTimeout allows for a slow registry and a server's firmware checks.
	DefaultRebootTimeout = 20 * time.Minute
	// DefaultDrainTimeout keeps a stuck drain from using up a whole window.
	DefaultDrainTimeout = 15 * time.Minute

	cleanUpTimeout = 15 * time.Second
)

// Options says how nodes are taken down.
type Options struct {
	// Purpose tells others what the lock is held for.
	Purpose string
	// Operation is the kind of operation that a plan is for.
	Operation string
	Check     bool
	Lock      lock.Options
	Drain     drain.Options

	SkipDrain bool
	// KeepCordon leaves the node cordoned when it is back.
	KeepCordon bool
	// StopAfterDrain does everything short of the disruptive call.
	StopAfterDrain bool
	// RebootTimeout bounds the wait for each node to come back.
	RebootTimeout time.Duration

	// Abandon names nodes that are not waited for if the record shows them disrupted, since they are to go for good.
	Abandon []string
	// Repair names nodes that need only have booted, since this run is to mend them.
	Repair []string
	// Resume counts the nodes that an open rolling reboot has done as rebooted.
	Resume bool
}

// Session is one process's hold on the cluster.
type Session struct {
	// Kube is nil if Kubernetes is down and lock_unavailable was accepted.
	Kube *kube.Client

	cluster *cluster.Cluster
	tracker *progress.Tracker
	opts    Options
	ctx     context.Context //nolint:containedctx // It is the lock's lifetime, which is the session's.
	lock    *lock.Lock
	store   *operation.Store
	stop    func()
	// planning is set while a whole roll is planned, in which a node can be skipped.
	planning bool

	mu      sync.Mutex
	returns []Return
	// began holds, by node, when this session began its wave.
	began map[string]time.Time
}

// Begin takes or renews the lock, keeps it renewed, and sees to the nodes that
// an earlier run left disrupted. In check mode it takes and writes nothing.
func Begin(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, opts Options) (*Session, error) {
	s, err := open(ctx, cl, tracker, opts)
	if err != nil {
		return nil, err
	}

	if err := s.begin(); err != nil {
		return nil, s.End(err)
	}

	return s, nil
}

// Continue is Begin for work that takes no node down, and so need not wait for those that are disrupted.
func Continue(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, opts Options) (*Session, error) {
	s, err := open(ctx, cl, tracker, opts)
	if err != nil {
		return nil, err
	}

	return s, s.hold()
}

// open is a session that can observe, and holds nothing yet.
func open(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, opts Options) (*Session, error) {
	if opts.RebootTimeout == 0 {
		opts.RebootTimeout = DefaultRebootTimeout
	}

	if opts.Drain.Owner == "" {
		opts.Drain.Owner = DefaultOwner
	}

	if opts.Lock.Purpose == "" {
		opts.Lock.Purpose = opts.Purpose
	}

	opts.Drain.Check, opts.Drain.Repair = opts.Check, len(opts.Repair) > 0

	client, err := cl.Kube(ctx)
	if errors.Is(err, cluster.ErrKubernetesDown) && finding.Reason(err) != finding.Credentials {
		err = tracker.Judge("Nothing was changed.", WithoutKubernetes(err))
	}

	return &Session{Kube: client, cluster: cl, tracker: tracker, opts: opts, ctx: ctx, store: operation.NewStore(client)}, err
}

// WithoutKubernetes is the finding for a run that cannot reach Kubernetes at its start.
func WithoutKubernetes(cause error) finding.Finding {
	return finding.Finding{
		Code: lock.Unavailable, Severity: finding.Blocker, Message: cause.Error(),
		Remedy: "Repair Kubernetes first, or go on with no lock and no drain: accept: [lock_unavailable].",
	}
}

func (s *Session) begin() error {
	if err := s.hold(); err != nil {
		return err
	}

	if err := s.settle(); err != nil {
		return err
	}

	// A node that is to go for good may be what those workloads lack. If it is alive, its drain waits for them.
	if s.Kube == nil || len(s.opts.Abandon) > 0 {
		return nil
	}

	return drain.AwaitEarlier(s.ctx, s.Kube, s.tracker, s.opts.Drain)
}

func (s *Session) hold() error {
	if s.Kube == nil || s.opts.Check {
		return nil
	}

	held, err := lock.Join(s.ctx, s.Kube, s.tracker, s.opts.Lock)
	if err != nil {
		return err
	}

	s.lock = held
	s.ctx, s.stop = held.Keep(s.ctx)

	return nil
}

// Context ends if the lock is lost. All work of the session belongs under it.
func (s *Session) Context() context.Context { return s.ctx }

// Token lets a further session work under this one's lock.
func (s *Session) Token() string {
	if s.lock == nil {
		return ""
	}

	return s.lock.Token()
}

// Renew proves that the lock is still ours. Call it before each change.
func (s *Session) Renew() error {
	if s.lock == nil {
		return s.ctx.Err()
	}

	return s.lock.Confirm(s.ctx)
}

// readWithLock reads ahead what a guard is about to request, and the lock. The caller calls done once the guard has it all.
func (s *Session) readWithLock(uris ...string) (done func()) {
	if s.lock != nil {
		s.Kube.ReadAhead(s.ctx, append([]string{lock.URI}, uris...)...)
	}

	return s.Kube.Forget
}

// End releases the lock, unless it belongs to a role. It returns the work's
// error, under the reason lock_lost if that is what stopped it.
func (s *Session) End(err error) error {
	if s.lock == nil {
		return err
	}

	if cause := context.Cause(s.ctx); err != nil && finding.Reason(cause) == lock.Lost && finding.Reason(err) != lock.Lost {
		err = finding.Failf(lock.Lost, "%w.\n%w", cause, err)
	}

	s.stop()

	if s.opts.Lock.Token == "" {
		ctx, cancel := s.cleanUpContext()
		defer cancel()

		if err := s.lock.Release(ctx); err != nil {
			s.tracker.Announcef("the lock could not be released, and will lapse by itself: %v", err)
		}
	}

	return err
}

// cleanUpContext outlives a timeout or a signal, briefly.
func (s *Session) cleanUpContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(s.ctx), cleanUpTimeout)
}

func (s *Session) record() (operation.Record, error) {
	if s.Kube == nil {
		return operation.Record{}, nil
	}

	return s.store.Read(s.ctx)
}

func (s *Session) updateRecord(ctx context.Context, change func(record *operation.Record) error) error {
	if s.Kube == nil || s.opts.Check {
		return nil
	}

	_, err := s.store.Update(ctx, change)

	return err
}
