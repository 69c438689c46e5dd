package maintenance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/diagnose"
	"daytwo.talos/internal/k8s/drain"
	"daytwo.talos/internal/maintenance/operation"
)

// Return is how a disruption ended.
type Return struct {
	Disruption operation.Disruption
	// Node is the last reading in which the node answered.
	Node cluster.Node
	At   time.Time
	// Err is nil if the node came back right.
	Err error
	// Diagnosis is set when it did not.
	Diagnosis *diagnose.Report
}

// Returns lists the disruptions that ended in this session, those of earlier runs included.
func (s *Session) Returns() []Return {
	if s == nil {
		return nil
	}

	s.mu.Lock()
	defer s.mu.Unlock()

	return slices.Clone(s.returns)
}

// settle waits for, verifies and releases the nodes that an earlier run left disrupted.
func (s *Session) settle() error {
	record, err := s.record()
	if err != nil {
		return err
	}

	return s.settleAll(record.Disruptions)
}

func (s *Session) settleAll(disruptions []operation.Disruption) error {
	if len(disruptions) > 0 {
		s.Kube.Forget()
	}

	return errors.Join(cluster.Each(disruptions, s.settleOne)...)
}

func (s *Session) settleOne(disruption operation.Disruption) error {
	notBack := finding.Finding{
		Code: NodeNotBack, Severity: finding.Blocker, Node: disruption.Node,
		Message: fmt.Sprintf("its %s of %s was never seen to end well.", disruption.Action, disruption.Since.Format(time.RFC3339)),
		Remedy:  "Repair it, roll it back or replace it. To go on without it: accept: [node_not_back:" + disruption.Node + "].",
	}

	if s.planning {
		notBack.Remedy = "Repair it, roll it back or replace it. To go on without it: skip: [" + disruption.Node + "]."
	}

	if slices.Contains(s.opts.Abandon, disruption.Node) {
		return s.clearDisruption(disruption)
	}

	if !s.tracker.Policy.Blocks(notBack) {
		s.tracker.Report(notBack)

		return s.giveUp(disruption)
	}

	waiting := s.newReturnWait(disruption, min(max(startTimeout-time.Since(disruption.Since), watchLimit), startTimeout))

	if slices.Contains(s.opts.Repair, disruption.Node) && disruption.Action != Rollback {
		waiting.until = Booted
	}

	noWait := s.opts.Check && s.cluster.Talos.NoWait()
	if noWait {
		notBack.Message += " A real run would wait for it."

		// A node that is up needs a moment to show whether its boot lasts.
		waiting.timeout = startTimeout + watchLimit

		if phase := PhaseOf(disruption, waiting.watcher.read(s.ctx)); phase != NotStarted && phase < waiting.until {
			return s.tracker.Judge("Nothing was changed.", notBack)
		}
	}

	defer s.tracker.Milestone(disruption.Node, "wait for the "+disruption.Action+" that an earlier run began")()

	err := waiting.run(s.ctx)

	switch {
	case noWait && errors.Is(err, context.DeadlineExceeded):
		return s.tracker.Judge("Nothing was changed.", notBack)
	case errors.Is(err, talos.ErrNoEffect):
		return s.clearDisruption(disruption)
	case err == nil && waiting.until == Booted:
		return s.giveUp(disruption)
	case errors.Is(err, context.DeadlineExceeded):
		s.tracker.Report(notBack)

		return finding.Failf(NodeNotBack, "%w\n%s", s.finish(waiting, err), notBack.Remedy)
	case err == nil && s.opts.Check:
		// The real run will find the same, and is the one to clear the disruption.
		s.addReturn(Return{Disruption: disruption, Node: waiting.last, At: time.Now().UTC(), Err: finding.Refusal("", Verify(disruption.Want, waiting.last))})

		return nil
	default:
		return s.finish(waiting, err)
	}
}

func (s *Session) clearDisruption(disruption operation.Disruption) error {
	return s.updateRecord(s.ctx, func(record *operation.Record) error {
		record.ClearDisruption(disruption.Node)

		return nil
	})
}

// giveUp ends a disruption that was never verified, and keeps note of the extensions that the node was to keep.
func (s *Session) giveUp(disruption operation.Disruption) error {
	return s.updateRecord(s.ctx, func(record *operation.Record) error {
		record.ClearDisruption(disruption.Node)

		if len(disruption.Want.Extensions) > 0 {
			record.ExpectImage(disruption.Node, operation.Image{Schematic: disruption.Want.Schematic, Extensions: disruption.Want.Extensions})
		}

		return nil
	})
}

// finish ends a disruption, given how the wait for it ended.
func (s *Session) finish(waiting *returnWait, waitErr error) error {
	returned := Return{Disruption: waiting.disruption, Node: waiting.last, At: time.Now().UTC()}

	if waitErr != nil {
		returned.Err = fmt.Errorf("%s did not come back from its %s (%w).\nLast seen: %s. %s A rerun waits for it first.",
			waiting.disruption.Node, waiting.disruption.Action, waitErr, cmp.Or(waiting.state, "still on its old boot"), s.cordonState(waiting.disruption.Node))
	} else if returned.Err = s.verify(waiting.disruption, waiting.last); returned.Err == nil {
		s.addReturn(returned)
		s.tracker.Announcef("%s: back on %s in %s", waiting.disruption.Node,
			report.Version(waiting.last.Version.String()), report.Duration(time.Since(waiting.disruption.Since)))

		return s.release(waiting.disruption, waiting.last)
	}

	if !errors.Is(waitErr, context.Canceled) {
		ctx, cancel := s.cleanUpContext()
		defer cancel()

		diagnosis := diagnose.Node(ctx, s.cluster.Talos.Node(waiting.disruption.Address))
		returned.Diagnosis, returned.Err = &diagnosis, fmt.Errorf("%w\n%s", returned.Err, diagnosis)
	}

	s.addReturn(returned)

	return returned.Err
}

func (s *Session) addReturn(returned Return) {
	s.mu.Lock()
	defer s.mu.Unlock()

	s.returns = append(s.returns, returned)
}

func (s *Session) cordonState(node string) string {
	if s.Kube == nil || s.opts.SkipDrain {
		return node + " was not cordoned."
	}

	return node + " is still cordoned."
}

// verify leaves a node that came back wrong cordoned, and no longer on the record as disrupted.
func (s *Session) verify(disruption operation.Disruption, node cluster.Node) error {
	wrong := Verify(disruption.Want, node)

	refusal := s.tracker.Judge(fmt.Sprintf("%s came back wrong from its %s, which was not tried again. %s",
		disruption.Node, disruption.Action, s.cordonState(disruption.Node)), wrong...)
	if refusal == nil {
		return nil
	}

	return errors.Join(refusal, s.updateRecord(s.ctx, func(record *operation.Record) error {
		record.ClearDisruption(disruption.Node)

		// Without this, a rerun would take the stripped image for the one to keep.
		if wrong[0].Code == ExtensionsLost {
			record.ExpectImage(disruption.Node, operation.Image{Schematic: disruption.Want.Schematic, Extensions: disruption.Want.Extensions})
		}

		return nil
	}))
}

// release lifts the cordon and only then ends the disruption, so that a run killed in between is finished by the next.
func (s *Session) release(disruption operation.Disruption, node cluster.Node) error {
	var err error

	if disruption.Owner != "" && s.Kube != nil {
		defer s.readWithLock(drain.UncordonReads(disruption.Node)...)()

		if err = s.Renew(); err != nil {
			return fmt.Errorf("%s is back, but is still cordoned: %w", disruption.Node, err)
		}

		opts := s.opts.Drain
		opts.Owner = disruption.Owner

		if began, own := s.began[disruption.Node]; own {
			opts.Annotations = tookAnnotations(time.Since(began))
		}

		if _, err = drain.Uncordon(s.ctx, s.Kube, s.tracker, []string{disruption.Node}, opts); err != nil {
			err = fmt.Errorf("%s is back from its %s, but: %w", disruption.Node, disruption.Action, err)
		}
	}

	ctx, cancel := s.cleanUpContext()
	defer cancel()

	if errors.Is(s.ctx.Err(), context.Canceled) {
		return cmp.Or(err, s.ctx.Err())
	}

	recordErr := s.updateRecord(ctx, func(record *operation.Record) error {
		record.Forget(disruption.Node)

		if disruption.Action == Rollback && node.Version == disruption.From {
			boots := map[string]string{}
			maps.Copy(boots, record.RolledBack)
			boots[disruption.Node], record.RolledBack = node.BootID, boots
		}

		if open := record.Operation; open != nil && (s.opts.Lock.Token != "" || open.Kind == RollingReboot) && !slices.Contains(open.Done, disruption.Node) {
			open.Done = append(open.Done, disruption.Node)
		}

		return nil
	})

	return cmp.Or(err, recordErr)
}
