// Package wave decides which nodes go down together, and when.
package wave

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Node is what the order depends on.
type Node struct {
	Name         string
	ControlPlane bool
	Leader       bool
	// Drained nodes go first, since their capacity is out of use already, and by themselves, since no gate can pass before them.
	Drained bool
	Zone    string
}

// Options shapes the workers' waves.
type Options struct {
	// Canary sends the first worker alone.
	Canary bool
	Size   Size
	// Workers is the number that a percentage refers to.
	Workers int
	// Together says whether the nodes can be down at once. Nil allows any.
	Together func(names []string) bool
}

// Compose orders nodes into waves: the control plane singly with the etcd
// leader last, then a canary, then batches that never span two zones.
func Compose(nodes []Node, opts Options) [][]string {
	var (
		waves   [][]string
		workers []Node
	)

	for _, node := range inOrder(nodes) {
		if node.ControlPlane {
			waves = append(waves, []string{node.Name})
		} else {
			workers = append(workers, node)
		}
	}

	for canary := opts.Canary; len(workers) > 0; canary = false {
		limit := opts.Size.Of(max(opts.Workers, len(nodes)-len(controlPlanes(nodes))))
		if canary {
			limit = 1
		}

		var batch []string

		batch, workers = takeBatch(workers, limit, opts.Together)
		waves = append(waves, batch)
	}

	return waves
}

func controlPlanes(nodes []Node) []Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n Node) bool { return !n.ControlPlane })
}

func inOrder(nodes []Node) []Node {
	ordered := slices.Clone(nodes)

	slices.SortStableFunc(ordered, func(a, b Node) int {
		if a.ControlPlane || b.ControlPlane {
			return cmp.Or(first(a.ControlPlane, b.ControlPlane), first(!a.Leader, !b.Leader), first(a.Drained, b.Drained))
		}

		return cmp.Or(first(a.Drained, b.Drained), cmp.Compare(a.Zone, b.Zone))
	})

	return ordered
}

func first(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

// takeBatch starts with the first worker, which always goes, and adds those of its zone that fit.
func takeBatch(workers []Node, limit int, together func([]string) bool) (batch []string, rest []Node) {
	batch = []string{workers[0].Name}

	for _, node := range workers[1:] {
		grown := append(slices.Clone(batch), node.Name)

		if len(batch) < limit && node.Zone == workers[0].Zone && node.Drained == workers[0].Drained && (together == nil || together(grown)) {
			batch = grown
		} else {
			rest = append(rest, node)
		}
	}

	return batch, rest
}

// Size is the most workers in one wave, as a count or a percentage. The zero value is one.
type Size struct {
	count   int
	percent bool
}

// Of is the size for so many workers. A percentage rounds down, but never to nothing.
func (s Size) Of(workers int) int {
	if s.percent {
		return max(1, workers*s.count/100)
	}

	return max(1, s.count)
}

// UnmarshalText reads 3 or 25%.
func (s *Size) UnmarshalText(text []byte) error {
	number, percent := strings.CutSuffix(strings.TrimSpace(string(text)), "%")

	count, err := strconv.Atoi(strings.TrimSpace(number))
	if err != nil || count < 1 || percent && count > 100 {
		return fmt.Errorf("%q is neither a count such as 3 nor a percentage such as 25%%", text)
	}

	*s = Size{count: count, percent: percent}

	return nil
}
