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

	batch := s.rehearse(nodes, opts)
	if why := batch.sharedOperator(); why != "" {
		return false, why
	}

	alone := map[workload.Ref]harm{}

	for _, node := range nodes {
		single := s.rehearse([]string{node}, opts)

		for _, volume := range batch.operators.Stranded(node) {
			if !slices.Contains(single.operators.Stranded(node), volume) {
				return false, fmt.Sprintf("Longhorn volume %s would have no healthy replica", volume)
			}
		}

		for ref, g := range single.groups {
			h, worst := g.harm(), alone[ref]
			alone[ref] = harm{lost: worst.lost + h.lost, held: worst.held + h.held, down: worst.down || h.down}
		}
	}

	for _, g := range batch.sortedGroups() {
		switch h, limit := g.harm(), alone[g.Ref]; {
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

// harm is what a drain does to a workload: pods with no node, pods that cannot be evicted, and an outage.
type harm struct {
	lost, held int
	down       bool
}

func (g *group) harm() harm {
	h := harm{down: g.Down}

	for _, m := range g.movers {
		switch {
		case m.blocked || m.Action == Evict && !m.evicted:
			h.held++
		case m.homeless():
			h.lost++
		}
	}

	return h
}

// sharedOperator objects to a batch that takes two pods from under one operator's budget. The rehearsal takes such
// budgets on trust, and an operator opens them for one node at a time.
func (r *rehearsal) sharedOperator() string {
	seenOn := map[*budget]string{}

	for _, m := range r.pods {
		for _, b := range r.budgetsOf[m.pod] {
			if b.manager == "" || m.Action != Evict {
				continue
			}

			if other, seen := seenOn[b]; seen && other != m.pod.Spec.NodeName {
				return fmt.Sprintf("budget %s, managed by %s, has pods on both %s and %s", workload.Name(b), b.manager, other, m.pod.Spec.NodeName)
			}

			seenOn[b] = m.pod.Spec.NodeName
		}
	}

	return ""
}
