package power

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster/etcd"
)

// powerOff tells a group's nodes together, and waits for them for as long as the schedule allows.
func (s *shutdown) powerOff(ctx context.Context, group Group) error {
	nodes := where(s.nodes, func(n *node) bool { return n.Group == group })
	running := where(nodes, func(n *node) bool { return n.State == On })

	if len(running) > 0 {
		defer s.tracker.Milestone("", "shut down "+finding.Names(namesOf(running)))()
	}

	if group == ControlPlane && !s.whole && len(running) > 0 {
		if _, err := etcd.HandOff(ctx, s.cluster.Talos, s.tracker, s.members, running[0].Name); err != nil {
			return err
		}
	}

	// Those that are reached through an endpoint go before the endpoints do.
	for _, relayed := range []bool{true, false} {
		all(where(running, func(n *node) bool { return n.relayed == relayed }), func(n *node) { n.err = s.tell(ctx, n) })
	}

	var failures []error

	for _, n := range where(running, func(n *node) bool { return n.err != nil }) {
		failures = append(failures, fmt.Errorf("%s was not shut down: %w", n.Name, n.err))
	}

	end := s.schedule.Off[group]
	if end.IsZero() {
		end = time.Now().Add(s.opts.NodeTimeout)
	}

	stopping := where(nodes, func(n *node) bool { return n.State == Stopping })
	if awaitOff(ctx, stopping, end); s.opts.Deadline.IsZero() {
		failures = append(failures, stillOn(stopping))
	}

	return errors.Join(failures...)
}

func (s *shutdown) tell(ctx context.Context, n *node) error {
	return talos.GuardedWrite{
		Guard: func(context.Context) error {
			if s.session == nil || !s.opts.Deadline.IsZero() {
				return nil
			}

			return s.session.Renew()
		},
		Send: n.api().Shutdown,
		Observe: func(ctx context.Context, reply talos.Reply) error {
			if reply != talos.Accepted && n.probe(ctx) == On {
				return talos.ErrNoEffect
			}

			s.tracker.MarkChanged()
			n.State = Stopping

			return nil
		},
	}.Run(ctx)
}

// awaitOff takes silence for the end, since nothing confirms a power-off. A probe that is cut short shows nothing.
func awaitOff(ctx context.Context, nodes []*node, end time.Time) {
	waiting, cancel := until(ctx, end)
	defer cancel()

	all(nodes, func(n *node) {
		for waiting.Err() == nil {
			if n.probe(waiting) == Off && waiting.Err() == nil {
				return
			}

			n.State = Stopping

			wait.Pause(waiting, pollInterval)
		}
	})
}

func stillOn(nodes []*node) error {
	if on := where(nodes, func(n *node) bool { return n.State != Off }); len(on) > 0 {
		return finding.Failf(StillOn, "%s did not go off in time. Run again", finding.Names(namesOf(on)))
	}

	return nil
}

// conclude looks at every node once more: one may have been too slow to answer at first, or still be stopping.
func (s *shutdown) conclude(ctx context.Context, failure error) error {
	if failure != nil && s.opts.Deadline.IsZero() {
		return failure
	}

	all(s.nodes, func(n *node) {
		if (n.WasDown || n.State != Off) && n.probe(ctx) == On {
			_ = s.tell(ctx, n) // One that stays on is reported below.
		}
	})

	awaitOff(ctx, where(s.nodes, func(n *node) bool { return n.State == Stopping }), cmp.Or(s.opts.Deadline, time.Now().Add(s.opts.NodeTimeout)))

	if err := stillOn(s.nodes); err != nil {
		return errors.Join(err, failure)
	}

	return nil
}
