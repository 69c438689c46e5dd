// Package upgrade decides which installer each node gets, by which hops, and what speaks against it.
package upgrade

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster/image"
)

// Kind is the operation that a rolling upgrade runs under.
const Kind = "rolling_upgrade"

// Request is what the operator asked for.
type Request struct {
	// Version may be left out if the images' tags name it.
	Version version.Version
	// Image is the installer for every node, and Images that of single nodes by name.
	Image  string
	Images map[string]string
	// Schematic and Factory replace each node's own.
	Schematic string
	Factory   string
	// Nodes holds what single nodes have in the place of Image and Schematic, by name. Images outranks it.
	Nodes map[string]NodeRequest
	// Via replaces the built-in versions of the minors on the way, and may add one of the starting minor.
	Via []version.Version
}

// NodeRequest is one node's own image or schematic.
type NodeRequest struct {
	Image, Schematic string
}

// Goal is a Request that makes sense.
type Goal struct {
	Version version.Version

	request Request
	// images holds the given installers by node, with the one for all nodes under "".
	images map[string]image.Installer
}

// Goal checks the request.
func (r Request) Goal() (Goal, error) {
	r.Factory = strings.TrimSuffix(strings.TrimPrefix(r.Factory, "https://"), "/")
	goal := Goal{Version: r.Version, request: r, images: map[string]image.Installer{}}

	if err := goal.addImage("image", "", r.Image); err != nil {
		return goal, err
	}

	for node, own := range r.Nodes {
		if own.Schematic != "" && !image.IsSchematic(own.Schematic) {
			return goal, finding.Failf(finding.InvalidArgument, "schematic: %q of %s is not an ID of 64 hexadecimal digits", own.Schematic, node)
		}

		if own.Schematic != "" && own.Image != "" {
			return goal, finding.Failf(finding.InvalidArgument, "image names the whole installer of %s, so it excludes schematic", node)
		}

		if err := goal.addImage("image", node, own.Image); err != nil {
			return goal, err
		}
	}

	for node, reference := range r.Images {
		if err := goal.addImage("images", node, reference); err != nil {
			return goal, err
		}
	}

	_, factoryErr := image.ParseInstaller(cmp.Or(r.Factory, image.PublicFactory) + "/installer")

	switch {
	case goal.Version.IsZero():
		return goal, finding.Failf(finding.InvalidArgument, "version is needed, unless the tag of image names one")
	case r.Schematic != "" && !image.IsSchematic(r.Schematic):
		return goal, finding.Failf(finding.InvalidArgument, "schematic: %q is not an ID of 64 hexadecimal digits", r.Schematic)
	case r.Image != "" && (r.Schematic != "" || r.Factory != ""):
		return goal, finding.Failf(finding.InvalidArgument, "image names the whole installer, so it excludes schematic and factory")
	case factoryErr != nil:
		return goal, finding.Failf(finding.InvalidArgument, "factory: %q is not a registry such as registry.example:5000/talos", r.Factory)
	}

	return goal, nil
}

func (g *Goal) addImage(option, node, reference string) error {
	if reference == "" {
		return nil
	}

	installer, err := image.ParseInstaller(reference)
	if err != nil {
		return finding.Failf(finding.InvalidArgument, "%s: %w", option, err)
	}

	tagged := version.Of(installer.Tag)

	if g.Version = cmp.Or(g.Version, tagged); !tagged.IsZero() && tagged != g.Version {
		return finding.Failf(finding.InvalidArgument, "%s: %s is not of version %s", option, reference, g.Version)
	}

	g.images[node] = installer

	return nil
}

// Installer is the image that brings a machine to a release, which is the goal or a hop on the way.
func (g Goal) Installer(machine Machine, release version.Version) image.Installer {
	given := cmp.Or(g.images[machine.Name], g.images[""])

	switch {
	case given.Repository == "":
		return Derive(machine, release, cmp.Or(g.request.Nodes[machine.Name].Schematic, g.request.Schematic), g.request.Factory)
	case release != g.Version, given.Tag == "" && given.Digest == "":
		return given.At(release)
	default:
		return given
	}
}

// Reached reports whether a machine has the version, and the schematic if one was asked for.
func (g Goal) Reached(machine Machine) bool {
	installer := g.Installer(machine, g.Version)
	same := installer.Custom() || cmp.Or(installer.Schematic, image.EmptySchematic) == cmp.Or(machine.Schematic, image.EmptySchematic)

	return machine.Version == g.Version && same
}

// Hops lists the releases that take a cluster from its oldest node to the goal, one minor at a time.
func (g Goal) Hops(oldest version.Version) ([]version.Version, []finding.Finding) {
	var hops []version.Version

	// Of the minor that the cluster is on, only a release that was asked for is a hop.
	for _, via := range g.request.Via {
		if via.Line() == oldest.Line() && oldest.Compare(via) < 0 && via.Compare(g.Version) < 0 {
			hops = []version.Version{via}

			break
		}
	}

	for minor := oldest.Minor + 1; minor < g.Version.Minor && oldest.Major == g.Version.Major; minor++ {
		hop, known := version.LastTalosPatch(minor)

		if at := slices.IndexFunc(g.request.Via, func(v version.Version) bool { return v.Minor == minor }); at >= 0 {
			hop, known = g.request.Via[at], true
		}

		if !known {
			return nil, []finding.Finding{{
				Code: version.UnsupportedPath, Severity: finding.Blocker, Final: true,
				Message: fmt.Sprintf("the way to %s leads through Talos 1.%d, of which this release knows no version.", g.Version, minor),
				Remedy:  fmt.Sprintf("Name one, as in via: [v1.%d.0].", minor),
			}}
		}

		hops = append(hops, hop)
	}

	return append(hops, g.Version), nil
}

// Passes reports whether a node on a version takes a hop. One that is on the hop's minor already takes it only if via names it.
func (g Goal) Passes(running, hop version.Version) bool {
	return hop == g.Version || running.Minor < hop.Minor || running.Compare(hop) < 0 && slices.Contains(g.request.Via, hop)
}
