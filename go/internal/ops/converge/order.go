package converge

import (
	"slices"

	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/k8supgrade"
	"daytwo.talos/internal/ops/route"
)

// Timing is when a node gets its new config.
type Timing int

// The timings.
const (
	// Early is a pass before all upgrades.
	Early Timing = iota
	// WithUpgrade is the node's next upgrade of Talos, whose reboot then serves both.
	WithUpgrade
	// Late is the pass after the last upgrade of Talos, and so before the Kubernetes hops that are left.
	Late
)

// ConfigFacts are what the timing of a node's config depends on.
type ConfigFacts struct {
	// Upgrades is set if the node has an upgrade of Talos ahead, and Accepted if the Talos that it runs takes the config.
	Upgrades, Accepted bool
	// Urgent is set if the node cannot go on with the config that it has.
	Urgent bool
}

// TimingOf picks the fewest reboots. A config rides on an upgrade only if the old Talos takes it too, since a boot that fails falls back to that.
func TimingOf(facts ConfigFacts) Timing {
	switch {
	case !facts.Accepted:
		return Late
	case facts.Urgent:
		return Early
	case facts.Upgrades:
		return WithUpgrade
	default:
		return Late
	}
}

// Parts are the passes that each planner wants.
type Parts struct {
	Release, Grow, Early, Talos, Late, Remove, Destroy []maintenance.Pass
	// Hops are the route, if Kubernetes moves, and Nodes those that it moves on.
	Hops  []route.Hop
	Nodes []string
}

// Order puts the passes in the order in which they are safe: capacity comes first and goes last.
func (p Parts) Order() []maintenance.Pass {
	upgrades := route.Interleave(p.Hops, p.Talos, p.Nodes)

	// A new schematic alone is no hop of the route, and should not keep the configs waiting behind Kubernetes.
	if !slices.ContainsFunc(p.Hops, func(hop route.Hop) bool { return hop.Kind == route.Talos }) {
		upgrades = slices.Concat(p.Talos, route.Interleave(p.Hops, nil, p.Nodes))
	}

	afterTalos := len(upgrades)
	for afterTalos > 0 && isKubernetes(upgrades[afterTalos-1]) {
		afterTalos--
	}

	return slices.Concat(p.Release, p.Grow, p.Early, upgrades[:afterTalos], p.Late, upgrades[afterTalos:], p.Remove, p.Destroy)
}

func isKubernetes(pass maintenance.Pass) bool { return pass.Waves[0].Role == k8supgrade.Kind }

// kubernetesFirst reports whether a hop of Kubernetes comes before the last of Talos, and so before the late configs.
func kubernetesFirst(hops []route.Hop) bool {
	first := slices.IndexFunc(hops, func(hop route.Hop) bool { return hop.Kind == route.Kubernetes })

	return first >= 0 && slices.ContainsFunc(hops[first:], func(hop route.Hop) bool { return hop.Kind == route.Talos })
}

// sortPasses splits what maintenance.Preview made of an early pass, those of Talos and a late one.
func sortPasses(passes []maintenance.Pass, hasEarly bool) (parts Parts) {
	for _, pass := range passes {
		work := slices.IndexFunc(pass.Waves, func(w maintenance.Wave) bool { return w.Action != maintenance.ReleaseCordon })
		if work < 0 {
			work = len(pass.Waves)
		}

		if work > 0 {
			parts.Release = []maintenance.Pass{{Waves: pass.Waves[:work]}}
		}

		switch pass.Waves = pass.Waves[work:]; {
		case len(pass.Waves) == 0:
		case pass.Version != "":
			parts.Talos = append(parts.Talos, pass)
		case hasEarly && parts.Early == nil:
			parts.Early = []maintenance.Pass{pass}
		default:
			parts.Late = []maintenance.Pass{pass}
		}
	}

	return parts
}
