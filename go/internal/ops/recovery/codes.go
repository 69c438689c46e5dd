package recovery

import "daytwo.talos/internal/base/finding"

// Codes of a recovery.
var (
	QuorumExists = finding.Define("quorum_exists", "etcd has a quorum, so restoring a snapshot would split the cluster or throw away live data.")
	NodeUnknown  = finding.Define("node_state_unknown", "A control plane node cannot be read, so it may hold etcd data, or even a quorum.")
	NotConfirmed = finding.Define("not_confirmed", "The confirmation is not this cluster's name.")
	NoCandidate  = finding.Define("no_node_to_recover", "No control plane node can take the snapshot.")
	InitNode     = finding.Define("init_node", "A node has the machine type init, and would start an empty etcd as soon as it is wiped.")
	WipesData    = finding.Define("wipes_ephemeral", "A node's EPHEMERAL partition is wiped to clear its etcd, and any local volumes on it go too.")
	NotSalvaged  = finding.Define("salvage_failed", "A surviving member's data could not be saved before its wipe.")
	Outdated     = finding.Define("snapshot_outdated", "A surviving member holds later writes than the snapshot that is restored.")
	Unverified   = finding.Define("restore_unverified", "etcd was restored by a run that did not finish, and nothing shows any more from which snapshot.")
	Failed       = finding.Define("recovery_failed", "A node did not take the snapshot, or its etcd did not start from it.")
)
