package etcd

import "daytwo.talos/internal/base/finding"

// Codes of etcd's upkeep and membership.
var (
	AlarmRaised       = finding.Define("etcd_alarm", "etcd has raised an alarm, and refuses writes.")
	MemberUnhealthy   = finding.Define("etcd_unhealthy", "An etcd member is down, has no leader, or reports an error or an alarm.")
	MemberLearning    = finding.Define("etcd_learner", "An etcd member is a learner, and has no vote yet.")
	MemberAlive       = finding.Define("member_alive", "The etcd member is running. Accepting this makes it leave gracefully.")
	MemberUnconfirmed = finding.Define("member_unconfirmed", "The etcd member cannot be reached, so it is removed only by its ID.")
	MemberAmbiguous   = finding.Define("member_ambiguous", "The name fits several etcd members, or another one than the ID does.")
	LastMember        = finding.Define("last_member", "The only etcd voter cannot be removed.")
	NoMargin          = finding.Define("no_quorum_margin", "After the removal etcd has quorum, but would lose it with one more failure.")
)
