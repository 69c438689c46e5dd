package k8supgrade

import (
	"cmp"
	"fmt"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
)

// Part is one component on one node.
type Part struct {
	Node      string
	Component Component
	// Image is what the active config names, or empty if it leaves that to Talos. Staged is the same for a staged config.
	Image, Staged string
	// Running is zero if that is not known, as for a static pod that is missing.
	Running version.Version
	Ready   bool
	// Unwatched is set if the config's word is all there is: for what is turned off, and for kube-proxy, which its manifest moves.
	Unwatched bool
}

// versions are all that the part runs, or would run after a restart.
func (p Part) versions() []version.Version {
	all := []version.Version{version.OfImage(p.Image), version.OfImage(p.Staged), p.Running}

	return slices.DeleteFunc(all, version.Version.IsZero)
}

// Version is what the part runs, or failing that what it should.
func (p Part) Version() version.Version { return cmp.Or(p.Running, version.OfImage(p.Image)) }

// underWay reports whether the config has moved on and the program has not followed yet.
func (p Part) underWay() bool {
	return !p.Unwatched && p.Image != "" && version.OfImage(p.Image) != p.Running
}

// Move is one part's step to a version.
type Move struct {
	Node      string    `json:"node" doc:"The node's name."`
	Component Component `json:"component" doc:"Such as V(kube-apiserver) or V(kubelet)."`
	From      string    `json:"from" doc:"The version before."`
	Image     string    `json:"image" doc:"The image after."`
	Done      bool      `json:"done" doc:"Whether it was made and verified in this run."`

	unwatched bool
	// minor is set for a step to another minor release.
	minor bool
}

// Hop is one pass over the cluster.
type Hop struct {
	Version string `json:"version" doc:"The Kubernetes version that the hop ends on."`
	Moves   []Move `json:"moves" doc:"Its steps, in order."`

	to version.Version
}

// Goal is where the operator wants to go.
type Goal struct {
	Version version.Version
	// Via replaces the built-in versions of the minors on the way.
	Via []version.Version
	// Pin names even those images in the configs that need no change.
	Pin bool
}

// knownPatches are the newest releases that a Talos release has had as its default, so each has a kubelet image.
var knownPatches = map[int]int{27: 4, 28: 3, 29: 7, 30: 5, 31: 4, 32: 4, 33: 6, 34: 1, 35: 4, 36: 3}

// Waypoint is the release by which a minor is passed. One that an API server is on already is kept to.
func (g Goal) Waypoint(minor int, parts []Part) (version.Version, bool) {
	if minor == g.Version.Minor {
		return g.Version, true
	}

	var candidates []version.Version

	for _, part := range parts {
		if part.Component == APIServer {
			candidates = append(candidates, part.versions()...)
		}
	}

	candidates = append(candidates, g.Via...)

	if patch, known := knownPatches[minor]; known {
		candidates = append(candidates, version.Version{Major: 1, Minor: minor, Patch: patch})
	}

	at := slices.IndexFunc(candidates, func(v version.Version) bool { return v.Minor == minor })
	if at < 0 {
		return version.Version{}, false
	}

	return candidates[at], true
}

// Span is the oldest and the newest version that any part runs or is set to. What is turned off does not count.
func Span(parts []Part) (oldest, newest version.Version) {
	var all []version.Version

	for _, part := range parts {
		if !part.Unwatched || !part.Running.IsZero() {
			part.Staged = ""
			all = append(all, part.versions()...)
		}
	}

	if len(all) == 0 {
		return oldest, newest
	}

	return slices.MinFunc(all, version.Version.Compare), slices.MaxFunc(all, version.Version.Compare)
}

// Plan lists the moves to the goal, one minor at a time. It starts from
// wherever each part is, which is all that resuming takes.
func Plan(parts []Part, goal Goal) ([]Hop, []finding.Finding) {
	parts = slices.Clone(parts)

	// Within a component, what is broken goes first, so that its healthy peers outlast it.
	slices.SortStableFunc(parts, func(a, b Part) int {
		return cmp.Or(cmp.Compare(slices.Index(order, a.Component), slices.Index(order, b.Component)), cmp.Compare(urgency(b), urgency(a)))
	})

	oldest, _ := Span(parts)

	var hops []Hop

	for minor := min(oldest.Minor, goal.Version.Minor); minor <= goal.Version.Minor; minor++ {
		to, known := goal.Waypoint(minor, parts)
		hop := Hop{Version: to.String(), to: to}

		for i, part := range parts {
			if !goal.moves(part, minor, oldest.Minor) {
				continue
			}

			if !known {
				return nil, []finding.Finding{{
					Code: version.UnsupportedPath, Severity: finding.Blocker, Final: true,
					Message: fmt.Sprintf("the way to %s leads through Kubernetes 1.%d, of which this release knows no version.", goal.Version, minor),
					Remedy:  fmt.Sprintf("Name one, as in via: [v1.%d.0].", minor),
				}}
			}

			image := part.Component.Retag(part.Image, to)
			hop.Moves = append(hop.Moves, Move{
				Node: part.Node, Component: part.Component, From: part.Version().String(), Image: image,
				unwatched: part.Unwatched, minor: part.Version().Minor != minor,
			})
			parts[i].Image, parts[i].Staged, parts[i].Running = image, "", to
		}

		if len(hop.Moves) > 0 {
			hops = append(hops, hop)
		}
	}

	return hops, nil
}

func urgency(part Part) int {
	if part.underWay() || !part.Ready && !part.Unwatched {
		return 1
	}

	return 0
}

func (g Goal) moves(part Part, minor, oldestMinor int) bool {
	if minor == g.Version.Minor {
		return part.underWay() || g.Pin && part.Image == "" && !part.Running.IsZero() ||
			slices.ContainsFunc(part.versions(), func(v version.Version) bool { return v != g.Version })
	}

	// On the way any patch will do, and a config that has gone further is never set back.
	if configured := version.OfImage(part.Image); configured.Minor > minor || minor == oldestMinor && !part.underWay() {
		return false
	}

	part.Staged = ""

	return part.underWay() && version.OfImage(part.Image).Minor == minor ||
		minor > oldestMinor && slices.ContainsFunc(part.versions(), func(v version.Version) bool { return v.Minor < minor })
}
