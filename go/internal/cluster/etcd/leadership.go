package etcd

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
)

const (
	handOffTries   = 3
	handOffTimeout = 30 * time.Second
	// An election is over well within this, so a longer lack of a leader is real.
	electionPatience = 10 * time.Second
	deposePatience   = 4 * time.Second
	electionPause    = 200 * time.Millisecond
)

// ObserveSettled is Observe that sits out an election.
func ObserveSettled(ctx context.Context, api *talos.Client, members []cluster.Member) (State, error) {
	var (
		followed      string
		followedSince time.Time
	)

	for began := time.Now(); ; wait.Pause(ctx, electionPause) {
		state, err := Observe(ctx, api, members)

		if state.unseenLeader != followed {
			followed, followedSince = state.unseenLeader, time.Now()
		}

		// A leader that had died would have been replaced by now, so only its Talos API is down.
		if followed != "" && time.Since(followedSince) > deposePatience {
			for i := range state.Members {
				state.Members[i].Leader = state.Members[i].ID == followed
			}
		}

		if err != nil || state.HasQuorum() && !state.electing() || time.Since(began) > electionPatience {
			return state, err
		}
	}
}

func (s State) electing() bool {
	_, found := s.find(func(m Member) bool { return m.Alive && m.Problem == noLeader })

	return found
}

// HandOff moves leadership away from a node, if it has it and another voter
// exists, and returns the state afterwards. Talos picks the successor without
// regard to its health, so the caller must judge that state.
func HandOff(ctx context.Context, api *talos.Client, tracker *progress.Tracker, members []cluster.Member, node string) (State, error) {
	var last error

	for try := 0; ; try++ {
		state, err := ObserveSettled(ctx, api, members)

		own, _ := state.On(node)
		if err != nil || !own.Leader || len(state.Voters()) == 1 {
			return state, err
		}

		if try == handOffTries {
			return state, errors.Join(finding.Failf(QuorumAtRisk, "%s still leads etcd after %d requests to hand over", node, try), last)
		}

		done := tracker.Step(node, "hand over etcd leadership")
		last = api.Node(own.Address).Write(ctx, handOffTimeout, func(ctx context.Context, api *client.Client) error {
			_, err := api.MachineClient.EtcdForfeitLeadership(ctx, &machine.EtcdForfeitLeadershipRequest{})

			return err
		})

		done()

		if finding.Reason(last) == finding.Credentials {
			return state, fmt.Errorf("cannot hand over etcd leadership: %w", last)
		}

		tracker.MarkChanged()
	}
}
