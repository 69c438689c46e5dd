// Package image reads the names of installer images, asks Image Factories about them, and has nodes pull images.
package image

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/distribution/reference"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/schematic"
)

const (
	// EmptySchematic is the Image Factory's ID for an image with no customisation.
	EmptySchematic = schematic.EmptyID

	// PublicFactory is the Image Factory that Sidero Labs runs.
	PublicFactory = schematic.PublicFactory
	// GenericRepository holds the installer that has no extensions.
	GenericRepository = "ghcr.io/siderolabs/installer"
	// Metal is the platform of an installer that names none.
	Metal = schematic.Metal
)

var factoryRepository = regexp.MustCompile(`^(.+)/(?:([a-z0-9-]+)-)?installer(-secureboot)?/([0-9a-f]{64})$`)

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
func ParseInstaller(given string) (Installer, error) {
	// A name without a slash is more likely a version or an ID in the wrong option than an image of Docker Hub's library.
	if _, err := reference.ParseNormalizedNamed(given); err != nil || !strings.Contains(given, "/") {
		return Installer{}, fmt.Errorf("%q is not an image reference such as %s/metal-installer/<schematic>:v1.9.6", given, PublicFactory)
	}

	installer := Installer{Image: version.SplitImage(given)}

	if match := factoryRepository.FindStringSubmatch(installer.Repository); match != nil {
		installer.Factory, installer.Platform, installer.SecureBoot, installer.Schematic = match[1], match[2], match[3] != "", match[4]
	}

	return installer, nil
}

// Generic reports whether this is Sidero Labs's plain installer, or a mirror of it.
func (i Installer) Generic() bool { return strings.HasSuffix(i.Repository, "/siderolabs/installer") }

// Custom reports whether the name tells nothing of what the image holds.
func (i Installer) Custom() bool { return i.Repository != "" && i.Schematic == "" && !i.Generic() }

// At is the same image at another version. It keeps a builder's suffix, as in v1.9.6-nvidia.
func (i Installer) At(release version.Version) Installer {
	_, _, suffix := version.SplitTag(i.Tag)
	i.Tag, i.Digest = release.String()+suffix, ""

	return i
}
