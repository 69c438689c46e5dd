package wave

import (
	"cmp"
	"iter"
	"slices"

	"daytwo.talos/internal/k8s/forecast"
)

// fewestEvictions reorders the waves, and then moves nodes between them for as long as that helps.
func (s *search) fewestEvictions(best Choice) Choice {
	improve := func(waves [][]string) bool {
		other, possible := s.replay(waves)
		if possible = possible && other.beats(best); possible {
			best = other
		}

		return possible
	}

	// Evicted pods go to the emptiest nodes, which are those of the wave before. Small waves first, so that each
	// has about the room for the next, and the largest last, when every other node is done.
	growing := slices.Clone(best.Waves)
	slices.SortStableFunc(growing, func(a, b []string) int { return cmp.Compare(len(a), len(b)) })
	improve(growing)

	for improved := true; improved; {
		improved = false

		for waves := range variations(best.Waves) {
			if s.tried++; !s.thorough() {
				break
			}

			if improved = improve(waves); improved {
				break
			}
		}
	}

	for _, batch := range best.Waves {
		slices.SortFunc(batch, func(a, b string) int { return cmp.Compare(s.position[a], s.position[b]) })
	}

	return best
}

// replay judges given waves, each on the cluster that the ones before would leave.
func (s *search) replay(waves [][]string) (choice Choice, possible bool) {
	waves = slices.DeleteFunc(slices.Clone(waves), func(batch []string) bool { return len(batch) == 0 })

	if len(waves) == 0 || s.canary && len(waves[0]) > 1 || slices.ContainsFunc(waves, s.ruledOut) {
		return choice, false
	}

	defer func() { s.undo(len(choice.Waves)) }()

	for _, batch := range waves {
		if s.cluster.Try(batch) != nil {
			return choice, false
		}

		choice.Waves, choice.Evictions = append(choice.Waves, batch), choice.Evictions+s.cluster.Advance(batch)
	}

	return choice, true
}

// ruledOut needs no simulation.
func (s *search) ruledOut(batch []string) bool {
	usage := forecast.Usage{}

	return slices.ContainsFunc(batch, func(name string) bool { return s.zones[name] != s.zones[batch[0]] || usage.Add(s.uses[name]) != nil })
}

// variations yields the waves with one change each: a node in another wave, two waves exchanged, or two nodes exchanged.
func variations(waves [][]string) iter.Seq[[][]string] {
	return func(yield func([][]string) bool) {
		for _, vary := range []func(a, b []string) [][2][]string{moved, exchangedWaves, exchangedNodes} {
			for i := range waves {
				for j := i + 1; j < len(waves); j++ {
					for _, pair := range vary(waves[i], waves[j]) {
						varied := slices.Clone(waves)
						varied[i], varied[j] = pair[0], pair[1]

						if !yield(varied) {
							return
						}
					}
				}
			}
		}
	}
}

func moved(a, b []string) (pairs [][2][]string) {
	for i := range a {
		pairs = append(pairs, [2][]string{slices.Concat(a[:i], a[i+1:]), slices.Concat(b, a[i:i+1])})
	}

	for i := range b {
		pairs = append(pairs, [2][]string{slices.Concat(a, b[i:i+1]), slices.Concat(b[:i], b[i+1:])})
	}

	return pairs
}

func exchangedWaves(a, b []string) [][2][]string { return [][2][]string{{b, a}} }

// exchangedNodes leaves out large waves, whose pairs are many and differ little.
func exchangedNodes(a, b []string) (pairs [][2][]string) {
	if len(a)*len(b) > 64 {
		return nil
	}

	for i := range a {
		for j := range b {
			first, second := slices.Clone(a), slices.Clone(b)
			first[i], second[j] = b[j], a[i]
			pairs = append(pairs, [2][]string{first, second})
		}
	}

	return pairs
}
