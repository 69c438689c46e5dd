package schematic

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
)

const (
	officialPrefix = "siderolabs/"
	mostExtensions = 256
)

// renamed maps the old names that the factory still builds to what it builds for them, in a version that lacks the old one.
var renamed = map[string]string{
	"siderolabs/amdgpu-firmware":                "siderolabs/amdgpu",
	"siderolabs/gasket":                         "siderolabs/gasket-driver",
	"siderolabs/i915-ucode":                     "siderolabs/i915",
	"siderolabs/nonfree-kmod-nvidia":            "siderolabs/nonfree-kmod-nvidia-lts",
	"siderolabs/nvidia-container-toolkit":       "siderolabs/nvidia-container-toolkit-lts",
	"siderolabs/nvidia-fabricmanager":           "siderolabs/nvidia-fabric-manager-lts",
	"siderolabs/nvidia-open-gpu-kernel-modules": "siderolabs/nvidia-open-gpu-kernel-modules-lts",
	"siderolabs/talos-vmtoolsd":                 "siderolabs/vmtoolsd-guest-agent",
	"siderolabs/usb-modem":                      "siderolabs/usb-modem-drivers",
	"siderolabs/v4l-uvc":                        "siderolabs/v4l-uvc-drivers",
	"siderolabs/xe-guest-utilities":             "siderolabs/xen-guest-agent",
}

var namePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,63}(/[a-z0-9][a-z0-9._-]{0,63}){1,4}$`)

// FullName is an extension's name as the factory lists it: iscsi-tools becomes siderolabs/iscsi-tools.
func FullName(typed string) string {
	name := strings.TrimPrefix(strings.ToLower(text.Unquote(typed)), "ghcr.io/")
	if name == "" || strings.Contains(name, "/") {
		return name
	}

	return officialPrefix + name
}

// CheckNames fails for what cannot be an extension's name. Whether the extension exists, only a factory knows.
func CheckNames(typed []string) error {
	if len(typed) > mostExtensions {
		return fmt.Errorf("%d extensions are more than the limit of %d", len(typed), mostExtensions)
	}

	for _, given := range typed {
		name, shown := FullName(given), finding.Shorten(given, longestQuoted)

		switch {
		case IsID(path.Base(name)):
			return fmt.Errorf("%q is a schematic's ID. Give it as schematic", shown)
		case strings.ContainsAny(name, ":@"):
			return fmt.Errorf("%q has a tag or a digest. Give only the name: the factory picks the build for each Talos version", shown)
		case !namePattern.MatchString(name):
			return fmt.Errorf("%q is not the name of one extension, such as siderolabs/iscsi-tools", shown)
		}
	}

	return nil
}

// normalizeNames also drops an old name beside its new one, since the factory would add that extension twice.
func normalizeNames(typed []string) []string {
	var names []string
	for _, name := range typed {
		names = append(names, FullName(name))
	}

	given := slices.Clone(names)
	names = slices.DeleteFunc(names, func(name string) bool {
		newer, old := renamed[name]

		return name == "" || old && slices.Contains(given, newer)
	})

	slices.Sort(names)

	return slices.Compact(names)
}

func currentName(typed string) string {
	name := FullName(typed)

	return cmp.Or(renamed[name], name)
}

// Difference lists the extensions of a that b lacks, by their full names. An old name and its new one are the same extension.
func Difference(a, b []string) []string {
	return slices.DeleteFunc(normalizeNames(a), func(name string) bool {
		return slices.ContainsFunc(b, func(other string) bool { return currentName(other) == currentName(name) })
	})
}

// SameExtensions reports whether two lists name the same extensions, in any order and spelling.
func SameExtensions(a, b []string) bool {
	return len(Difference(a, b)) == 0 && len(Difference(b, a)) == 0
}

// Buildable reports whether a factory builds a schematic's entry in a version for which it lists these extensions.
func Buildable(name string, listed []string) bool {
	newer, old := renamed[name]

	return slices.Contains(listed, name) || old && slices.Contains(listed, newer)
}

// Nearest is the listed extension that a missing one most likely stands for, or empty.
func Nearest(name string, listed []string) string {
	var short []string

	for _, candidate := range listed {
		if currentName(candidate) == currentName(name) {
			return candidate
		}

		// The shared prefix would make all names look alike.
		short = append(short, path.Base(candidate))
	}

	if match := text.Closest(path.Base(name), short); match != "" {
		return listed[slices.Index(short, match)]
	}

	return ""
}
