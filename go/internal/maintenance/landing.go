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
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/diagnose"
	"daytwo.talos/internal/k8s/drain"
	"daytwo.talos/internal/maintenance/operation"
)

// A call that took effect shows as a change of stage well within this.
const startPatience = 10 * time.Second

// Return is how a flight ended.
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

// Returns lists the flights that ended in this session, those of earlier runs included.
func (s *Session) Returns() []Return {
	if s == nil {
		return nil
	}

	s.mu.Lock()
	defer s.mu.Unlock()

	return slices.Clone(s.landings)
}

// settle waits for, verifies and releases the nodes that an earlier run left in flight.
func (s *Session) settle() error {
	record, err := s.record()
	if err != nil {
		return err
	}

	return s.settleAll(record.Disruptions)
}

func (s *Session) settleAll(flights []operation.Disruption) error {
	return errors.Join(cluster.Each(flights, s.settleOne)...)
}

func (s *Session) settleOne(flight operation.Disruption) error {
	notBack := finding.Finding{
		Code: NodeNotBack, Severity: finding.Blocker, Node: flight.Node,
		Message: fmt.Sprintf("its %s of %s was never seen to end well.", flight.Action, flight.Since.Format(time.RFC3339)),
		Remedy:  "Repair it, roll it back or replace it. To go on without it: accept: [node_not_back:" + flight.Node + "].",
	}

	if slices.Contains(s.opts.Abandon, flight.Node) {
		return s.ground(flight)
	}

	if !s.tracker.Policy.Blocks(notBack) {
		s.tracker.Report(notBack)

		return s.giveUp(flight)
	}

	defer s.tracker.Step(flight.Node, "wait for the "+flight.Action+" that an earlier run began")()

	wait := &awaited{Session: s, flight: flight, until: Ready, patience: startPatience - time.Since(flight.Since)}
	wait.patience = min(max(wait.patience, watchLimit), startPatience)

	if slices.Contains(s.opts.Repair, flight.Node) && flight.Action != Rollback {
		wait.until = Booted
	}

	err := wait.run()

	switch {
	case errors.Is(err, errNotStarted):
		return s.ground(flight)
	case err == nil && wait.until == Booted:
		return s.giveUp(flight)
	case errors.Is(err, context.DeadlineExceeded):
		s.tracker.Report(notBack)

		return finding.Failf(NodeNotBack, "%w\n%s", s.land(wait, err), notBack.Remedy)
	case err == nil && s.opts.Check:
		// The real run will find the same, and is the one to clear the flight.
		s.addLanding(Return{Disruption: flight, Node: wait.last, At: time.Now().UTC(), Err: finding.Refusal("", Verify(flight.Want, wait.last))})

		return nil
	default:
		return s.land(wait, err)
	}
}

func (s *Session) ground(flight operation.Disruption) error {
	return s.updateRecord(s.ctx, func(record *operation.Record) error {
		record.ClearDisruption(flight.Node)

		return nil
	})
}

// giveUp ends a flight that was never verified, and keeps note of the extensions that the node was to keep.
func (s *Session) giveUp(flight operation.Disruption) error {
	return s.updateRecord(s.ctx, func(record *operation.Record) error {
		record.ClearDisruption(flight.Node)

		if len(flight.Want.Extensions) > 0 {
			record.ExpectImage(flight.Node, operation.Image{Schematic: flight.Want.Schematic, Extensions: flight.Want.Extensions})
		}

		return nil
	})
}

// land ends a flight, given how the wait for it ended.
func (s *Session) land(wait *awaited, waitErr error) error {
	landing := Return{Disruption: wait.flight, Node: wait.last, At: time.Now().UTC()}

	if waitErr != nil {
		landing.Err = fmt.Errorf("%s did not come back from its %s (%w). Last seen: %s.\n%s A rerun waits for it first",
			wait.flight.Node, wait.flight.Action, waitErr, cmp.Or(wait.state, "still on its old boot"), s.cordonNews(wait.flight.Node))
	} else if landing.Err = s.verify(wait.flight, wait.last); landing.Err == nil {
		s.addLanding(landing)

		return s.release(wait.flight, wait.last)
	}

	if !errors.Is(waitErr, context.Canceled) {
		ctx, cancel := s.cleanUpContext()
		defer cancel()

		report := diagnose.Node(ctx, s.cluster.Talos.Node(wait.flight.Address))
		landing.Diagnosis, landing.Err = &report, fmt.Errorf("%w\n%s", landing.Err, report)
	}

	s.addLanding(landing)

	return landing.Err
}

func (s *Session) addLanding(landing Return) {
	s.mu.Lock()
	defer s.mu.Unlock()

	s.landings = append(s.landings, landing)
}

func (s *Session) cordonNews(node string) string {
	if s.Kube == nil || s.opts.SkipDrain {
		return node + " was not cordoned."
	}

	return node + " is still cordoned."
}

// verify leaves a node that came back wrong cordoned, and no longer in flight.
func (s *Session) verify(flight operation.Disruption, node cluster.Node) error {
	wrong := Verify(flight.Want, node)

	refusal := s.tracker.Judge(fmt.Sprintf("%s came back wrong from its %s, which was not tried again. %s",
		flight.Node, flight.Action, s.cordonNews(flight.Node)), wrong...)
	if refusal == nil {
		return nil
	}

	return errors.Join(refusal, s.updateRecord(s.ctx, func(record *operation.Record) error {
		record.ClearDisruption(flight.Node)

		// Without this, a rerun would take the stripped image for the one to keep.
		if wrong[0].Code == ExtensionsLost {
			record.ExpectImage(flight.Node, operation.Image{Schematic: flight.Want.Schematic, Extensions: flight.Want.Extensions})
		}

		return nil
	}))
}

// release lifts the cordon and only then ends the flight, so that a run killed in between is finished by the next.
func (s *Session) release(flight operation.Disruption, node cluster.Node) error {
	var err error

	if flight.Owner != "" && s.Kube != nil {
		if err = s.Renew(); err != nil {
			return fmt.Errorf("%s is back, but is still cordoned: %w", flight.Node, err)
		}

		opts := s.opts.Drain
		opts.Owner = flight.Owner

		if _, err = drain.Uncordon(s.ctx, s.Kube, s.tracker, []string{flight.Node}, opts); err != nil {
			err = fmt.Errorf("%s is back from its %s, but: %w", flight.Node, flight.Action, err)
		}
	}

	ctx, cancel := s.cleanUpContext()
	defer cancel()

	if errors.Is(s.ctx.Err(), context.Canceled) {
		return cmp.Or(err, s.ctx.Err())
	}

	recordErr := s.updateRecord(ctx, func(record *operation.Record) error {
		record.Forget(flight.Node)

		if flight.Action == Rollback && node.Version == flight.From {
			boots := map[string]string{}
			maps.Copy(boots, record.RolledBack)
			boots[flight.Node], record.RolledBack = node.BootID, boots
		}

		if open := record.Operation; open != nil && (s.opts.Lock.Token != "" || open.Kind == RollingReboot) && !slices.Contains(open.Done, flight.Node) {
			open.Done = append(open.Done, flight.Node)
		}

		return nil
	})

	return cmp.Or(err, recordErr)
}
