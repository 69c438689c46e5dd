package forecast

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"daytwo.talos/internal/k8s/forecast/workload"
)

// Limit is something of which the nodes of one wave may use only so much between them. One node may exceed it.
type Limit struct {
	// Why says so in words, for a plan.
	Why  string
	Most int
}

// Use is one node's share of a limit.
type Use struct {
	Limit *Limit
	Count int
}

// Usage is what the nodes of a wave use.
type Usage map[*Limit]int

// Add counts a node in, unless that exceeds a limit, which it then returns.
func (u Usage) Add(uses []Use) *Limit {
	for _, use := range uses {
		if used := u[use.Limit]; used > 0 && used+use.Count > use.Limit.Most {
			return use.Limit
		}
	}

	for _, use := range uses {
		u[use.Limit] += use.Count
	}

	return nil
}

const (
	// replacementTime is the allowance for one turn under a budget: a pod's eviction, and the start of its replacement.
	replacementTime = 90 * time.Second
	// usualTimeout keeps a drain with no bound of its own from being planned to take hours.
	usualTimeout = 15 * time.Minute
)

type limitKind int

const (
	awayUnderBudget limitKind = iota
	turnsUnderBudget
	operatorBudget
	awayWithoutBudget
	lastPod
	lastReplica
)

type limitKey struct {
	kind     limitKind
	budget   *budget
	workload workload.Ref
	volume   string
}

// Uses lists what a node would use if it were the next wave. It foretells most of Try's objections at little cost.
func (p *Projection) Uses(node string) []Use {
	sim := p.simulate([]string{node})

	return p.uses(sim, node, sim.pods)
}

func (p *Projection) uses(sim *simulation, node string, pods []*drainedPod) (uses []Use) {
	use := func(key limitKey) {
		if p.limits[key] == nil {
			p.limits[key] = p.limit(key, node)
		}

		if at := slices.IndexFunc(uses, func(u Use) bool { return u.Limit == p.limits[key] }); at < 0 {
			uses = append(uses, Use{p.limits[key], 1})
		} else if key.kind != operatorBudget {
			uses[at].Count++
		}
	}

	for _, drained := range pods {
		sim.useLimits(drained, use)
	}

	for _, volume := range slices.Sorted(maps.Keys(sim.longhorn.HealthyReplicas(node))) {
		use(limitKey{kind: lastReplica, volume: volume})
	}

	return uses
}

func (sim *simulation) useLimits(p *drainedPod, use func(limitKey)) {
	// A pod that does not move is away for as long as its node is.
	away := sim.serving(p.pod) && !sim.moves(p) && (p.group.lasting || p.group.Kind == workload.DaemonSet)

	for _, b := range sim.budgetsOf[p.pod] {
		switch {
		case b.manager != "" && p.Action == Evict:
			use(limitKey{kind: operatorBudget, budget: b})
		case away:
			use(limitKey{kind: awayUnderBudget, budget: b})
		case p.evicted && p.budget != nil:
			use(limitKey{kind: turnsUnderBudget, budget: b})
		}
	}

	switch {
	case !away:
	case len(sim.budgetsOf[p.pod]) == 0 && p.group.lasting:
		use(limitKey{kind: awayWithoutBudget, workload: p.group.Ref})
	default:
		use(limitKey{kind: lastPod, workload: p.group.Ref})
	}
}

func (p *Projection) limit(key limitKey, node string) *Limit {
	s := p.snapshot

	switch key.kind {
	case awayWithoutBudget:
		// Nothing says how many pods it can spare, and it may need a majority.
		return &Limit{Most: 1, Why: fmt.Sprintf("%s cannot move and has no budget, so it loses one node at a time", key.workload)}
	case lastPod:
		return &Limit{Most: count(s.podsOf[key.workload], s.serving) - 1, Why: fmt.Sprintf("%s has to keep a Ready pod", key.workload)}
	case lastReplica:
		inService := func(holder string) bool { return !s.dead(holder) && !s.nodes[holder].Spec.Unschedulable }

		return &Limit{
			Most: count(s.longhorn.HealthyReplicas(node)[key.volume], inService) - 1,
			Why:  fmt.Sprintf("Longhorn volume %s has to keep a healthy replica", key.volume),
		}
	default:
		return p.budgetLimit(key.kind, key.budget)
	}
}

func (p *Projection) budgetLimit(kind limitKind, b *budget) *Limit {
	p.snapshot.sum(b)

	name, spare := workload.Name(b), b.expectedReady-b.desired
	if b.syncError != "" {
		spare = 1
	}

	switch {
	case kind == turnsUnderBudget:
		turns := max(int(cmp.Or(p.opts.Timeout, usualTimeout)/replacementTime), 1)

		return &Limit{Most: turns * max(spare, 1), Why: fmt.Sprintf("the budget %s could make a larger wave outlast the drain's timeout", name)}
	case kind == operatorBudget || spare <= 1:
		return &Limit{Most: 1, Why: fmt.Sprintf("the budget %s allows one node at a time", name)}
	default:
		return &Limit{Most: spare, Why: fmt.Sprintf("the budget %s allows %d pods to be away, and they cannot move", name, spare)}
	}
}

func count[T any](items []T, counts func(T) bool) (n int) {
	for _, item := range items {
		if counts(item) {
			n++
		}
	}

	return n
}
