package upgrade

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
)

const (
	// EmptySchematic is the Image Factory's ID for an image with no customisation.
	EmptySchematic = "376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba"

	publicFactory     = "factory.talos.dev"
	genericRepository = "ghcr.io/siderolabs/installer"
	metal             = "metal"

	// From this minor there is no generic installer.
	factoryOnlyMinor = 14
	// From this minor an installer carries its platform in the kernel command line that it installs.
	platformBoundMinor = 10
)

var (
	schematicID       = regexp.MustCompile(`^[0-9a-f]{64}$`)
	factoryRepository = regexp.MustCompile(`^(.+)/(?:([a-z0-9-]+)-)?installer(-secureboot)?/([0-9a-f]{64})$`)
	imageReference    = regexp.MustCompile(`^[A-Za-z0-9\[][\w.:\[\]-]*(/[a-z0-9][a-z0-9._-]*)+(:\w[\w.-]*)?(@[a-z0-9]+:[0-9a-f]{32,})?$`)
)

// Installer is an installer image, and what its name tells of it.
type Installer struct {
	version.Image

	// The rest is set only for an Image Factory's image.
	Factory string
	// Platform is empty in the factory's older names, which mean metal.
	Platform   string
	SecureBoot bool
	Schematic  string
}

// ParseInstaller reads an image reference.
func ParseInstaller(reference string) (Installer, error) {
	if !imageReference.MatchString(reference) {
		return Installer{}, fmt.Errorf("%q is not an image reference such as %s/metal-installer/<schematic>:v1.9.6", reference, publicFactory)
	}

	installer := Installer{Image: version.SplitImage(reference)}

	if match := factoryRepository.FindStringSubmatch(installer.Repository); match != nil {
		installer.Factory, installer.Platform, installer.SecureBoot, installer.Schematic = match[1], match[2], match[3] != "", match[4]
	}

	return installer, nil
}

// generic reports whether this is Sidero Labs's plain installer, or a mirror of it.
func (i Installer) generic() bool { return strings.HasSuffix(i.Repository, "/siderolabs/installer") }

func (i Installer) custom() bool { return i.Repository != "" && i.Schematic == "" && !i.generic() }

// release is the version that the tag names, and the builder's suffix, as in v1.9.6-nvidia, which the node will not report.
func (i Installer) release() (release version.Version, suffix string) {
	release, _ = version.Parse(i.Tag)

	if stage, _, _ := strings.Cut(release.Pre, "."); !slices.Contains([]string{"", "alpha", "beta", "rc"}, stage) {
		suffix, release.Pre = "-"+release.Pre, ""
	}

	return release, suffix
}

// at is the same image at another version.
func (i Installer) at(release version.Version) Installer {
	_, suffix := i.release()
	i.Tag, i.Digest = release.String()+suffix, ""

	return i
}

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
	Configured Installer
}

// Derive names the installer that gives a machine another version and changes nothing else.
// A schematic or a factory, if given, replaces the machine's own.
func Derive(machine Machine, release version.Version, schematic, factory string) Installer {
	configured := machine.Configured

	if schematic == "" && machine.Schematic == "" && factory == "" {
		switch {
		case configured.custom():
			return configured.at(release)
		case release.Minor >= factoryOnlyMinor, machine.SecureBoot:
		case configured.generic():
			return configured.at(release)
		default:
			return Installer{Image: version.Image{Repository: genericRepository}}.at(release)
		}
	}

	installer := Installer{
		Factory:  cmp.Or(factory, machine.factory()),
		Platform: cmp.Or(machine.Platform, metal), SecureBoot: machine.SecureBoot, Schematic: cmp.Or(schematic, machine.Schematic, EmptySchematic),
	}

	// A mirror may hold the image under the older name only.
	if configured.Schematic != "" && configured.Platform == "" && (installer.Platform == metal || release.Minor < platformBoundMinor) {
		installer.Platform = ""
	}

	name := strings.TrimPrefix(installer.Platform+"-installer", "-")
	if installer.SecureBoot {
		name += "-secureboot"
	}

	installer.Repository = installer.Factory + "/" + name + "/" + installer.Schematic

	return installer.at(release)
}

func (m Machine) factory() string {
	if configured := m.Configured; configured.Factory != publicFactory || configured.Schematic == m.Schematic {
		return cmp.Or(configured.Factory, m.Factory, publicFactory)
	}

	return cmp.Or(m.Factory, publicFactory)
}

// ForLeg fits an installer that was given for the goal to a release on the way there, or to the goal itself.
// On the goal it keeps a digest, and a tag that names no other version.
func ForLeg(reference string, release, goal version.Version) (string, error) {
	installer, err := ParseInstaller(reference)
	if err != nil {
		return "", finding.Failf(finding.InvalidArgument, "image: %w", err)
	}

	switch tagged, _ := installer.release(); {
	case installer.Digest != "" && !tagged.IsZero() && tagged != goal:
		return "", finding.Failf(finding.InvalidArgument, "image: %s is not of version %s", reference, goal)
	case release == goal && (tagged.IsZero() || tagged == goal):
		return reference, nil
	default:
		return installer.at(release).String(), nil
	}
}
