// Package schematic describes an Image Factory's images as data: schematics, their IDs, extension names and installer names.
package schematic

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"

	"go.yaml.in/yaml/v3"
)

// EmptyID is the ID of a schematic with no customisation.
const EmptyID = "376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba"

// Schematic says what an Image Factory adds to a Talos image.
//
// The ID is a hash of the encoding, so the fields of these types must stay in the factory's order.
// Each Unknown holds the fields of a newer factory, so that editing a schematic does not drop them.
type Schematic struct {
	// Owner is set by a factory with authentication.
	Owner         string         `yaml:"owner,omitempty"`
	Overlay       Overlay        `yaml:"overlay,omitempty"`
	Customization Customization  `yaml:"customization"`
	Unknown       map[string]any `yaml:",inline"`
}

// Overlay is the support for a single-board computer.
type Overlay struct {
	Image   string         `yaml:"image"`
	Name    string         `yaml:"name"`
	Options map[string]any `yaml:"options,omitempty"`
	Unknown map[string]any `yaml:",inline"`
}

// Customization is all of a schematic but its overlay.
type Customization struct {
	EmbeddedConfig   string           `yaml:"embeddedMachineConfiguration,omitempty"`
	KernelArgs       []string         `yaml:"extraKernelArgs,omitempty"`
	Meta             []MetaValue      `yaml:"meta,omitempty"`
	SystemExtensions SystemExtensions `yaml:"systemExtensions,omitempty"`
	Bootloader       string           `yaml:"bootloader,omitempty"`
	SecureBoot       SecureBoot       `yaml:"secureboot,omitempty"`
	DiskImage        DiskImage        `yaml:"diskImage,omitempty"`
	Unknown          map[string]any   `yaml:",inline"`
}

// MetaValue is an initial entry of the META partition.
type MetaValue struct {
	Key     uint8          `yaml:"key"`
	Value   string         `yaml:"value"`
	Unknown map[string]any `yaml:",inline"`
}

// SystemExtensions lists extensions by name.
type SystemExtensions struct {
	Official []string       `yaml:"officialExtensions,omitempty"`
	Unknown  map[string]any `yaml:",inline"`
}

// SecureBoot says how a boot medium enrolls its keys.
type SecureBoot struct {
	EnrollKeys            string         `yaml:"enrollKeys,omitempty"`
	WellKnownCertificates bool           `yaml:"includeWellKnownCertificates,omitempty"`
	Unknown               map[string]any `yaml:",inline"`
}

// DiskImage holds the options of disk images.
type DiskImage struct {
	SectorSize uint           `yaml:"sectorSize,omitempty"`
	Unknown    map[string]any `yaml:",inline"`
}

// OfExtensions is the schematic that has these extensions and nothing else. Their order and spelling do not change its ID.
func OfExtensions(names []string) Schematic { return Schematic{}.WithExtensions(names) }

// WithExtensions is the same schematic with other extensions: by their full names, sorted, and without duplicates.
func (s Schematic) WithExtensions(names []string) Schematic {
	s.Customization.SystemExtensions.Official = normalizeNames(names)

	return s
}

// Extensions lists the extensions as the schematic has them.
func (s Schematic) Extensions() []string { return s.Customization.SystemExtensions.Official }

// OtherParts names, for a message, what the schematic has besides extensions and an owner. It gives no values, which may be secret.
func (s Schematic) OtherParts() []string {
	var parts []string

	if s.Overlay.Name != "" {
		parts = append(parts, "the overlay "+s.Overlay.Name)
	}

	if len(s.Customization.KernelArgs) > 0 {
		parts = append(parts, "kernel arguments")
	}

	if s.Customization.EmbeddedConfig != "" {
		parts = append(parts, "an embedded config")
	}

	rest := s.WithExtensions(nil)
	rest.Owner, rest.Overlay, rest.Customization.KernelArgs, rest.Customization.EmbeddedConfig = "", Overlay{}, nil, ""

	if rest.ID() != EmptyID {
		parts = append(parts, "other settings")
	}

	return parts
}

// Encode is the text that the factory hashes.
func (s Schematic) Encode() []byte {
	text, err := yaml.Marshal(s)
	if err != nil {
		panic(err) // Every value in it was decoded from YAML or JSON.
	}

	return text
}

// ID is the name that a factory without authentication gives the schematic. It knows the ID only once the schematic was posted to it.
func (s Schematic) ID() string { return Hash(s.Encode()) }

// Hash is the ID of a schematic's text as a factory encoded it.
func Hash(text []byte) string {
	sum := sha256.Sum256(text)

	return hex.EncodeToString(sum[:])
}

var idPattern = regexp.MustCompile(`^[0-9a-f]{64}$`)

// IsID reports whether text has the form of a schematic's ID.
func IsID(text string) bool { return idPattern.MatchString(text) }
