package etcd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	etcdres "github.com/siderolabs/talos/pkg/machinery/resources/etcd"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/talos"
)

const noSpace = "NOSPACE"

// Alarm is an alarm that etcd has raised.
type Alarm struct {
	MemberID string `json:"member_id" doc:"The ID of the member that raised it."`
	Member   string `json:"member" doc:"The same as C(member_id)."`
	Alarm    string `json:"alarm" doc:"V(NOSPACE) or V(CORRUPT)."`
}

// Alarms lists the alarms. etcd keeps them in its log, so without quorum there are none to read.
func Alarms(ctx context.Context, api *talos.Client, state State) (alarms []Alarm, err error) {
	if !state.HasQuorum() {
		return nil, nil
	}

	listed, err := api.Node(state.contact()).EtcdAlarms(ctx)

	for _, alarm := range listed {
		id := etcdres.FormatMemberID(alarm.GetMemberId())
		alarms = append(alarms, Alarm{MemberID: id, Member: id, Alarm: alarm.GetAlarm().String()})
	}

	return alarms, err
}

// Finding says what the alarm means, and what to do.
func (a Alarm) Finding(state State, severity finding.Severity) finding.Finding {
	member, _ := state.ByID(a.MemberID)
	raised := finding.Finding{
		Code: AlarmRaised, Severity: severity, Node: cmp.Or(member.Label(), a.MemberID),
		Message: fmt.Sprintf("its etcd has raised the alarm %s, so the cluster refuses writes.", a.Alarm),
		Remedy:  "Replace that member. Do not disarm the alarm while it is in the cluster.",
	}

	if a.Alarm == noSpace {
		raised.Remedy = "Free space with talos_etcd_defrag, or raise quota-backend-bytes."
	}

	return raised
}

// DespiteSpaceAlarm counts as healthy the members whose only problem is a full
// database. Every member reports that alarm, and backups and repairs must go on.
func (s State) DespiteSpaceAlarm() State {
	s.Members = slices.Clone(s.Members)

	for i, member := range s.Members {
		other := slices.ContainsFunc(strings.Split(member.Problem, "; "), func(problem string) bool { return !strings.Contains(problem, noSpace) })
		if member.Alive && !other {
			s.Members[i].Healthy = true
		}
	}

	return s
}

// Concerns lists what is wrong with etcd, as warnings.
func (s State) Concerns(alarms []Alarm) []finding.Finding {
	if !s.HasQuorum() {
		lost := s.Lost()
		lost.Severity = finding.Warning

		return []finding.Finding{lost}
	}

	var concerns []finding.Finding

	for _, alarm := range alarms {
		concerns = append(concerns, alarm.Finding(s, finding.Warning))
	}

	for _, member := range s.DespiteSpaceAlarm().Members {
		concern := finding.Finding{Code: MemberUnhealthy, Severity: finding.Warning, Node: member.Label()}

		switch {
		case !member.Healthy:
			concern.Message = fmt.Sprintf("%s is not healthy: %s.", member.Identity(), member.Problem)
		case member.Learner:
			concern.Code, concern.Message = MemberLearning, fmt.Sprintf("%s is a learner, %d entries behind.", member.Identity(), member.Lag)
		default:
			continue
		}

		concerns = append(concerns, concern)
	}

	return concerns
}
