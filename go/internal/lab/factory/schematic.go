package factory

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// schematic has the fields in the factory's order, on which the ID depends.
type schematic struct {
	Owner   string `yaml:"owner,omitempty"`
	Overlay struct {
		Image   string         `yaml:"image"`
		Name    string         `yaml:"name"`
		Options map[string]any `yaml:"options,omitempty"`
	} `yaml:"overlay,omitempty"`
	Customization struct {
		EmbeddedMachineConfiguration string   `yaml:"embeddedMachineConfiguration,omitempty"`
		ExtraKernelArgs              []string `yaml:"extraKernelArgs,omitempty"`
		Meta                         []struct {
			Key   uint8  `yaml:"key"`
			Value string `yaml:"value"`
		} `yaml:"meta,omitempty"`
		SystemExtensions struct {
			OfficialExtensions []string `yaml:"officialExtensions,omitempty"`
		} `yaml:"systemExtensions,omitempty"`
		Bootloader string `yaml:"bootloader,omitempty"`
		SecureBoot struct {
			EnrollKeys                   string `yaml:"enrollKeys,omitempty"`
			IncludeWellKnownCertificates bool   `yaml:"includeWellKnownCertificates,omitempty"`
		} `yaml:"secureboot,omitempty"`
		DiskImage struct {
			SectorSize uint `yaml:"sectorSize,omitempty"`
		} `yaml:"diskImage,omitempty"`
	} `yaml:"customization"`
}

func parse(text []byte) (s schematic, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	return s, decoder.Decode(&s)
}

func withExtensions(names []string) (s schematic) {
	for _, name := range names {
		if !strings.Contains(name, "/") {
			name = official + name
		}
		s.Customization.SystemExtensions.OfficialExtensions = append(s.extensions(), name)
	}
	return s
}

func (s schematic) extensions() []string { return s.Customization.SystemExtensions.OfficialExtensions }

func (s schematic) text() string {
	text, _ := yaml.Marshal(s) // it was decoded from YAML
	return string(text)
}

func (s schematic) id() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s.text()))) }

// ID is that of the schematic with these extensions in this order. A name with no slash is one of Sidero Labs.
func ID(extensions []string) string { return withExtensions(extensions).id() }
