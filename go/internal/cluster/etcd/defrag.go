package etcd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/client"
	"google.golang.org/protobuf/types/known/emptypb"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
)

const (
	defragTimeout = 15 * time.Minute
	disarmTimeout = 30 * time.Second
	// With the database full, anything above this is worth having back.
	smallestGain = 1 << 20
)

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

// Defragment works through the members one at a time, planning afresh before
// each since leadership may move, and then disarms the space alarms.
func Defragment(
	ctx context.Context, api *talos.Client, tracker *progress.Tracker, nodes []cluster.Member, threshold Threshold,
) (done []Defragmented, disarmed []Alarm, err error) {
	for {
		plan, err := ObserveDefrag(ctx, api, nodes, threshold)
		if err == nil {
			err = tracker.Judge(fmt.Sprintf("Defragmenting stopped after %d members.", len(done)), plan.Findings...)
		}

		if err != nil {
			return done, nil, err
		}

		next := slices.IndexFunc(plan.Members, func(m Member) bool {
			return !slices.ContainsFunc(done, func(d Defragmented) bool { return d.ID == m.ID })
		})
		if next < 0 {
			return done, plan.Disarm, disarm(ctx, api, tracker, nodes, plan.Disarm)
		}

		result, err := defragment(ctx, api, tracker, nodes, plan.Members[next])
		if err != nil {
			return done, nil, err
		}

		done = append(done, result)
	}
}

// Expected is the outcome that defragmenting the member should have.
func (m Member) Expected() Defragmented {
	return Defragmented{ID: m.ID, Node: m.Label(), SizeBefore: m.Size, SizeAfter: m.SizeInUse}
}

func defragment(ctx context.Context, api *talos.Client, tracker *progress.Tracker, nodes []cluster.Member, member Member) (Defragmented, error) {
	defer tracker.Step(member.Label(), "defragment etcd")()

	result := member.Expected()

	err := api.Node(member.Address).Write(ctx, defragTimeout, func(ctx context.Context, api *client.Client) error {
		_, err := api.MachineClient.EtcdDefragment(ctx, &emptypb.Empty{})

		return err
	})

	lost := errors.Is(err, talos.ErrReplyLost)
	if err != nil && !lost {
		return result, fmt.Errorf("%s was not defragmented: %w", member.Label(), err)
	}

	tracker.MarkChanged()

	for {
		state, observeErr := ObserveSettled(ctx, api, nodes)
		after, _ := state.DespiteSpaceAlarm().ByID(member.ID)

		switch {
		case observeErr != nil:
			return result, fmt.Errorf("%s was not seen healthy after it was defragmented, so no other member was touched: %w", member.Label(), observeErr)
		case after.Healthy && lost && after.Size >= member.Size:
			return result, fmt.Errorf("%s is no smaller, so run the task again: %w", member.Label(), err)
		case after.Healthy:
			result.SizeAfter = after.Size

			return result, nil
		}

		wait.Pause(ctx, membershipPause)
	}
}

func disarm(ctx context.Context, api *talos.Client, tracker *progress.Tracker, nodes []cluster.Member, alarms []Alarm) error {
	if len(alarms) == 0 {
		return nil
	}

	defer tracker.Step("", "disarm etcd's space alarms")()

	state, err := ObserveSettled(ctx, api, nodes)
	if err != nil {
		return err
	}

	sent := api.Node(state.contact()).Write(ctx, disarmTimeout, func(ctx context.Context, api *client.Client) error {
		_, err := api.MachineClient.EtcdAlarmDisarm(ctx, &emptypb.Empty{})

		return err
	})

	tracker.MarkChanged()

	left, err := Alarms(ctx, api, state)
	if err != nil || len(left) == 0 {
		return err
	}

	return cmp.Or(sent, finding.Failf(AlarmRaised, "etcd raised %s again, so its data really fills the quota. Raise quota-backend-bytes, or delete objects", left[0].Alarm))
}
