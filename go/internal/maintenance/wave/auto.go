package wave

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"daytwo.talos/internal/k8s/forecast"
)

// The search is bounded by the projection's count of work, so that one cluster always gets one plan.
const (
	// thoroughWork is what may be spent on other orders and on exchanging nodes.
	thoroughWork = 60_000
	shuffles     = 12
	maxLimits    = 3
)

// Choice is the waves that the cluster allows.
type Choice struct {
	Waves [][]string
	// Limits say what keeps the waves from being fewer.
	Limits []string
	// Fixed counts the waves at the start that no later plan may change: the control plane, the canary and the like.
	Fixed     int
	Evictions int
}

func (c Choice) beats(other Choice) bool {
	return cmp.Or(cmp.Compare(len(c.Waves), len(other.Waves)), cmp.Compare(c.Evictions, other.Evictions)) < 0
}

// Choose is Compose for the size auto. It looks for the fewest waves, and among those for the fewest evictions.
// Finding the very best is as hard as coloring a graph, so the effort is bounded. The projection ends as it began.
func Choose(nodes []Node, opts Options, cluster *forecast.Projection) Choice {
	s := &search{cluster: cluster, position: map[string]int{}, zones: map[string]string{}, uses: map[string][]forecast.Use{}, canary: opts.Canary}

	var settled []Node

	for _, node := range inOrder(nodes, opts) {
		// A canary that was shown to the operator stays the canary.
		shown := s.canary && len(opts.Order) > 0

		if node.ControlPlane || node.Drained || node.StaysUp || node.Name == opts.First || shown {
			settled, s.canary = append(settled, node), s.canary && node.ControlPlane
		} else {
			s.position[node.Name], s.zones[node.Name] = len(s.workers), node.Zone
			s.workers = append(s.workers, node.Name)
		}
	}

	opts.Size, opts.Workers = Size{count: len(nodes)}, 0
	whole := Choice{Waves: Compose(settled, opts)}

	for _, names := range whole.Waves {
		if !slices.ContainsFunc(settled, func(n Node) bool { return n.StaysUp && n.Name == names[0] }) {
			whole.Evictions += cluster.Advance(names)

			defer cluster.Undo()
		}
	}

	if len(settled) > 0 {
		opts.Earlier = nil
	}

	best := s.run(opts.Earlier)

	if whole.Fixed = len(whole.Waves); s.canary && len(best.Waves) > 0 {
		whole.Fixed++
	}

	whole.Waves, whole.Limits, whole.Evictions = append(whole.Waves, best.Waves...), best.Limits, whole.Evictions+best.Evictions

	return whole
}

// A search plans the workers whose order is free.
type search struct {
	cluster  *forecast.Projection
	workers  []string
	position map[string]int
	zones    map[string]string
	uses     map[string][]forecast.Use
	canary   bool
	// thoroughUntil is the count of work at which only the cheapest steps are left.
	thoroughUntil int
	// tried counts the variations, since those that are ruled out at a glance are work too.
	tried int
}

func (s *search) thorough() bool { return s.cluster.Work()+s.tried < s.thoroughUntil }

func (s *search) run(earlier [][]string) Choice {
	if len(s.workers) == 0 {
		return Choice{}
	}

	s.thoroughUntil = s.cluster.Work() + thoroughWork

	for _, name := range s.workers {
		s.uses[name] = s.cluster.Uses(name)
	}

	best := s.fewestWaves()
	limits := best.Limits

	if zones := s.zoneCount(); zones > 1 && len(s.workers) > zones {
		limits = append(limits, "a wave stays within one zone")
	}

	// The waves that were shown stay for as long as they are possible and no fewer are.
	if kept, possible := s.replay(earlier); possible && len(kept.Waves) <= len(best.Waves) {
		best = kept
	} else {
		best = s.fewestEvictions(best)
	}

	best.Limits = limits

	return best
}

func (s *search) zoneCount() int { return len(slices.Compact(slices.Sorted(maps.Values(s.zones)))) }

// fewestWaves fills waves greedily, from several orders of the nodes.
func (s *search) fewestWaves() Choice {
	order, random := s.mostLimitedFirst(), rand.New(rand.NewPCG(1, 1)) //nolint:gosec // It only varies an order.
	best := s.greedy(order)

	for range shuffles {
		if len(best.Waves) <= s.zoneCount() || !s.thorough() {
			break
		}

		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })

		if other := s.greedy(order); len(other.Waves) < len(best.Waves) {
			best = other
		}
	}

	return best
}

// mostLimitedFirst leaves the nodes that get in nobody's way to fill up the waves.
func (s *search) mostLimitedFirst() []string {
	total, pressure := forecast.Usage{}, map[string]int{}

	for _, uses := range s.uses {
		for _, use := range uses {
			total[use.Limit] += use.Count
		}
	}

	for name, uses := range s.uses {
		for _, use := range uses {
			if total[use.Limit] > use.Limit.Most {
				pressure[name] += (total[use.Limit] - use.Count) / max(use.Limit.Most, 1)
			}
		}
	}

	return slices.SortedStableFunc(slices.Values(s.workers), func(a, b string) int { return cmp.Compare(pressure[b], pressure[a]) })
}

// greedy makes each wave as large as it can be.
func (s *search) greedy(order []string) Choice {
	var choice Choice

	step := math.MaxInt

	for rest := slices.Clone(order); len(rest) > 0; {
		batch, why := rest[:1:1], ""

		if len(choice.Waves) > 0 || !s.canary {
			batch, why = s.fill(rest, step)
			step = 2 * len(batch)
		}

		if why != "" && len(choice.Limits) < maxLimits && !slices.Contains(choice.Limits, why) {
			choice.Limits = append(choice.Limits, why)
		}

		choice.Waves, choice.Evictions = append(choice.Waves, batch), choice.Evictions+s.cluster.Advance(batch)
		rest = without(rest, batch)
	}

	s.undo(len(choice.Waves))

	return choice
}

func (s *search) undo(waves int) {
	for range waves {
		s.cluster.Undo()
	}
}

// fill starts a wave with the first node, and adds those of its zone that fit, up to step at a time.
// It also says why the others were left out.
func (s *search) fill(nodes []string, step int) (batch []string, why string) {
	batch = []string{nodes[0]}
	rest := slices.DeleteFunc(slices.Clone(nodes[1:]), func(name string) bool { return s.zones[name] != s.zones[nodes[0]] })
	inZone := len(rest) + 1

	// Most waves of a large cluster end for lack of room, and then every further node would be tried in vain.
	for misses := 0; len(rest) > 0 && (misses < 3 || s.thorough()); {
		more, limited := s.withinLimits(batch, rest, step)
		if len(more) == 0 {
			return batch, cmp.Or(why, limited)
		}

		objection := s.cluster.Try(slices.Concat(batch, more))
		if objection == nil {
			batch, rest = append(batch, more...), without(rest, more)

			continue
		}

		why = objection.Why

		switch blamed := without(more, without(more, objection.Nodes)); {
		case len(more) == 1:
			rest = without(rest, more)
			misses++
		case len(blamed) > 0 && len(blamed) <= len(more)/8:
			rest = without(rest, blamed)
		default:
			if step = len(more) / 2; step < len(batch)/16 {
				misses += 2
			}
		}
	}

	if len(batch) == inZone {
		why = ""
	}

	return batch, why
}

// withinLimits picks up to so many of the rest that the batch's limits leave room for, and names a limit that kept one out.
func (s *search) withinLimits(batch, rest []string, most int) (more []string, why string) {
	usage := forecast.Usage{}

	for _, name := range batch {
		usage.Add(s.uses[name])
	}

	for _, name := range rest {
		if len(more) == most {
			break
		}

		if exceeded := usage.Add(s.uses[name]); exceeded == nil {
			more = append(more, name)
		} else if why == "" {
			why = exceeded.Why
		}
	}

	return more, why
}

// without keeps the order of the names.
func without(names, unwanted []string) []string {
	gone := make(map[string]bool, len(unwanted))
	for _, name := range unwanted {
		gone[name] = true
	}

	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return gone[name] })
}
