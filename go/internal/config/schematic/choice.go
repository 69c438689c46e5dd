package schematic

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/distribution/reference"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
)

// Choice is what an operator says of a node's installer. The zero value is the public factory's plain image for metal.
type Choice struct {
	// Factory is text that ParseFactory accepts.
	Factory string
	// Extensions, Schematic and Image exclude each other. Image also outranks the other fields.
	Extensions []string
	Schematic  string
	Image      string

	Platform   string
	SecureBoot bool
}

// Check fails for a choice that names no installer.
func (c Choice) Check() error {
	switch {
	case c.Image != "" && (c.Schematic != "" || c.Extensions != nil):
		return errors.New("image names the whole installer, so it excludes schematic and extensions")
	case c.Schematic != "" && c.Extensions != nil:
		return errors.New("schematic fixes the extensions, so it excludes extensions")
	case c.Schematic != "" && !IsID(c.Schematic):
		return fmt.Errorf("schematic: %q is not an ID of 64 hexadecimal digits", finding.Shorten(c.Schematic, longestQuoted))
	}

	if err := CheckNames(c.Extensions); err != nil {
		return fmt.Errorf("extensions: %w", err)
	}

	if _, err := ParseFactory(c.Factory); err != nil {
		return fmt.Errorf("factory: %w", err)
	}

	if _, err := reference.Parse(Installer(c.Factory, c.Platform, c.SecureBoot, EmptyID, version.Version{})); err != nil {
		return fmt.Errorf("platform: %q is not a platform such as metal or aws", finding.Shorten(c.Platform, longestQuoted))
	}

	return nil
}

// Installer names the image of a release, offline. Image gets the release as its tag unless it has a tag or a digest.
func (c Choice) Installer(release version.Version) (string, error) {
	if err := c.Check(); err != nil {
		return "", err
	}

	if c.Image == "" {
		return Installer(c.Factory, c.Platform, c.SecureBoot, cmp.Or(c.Schematic, OfExtensions(c.Extensions).ID()), release), nil
	}

	if _, err := reference.Parse(c.Image); err != nil {
		return "", fmt.Errorf("image: %q is not an image reference: %w", finding.Shorten(c.Image, longestQuoted), err)
	}

	image := version.SplitImage(c.Image)
	if image.Tag == "" && image.Digest == "" {
		image.Tag = release.String()
	}

	return image.String(), nil
}
