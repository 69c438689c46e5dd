package recovery

import (
	"cmp"
	"fmt"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster/etcd"
)

// Plan is what a recovery will do.
type Plan struct {
	// On takes the snapshot.
	On Node
	// Wipe are the nodes with etcd data, the one that knows the most first.
	Wipe []Node
	// Join are the nodes that will be voters at the end.
	Join     []Node
	Findings []finding.Finding
}

// Decide plans a recovery of the nodes, on the one that is named, if any is.
func Decide(nodes []Node, on string) Plan {
	if serving := inState(nodes, Serving); len(serving) > 0 {
		return Plan{Findings: []finding.Finding{quorumExists(finding.Names(names(serving)) + " can reach a leader")}}
	}

	plan := Plan{Wipe: inState(nodes, Stranded), Join: inState(nodes, Empty, Stranded)}
	slices.SortStableFunc(plan.Wipe, func(a, b Node) int { return cmp.Compare(b.RaftIndex, a.RaftIndex) })

	for _, node := range nodes {
		plan.Findings = append(plan.Findings, node.findings()...)
	}

	plan.Findings = append(plan.Findings, possibleQuorum(nodes)...)

	if i := slices.IndexFunc(plan.Join, func(node Node) bool { return on == "" || node.Is(on) }); i >= 0 {
		plan.On = plan.Join[i]
	} else {
		plan.Findings = append(plan.Findings, finding.Finding{
			Code: NoCandidate, Severity: finding.Blocker, Final: true, Node: on,
			Message: fmt.Sprintf("the snapshot needs a control plane node that is up and has its config. Those are: %s.", cmp.Or(finding.Names(names(plan.Join)), "none")),
			Remedy:  "Make one anew from the cluster's existing secrets, and do not bootstrap it.",
		})
	}

	return plan
}

func quorumExists(evidence string) finding.Finding {
	return finding.Finding{
		Code: QuorumExists, Severity: finding.Blocker, Final: true, Object: "etcd",
		Message: evidence + ", so there is a quorum.",
		Remedy: "Replace failed nodes with the role replace_node instead. " +
			"If an earlier recovery was cut off after its restore, run it again with the same snapshot.",
	}
}

// possibleQuorum does not take silence for loss: a member that is slow, or still starting, does not answer either.
func possibleQuorum(nodes []Node) []finding.Finding {
	holders := inState(nodes, Stranded)
	silent := slices.DeleteFunc(slices.Clone(holders), func(node Node) bool { return node.Answers })

	if len(silent) == 0 || len(holders) < etcd.Majority(len(nodes)) {
		return nil
	}

	return []finding.Finding{{
		Code: NodeUnknown, Severity: finding.Blocker, Object: "etcd",
		Message: fmt.Sprintf("%d of %d control plane nodes hold etcd data, which is enough for a quorum, and etcd did not answer on %s. It may only be slow, or still starting.",
			len(holders), len(nodes), finding.Names(names(silent))),
		Remedy: fmt.Sprintf("Wait, and read etcd's log with talos_logs. If it will never start from that data, accept: [%s:etcd].", NodeUnknown),
	}}
}

func (n Node) findings() []finding.Finding {
	about := func(code finding.Code, severity finding.Severity, message, remedy string) []finding.Finding {
		return []finding.Finding{{Code: code, Severity: severity, Final: code == InitNode, Node: n.Name, Message: message, Remedy: remedy}}
	}

	switch {
	case n.State == Unknown:
		why := "it is " + n.Stage
		if n.Err != nil {
			why = n.Err.Error()
		}

		return about(NodeUnknown, finding.Blocker, why+". If it comes back with its old data, there may be two clusters.",
			fmt.Sprintf("Bring it back, or make it anew. If it will never start with that disk again, accept: [%s:%s].", NodeUnknown, n.Name))
	case n.Init:
		return about(InitNode, finding.Blocker, "its machine type is init.", "Change machine.type to controlplane first.")
	case n.State == Stranded:
		return about(WipesData, finding.Warning, "it holds etcd data, so its EPHEMERAL partition is wiped. Its config is kept.",
			"Copy any local volumes off it first.")
	default:
		return nil
	}
}
