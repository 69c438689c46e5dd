package maintenance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/k8s/drain"
	"daytwo.talos/internal/maintenance/lock"
	"daytwo.talos/internal/maintenance/operation"
)

// The actions that this package itself tells apart. A task may name any other.
const (
	Reboot   = "reboot"
	Rollback = "rollback"
)

const (
	// mostSends bounds how often a call is made that was seen to have had no effect.
	mostSends = 3
	// Talos answers OK even when it drops a call because another sequence is running.
	acceptedPatience = time.Minute
)

// Task is one node's trip down and up again.
type Task struct {
	Node cluster.Node
	// Action names it for people and for the record, as a noun.
	Action string
	Want   operation.Image
	// Installer is the image that is installed, if any.
	Installer string
	// StaysUp marks a change that needs no reboot, for which a plan foresees neither a drain nor a loss of quorum.
	StaysUp bool
	// Prepare, if set, does what can be done and can fail before any cordon.
	Prepare func(ctx context.Context) error
	// Arm, if set, is done once on the drained node, before the last look at quorum.
	Arm func(ctx context.Context) error
	// Send makes the disruptive call, by talos.Node.Write.
	Send func(ctx context.Context) error
}

func names(tasks []Task) []string {
	listed := make([]string, len(tasks))
	for i, task := range tasks {
		listed[i] = task.Node.Name
	}

	return listed
}

// TakeDown sees nodes through one wave: quorum, drain, record, call, wait,
// verify, uncordon. A control plane node must be alone in it. In check mode it
// stops after the quorum rule and the drain's forecast.
func (s *Session) TakeDown(tasks ...Task) error {
	if len(tasks) > 1 && slices.ContainsFunc(tasks, func(t Task) bool { return t.Node.ControlPlane }) {
		return errors.New("a control plane node cannot share a wave")
	}

	var members []cluster.Member

	if tasks[0].Node.ControlPlane {
		var err error
		if members, err = s.cluster.Members(s.ctx); err != nil {
			return err
		}

		if _, err := s.checkQuorum(tasks[0], members); err != nil {
			return err
		}
	}

	if err := s.prepare(tasks); err != nil {
		return err
	}

	if err := s.drain(tasks); err != nil || s.opts.StopAfterDrain {
		return err
	}

	if s.opts.Check {
		s.tracker.MarkChanged()

		return nil
	}

	// The drain may have been long, so quorum is judged again.
	if err := s.guard(tasks[0], members); err != nil {
		return s.Abort(err, names(tasks)...)
	}

	flights, err := s.fileFlights(tasks)
	if err != nil {
		return s.Abort(err, names(tasks)...)
	}

	return errors.Join(cluster.Each(tasks, func(task Task) error { return s.fly(task, flights[task.Node.Name], members) })...)
}

func (s *Session) prepare(tasks []Task) error {
	return errors.Join(cluster.Each(tasks, func(task Task) error {
		if task.Prepare == nil || s.opts.Check {
			return nil
		}

		return task.Prepare(s.ctx)
	})...)
}

// registered keeps the nodes that Kubernetes knows, which are the ones that can be drained.
func (s *Session) registered(tasks []Task) []string {
	if s.Kube == nil {
		return nil
	}

	return names(slices.DeleteFunc(slices.Clone(tasks), func(t Task) bool { return t.Node.Unregistered }))
}

func (s *Session) drain(tasks []Task) error {
	nodes := s.registered(tasks)

	if err := s.Renew(); err != nil || len(nodes) == 0 {
		return err
	}

	if s.opts.SkipDrain {
		return drain.Remember(s.ctx, s.Kube, s.tracker, nodes, s.opts.Drain)
	}

	_, err := drain.Drain(s.ctx, s.Kube, s.tracker, nodes, s.opts.Drain)

	return err
}

// fileFlights writes the intent. It refuses while any other node is in flight,
// which holds even between two processes that share one token.
func (s *Session) fileFlights(tasks []Task) (map[string]operation.Disruption, error) {
	flights := map[string]operation.Disruption{}

	for _, task := range tasks {
		node := s.cluster.Confirm(s.ctx, task.Node.Member, "")
		if err := finding.Refusal("Nothing was installed or rebooted.", Fit(node)); err != nil {
			return nil, err
		}

		if node.BootID != task.Node.BootID {
			return nil, finding.Failf(NodeBusy, "%s was rebooted by someone else during its drain. Run again", node.Name)
		}

		flight := operation.Disruption{
			Node: node.Name, Address: node.Address, Action: task.Action, BootID: node.BootID, MachineID: node.MachineID,
			From: node.Version, Want: task.Want, Since: time.Now().UTC(),
		}

		if !s.opts.KeepCordon && !node.Unregistered {
			flight.Owner = s.opts.Drain.Owner
		}

		flights[node.Name] = flight
	}

	if err := s.Renew(); err != nil {
		return nil, err
	}

	return flights, s.updateRecord(s.ctx, func(record *operation.Record) error {
		for _, other := range record.Disruptions {
			if !other.Since.Equal(flights[other.Node].Since) {
				return finding.Failf(lock.Locked, "another task is taking %s down", other.Node)
			}
		}

		record.Disruptions = nil

		for _, name := range names(tasks) {
			record.Disruptions = append(record.Disruptions, flights[name])
		}

		return nil
	})
}

// fly makes the call and follows the node. After a lost reply it looks before it calls again.
func (s *Session) fly(task Task, flight operation.Disruption, members []cluster.Member) error {
	if task.Arm != nil {
		if err := task.Arm(s.ctx); err != nil {
			return s.abortFlight(flight, refusedBy(flight, err))
		}
	}

	action := task.Action
	if !task.Want.Version.IsZero() && task.Installer != "" {
		action = fmt.Sprintf("%s from %s to %s", action, flight.From, task.Want.Version)
	}

	done := s.tracker.Step(flight.Node, action)

	for sends := 1; ; sends++ {
		// Writing the record, or watching after a lost call, can take long enough for a member to die or the lead to move.
		if err := s.guard(task, members); err != nil {
			done()

			return s.abortFlight(flight, err)
		}

		sendErr := task.Send(s.ctx)
		lost := errors.Is(sendErr, talos.ErrReplyLost)

		failure := finding.Failf(NeverStarted, "%s never began its %s. Read why with talos_logs", flight.Node, task.Action)

		if sendErr != nil && !lost {
			// A repeat may be refused because the first call is still at work, so only a first refusal is conclusive.
			if failure = refusedBy(flight, sendErr); sends == 1 {
				done()

				return s.abortFlight(flight, failure)
			}
		}

		s.tracker.MarkChanged()

		wait := &awaited{Session: s, flight: flight, until: Ready, patience: acceptedPatience}
		if lost {
			wait.patience = startPatience
			s.tracker.Sayf("%s: the reply was lost, so watching whether the %s began", flight.Node, task.Action)
		}

		err := wait.run()
		if !errors.Is(err, errNotStarted) {
			done()

			return s.land(wait, err)
		}

		if !lost || sends == mostSends || s.Renew() != nil {
			done()

			return s.abortFlight(flight, failure)
		}
	}
}

func refusedBy(flight operation.Disruption, err error) error {
	reason := finding.Reason(err)
	if reason == finding.Unexpected {
		reason = NodeRefused
	}

	return finding.Failf(reason, "the %s of %s did not begin: %w", flight.Action, flight.Node, err)
}

func (s *Session) abortFlight(flight operation.Disruption, cause error) error {
	ctx, cancel := s.cleanUpContext()
	defer cancel()

	// If this fails, the next run finds the node on its old boot and clears the flight then.
	_ = s.updateRecord(ctx, func(record *operation.Record) error {
		record.Disruptions = slices.DeleteFunc(record.Disruptions, func(f operation.Disruption) bool { return f.Node == flight.Node && f.Since.Equal(flight.Since) })

		return nil
	})

	return s.Abort(cause, flight.Node)
}

// Abort lifts the cordon of Options.Drain from nodes that were drained and will not go down after all.
// It works after a timeout or a signal too, and returns the cause with the state that the nodes are left in.
func (s *Session) Abort(cause error, nodes ...string) error {
	if s.Kube == nil || s.opts.SkipDrain {
		return cause
	}

	// The cordon may be serving the run that took over.
	if finding.Reason(cause) == lock.Lost || finding.Reason(context.Cause(s.ctx)) == lock.Lost {
		return fmt.Errorf("%w\nStill cordoned: %s", cause, finding.Names(nodes))
	}

	ctx, cancel := s.cleanUpContext()
	defer cancel()

	// A node that came back wrong earlier keeps its cordon until it is seen to be right.
	record, _ := operation.Read(ctx, s.Kube)
	if slices.ContainsFunc(nodes, func(node string) bool { _, owed := record.ExpectedImages[node]; return owed }) {
		return fmt.Errorf("%w\nStill cordoned: %s", cause, finding.Names(nodes))
	}

	if _, err := drain.Cancel(ctx, s.Kube, s.tracker, nodes, s.opts.Drain); err != nil {
		return fmt.Errorf("%w\nStill cordoned: %s (%s)", cause, finding.Names(nodes), err.Error())
	}

	return fmt.Errorf("%w\nOur cordon was lifted from %s", cause, finding.Names(nodes))
}
