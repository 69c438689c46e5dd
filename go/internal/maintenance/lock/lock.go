// Package lock lets one maintenance run at a time on a cluster, by a Lease.
package lock

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/parallel"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/kube"
)

// DefaultDuration is how long a dead run keeps others out.
const DefaultDuration = 2 * time.Minute

// Options says how to take the lock.
type Options struct {
	// Token is that of a lock which the caller took earlier. With none, a new one is taken.
	Token string
	// Purpose tells others what the lock is held for.
	Purpose  string
	Duration time.Duration
	// Wait bounds the wait for another holder. Nil waits as long as ctx allows.
	Wait *time.Duration
}

// Lock is a claim on the Lease.
type Lock struct {
	leases   coordinationclient.LeaseInterface
	token    string
	name     string
	duration time.Duration
	// last is the Lease as it was last read or written.
	last atomic.Pointer[coordinationv1.Lease]
}

// Borrow returns the lock of a token without touching the Lease.
func Borrow(client *kube.Client, opts Options) *Lock {
	name := opts.Purpose + ", run by " + runBy()

	return &Lock{
		leases: client.CoordinationV1().Leases(metav1.NamespaceSystem), name: name,
		token:    cmp.Or(opts.Token, "run-"+strings.ToLower(rand.Text())),
		duration: max(cmp.Or(opts.Duration, DefaultDuration), time.Second),
	}
}

// Take renews the lock of the given token, or else waits for the Lease and takes it under a new one.
func Take(ctx context.Context, client *kube.Client, tracker *progress.Tracker, opts Options) (*Lock, error) {
	l := Borrow(client, opts)
	if opts.Token != "" {
		return l, l.Renew(ctx)
	}

	holder, err := l.claim(ctx)
	if err != nil || holder.Token == l.token {
		return l, err
	}

	client.Forget()

	defer tracker.Milestone("", "wait for the lock, held by "+holder.String())()

	waiting := ctx

	if opts.Wait != nil {
		var cancel context.CancelFunc

		waiting, cancel = wait.WithTimeout(ctx, *opts.Wait)
		defer cancel()
	}

	holder, err = l.await(ctx, waiting, holder)

	// The lock may have come free at the very end of the wait.
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		if holder, err = l.claim(ctx); err == nil && holder.Token != l.token {
			err = context.DeadlineExceeded
		}
	}

	if errors.Is(err, context.DeadlineExceeded) {
		return nil, finding.Failf(Locked, "Nothing was changed: the cluster is locked by %s. Wait for that run. If it is dead, its lock lapses at %s",
			holder, holder.Expires.Format(time.RFC3339))
	}

	return l, err
}

// Join is Take for a process that goes on to Keep the lock, and so need only Confirm that of a token.
func Join(ctx context.Context, client *kube.Client, tracker *progress.Tracker, opts Options) (*Lock, error) {
	if opts.Token == "" {
		return Take(ctx, client, tracker, opts)
	}

	l := Borrow(client, opts)

	return l, l.Confirm(ctx)
}

// await claims under ctx, so that the end of the wait never cuts a claim in half.
func (l *Lock) await(ctx, waiting context.Context, holder Holder) (Holder, error) {
	waiting, cancel := context.WithCancel(waiting)
	defer cancel()

	wake := make(chan struct{}, 1)

	if _, err := kube.Follow[*coordinationv1.Lease](waiting, l.leases, kube.Named(leaseName), wake); err != nil {
		return holder, err
	}

	for holder.Token != l.token {
		select {
		case <-waiting.Done():
			return holder, waiting.Err()
		case <-wake:
		case <-time.After(time.Until(holder.Expires)):
		}

		latest, err := l.claim(ctx)
		if err != nil {
			return holder, err
		}

		holder = latest
	}

	return holder, nil
}

// Token is what other processes of the same run present.
func (l *Lock) Token() string { return l.token }

// Renew extends the lock. Our own Lease is taken again however long ago it
// lapsed; the lock is lost only if another token is on it.
func (l *Lock) Renew(ctx context.Context) error { return l.renew(ctx, nil) }

func (l *Lock) renew(ctx context.Context, justRead *coordinationv1.Lease) error {
	holder, err := l.claimFrom(ctx, justRead, false)
	if err == nil && holder.Token != l.token {
		return finding.Failf(Lost, "This run stopped because its lock was taken over by %s. Run again once that has ended", holder)
	}

	return err
}

// Confirm is Renew, except that it only reads a Lease that has nine tenths of its time left. Any write makes
// the next list of each resource wait for the API server's cache, for up to a tenth of a second.
func (l *Lock) Confirm(ctx context.Context) error {
	stored, err := kube.Call(ctx, l.get)
	if err != nil || HolderOf(stored).JustRenewed(l.token, l.duration, time.Now()) {
		return err
	}

	return l.renew(ctx, stored)
}

// claim takes the Lease if it is free, ours or lapsed.
func (l *Lock) claim(ctx context.Context) (Holder, error) { return l.claimFrom(ctx, nil, true) }

func (l *Lock) claimFrom(ctx context.Context, justRead *coordinationv1.Lease, takeLapsed bool) (Holder, error) {
	return kube.Update(ctx, func(ctx context.Context) (_ Holder, err error) {
		// The caller's copy is good for the first attempt only.
		stored := justRead
		if justRead = nil; stored == nil {
			stored, err = l.get(ctx)
		}

		holder, now := HolderOf(stored), time.Now()

		switch {
		case err != nil:
			return holder, err
		case holder.Token != "" && holder.Token != l.token && (holder.Holds(now) || !takeLapsed):
			return holder, nil
		case stored == nil:
			stored, err = l.leases.Create(ctx, l.claimed(nil, now), metav1.CreateOptions{})
		default:
			stored, err = l.leases.Update(ctx, l.claimed(stored, now), metav1.UpdateOptions{})
		}

		if err == nil {
			l.last.Store(stored)
		}

		return HolderOf(stored), err
	})
}

func (l *Lock) get(ctx context.Context) (*coordinationv1.Lease, error) {
	lease, err := l.leases.Get(ctx, leaseName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil //nolint:nilnil // No Lease is a free lock.
	}

	if err != nil {
		return nil, fmt.Errorf("cannot read the lock: %w", err)
	}

	l.last.Store(lease)

	return lease, nil
}

// Keep renews the lock until stop is called. The context that it returns ends,
// with the reason as its cause, if another run takes over, or if renewals are refused until the lock lapses.
func (l *Lock) Keep(ctx context.Context) (held context.Context, stop func()) {
	held, cancel := context.WithCancelCause(ctx)
	stopped := make(chan struct{})

	parallel.Go(ctx, func() {
		defer close(stopped)

		if err := l.keep(held); err != nil {
			cancel(err)
		}
	})

	return held, func() {
		cancel(nil)
		<-stopped
	}
}

func (l *Lock) keep(ctx context.Context) error {
	// The Lease lapses by the wall clock, which Round selects. Timers stand still while the computer sleeps.
	renewed := time.Now().Round(0)

	for wait.Pause(ctx, min(time.Second, l.duration/4)) {
		if time.Since(renewed).Abs() < l.duration/4 {
			continue
		}

		switch err := l.Renew(ctx); {
		case err == nil:
			renewed = time.Now().Round(0)
		case finding.Reason(err) == Lost:
			return err
		case ctx.Err() == nil && time.Since(renewed) > l.duration && wait.Permanent(err):
			return finding.Failf(Lost, "This run stopped because its lock lapsed and cannot be renewed: %w", err)
		}
	}

	return nil
}

// Release gives the lock up. It does nothing if the lock is not ours.
func (l *Lock) Release(ctx context.Context) error {
	_, err := kube.Update(ctx, func(ctx context.Context) (stored *coordinationv1.Lease, err error) {
		// The precondition makes the last copy good enough for a first attempt.
		if stored = l.last.Swap(nil); HolderOf(stored).Token != l.token {
			stored, err = l.get(ctx)
			l.last.Store(nil)
		}

		if err != nil || HolderOf(stored).Token != l.token {
			return stored, err
		}

		return stored, l.leases.Delete(ctx, leaseName, *metav1.NewRVDeletionPrecondition(stored.ResourceVersion))
	})

	return err
}

// Peek says who is on the Lease, without touching it.
func Peek(ctx context.Context, client *kube.Client) (Holder, error) {
	return Borrow(client, Options{}).Peek(ctx)
}

// Peek says who is on the Lease, without touching it.
func (l *Lock) Peek(ctx context.Context) (Holder, error) {
	stored, err := kube.Call(ctx, l.get)

	return HolderOf(stored), err
}

// LastHolder is who was on the Lease when it was last read or written.
func (l *Lock) LastHolder() Holder { return HolderOf(l.last.Load()) }
