package version

import "daytwo.talos/internal/base/finding"

// The Talos 1.x minors whose behaviour was read from their source. Newer ones
// are judged by the same rules, with a warning.
const (
	OldestTalosMinor = 8
	NewestTalosMinor = 14
)

// Codes for versions that do not go together.
var (
	UnsupportedPath        = finding.Define("unsupported_path", "The step from the running version to the wanted one is not supported.")
	KubernetesIncompatible = finding.Define("kubernetes_incompatible", "A Talos version does not support a Kubernetes version that it would meet.")
	Unknown                = finding.Define("unknown_version", "A version is outside those this release knows, so its limits are inferred.")
)

// KnownTalos reports whether the rules here were checked against this Talos version.
func KnownTalos(talos Version) bool {
	return talos.Major == 1 && talos.Minor >= OldestTalosMinor && talos.Minor <= NewestTalosMinor
}

// KubernetesMinors is the range of Kubernetes 1.x minors that a Talos version
// supports. Each Talos minor moves a window of six on by one.
func KubernetesMinors(talos Version) (oldest, newest int) {
	return talos.Minor + 18, talos.Minor + 23
}

// Supports reports whether a Talos version supports a Kubernetes version.
func Supports(talos, kubernetes Version) bool {
	oldest, newest := KubernetesMinors(talos)

	return kubernetes.Major == 1 && kubernetes.Minor >= oldest && kubernetes.Minor <= newest
}

// LastTalosPatch is the newest known release of a Talos 1.x minor. Sidero Labs
// advises passing through the last patch of each minor.
func LastTalosPatch(minor int) (Version, bool) {
	patch, known := map[int]int{8: 4, 9: 6, 10: 9, 11: 6, 12: 11, 13: 9}[minor]
	if !known {
		return Version{}, false
	}

	return Version{Major: 1, Minor: minor, Patch: patch}, true
}
