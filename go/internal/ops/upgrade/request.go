// Package upgrade decides which installer each node gets, by which hops, and what speaks against it.
package upgrade

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/client/factory"
	"daytwo.talos/internal/cluster/image"
	"daytwo.talos/internal/config/schematic"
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
	// Extensions replace each node's own, and keep the rest of its schematic. Nil keeps them too.
	Extensions    []string
	FactoryAccess factory.Access
	// Register lets the planner post the schematics that it makes. Check mode must not.
	Register bool
	// Nodes holds what single nodes have in the place of Image, Schematic and Extensions, by name. Images outranks it.
	Nodes map[string]NodeRequest
	// Via replaces the built-in versions of the minors on the way, and may add one of the starting minor.
	Via []version.Version
}

// NodeRequest is one node's own image, schematic or extensions, which exclude each other.
type NodeRequest struct {
	Image, Schematic string
	// Extensions is nil to keep the node's.
	Extensions []string
	// Platform and SecureBoot, if set, replace what the node reports.
	Platform   string
	SecureBoot *bool
}

// Goal is a Request that makes sense.
type Goal struct {
	Version version.Version

	request Request
	// images holds the given installers by node, with the one for all nodes under "".
	images map[string]image.Installer
	// registry is the request's factory as an image's name begins with it.
	registry  string
	factories *image.Factories
}

func (n NodeRequest) namesInstaller() bool {
	return n.Image != "" || n.Schematic != "" || n.Extensions != nil
}

func (n NodeRequest) check() error {
	return schematic.Choice{Image: n.Image, Schematic: n.Schematic, Extensions: n.Extensions, Platform: n.Platform}.Check()
}

func (r Request) forAll() NodeRequest {
	return NodeRequest{Image: r.Image, Schematic: r.Schematic, Extensions: r.Extensions}
}

// Goal checks the request.
func (r Request) Goal() (Goal, error) {
	goal := Goal{Version: r.Version, request: r, images: map[string]image.Installer{}, factories: &image.Factories{Access: r.FactoryAccess}}

	if err := goal.addImage("image", "", r.Image); err != nil {
		return goal, err
	}

	for _, node := range slices.Sorted(maps.Keys(r.Nodes)) {
		if err := r.Nodes[node].check(); err != nil {
			return goal, finding.Failf(finding.InvalidArgument, "%w (for %s)", err, node)
		}

		if err := goal.addImage("image", node, r.Nodes[node].Image); err != nil {
			return goal, err
		}
	}

	for node, reference := range r.Images {
		if err := goal.addImage("images", node, reference); err != nil {
			return goal, err
		}
	}

	parsed, factoryErr := schematic.ParseFactory(r.Factory)
	if r.Factory != "" {
		goal.registry = parsed.Registry
	}

	switch err := r.forAll().check(); {
	case goal.Version.IsZero():
		return goal, finding.Failf(finding.InvalidArgument, "version is needed, unless the tag of image names one")
	case err != nil:
		return goal, finding.Failf(finding.InvalidArgument, "%w", err)
	case r.Image != "" && r.Factory != "":
		return goal, finding.Failf(finding.InvalidArgument, "image names the whole installer, so it excludes schematic and factory")
	case factoryErr != nil:
		return goal, finding.Failf(finding.InvalidArgument, "factory: %w", factoryErr)
	}

	return goal, nil
}

// wanted is what was asked for one node. Of Image, Schematic and Extensions it has at most one.
func (g Goal) wanted(node string) NodeRequest {
	own := g.request.Nodes[node]

	if given := g.request.Images[node]; given != "" {
		return NodeRequest{Image: given}
	}

	if !own.namesInstaller() {
		own.Image, own.Schematic, own.Extensions = g.request.Image, g.request.Schematic, g.request.Extensions
	}

	return own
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
	wanted, given := g.wanted(machine.Name), cmp.Or(g.images[machine.Name], g.images[""])
	machine.Platform, machine.SecureBoot = cmp.Or(wanted.Platform, machine.Platform), *cmp.Or(wanted.SecureBoot, &machine.SecureBoot)

	switch {
	case wanted.Extensions != nil:
		return Derive(machine, release, machine.schematicID(wanted.Extensions), g.registry)
	case wanted.Image == "":
		return Derive(machine, release, wanted.Schematic, g.registry)
	case release != g.Version, given.Tag == "" && given.Digest == "":
		return given.At(release)
	default:
		return given
	}
}

// Reached reports whether a machine has the version, and the schematic or the extensions if any were asked for.
func (g Goal) Reached(machine Machine) bool {
	if extensions := g.wanted(machine.Name).Extensions; extensions != nil {
		return machine.Version == g.Version && machine.has(extensions)
	}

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
