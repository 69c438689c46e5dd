package maintenance

import (
	"context"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/cluster"
)

// Assessment is what a plan says of the need to act.
type Assessment struct {
	// Changes is set if there is something to do.
	Changes  bool
	Findings []finding.Finding
	// Provisional is set if what was seen may not last, as when an earlier run left a node rebooting.
	// The lock is then taken, and that node waited for, whatever else the plan says.
	Provisional bool
	// Abandon adds to Options.Abandon, for nodes whose names only the plan knows.
	Abandon []string
}

// Work is an operation's part in Perform.
type Work struct {
	// Plan observes and decides, and reports no findings itself. Its session is nil until the lock is held.
	Plan func(ctx context.Context, session *Session) (Assessment, error)
	// Act carries out the latest plan, if that has changes and no blocker. It is called in check mode too.
	Act func(ctx context.Context, session *Session) error
	// Headline heads the list of blockers, and says what was not done.
	Headline string
}

// Perform plans, takes the lock, waits for what earlier runs left unfinished, plans again, and acts.
// A first plan that is empty or refused takes no lock.
func Perform(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, opts Options, work Work) error {
	return perform(ctx, tracker, work, func() (*Session, error) { return open(ctx, cl, tracker, opts) })
}

func perform(ctx context.Context, tracker *progress.Tracker, work Work, open func() (*Session, error)) error {
	first, err := work.Plan(ctx, nil)
	if err != nil {
		return err
	}

	if !first.Provisional && (!first.Changes || tracker.Policy.Blocks(first.Findings...)) {
		return tracker.Judge(work.Headline, first.Findings...)
	}

	s, err := open()
	if err != nil {
		return err
	}

	s.opts.Abandon = append(first.Abandon, s.opts.Abandon...)

	return s.End(finding.Recover(func() error { return s.planAndAct(work, first) }))
}

func (s *Session) planAndAct(work Work, plan Assessment) error {
	err := s.begin()
	if err != nil {
		return err
	}

	// The lock may have been long in coming. Check mode does not wait for it.
	if !s.opts.Check || plan.Provisional || len(s.Returns()) > 0 {
		if plan, err = work.Plan(s.ctx, s); err != nil {
			return err
		}
	}

	if err := s.tracker.Judge(work.Headline, plan.Findings...); err != nil || !plan.Changes {
		return err
	}

	return work.Act(s.ctx, s)
}
