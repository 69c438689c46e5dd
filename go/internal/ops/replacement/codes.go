package replacement

import "daytwo.talos/internal/base/finding"

// Codes of a replacement.
var (
	OtherNodeDown     = finding.Define("other_node_down", "A node other than the one being replaced has failed.")
	DuplicateIdentity = finding.Define("duplicate_identity", "The replacement has the identity of the old machine or of another node, or etcd has it twice.")
	WrongIdentity     = finding.Define("unexpected_identity", "The replacement has another name, address or role than the node that it replaces.")
	RecentlyReplaced  = finding.Define("recently_replaced", "The node was replaced a short while ago and is Ready, so it is not replaced again.")
	CutOff            = finding.Define("recreation_cut_off", "A run was cut off while it recreated the machine. The machine is there, so that step is not repeated.")
	OutOfOrder        = finding.Define("step_out_of_order", "A step of a replacement was run before those that it depends on.")
	WorkloadNotBack   = finding.Define("workload_not_back", "A workload that had pods on the old machine still has one that is not Ready.")
)
