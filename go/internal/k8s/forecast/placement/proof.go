package placement

import (
	"maps"
	"slices"
)

// One failed packing proves little: the scheduler may take the pods in another order, or choose other nodes.
// The functions here answer only what holds for every order and every choice.

// Vacated returns the trial as it would be with its removals and none of its placements.
func (t *Trial) Vacated() *Trial {
	vacated := &Trial{cluster: t.cluster, cordoned: t.cordoned, removed: maps.Clone(t.removed), free: map[*node]amounts{}}
	for r := range t.removed {
		vacated.charge(r, -1)
	}

	return vacated
}

// Shortfall is the least number of one workload's pods that find no node, even if the other pods that move take
// no room at all.
func (t *Trial) Shortfall(siblings, others []*Candidate) int {
	first := siblings[0]
	alike := !slices.ContainsFunc(siblings, func(c *Candidate) bool { return !c.sameNeeds(first) })
	independent := (alike || len(siblings) == 1) && !slices.ContainsFunc(others, first.dependsOn)

	placeable := slices.DeleteFunc(slices.Clone(siblings), func(c *Candidate) bool {
		return !t.filter(c, ignoredRules{unordered: !independent}).fitsElsewhere()
	})
	short := len(siblings) - len(placeable)

	if !alike {
		if t.Overfull(placeable) {
			short++
		}

		return short
	}

	// Pods that are alike fill the same room whichever nodes they take, unless an early choice narrows the later ones.
	choiceless := len(first.attracts) == 0 && (len(first.spreads) == 0 || len(first.spreads) == 1 && first.spreads[0].maxSkew == 1)

	defer t.rewind(len(t.added))

	for _, c := range placeable {
		if n := t.filter(c, ignoredRules{unordered: !independent || !choiceless}).best(); n != nil {
			t.add(c, n)
		} else {
			short++
		}
	}

	return short
}

func (c *Candidate) sameNeeds(other *Candidate) bool {
	return c.class == other.class && slices.Equal(c.requests, other.requests) && slices.Equal(c.ports, other.ports) &&
		slices.Equal(c.repels, other.repels) && slices.Equal(c.attracts, other.attracts) && slices.Equal(c.spreads, other.spreads) &&
		slices.EqualFunc(c.volumes, other.volumes, func(a, b reach) bool { return a.PersistentVolume == b.PersistentVolume })
}

// dependsOn reports whether placing the other pod can open a node to this one.
func (c *Candidate) dependsOn(other *Candidate) bool {
	return slices.ContainsFunc(c.attracts, func(t *term) bool { return t.selects(other.pod) }) ||
		slices.ContainsFunc(c.spreads, func(s spread) bool { return s.selects(other.pod) })
}

// searchLimit bounds the nodes that Overfull examines before it assumes that the pods fit.
const searchLimit = 20000

// Overfull reports whether no arrangement has room for all the candidates.
func (t *Trial) Overfull(candidates []*Candidate) bool {
	steps := searchLimit

	return t.exceedsTotal(candidates) || !t.mayArrange(candidates, &steps)
}

// exceedsTotal compares the sum of the requests with all that is free on the nodes that any candidate can use.
func (t *Trial) exceedsTotal(candidates []*Candidate) bool {
	balance, counted := make(amounts, len(t.cluster.resources)), map[*node]bool{}

	for _, c := range candidates {
		balance.take(c.requests, 1)

		f := t.filter(c, ignoredRules{unordered: true})

		for _, n := range c.nodes {
			if counted[n] || t.cordoned[n] || f.obstacle(n) != none {
				continue
			}

			counted[n] = true

			for resource, free := range t.freeOn(n) {
				balance[resource] += max(free, 0)
			}
		}
	}

	return slices.Min(balance) < 0
}

func (t *Trial) mayArrange(candidates []*Candidate, steps *int) bool {
	if len(candidates) == 0 {
		return true
	}

	c, before := candidates[0], len(t.added)
	f := t.filter(c, ignoredRules{unordered: true})

	for _, n := range c.nodes {
		if *steps--; *steps < 0 {
			return true
		}

		if t.cordoned[n] || f.obstacle(n) != none {
			continue
		}

		t.add(c, n)
		arranged := t.mayArrange(candidates[1:], steps)
		t.rewind(before)

		if arranged {
			return true
		}
	}

	return false
}
