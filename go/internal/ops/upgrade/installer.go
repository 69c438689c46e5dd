package upgrade

import (
	"cmp"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster/image"
	"daytwo.talos/internal/config/schematic"
)

const (
	// From this minor there is no generic installer.
	factoryOnlyMinor = 14
	// From this minor an installer carries its platform in the kernel command line that it installs.
	platformBoundMinor = 10
)

// Machine is what a node's installer depends on.
type Machine struct {
	Name       string
	Version    version.Version
	Platform   string
	SecureBoot bool
	Schematic  string
	Extensions []string
	// Factory is the host that built the running image, if it says so.
	Factory string
	// Configured is the config's install image. Talos never updates it, so it is
	// trusted for where images come from, and not for what the node runs.
	Configured image.Installer
	// Definition is what Schematic holds, or nil if that is not known.
	Definition *schematic.Schematic

	// registered is the ID that a factory gave the schematic that the machine is to have.
	registered string
}

// Derive names the installer that gives a machine another version and changes nothing else.
// A schematic or a factory, if given, replaces the machine's own.
func Derive(machine Machine, release version.Version, id, factory string) image.Installer {
	configured := machine.Configured

	if id == "" && machine.Schematic == "" && factory == "" {
		switch {
		case configured.Custom():
			return configured.At(release)
		case release.Minor >= factoryOnlyMinor, machine.SecureBoot:
		case configured.Generic():
			return configured.At(release)
		default:
			return image.Installer{Image: version.Image{Repository: image.GenericRepository}}.At(release)
		}
	}

	installer := image.Installer{
		Factory:  cmp.Or(factory, machine.factory()),
		Platform: schematic.InstallerPlatform(machine.Platform), SecureBoot: machine.SecureBoot, Schematic: cmp.Or(id, machine.Schematic, image.EmptySchematic),
	}

	// A mirror may hold the image under the older name only.
	if configured.Schematic != "" && configured.Platform == "" && (installer.Platform == image.Metal || release.Minor < platformBoundMinor) {
		installer.Platform = ""
	}

	name := strings.TrimPrefix(installer.Platform+"-installer", "-")
	if installer.SecureBoot {
		name += "-secureboot"
	}

	installer.Repository = installer.Factory + "/" + name + "/" + installer.Schematic

	return installer.At(release)
}

func (m Machine) factory() string {
	if configured := m.Configured; configured.Factory != image.PublicFactory || configured.Schematic == m.Schematic {
		return cmp.Or(configured.Factory, m.Factory, image.PublicFactory)
	}

	return cmp.Or(m.Factory, image.PublicFactory)
}

// ForLeg fits an installer that was given for the goal to a release on the way there, or to the goal itself.
// On the goal it keeps a digest, and a tag that names no other version.
func ForLeg(reference string, release, goal version.Version) (string, error) {
	installer, err := image.ParseInstaller(reference)
	if err != nil {
		return "", finding.Failf(finding.InvalidArgument, "image: %w", err)
	}

	switch tagged := version.Of(installer.Tag); {
	case installer.Digest != "" && !tagged.IsZero() && tagged != goal:
		return "", finding.Failf(finding.InvalidArgument, "image: %s is not of version %s", reference, goal)
	case release == goal && (tagged.IsZero() || tagged == goal):
		return reference, nil
	default:
		return installer.At(release).String(), nil
	}
}
