package etcd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
	etcdres "github.com/siderolabs/talos/pkg/machinery/resources/etcd"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
)

const (
	// Talos keeps trying to leave for five minutes.
	leaveTimeout  = 6 * time.Minute
	removeTimeout = 30 * time.Second
	removeTries   = 10
	// Talos has no way to watch the membership.
	membershipPause = time.Second
)

// Without is the state that removing a member would leave. If it leads, another takes over.
func (s State) Without(id string) State {
	leaving, _ := s.ByID(id)
	s.Members = slices.DeleteFunc(slices.Clone(s.Members), func(m Member) bool { return m.ID == id })

	if i := slices.IndexFunc(s.Members, func(m Member) bool { return m.Healthy && !m.Learner }); leaving.Leader && i >= 0 {
		s.Members[i].Leader = true
	}

	return s
}

// contact is the address of a voter that can speak for the cluster.
func (s State) contact() string {
	if leader, _ := s.Leader(); leader.Alive {
		return leader.Address
	}

	voter, _ := s.DespiteSpaceAlarm().find(func(m Member) bool { return m.Healthy && !m.Learner })

	return voter.Address
}

// CanRemove judges a removal on the membership that results.
func (s State) CanRemove(member Member) []finding.Finding {
	if !s.HasQuorum() {
		return []finding.Finding{s.FinallyLost()}
	}

	if member.Learner {
		return nil
	}

	voters := s.Without(member.ID).Voters()
	unhealthy, needed := Unhealthy(voters), Majority(len(voters))
	healthy := len(voters) - len(unhealthy)
	verdict := finding.Finding{
		Code: QuorumAtRisk, Severity: finding.Blocker, Final: true, Object: "etcd",
		Message: fmt.Sprintf("without %s, %d of %d voters would be healthy, and quorum needs %d.", member.Label(), healthy, len(voters), needed),
	}

	if len(unhealthy) > 0 {
		verdict.Message += " Not healthy: " + strings.Join(unhealthy, "; ") + "."
	}

	switch {
	case len(voters) == 0:
		verdict.Code, verdict.Message = LastMember, member.Label()+" is the only voter, and the cluster would end with it."
		verdict.Remedy = "Add another control plane node first. To rebuild this one, take a snapshot and use the role etcd_recover."
	case healthy < needed:
		verdict.Remedy = "Repair the unhealthy members first, or remove them by their IDs."
	case healthy == needed:
		verdict.Code, verdict.Severity, verdict.Remedy = NoMargin, finding.Warning, "Get back to three healthy voters soon."
	default:
		return nil
	}

	return []finding.Finding{verdict}
}

// FinallyLost is Lost for work that etcd itself would refuse without quorum.
func (s State) FinallyLost() finding.Finding {
	lost := s.Lost()
	lost.Final = true

	return lost
}

// Unconfirmed is the refusal to remove, without its ID, a member that cannot be reached.
func (m Member) Unconfirmed(option string) finding.Finding {
	return finding.Finding{
		Code: MemberUnconfirmed, Severity: finding.Blocker, Final: true, Node: m.Label(),
		Message: fmt.Sprintf("%s cannot be reached (%s), but its etcd may still be running.", m.Identity(), m.Problem),
		Remedy:  fmt.Sprintf("Confirm that this is the failed machine, then give %s: %q.", option, m.ID),
	}
}

// JudgeRemoval is CanRemove, with the consent that the member's state calls for.
func (s State) JudgeRemoval(member Member, selector Selector) []finding.Finding {
	findings := s.CanRemove(member)

	switch {
	case member.Alive:
		return append(findings, finding.Finding{
			Code: MemberAlive, Severity: finding.Blocker, Node: member.Label(),
			Message: member.Identity() + " is running. Leaving stops it and deletes its data, and it joins again at its node's next boot.",
			Remedy:  "To take the node out for good, use the role remove_node. To make only its etcd leave, accept: [member_alive].",
		})
	case selector.ID == "":
		return append(findings, member.Unconfirmed("id"))
	default:
		return findings
	}
}

// Remove takes a member out, and returns the state in which it is seen to be gone.
// A live one leaves by itself, after handing over leadership. It is idempotent.
// The caller holds the lock, and has the operator's consent.
func Remove(ctx context.Context, api *talos.Client, tracker *progress.Tracker, nodes []cluster.Member, id string) (State, error) {
	var last error

	for try := 0; ; try++ {
		state, member, err := ReadyToRemove(ctx, api, tracker, nodes, id)

		switch {
		case err != nil:
			return state, errors.Join(err, last)
		case member.ID == "":
			return state, nil
		case try == removeTries:
			return state, errors.Join(fmt.Errorf("%s is still listed after %d requests to remove it", member.Identity(), try), last)
		}

		if last = send(ctx, api, tracker, state, member); finding.Reason(last) == finding.Credentials {
			return state, last
		}

		// Even a call that failed may have got as far as the removal.
		tracker.MarkChanged()

		// etcd refuses for a few seconds after any member has connected.
		if last != nil {
			wait.Pause(ctx, membershipPause)
		}
	}
}

// ReadyToRemove moves leadership off a member, and judges its removal on the state that this left. It returns no member if it is gone already.
func ReadyToRemove(ctx context.Context, api *talos.Client, tracker *progress.Tracker, nodes []cluster.Member, id string) (State, Member, error) {
	state, err := ObserveSettled(ctx, api, nodes)

	if member, _ := state.ByID(id); err == nil && member.Leader && member.Alive && len(finding.Blockers(state.CanRemove(member))) == 0 {
		state, err = HandOff(ctx, api, tracker, nodes, member.Node)
	}

	member, found := state.ByID(id)
	if err != nil || !found && state.HasQuorum() {
		return state, Member{}, err
	}

	if blockers := finding.Blockers(state.CanRemove(member)); len(blockers) > 0 {
		err = tracker.Judge(fmt.Sprintf("Member %s was not removed.", id), blockers...)
	}

	return state, member, err
}

func send(ctx context.Context, api *talos.Client, tracker *progress.Tracker, state State, member Member) error {
	// A learner serves no membership calls, so it is removed from outside even when alive.
	if member.Alive && !member.Learner {
		defer tracker.Step(member.Label(), "leave etcd as member "+member.ID)()

		return api.Node(member.Address).Write(ctx, leaveTimeout, func(ctx context.Context, api *client.Client) error {
			_, err := api.MachineClient.EtcdLeaveCluster(ctx, &machine.EtcdLeaveClusterRequest{})

			return err
		})
	}

	defer tracker.Step(member.Label(), "remove etcd member "+member.ID)()

	id, err := etcdres.ParseMemberID(member.ID)
	if err != nil {
		return err
	}

	return api.Node(state.contact()).Write(ctx, removeTimeout, func(ctx context.Context, api *client.Client) error {
		_, err := api.MachineClient.EtcdRemoveMemberByID(ctx, &machine.EtcdRemoveMemberByIDRequest{MemberId: id})

		return err
	})
}

// NotVoting says what keeps the selected member from being a healthy voter, or nothing if it is one.
func (s State) NotVoting(selector Selector) (string, error) {
	member, found, err := s.Select(selector)

	switch {
	case err != nil:
		return "", err
	case !found:
		return fmt.Sprintf("%s has not joined etcd, which has %s", selector, Identities(s.Members)), nil
	case member.Learner && member.Alive:
		return fmt.Sprintf("%s is still a learner, with a lag of %d entries", member.Identity(), member.Lag), nil
	case member.Learner:
		return fmt.Sprintf("%s is still a learner, and its lag is unknown: %s", member.Identity(), member.Problem), nil
	case !member.Healthy:
		return fmt.Sprintf("%s is not healthy: %s", member.Identity(), member.Problem), nil
	default:
		return "", nil
	}
}

// AwaitVoter waits until the member is a healthy voter, and fails if quorum is lost meanwhile.
func AwaitVoter(ctx context.Context, api *talos.Client, tracker *progress.Tracker, nodes []cluster.Member, selector Selector) (State, error) {
	defer tracker.Step(selector.String(), "wait for a vote in etcd")()

	var (
		last State
		why  = "etcd had not answered"
	)

	for {
		state, err := ObserveSettled(ctx, api, nodes)

		switch {
		case ctx.Err() != nil:
			return last, fmt.Errorf("%s did not become a voter (%w): %s. Talos promotes a learner for 10 minutes only; see its etcd log with talos_logs",
				selector, ctx.Err(), why)
		case err != nil:
			return last, err
		case !state.HasQuorum():
			return state, tracker.Judge(fmt.Sprintf("%s cannot become a voter.", selector), state.FinallyLost())
		}

		last = state

		if why, err = state.NotVoting(selector); why == "" {
			return state, err
		}

		wait.Pause(ctx, membershipPause)
	}
}
