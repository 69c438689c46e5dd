package schematic_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/schematic"
)

// The IDs are those that the Image Factory gives.
func TestTheIDIsTheFactorys(t *testing.T) {
	for text, id := range map[string]string{
		"customization: {}\n": schematic.EmptyID,
		"{}":                  schematic.EmptyID,
		"customization: {extraKernelArgs: [], systemExtensions: {}, bootloader: None}\n---\n": schematic.EmptyID,
		"customization:\n    extraKernelArgs:\n        - noapic\n        - nolapic\n":         "9cba8e32753f91a16c1837ab8abf356af021706ef284aef07380780177d9a06c",
		"\ufeffcustomization:\r\n  extraKernelArgs: [noapic, nolapic] # why\r\n":              "9cba8e32753f91a16c1837ab8abf356af021706ef284aef07380780177d9a06c",
		"customization: {meta: [{value: foo, key: 0xa}]}":                                     "d308a2a5ee2277bed5fbaa104fcbc8d59122abfa737df987a95b4ca763459a7f",
		"customization: {secureboot: {includeWellKnownCertificates: true}}":                   "fa8e05f142a851d3ee568eb0a8e5841eaf6b0ebc8df9a63df16ac5ed2c04f3e6",
		"customization: {diskImage: {sectorSize: 4096}}":                                      "92833e9ddd9bb9e11b2464fa5525429f01866306d52ebd882ee08d7918f6d1ea",
		`{"overlay": {"name": "rpi_generic", "image": "siderolabs/sbc-raspberrypi"}}`:         "ee21ef4a5ef808a9b7484cc0dda0f25075021691c8c09a276591eedb638ea1f9",
	} {
		parsed, err := schematic.Parse([]byte(text))
		require.NoError(t, err, text)
		assert.Equal(t, id, parsed.ID(), text)
	}
}

func TestNamesAsPeopleTypeThemGiveOneID(t *testing.T) {
	const longhorn = "613e1592b2da41ae5e265e8789429f22e121aab91cb4deb6bc3c0b6262961245"

	for _, names := range [][]string{
		{"siderolabs/iscsi-tools", "siderolabs/util-linux-tools"},
		{"util-linux-tools", "iscsi-tools"},
		{" ISCSI-tools ", "ghcr.io/siderolabs/util-linux-tools", "'siderolabs/iscsi-tools'"},
	} {
		require.NoError(t, schematic.CheckNames(names))
		assert.Equal(t, longhorn, schematic.OfExtensions(names).ID(), names)
	}

	assert.Equal(t, schematic.EmptyID, schematic.OfExtensions(nil).ID())
	assert.Equal(t, []string{"siderolabs/i915"}, schematic.OfExtensions([]string{"i915-ucode", "i915"}).Extensions())
}

func TestAWholeSchematicKeepsItsOrder(t *testing.T) {
	parsed, err := schematic.Parse([]byte("customization: {systemExtensions: {officialExtensions: [siderolabs/zfs, siderolabs/drbd]}}"))
	require.NoError(t, err)
	assert.Equal(t, []string{"siderolabs/zfs", "siderolabs/drbd"}, parsed.Extensions())
	assert.NotEqual(t, schematic.OfExtensions(parsed.Extensions()).ID(), parsed.ID())
}

func TestWhatIsNoNameIsRefusedWithItsCause(t *testing.T) {
	for name, cause := range map[string]string{
		"":                                      "not the name of one extension",
		"iscsi-tools zfs":                       "not the name of one extension",
		"ghcr.io/siderolabs/iscsi-tools:v0.1.4": "has a tag",
		schematic.EmptyID:                       "Give it as schematic",
	} {
		assert.ErrorContains(t, schematic.CheckNames([]string{name}), cause, name)
	}

	assert.ErrorContains(t, schematic.CheckNames(make([]string, 257)), "limit of 256")
}

func TestAFaultySchematicIsRefusedWithoutShowingItsValues(t *testing.T) {
	for text, cause := range map[string]string{
		"":                   "is empty",
		"customisation: {}":  "Did you mean customization?",
		"overlay: {name: x}": "both name and image",
		"customization: {extraKernelArg: [hunter2]}": "Did you mean extraKernelArgs?",
		"customization: {extraKernelArgs: hunter2}":  "line 1: cannot unmarshal !!str here",
		"customization: {}\n---\ncustomization: {}":  "more than one",
		"customization: [":                           "not YAML",
		strings.Repeat("#", 5<<20):                   "limit of 4 MiB",
	} {
		_, err := schematic.Parse([]byte(text))
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestChangingExtensionsKeepsAllElse(t *testing.T) {
	const stored = `overlay:
    image: siderolabs/sbc-raspberrypi
    name: rpi_generic
customization:
    extraKernelArgs:
        - noapic
    systemExtensions:
        officialExtensions:
            - siderolabs/zfs
    fromANewerFactory: true
`

	parsed, err := schematic.ParseStored([]byte(stored))
	require.NoError(t, err)
	assert.Equal(t, strings.Replace(stored, "zfs", "drbd", 1), string(parsed.WithExtensions([]string{"drbd"}).Encode()))
	assert.Equal(t, []string{"siderolabs/zfs"}, parsed.Extensions())
	assert.Equal(t, []string{"the overlay rpi_generic", "kernel arguments", "other settings"}, parsed.OtherParts())
	assert.Empty(t, schematic.OfExtensions([]string{"zfs"}).OtherParts())
}

func TestAnOldNameIsTheSameExtensionAndIsStillBuilt(t *testing.T) {
	assert.True(t, schematic.SameExtensions([]string{"zfs", "i915-ucode"}, []string{"siderolabs/i915", "zfs", "zfs"}))
	assert.False(t, schematic.SameExtensions([]string{"zfs"}, []string{"zfs", "drbd"}))
	assert.Equal(t, []string{"siderolabs/drbd"}, schematic.Difference([]string{"zfs", "drbd"}, []string{"siderolabs/zfs"}))

	assert.True(t, schematic.Buildable("siderolabs/i915-ucode", []string{"siderolabs/i915"}))
	assert.False(t, schematic.Buildable("siderolabs/i915", []string{"siderolabs/i915-ucode"}))
}

func TestTheNearestNameIsOffered(t *testing.T) {
	listed := []string{"siderolabs/i915-ucode", "siderolabs/iscsi-tools", "siderolabs/qemu-guest-agent", "siderolabs/zfs"}

	for name, nearest := range map[string]string{
		"siderolabs/iscsi-tool": "siderolabs/iscsi-tools",
		"sidero/iscsi-tools":    "siderolabs/iscsi-tools",
		"siderolabs/qemu":       "siderolabs/qemu-guest-agent",
		"siderolabs/i915":       "siderolabs/i915-ucode",
		"siderolabs/tailscale":  "",
	} {
		assert.Equal(t, nearest, schematic.Nearest(name, listed), name)
	}
}

func TestAFactoryIsAHostOrAURL(t *testing.T) {
	for given, want := range map[string]schematic.Factory{
		"":                            {Registry: "factory.talos.dev", URL: "https://factory.talos.dev"},
		"https://factory.talos.dev/":  {Registry: "factory.talos.dev", URL: "https://factory.talos.dev"},
		"registry.example:5000/talos": {Registry: "registry.example:5000/talos", URL: "https://registry.example:5000/talos"},
		"http://127.0.0.9:8080\n":     {Registry: "127.0.0.9:8080", URL: "http://127.0.0.9:8080"},
		"127.0.0.9:8080":              {Registry: "127.0.0.9:8080", URL: "http://127.0.0.9:8080"},
		"HTTPS://[::1]:8443":          {Registry: "[::1]:8443", URL: "https://[::1]:8443"},
		"http://factory":              {Registry: "factory:80", URL: "http://factory"},
	} {
		got, err := schematic.ParseFactory(given)
		require.NoError(t, err, given)
		assert.Equal(t, want, got, given)
	}

	for _, given := range []string{"ftp://factory.example", "factory example", "https://me:hunter2@factory.example", "https://factory.example/?token=hunter2", "factory.example/Talos", "https://"} {
		_, err := schematic.ParseFactory(given)
		require.Error(t, err, given)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestInstallerNames(t *testing.T) {
	release := version.MustParse("v1.12.6")

	assert.Equal(t, "factory.talos.dev/metal-installer/abc:v1.12.6", schematic.Installer("", "", false, "abc", release))
	assert.Equal(t, "127.0.0.9:8080/packet-installer-secureboot/abc:v1.12.6", schematic.Installer("http://127.0.0.9:8080/", "equinixMetal", true, "abc", release))
	assert.Equal(t, "factory.talos.dev/aws-installer/abc", schematic.Installer("", "aws", false, "abc", version.Version{}))
}

func TestAChoiceNamesItsInstaller(t *testing.T) {
	const longhorn = "613e1592b2da41ae5e265e8789429f22e121aab91cb4deb6bc3c0b6262961245"

	release := version.MustParse("v1.12.6")

	for want, choice := range map[string]schematic.Choice{
		"factory.talos.dev/metal-installer/" + schematic.EmptyID + ":v1.12.6": {},
		"factory.talos.dev/metal-installer/" + longhorn + ":v1.12.6":          {Extensions: []string{"util-linux-tools", "iscsi-tools"}},
		"factory.example/aws-installer-secureboot/" + longhorn + ":v1.12.6":   {Factory: "https://factory.example", Schematic: longhorn, Platform: "aws", SecureBoot: true},
		"registry.example:5000/own:v1.12.6":                                   {Image: "registry.example:5000/own", Factory: "factory.example"},
		"registry.example/own:nightly":                                        {Image: "registry.example/own:nightly"},
	} {
		got, err := choice.Installer(release)
		require.NoError(t, err, want)
		assert.Equal(t, want, got)
	}

	for cause, choice := range map[string]schematic.Choice{
		"excludes schematic and extensions": {Image: "registry.example/own", Extensions: []string{}},
		"excludes extensions":               {Schematic: longhorn, Extensions: []string{"zfs"}},
		"is not an ID":                      {Schematic: "abc"},
		"extensions: ":                      {Extensions: []string{"a b"}},
		"factory: ":                         {Factory: "ftp://factory.example"},
		"platform: ":                        {Platform: "bare metal"},
		"image: ":                           {Image: "https://registry.example/own"},
	} {
		_, err := choice.Installer(release)
		assert.ErrorContains(t, err, cause)
	}
}
