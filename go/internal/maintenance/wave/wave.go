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
	// StaysUp nodes share no wave with nodes that go down.
	StaysUp bool
}

// Options shapes the workers' waves.
type Options struct {
	// Canary sends the first worker alone.
	Canary bool
	Size   Size
	// First, if set, names a node that goes alone before all that are not drained, whatever its role.
	First string
	// Order, if set, is an order that was shown to the operator, and outranks the usual one.
	Order []string
	// Workers is the number that a percentage refers to.
	Workers int
	// Together says whether the nodes can be down at once. Nil allows any.
	Together func(names []string) bool
	// Earlier, if set, is waves of just these nodes that Choose keeps unless they are no longer possible, or fewer are.
	Earlier [][]string
}

// Compose orders nodes into waves: the control plane singly with the etcd
// leader last, then a canary, then batches that never span two zones.
func Compose(nodes []Node, opts Options) [][]string {
	var waves [][]string

	limit := opts.Size.Of(max(opts.Workers, len(nodes)-len(controlPlanes(nodes))))
	canary := opts.Canary

	for rest := inOrder(nodes, opts); len(rest) > 0; {
		next, size := rest[0], limit
		if next.ControlPlane || canary || next.Name == opts.First {
			size = 1
		}

		var batch []string

		batch, rest = takeBatch(rest, size, opts.Together)
		waves, canary = append(waves, batch), canary && next.ControlPlane
	}

	return waves
}

func controlPlanes(nodes []Node) []Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n Node) bool { return !n.ControlPlane })
}

func inOrder(nodes []Node, opts Options) []Node {
	ordered := slices.Clone(nodes)

	slices.SortStableFunc(ordered, func(a, b Node) int {
		if a.ControlPlane || b.ControlPlane {
			return cmp.Or(first(a.ControlPlane, b.ControlPlane), first(!a.Leader, !b.Leader), first(a.Drained, b.Drained))
		}

		return cmp.Or(first(a.Drained, b.Drained), cmp.Compare(a.Zone, b.Zone))
	})

	if opts.First != "" {
		slices.SortStableFunc(ordered, func(a, b Node) int {
			return cmp.Or(first(a.Drained, b.Drained), first(a.Name == opts.First, b.Name == opts.First))
		})
	}

	// Nodes that the shown order lacks keep their usual one, after the others.
	fromEnd := make(map[string]int, len(opts.Order))
	for i, name := range opts.Order {
		fromEnd[name] = len(opts.Order) - i
	}

	slices.SortStableFunc(ordered, func(a, b Node) int { return cmp.Compare(fromEnd[b.Name], fromEnd[a.Name]) })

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

// takeBatch starts with the first node, which always goes, and adds the workers of its zone that fit.
func takeBatch(nodes []Node, limit int, together func([]string) bool) (batch []string, rest []Node) {
	// One forecast settles a wave that was planned to fit, where adding node after node would take one for each.
	if len(nodes) > 2 && limit > 2 && together != nil {
		if batch, rest = takeBatch(nodes, limit, nil); together(batch) {
			return batch, rest
		}
	}

	batch, rest = []string{nodes[0].Name}, nil

	for _, node := range nodes[1:] {
		grown := append(slices.Clone(batch), node.Name)

		alike := !node.ControlPlane && node.Zone == nodes[0].Zone && node.Drained == nodes[0].Drained && node.StaysUp == nodes[0].StaysUp

		if len(batch) < limit && alike && (together == nil || together(grown)) {
			batch = grown
		} else {
			rest = append(rest, node)
		}
	}

	return batch, rest
}

// Size is the most workers in one wave, as a count or a percentage, or auto. The zero value is one.
type Size struct {
	count   int
	percent bool
	auto    bool
}

// All is the size that takes every node that it may.
func All() Size { return Size{count: 100, percent: true} }

// Auto reports whether the waves are left to Choose.
func (s Size) Auto() bool { return s.auto }

// Of is the size for so many workers. A percentage rounds down, but never to nothing. Without a forecast, auto is one.
func (s Size) Of(workers int) int {
	if s.percent {
		return max(1, workers*s.count/100)
	}

	return max(1, s.count)
}

// UnmarshalText reads 3, 25% or auto.
func (s *Size) UnmarshalText(text []byte) error {
	if strings.EqualFold(strings.TrimSpace(string(text)), "auto") {
		*s = Size{auto: true}

		return nil
	}

	number, percent := strings.CutSuffix(strings.TrimSpace(string(text)), "%")

	count, err := strconv.Atoi(strings.TrimSpace(number))
	if err != nil || count < 1 || percent && count > 100 {
		return fmt.Errorf("%q is neither a count such as 3 nor a percentage such as 25%%, nor auto", text)
	}

	*s = Size{count: count, percent: percent}

	return nil
}
