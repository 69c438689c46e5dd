package release

import (
	"regexp"
	"strings"
)

// EmptySchematic is the Image Factory's ID of an image without extensions.
const EmptySchematic = "376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba"

// GenericInstaller has no extensions, and is not published from 1.14.
const GenericInstaller = "ghcr.io/siderolabs/installer"

// Installer is what an installer image's name says about it.
type Installer struct {
	Version Version
	// Schematic and Platform are empty for an image that no factory built.
	Schematic  string
	Platform   string
	SecureBoot bool
	// Registry is what comes before the installer's own name. It is empty for a machine's first image.
	Registry string
}

var factoryPath = regexp.MustCompile(`^(.*)/(?:([a-z0-9-]+)-)?installer(-secureboot)?/([0-9a-f]{64}):`)

// ParseInstaller reads an installer's reference.
func ParseInstaller(image string) (Installer, error) {
	version, err := OfImage(image)
	if err != nil {
		return Installer{}, err
	}
	installer := Installer{Version: version}
	if match := factoryPath.FindStringSubmatch(image); match != nil {
		installer.Registry, installer.Platform, installer.SecureBoot, installer.Schematic = match[1], match[2], match[3] != "", match[4]
		if installer.Platform == "" {
			installer.Platform = "metal"
		}
	}
	return installer, nil
}

// Image names the installer, under a factory's host if it has a schematic.
func (i Installer) Image(factory string) string {
	if i.Schematic == "" {
		return GenericInstaller + ":" + i.Version.String()
	}
	name := "installer"
	if i.Platform != "metal" || i.Version.Minor >= 10 {
		name = i.Platform + "-installer"
	}
	if i.SecureBoot {
		name += "-secureboot"
	}
	return factory + "/" + name + "/" + i.Schematic + ":" + i.Version.String()
}

// Published says whether an image of that name can exist.
func Published(image string) bool {
	if !strings.HasPrefix(image, GenericInstaller+":") {
		return true
	}
	version, err := OfImage(image)
	return err == nil && version.Minor < 14
}
