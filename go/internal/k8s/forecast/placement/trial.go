package placement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Trial is one imagined drain: the cluster with some nodes cordoned, some pods gone and others placed.
// Its cost follows the pods that move, not the size of the cluster.
type Trial struct {
	cluster  *Cluster
	cordoned map[*node]bool
	removed  map[*resident]bool
	added    []*resident
	free     map[*node]amounts
	cursor   int
}

// Cordon starts a trial in which the named nodes are cordoned.
func (c *Cluster) Cordon(names []string) *Trial {
	t := &Trial{cluster: c, cordoned: map[*node]bool{}, removed: map[*resident]bool{}, free: map[*node]amounts{}}

	for _, name := range names {
		if n := c.byName[name]; n != nil {
			t.cordoned[n], t.cursor = true, n.index
		}
	}

	return t
}

// Remove takes a running pod off its node.
func (t *Trial) Remove(pod *corev1.Pod) {
	if r := t.cluster.residents[pod]; r != nil && !t.removed[r] {
		t.removed[r] = true
		t.charge(r, -1)
	}
}

// sample bounds the feasible nodes that are scored, as the scheduler does in a large cluster.
const sample = 24

// Place puts the candidate on the node that the scheduler would likely choose, and returns its name, or "" if none
// fits. A cordoned node is chosen only if the pod tolerates the cordon, and prefers that node or fits no other.
func (t *Trial) Place(c *Candidate) string {
	f := t.filter(c, ignoredRules{})

	best := f.best()

	if c.class.toleratesCordon {
		for _, n := range slices.SortedFunc(maps.Keys(t.cordoned), func(a, b *node) int { return a.index - b.index }) {
			if f.obstacle(n) == none && (best == nil || c.preference(n) > c.preference(best)) {
				best = n
			}
		}
	}

	if best == nil {
		return ""
	}

	t.add(c, best)

	return best.Name
}

// best returns the preferred or else the emptiest feasible node outside the drain.
func (f *filter) best() *node {
	var (
		best      *node
		bestScore float64
	)

	// Whether such a pod comes back depends on the best of all nodes.
	exhaustive := f.class.toleratesCordon && f.preferred != nil

	for scanned, found := 0, 0; scanned < len(f.nodes) && (found < sample || exhaustive); scanned++ {
		f.trial.cursor++

		n := f.nodes[f.trial.cursor%len(f.nodes)]
		if f.trial.cordoned[n] || f.obstacle(n) != none {
			continue
		}

		found++

		if score := float64(f.preference(n)) + f.emptiness(n); best == nil || score > bestScore {
			best, bestScore = n, score
		}
	}

	return best
}

func (c *Candidate) preference(n *node) int64 {
	if c.preferred == nil {
		return 0
	}

	return c.preferred.Score(n.Node)
}

// emptiness is the share of the node, from 0 to 1, that would be free with the pod on it.
func (f *filter) emptiness(n *node) float64 {
	left := [...]int64{podSlots: 0, cpu: 0, memory: 0}
	copy(left[:], f.trial.freeOn(n))
	amounts(left[:]).take(f.requests, 1)

	share := func(resource int) float64 { return float64(left[resource]) / float64(max(n.allocatable[resource], 1)) }

	// The pod count only breaks ties between nodes whose pods request nothing.
	return 0.49*share(cpu) + 0.49*share(memory) + 0.01*share(podSlots)
}

// Fits reports whether a node outside the drain could take the candidate now.
func (t *Trial) Fits(c *Candidate) bool { return t.filter(c, ignoredRules{}).fitsElsewhere() }

// FitsByPreempting reports whether the candidate would fit if pods of lower priority made way.
func (t *Trial) FitsByPreempting(c *Candidate) bool {
	return mayPreempt(c.pod) && t.filter(c, ignoredRules{preempting: true}).fitsElsewhere()
}

// Pinned returns a volume of the candidate that only the drained nodes can reach.
func (t *Trial) Pinned(c *Candidate) (Volume, bool) {
	for _, r := range c.volumes {
		if !slices.ContainsFunc(r.within, func(n *node) bool { return !t.cordoned[n] && r.covers(n) }) {
			return r.Volume, true
		}
	}

	return Volume{}, false
}

// Obstacles counts the nodes outside the drain by what keeps the candidate off them.
type Obstacles map[Obstacle]int

// Obstacles tells why the candidate has no node.
func (t *Trial) Obstacles(c *Candidate) Obstacles {
	f, counts := t.filter(c, ignoredRules{}), Obstacles{}

	for _, n := range t.cluster.nodes {
		if obstacle := f.obstacle(n); !t.cordoned[n] && obstacle != none {
			counts[obstacle]++
		}
	}

	return counts
}

func (o Obstacles) String() string {
	if len(o) == 0 {
		return "there is no other node"
	}

	var parts []string

	// The rarest obstacle is usually that of the nodes which came closest.
	for _, obstacle := range slices.SortedFunc(maps.Keys(o), func(a, b Obstacle) int { return cmp.Or(o[a]-o[b], cmp.Compare(a, b)) }) {
		parts = append(parts, fmt.Sprintf("%d %s", o[obstacle], obstacle))
	}

	return "other nodes: " + strings.Join(parts, ", ")
}

func (t *Trial) add(c *Candidate, on *node) {
	r := c.resident
	r.node = on

	t.added = append(t.added, &r)
	t.charge(&r, 1)
}

// rewind takes back all placements after the first n.
func (t *Trial) rewind(n int) {
	for _, r := range t.added[n:] {
		t.charge(r, -1)
	}

	t.added = t.added[:n]
}

func (t *Trial) charge(r *resident, times int64) {
	if t.free[r.node] == nil {
		t.free[r.node] = slices.Clone(r.node.free)
	}

	t.free[r.node].take(r.requests, times)
}

func (t *Trial) freeOn(n *node) amounts {
	if changed := t.free[n]; changed != nil {
		return changed
	}

	return n.free
}
