package etcd

import (
	"fmt"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
)

// Codes of the quorum rule.
var (
	QuorumAtRisk       = finding.Define("quorum_at_risk", "Going on would leave etcd without a healthy majority, or with no margin.")
	QuorumLost         = finding.Define("quorum_lost", "etcd has no leader or no majority.")
	SingleControlPlane = finding.Define("single_control_plane", "The only control plane node goes down, and the Kubernetes API with it.")
)

// Majority is how many of so many voters make a quorum.
func Majority(voters int) int { return voters/2 + 1 }

// Voters leaves out the learners.
func (s State) Voters() []Member {
	return slices.DeleteFunc(slices.Clone(s.Members), func(m Member) bool { return m.Learner })
}

// Leader is the member that leads.
func (s State) Leader() (Member, bool) {
	return s.find(func(m Member) bool { return m.Leader })
}

// On is the member that runs on a node. A live one outranks a stale one at the same place.
func (s State) On(node string) (Member, bool) {
	if member, found := s.find(func(m Member) bool { return m.Node == node && m.Alive }); found {
		return member, true
	}

	return s.find(func(m Member) bool { return m.Node == node })
}

func (s State) find(matches func(m Member) bool) (Member, bool) {
	if i := slices.IndexFunc(s.Members, matches); i >= 0 {
		return s.Members[i], true
	}

	return Member{}, false
}

// HasQuorum reports whether etcd has a leader, which it keeps only with a majority.
func (s State) HasQuorum() bool {
	_, led := s.Leader()

	return s.Listed && led
}

// Spare is how many more voters may fail before quorum is lost.
func (s State) Spare() int {
	voters := s.Voters()

	return max(0, len(voters)-len(Unhealthy(voters))-Majority(len(voters)))
}

// Unhealthy describes each of the members that is not healthy.
func Unhealthy(members []Member) []string {
	var described []string

	for _, member := range members {
		if !member.Healthy {
			described = append(described, fmt.Sprintf("%s (%s)", member.Label(), member.Problem))
		}
	}

	return described
}

// Lost is the finding for a state without quorum.
func (s State) Lost() finding.Finding {
	return finding.Finding{
		Code: QuorumLost, Severity: finding.Blocker, Object: "etcd",
		Message: "there is no leader with a majority: " + strings.Join(Unhealthy(s.Members), "; ") + ".",
		Remedy:  "Bring the missing members back. If they are gone for good, restore a snapshot with the role etcd_recover.",
	}
}

// CanStop judges taking a control plane node down for a while: the other
// voters must all be healthy, and a majority without it.
func (s State) CanStop(node string) []finding.Finding {
	if !s.HasQuorum() {
		return []finding.Finding{s.Lost()}
	}

	own, _ := s.On(node)
	voters := s.Voters()
	others := slices.DeleteFunc(slices.Clone(voters), func(m Member) bool { return m.ID == own.ID })
	unhealthy, needed := Unhealthy(others), Majority(len(voters))
	risk := finding.Finding{Code: QuorumAtRisk, Severity: finding.Blocker, Node: node}

	switch {
	case len(others) == 0:
		return []finding.Finding{{
			Code: SingleControlPlane, Severity: finding.Warning, Node: node,
			Message: "it is the only control plane node, so the Kubernetes API is down until it is back.",
			Remedy:  "Take an etcd snapshot first. Three control plane nodes avoid the outage.",
		}}
	case len(unhealthy) > 0:
		risk.Message = fmt.Sprintf("without it, %d of %d etcd voters would be healthy, and quorum needs %d. Not healthy: %s.",
			len(others)-len(unhealthy), len(voters), needed, strings.Join(unhealthy, "; "))
		risk.Remedy = "Repair or remove the unhealthy members first."
	case len(others) < needed:
		risk.Message = fmt.Sprintf("etcd has %d voters and needs %d for quorum, so none can go down.", len(voters), needed)
		risk.Remedy = "Add a third control plane node, or remove the second."
	default:
		return nil
	}

	return []finding.Finding{risk}
}

// CanUpgrade is CanStop with Talos's own condition for an upgrade: every member serves reads, the
// node's own too, and a learner serves none. Talos would say so only after the drain.
func (s State) CanUpgrade(node string) []finding.Finding {
	findings := s.CanStop(node)

	lacking := Unhealthy(s.Voters())

	for _, member := range s.Members {
		if member.Learner {
			lacking = append(lacking, member.Label()+" (still a learner)")
		}
	}

	if len(lacking) == 0 || len(finding.Blockers(findings)) > 0 {
		return findings
	}

	return append(findings, finding.Finding{
		Code: QuorumAtRisk, Severity: finding.Blocker, Node: node,
		Message: "Talos upgrades no control plane node until every etcd member is a healthy voter. Not so: " + strings.Join(lacking, "; ") + ".",
		Remedy:  "Wait for a learner with talos_etcd_member. Repair, reboot or remove an unhealthy member.",
	})
}
