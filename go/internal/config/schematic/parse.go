package schematic

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
)

// Limit is the size of the largest schematic, which may embed a machine config.
const Limit = text.MachineConfig

// longestQuoted bounds a name in a message.
const longestQuoted = 80

// quotedValue is how the YAML library shows a value, which may be a secret, and the Go type that it wanted.
var quotedValue = regexp.MustCompile("(?s) `.*` into .*| into .*")

// Parse reads a schematic that a user wrote, as YAML or JSON. An unknown key is an error.
// Extensions keep their order and spelling, since the ID depends on both.
func Parse(data []byte) (Schematic, error) {
	s, err := ParseStored(data)
	if err != nil {
		return Schematic{}, err
	}

	if err := s.checkKeys(); err != nil {
		return Schematic{}, err
	}

	if (s.Overlay.Name == "") != (s.Overlay.Image == "") {
		return Schematic{}, errors.New("the schematic's overlay needs both name and image, such as rpi_generic and siderolabs/sbc-raspberrypi")
	}

	return s, nil
}

// ParseStored reads a schematic that a factory has accepted, and keeps the keys that this release does not know.
func ParseStored(data []byte) (Schematic, error) {
	data, err := text.Decode(data, Limit)
	if err != nil {
		return Schematic{}, fmt.Errorf("the schematic %w", err)
	}

	var (
		s    Schematic
		next any
	)

	decoder := yaml.NewDecoder(bytes.NewReader(data))

	err = decoder.Decode(&s)
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		return Schematic{}, fmt.Errorf("the schematic has a wrong or repeated value: %s", quotedValue.ReplaceAllString(mismatch.Errors[0], " here"))
	}

	switch {
	case errors.Is(err, io.EOF):
		return Schematic{}, errors.New("the schematic is empty. One that adds nothing is written as customization: {}")
	case err != nil:
		return Schematic{}, fmt.Errorf("the schematic is not YAML or JSON: %w", err)
	}

	if err := decoder.Decode(&next); next != nil || err != nil && !errors.Is(err, io.EOF) {
		return Schematic{}, errors.New("the schematic has more than one YAML document")
	}

	// The factory reads this name in any case, and leaves out its default.
	if s.Customization.Bootloader = strings.ToLower(s.Customization.Bootloader); s.Customization.Bootloader == "none" {
		s.Customization.Bootloader = ""
	}

	return s, nil
}

func (s Schematic) checkKeys() error {
	c := s.Customization
	errs := []error{
		unknownKey("", s.Unknown, "owner", "overlay", "customization"),
		unknownKey("overlay.", s.Overlay.Unknown, "image", "name", "options"),
		unknownKey("customization.", c.Unknown,
			"embeddedMachineConfiguration", "extraKernelArgs", "meta", "systemExtensions", "bootloader", "secureboot", "diskImage"),
		unknownKey("customization.systemExtensions.", c.SystemExtensions.Unknown, "officialExtensions"),
		unknownKey("customization.secureboot.", c.SecureBoot.Unknown, "enrollKeys", "includeWellKnownCertificates"),
		unknownKey("customization.diskImage.", c.DiskImage.Unknown, "sectorSize"),
	}

	for _, meta := range c.Meta {
		errs = append(errs, unknownKey("customization.meta.", meta.Unknown, "key", "value"))
	}

	return errors.Join(errs...)
}

func unknownKey(prefix string, unknown map[string]any, known ...string) error {
	if len(unknown) == 0 {
		return nil
	}

	key := slices.Min(slices.Collect(maps.Keys(unknown)))

	return fmt.Errorf("the schematic's key %q is unknown. %s", prefix+finding.Shorten(key, longestQuoted), text.Suggest(key, known))
}
