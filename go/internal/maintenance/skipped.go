package maintenance

import (
	"context"
	"slices"
	"time"

	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
)

// AcceptSkipped lists the findings to accept so that a run goes on without the skipped nodes that are down.
// Quorum is not among them: it is judged for every control plane node, whatever was skipped.
func AcceptSkipped(ctx context.Context, cl *cluster.Cluster, members []cluster.Member, selection cluster.Selection) []string {
	const answerTimeout = 5 * time.Second

	// A mistake in the selection is for the planner to refuse.
	kept, err := cluster.Selection{Skip: selection.Skip, SkipSelector: selection.SkipSelector}.Apply(members, members)
	if err != nil {
		return nil
	}

	skipped := slices.DeleteFunc(slices.Clone(members), func(m cluster.Member) bool { return slices.Contains(cluster.Names(kept), m.Name) })

	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()

	return slices.Concat(cluster.Each(skipped, func(member cluster.Member) []string {
		switch node := cl.Confirm(ctx, member, ""); {
		case node.Err == nil && node.Ready:
			return nil
		case member.ControlPlane:
			return []string{string(NodeNotBack) + ":" + member.Name, string(etcd.MemberUnhealthy) + ":" + member.Name}
		default:
			return []string{string(NodeNotBack) + ":" + member.Name}
		}
	})...)
}
