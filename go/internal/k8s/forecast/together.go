package forecast

import (
	"fmt"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// Together reports whether the nodes can be drained as one batch with no more harm than one after the other: every
// budget holds, every pod that could move still fits, and no further workload goes down. If not, it says why.
func (s *Snapshot) Together(nodes []string, opts Options) (ok bool, why string) {
	if len(nodes) < 2 {
		return true, ""
	}

	s.mu.Lock()
	defer s.mu.Unlock()

	batch := s.simulate(nodes, opts)
	if why := batch.sharedOperator(); why != "" {
		return false, why
	}

	alone := map[workload.Ref]impact{}

	for _, node := range nodes {
		single := s.simulate([]string{node}, opts)

		for _, volume := range batch.operators.LastReplicaVolumes(node) {
			if !slices.Contains(single.operators.LastReplicaVolumes(node), volume) {
				return false, fmt.Sprintf("Longhorn volume %s would have no healthy replica", volume)
			}
		}

		for ref, g := range single.groups {
			h, worst := g.impact(), alone[ref]
			alone[ref] = impact{lost: worst.lost + h.lost, held: worst.held + h.held, down: worst.down || h.down}
		}
	}

	for _, g := range batch.sortedGroups() {
		switch h, limit := g.impact(), alone[g.Ref]; {
		case h.held > limit.held:
			return false, fmt.Sprintf("%s could not leave %s together", g.Ref, finding.Names(g.Nodes))
		case h.lost > limit.lost:
			return false, fmt.Sprintf("the remaining nodes have no room for %s", g.Ref)
		case h.down && !limit.down:
			return false, fmt.Sprintf("%s would have no Ready pod", g.Ref)
		}
	}

	return true, ""
}

// impact is what a drain does to a workload: pods with no node, pods that cannot be evicted, and an outage.
type impact struct {
	lost, held int
	down       bool
}

func (g *group) impact() impact {
	h := impact{down: g.Down}

	for _, p := range g.pods {
		switch {
		case p.blocked || p.Action == Evict && !p.evicted:
			h.held++
		case p.unplaced():
			h.lost++
		}
	}

	return h
}

// sharedOperator objects to a batch that takes two pods from under one operator's budget. The simulation assumes that such
// budgets open, but an operator opens them for one node at a time.
func (sim *simulation) sharedOperator() string {
	seenOn := map[*budget]string{}

	for _, p := range sim.pods {
		for _, b := range sim.budgetsOf[p.pod] {
			if b.manager == "" || p.Action != Evict {
				continue
			}

			if other, seen := seenOn[b]; seen && other != p.pod.Spec.NodeName {
				return fmt.Sprintf("budget %s, managed by %s, has pods on both %s and %s", workload.Name(b), b.manager, other, p.pod.Spec.NodeName)
			}

			seenOn[b] = p.pod.Spec.NodeName
		}
	}

	return ""
}
