package etcd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
)

// With the database full, anything above this is worth having back.
const smallestGain = 1 << 20

// Threshold is how much free space makes a member worth defragmenting. Both parts must be reached.
type Threshold struct {
	Percent int
	Bytes   int64
}

// Defragmented is what was done to one member.
type Defragmented struct {
	ID         string `json:"id" doc:"The member ID."`
	Node       string `json:"node" doc:"Its node."`
	SizeBefore int64  `json:"size_before" doc:"Its database file before, in bytes."`
	SizeAfter  int64  `json:"size_after" doc:"Its database file after. In check mode, the part that is in use."`
}

// DefragPlan is the work that a state calls for.
type DefragPlan struct {
	// Members is in order, with the leader last.
	Members  []Member
	Disarm   []Alarm
	Findings []finding.Finding
}

// Empty reports whether there is nothing to do.
func (p DefragPlan) Empty() bool { return len(p.Members)+len(p.Disarm) == 0 }

// PlanDefrag picks the members. A member serves nothing while it is
// defragmented, so each must pass the quorum rule.
func (s State) PlanDefrag(threshold Threshold, alarms []Alarm) DefragPlan {
	if !s.HasQuorum() {
		return DefragPlan{Findings: []finding.Finding{s.FinallyLost()}}
	}

	var plan DefragPlan

	for _, alarm := range alarms {
		if alarm.Alarm == noSpace {
			plan.Disarm, threshold = append(plan.Disarm, alarm), Threshold{Bytes: smallestGain}

			continue
		}

		// Talos can only disarm every alarm at once.
		corrupt := alarm.Finding(s, finding.Blocker)
		corrupt.Final = true
		plan.Findings = append(plan.Findings, corrupt)
	}

	for _, member := range s.Members {
		free := member.Size - member.SizeInUse
		if member.Alive && !member.Learner && free >= threshold.Bytes && free*100 >= member.Size*int64(threshold.Percent) {
			plan.Members = append(plan.Members, member)
			plan.Findings = append(plan.Findings, s.canPause(member)...)
		}
	}

	if i := slices.IndexFunc(plan.Members, func(m Member) bool { return m.Leader }); i >= 0 {
		leader := plan.Members[i]
		plan.Members = append(slices.Delete(plan.Members, i, i+1), leader)
	}

	return plan
}

func (s State) canPause(member Member) []finding.Finding {
	// A member without a known node is found by its label instead.
	s = s.DespiteSpaceAlarm()
	for i := range s.Members {
		s.Members[i].Node = s.Members[i].Label()
	}

	return s.CanStop(member.Label())
}

// ObserveDefrag is PlanDefrag on a fresh reading.
func ObserveDefrag(ctx context.Context, api *talos.Client, nodes []cluster.Member, threshold Threshold) (DefragPlan, error) {
	state, err := ObserveSettled(ctx, api, nodes)
	if err != nil {
		return DefragPlan{}, err
	}

	alarms, err := Alarms(ctx, api, state)

	return state.PlanDefrag(threshold, alarms), err
}

// Expected is the outcome that defragmenting the member should have.
func (m Member) Expected() Defragmented {
	return Defragmented{ID: m.ID, Node: m.Label(), SizeBefore: m.Size, SizeAfter: m.SizeInUse}
}

// Defragmenter carries out defragmentation.
type Defragmenter struct {
	Talos     *talos.Client
	Tracker   *progress.Tracker
	Nodes     []cluster.Member
	Threshold Threshold
	// ConfirmLock, if set, is called before each request.
	ConfirmLock func(ctx context.Context) error
}

// Run works through the members one at a time, planning afresh before each request
// since leadership may move, and then disarms the space alarms.
func (d Defragmenter) Run(ctx context.Context) (done []Defragmented, disarmed []Alarm, err error) {
	for {
		result, err := d.defragmentNext(ctx, done)

		switch {
		case errors.Is(err, errDone):
			disarmed, err = d.disarm(ctx, len(done))

			return done, disarmed, err
		case err != nil:
			return done, nil, err
		}

		done = append(done, result)
	}
}

func (d Defragmenter) plan(ctx context.Context, done int) (DefragPlan, error) {
	plan, err := ObserveDefrag(ctx, d.Talos, d.Nodes, d.Threshold)
	if err != nil {
		return plan, err
	}

	return plan, d.Tracker.Judge(fmt.Sprintf("Defragmenting stopped after %d members.", done), plan.Findings...)
}

// defragmentNext fails with errDone if no member is left.
func (d Defragmenter) defragmentNext(ctx context.Context, done []Defragmented) (result Defragmented, err error) {
	var (
		member Member
		sent   bool
	)

	err = talos.GuardedWrite{
		Guard: func(ctx context.Context) error {
			plan, err := d.plan(ctx, len(done))

			// After a lost request, no other member may follow until this one is accounted for.
			next := slices.IndexFunc(plan.Members, func(m Member) bool {
				return (!sent || m.ID == member.ID) && !slices.ContainsFunc(done, func(d Defragmented) bool { return d.ID == m.ID })
			})
			if err != nil || next < 0 {
				return cmp.Or(err, errDone)
			}

			member = plan.Members[next]

			return nil
		},
		Confirm: d.ConfirmLock,
		Send: func(ctx context.Context) error {
			defer d.Tracker.Step(member.Label(), "defragment etcd")()

			return d.Talos.Node(member.Address).EtcdDefragment(ctx)
		},
		Observe: func(ctx context.Context, reply talos.Reply) (err error) {
			d.Tracker.MarkChanged()

			sent, result = true, member.Expected()
			result.SizeAfter, err = d.awaitHealthy(ctx, member)

			if err == nil && reply != talos.Accepted && result.SizeAfter >= member.Size {
				return talos.ErrNoEffect
			}

			return err
		},
	}.Run(ctx)

	switch refusal, refused := errors.AsType[*talos.NotStartedError](err); {
	case sent && errors.Is(err, errDone):
		return result, nil
	case refused && !refusal.Guarded:
		return result, fmt.Errorf("%s was not defragmented: %w", member.Label(), err)
	default:
		return result, err
	}
}

// awaitHealthy returns the size of the member's database once it serves again.
func (d Defragmenter) awaitHealthy(ctx context.Context, member Member) (size int64, err error) {
	err = wait.Until(ctx, pollInterval, 0, func(ctx context.Context) (bool, string, error) {
		state, err := ObserveSettled(ctx, d.Talos, d.Nodes)
		after, _ := state.DespiteSpaceAlarm().ByID(member.ID)
		size = after.Size

		return after.Healthy, after.Problem, err
	})
	if err != nil {
		return 0, fmt.Errorf("%s was not seen healthy after it was defragmented, so no other member was touched: %w", member.Label(), err)
	}

	return size, nil
}

// disarm has the plan as its guard, since the call would also disarm an alarm of corruption.
func (d Defragmenter) disarm(ctx context.Context, done int) (disarmed []Alarm, err error) {
	var state State

	err = talos.GuardedWrite{
		Guard: func(ctx context.Context) error {
			plan, err := d.plan(ctx, done)
			if err != nil || len(plan.Disarm) == 0 {
				return cmp.Or(err, errDone)
			}

			disarmed = plan.Disarm
			state, err = ObserveSettled(ctx, d.Talos, d.Nodes)

			return err
		},
		Send: func(ctx context.Context) error {
			defer d.Tracker.Step("", "disarm etcd's space alarms")()

			return d.Talos.Node(state.contact()).EtcdDisarm(ctx)
		},
		Observe: func(ctx context.Context, reply talos.Reply) error {
			d.Tracker.MarkChanged()

			switch left, err := Alarms(ctx, d.Talos, state); {
			case err != nil || len(left) == 0:
				return err
			case reply == talos.Accepted:
				return finding.Failf(AlarmRaised, "etcd raised %s again, so its data really fills the quota. Raise quota-backend-bytes, or delete objects", left[0].Alarm)
			default:
				return talos.ErrNoEffect
			}
		},
	}.Run(ctx)
	if errors.Is(err, errDone) {
		err = nil
	}

	return disarmed, err
}
