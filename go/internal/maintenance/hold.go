package maintenance

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strings"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/maintenance/lock"
	"daytwo.talos/internal/maintenance/operation"
)

// HoldOptions is a role's request for the lock and its operation.
type HoldOptions struct {
	Check bool
	Lock  lock.Options
	// Kind, if set, opens or resumes an operation.
	Kind, Target string
	Resume       bool
	Notes        map[string]string
	// Outcome, if set, ends the open operation.
	Outcome operation.Outcome
}

// Hold is the lock, held across processes, and the operation under it.
type Hold struct {
	Token   string            `json:"lock_token" doc:"What later tasks give as their O(lock_token). Empty in check mode."`
	Holder  *lock.Holder      `json:"holder,omitempty" returned:"when the lock is held" doc:"Who holds the lock."`
	Resumed bool              `json:"resumed" doc:"Whether an earlier run had left this operation open."`
	Done    []string          `json:"done" doc:"The nodes that have gone down and come back in this operation."`
	Notes   map[string]string `json:"notes" doc:"The operation's notes."`
}

// Acquire takes or renews the lock, and opens, resumes or annotates the operation.
func Acquire(ctx context.Context, client *kube.Client, tracker *progress.Tracker, opts HoldOptions) (Hold, error) {
	hold := Hold{Notes: map[string]string{}}
	opts.Lock.Purpose = cmp.Or(strings.TrimSpace(opts.Kind+" "+opts.Target), "maintenance")

	var (
		held *lock.Lock
		err  error
	)

	// This costs nothing if the record was read ahead, and the write under the lock shows whether it still holds.
	store := operation.NewStore(client)
	if client.HasReadAhead(operation.URI) {
		_, _ = store.Read(ctx)
	}

	if !opts.Check {
		if held, err = lock.Take(ctx, client, tracker, opts.Lock); err == nil {
			hold.Token = held.Token()
		}
	}

	if err == nil {
		if err = hold.record(ctx, store, tracker, opts); err != nil && held != nil && opts.Lock.Token == "" {
			hold.Token, err = "", errors.Join(err, held.Release(ctx))
		}
	}

	if err == nil && held != nil {
		hold.Holder = new(held.LastHolder())

		return hold, nil
	}

	// The holder matters most after a wait that used up the timeout.
	peeking, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()

	if holder, _ := lock.Peek(peeking, client); holder.Holds(time.Now()) {
		hold.Holder = &holder
	}

	return hold, err
}

func (h *Hold) record(ctx context.Context, store *operation.Store, tracker *progress.Tracker, opts HoldOptions) error {
	var findings []finding.Finding

	change := func(record *operation.Record) error {
		h.Notes, h.Done = map[string]string{}, nil

		if opts.Kind != "" {
			h.Resumed = opts.Resume && record.Operation.Is(opts.Kind, opts.Target)
			findings = record.Open(opts.Kind, opts.Target, opts.Resume, time.Now())
		}

		if open := record.Operation; open != nil {
			maps.Copy(h.Notes, open.Notes)
			maps.Copy(h.Notes, opts.Notes)
			open.Notes, h.Done = h.Notes, open.Done
		} else if len(opts.Notes) > 0 && !opts.Check {
			return finding.Failf(finding.InvalidArgument, "notes: no operation is open; give operation too")
		}

		if opts.Outcome != "" {
			record.Close(opts.Outcome)
		}

		return finding.Refusal("Nothing was changed.", tracker.Policy.Apply(findings))
	}

	defer func() { tracker.Report(findings...) }()

	if !opts.Check {
		_, err := store.Update(ctx, change)

		return err
	}

	record, err := store.Read(ctx)
	if err != nil {
		return err
	}

	return change(&record)
}

// Release ends the operation and gives the lock up. If another run has the lock, the record is that run's and stays.
func Release(ctx context.Context, client *kube.Client, opts HoldOptions) error {
	if opts.Check {
		return nil
	}

	held := lock.Borrow(client, opts.Lock)

	holder, err := held.Peek(ctx)
	if err != nil || holder.Token != opts.Lock.Token {
		return err
	}

	_, err = operation.Update(ctx, client, func(record *operation.Record) error {
		record.Close(cmp.Or(opts.Outcome, operation.Finished))

		return nil
	})

	return errors.Join(err, held.Release(ctx))
}
