package etcd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	etcdres "github.com/siderolabs/talos/pkg/machinery/resources/etcd"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
)

const maxRemovals = 10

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
// The caller has the operator's consent, and holds the lock, which confirmLock proves before each request.
func Remove(ctx context.Context, api *talos.Client, tracker *progress.Tracker, nodes []cluster.Member, id string, confirmLock func() error) (State, error) {
	var (
		state  State
		member Member
	)

	read := func(ctx context.Context) (err error) {
		state, member, err = ReadyToRemove(ctx, api, tracker, nodes, id)
		if err == nil && member.ID == "" {
			return errDone
		}

		return err
	}

	gaveUp, err := repeat(ctx, talos.GuardedWrite{
		Guard:   read,
		Confirm: func(context.Context) error { return confirmLock() },
		Send: func(ctx context.Context) error {
			err := send(ctx, api, tracker, state, member)

			// Leaving has several steps, so even a call that failed may have got as far as the removal.
			if !wait.Permanent(err) {
				tracker.MarkChanged()
			}

			return err
		},
		Observe: func(ctx context.Context, _ talos.Reply) error { return cmp.Or(read(ctx), talos.ErrNoEffect) },
	}, maxRemovals)
	if gaveUp {
		err = fmt.Errorf("%s is still listed after %d requests to remove it: %w", member.Identity(), maxRemovals, err)
	}

	return state, err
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
		defer tracker.Milestone(member.Label(), "leave etcd as member "+member.ID)()

		return api.Node(member.Address).EtcdLeave(ctx)
	}

	defer tracker.Milestone(member.Label(), "remove etcd member "+member.ID)()

	id, err := etcdres.ParseMemberID(member.ID)
	if err != nil {
		return err
	}

	return api.Node(state.contact()).EtcdRemoveMember(ctx, id)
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

	var last State

	err := wait.Until(ctx, pollInterval, 0, func(ctx context.Context) (bool, string, error) {
		state, err := ObserveSettled(ctx, api, nodes)
		if err != nil {
			return false, "", err
		}

		last = state

		if !state.HasQuorum() {
			return false, "", tracker.Judge(fmt.Sprintf("%s cannot become a voter.", selector), state.FinallyLost())
		}

		why, err := state.NotVoting(selector)

		return why == "", why, err
	})
	if ended, ok := errors.AsType[*wait.Error](err); ok {
		err = fmt.Errorf("%s did not become a voter (%w): %s. Talos promotes a learner for 10 minutes only; see its etcd log with talos_logs",
			selector, ended.Unwrap(), cmp.Or(ended.LastState, "etcd had not answered"))
	}

	return last, err
}
