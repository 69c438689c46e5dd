package etcd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
)

const (
	maxHandOffs = 3
	// An election is over well within this, so a longer lack of a leader is real.
	electionTimeout = 10 * time.Second
	// A leader that has died is replaced within this.
	leaderLossTimeout = 4 * time.Second
	electionInterval  = 200 * time.Millisecond
)

// ObserveSettled is Observe that sits out an election.
func ObserveSettled(ctx context.Context, api *talos.Client, members []cluster.Member) (state State, err error) {
	var (
		followed      string
		followedSince time.Time
	)

	began := time.Now()

	// The end of ctx fails the reading, which ends the wait. A last reading is for the caller's own wait to make.
	_ = wait.Until(context.WithoutCancel(ctx), electionInterval, 0, func(context.Context) (bool, string, error) {
		asked := time.Now()
		state, err = Observe(ctx, api, members)

		if state.unseenLeader != followed {
			followed, followedSince = state.unseenLeader, time.Now()
		}

		// The others still follow it, so only its Talos API is down.
		if followed != "" && time.Since(followedSince) > leaderLossTimeout {
			for i := range state.Members {
				state.Members[i].Leader = state.Members[i].ID == followed
			}
		}

		return err != nil || state.HasQuorum() && !state.electing() || asked.Sub(began) > electionTimeout, "", nil //nolint:nilerr // The error ends the wait, and is returned below.
	})

	return state, err
}

func (s State) electing() bool {
	_, found := s.find(func(m Member) bool { return m.Alive && m.Problem == noLeader })

	return found
}

// HandOff moves leadership away from a node, if it has it and another voter
// exists, and returns the state afterwards. Talos picks the successor without
// regard to its health, so the caller must judge that state.
func HandOff(ctx context.Context, api *talos.Client, tracker *progress.Tracker, members []cluster.Member, node string) (State, error) {
	var (
		state State
		own   Member
	)

	// read fails with errDone once there is nothing to hand over.
	read := func(ctx context.Context) (err error) {
		state, err = ObserveSettled(ctx, api, members)
		own, _ = state.On(node)

		if err == nil && (!own.Leader || len(state.Voters()) == 1) {
			return errDone
		}

		return err
	}

	write := talos.GuardedWrite{
		Guard: read,
		Send: func(ctx context.Context) error {
			defer tracker.Step(node, "hand over etcd leadership")()

			return api.Node(own.Address).EtcdForfeitLeadership(ctx)
		},
		Observe: func(ctx context.Context, _ talos.Reply) error {
			tracker.MarkChanged()

			return cmp.Or(read(ctx), talos.ErrNoEffect)
		},
	}

	gaveUp, err := repeat(ctx, write, maxHandOffs)

	switch {
	case gaveUp:
		return state, errors.Join(finding.Failf(QuorumAtRisk, "%s still leads etcd after %d requests to hand over", node, maxHandOffs), err)
	case err != nil:
		return state, fmt.Errorf("cannot hand over etcd leadership: %w", err)
	default:
		return state, nil
	}
}
