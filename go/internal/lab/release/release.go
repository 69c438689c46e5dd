// Package release holds what differs between Talos releases.
package release

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// The Talos minors whose behaviour the lab knows. A newer one behaves like the newest.
const (
	OldestMinor = 8
	NewestMinor = 14
)

// Version is a Talos or Kubernetes version. Both have only ever had major version 1.
type Version struct {
	Minor, Patch int
	Suffix       string
}

var versionPattern = regexp.MustCompile(`^v?1\.(\d{1,4})\.(\d{1,4})(-[\w.-]+)?$`)

// Parse reads a version such as v1.9.6.
func Parse(text string) (Version, error) {
	match := versionPattern.FindStringSubmatch(text)
	if match == nil {
		return Version{}, fmt.Errorf("%q is not a version such as v1.9.6", text)
	}
	minor, _ := strconv.Atoi(match[1]) // the pattern admits only short numbers
	patch, _ := strconv.Atoi(match[2])
	return Version{Minor: minor, Patch: patch, Suffix: match[3]}, nil
}

// OfImage reads the version in an image's tag, without the kubelet's -fat or -slim.
func OfImage(image string) (Version, error) {
	image, _, _ = strings.Cut(image, "@")
	tag := image[strings.LastIndex(image, ":")+1:]
	return Parse(strings.TrimSuffix(strings.TrimSuffix(tag, "-fat"), "-slim"))
}

func (v Version) String() string { return fmt.Sprintf("v1.%d.%d%s", v.Minor, v.Patch, v.Suffix) }

// Since says whether v has a change that came out in these patch releases, oldest branch first, and so is in all
// later minors.
func (v Version) Since(releases ...Version) bool {
	for _, release := range releases {
		if v.Minor == release.Minor {
			return v.Patch >= release.Patch
		}
	}
	return v.Minor > releases[len(releases)-1].Minor
}

// At is the release 1.minor.patch.
func At(minor, patch int) Version { return Version{Minor: minor, Patch: patch} }

// KubernetesRange gives the oldest and newest Kubernetes minor that Talos v supports.
func (v Version) KubernetesRange() (oldest, newest int) { return v.Minor + 18, v.Minor + 23 }

// CheckKubernetes refuses, in Talos's words, a Kubernetes version that Talos v does not support.
func (v Version) CheckKubernetes(kubernetes Version) error {
	oldest, newest := v.KubernetesRange()
	switch {
	case kubernetes.Minor < oldest:
		return fmt.Errorf("version of Kubernetes %s is too old to be used with Talos %s", kubernetes.String()[1:], v.String()[1:])
	case kubernetes.Minor > newest:
		return fmt.Errorf("version of Kubernetes %s is too new to be used with Talos %s", kubernetes.String()[1:], v.String()[1:])
	}
	return nil
}

// CheckHost refuses, in the installer's words, to install v over a host that is too far from it.
func (v Version) CheckHost(host Version) error {
	switch {
	case host.Minor < v.Minor-2:
		return fmt.Errorf("host version %s is too old to upgrade to Talos %s", host.String()[1:], v.String()[1:])
	case host.Minor > v.Minor+1:
		return fmt.Errorf("host version %s is too new to downgrade to Talos %s", host.String()[1:], v.String()[1:])
	}
	return nil
}

// Defaults are the versions that a release uses where the config names none.
type Defaults struct {
	Kernel, Kubernetes, CoreDNS, Flannel string
}

var defaults = map[int]Defaults{
	8:  {"6.6.64-talos", "v1.31.4", "v1.11.3", "v0.25.7"},
	9:  {"6.12.25-talos", "v1.32.4", "v1.12.0", "v0.26.5"},
	10: {"6.12.63-talos", "v1.33.6", "v1.12.1", "v0.26.7"},
	11: {"6.12.62-talos", "v1.34.1", "v1.12.4", "v0.27.4"},
	12: {"6.18.18-talos", "v1.35.2", "v1.13.2", "v0.27.4"},
	13: {"6.18.44-talos", "v1.36.3", "v1.14.6", "0.28.8"},
	14: {"6.18.44-talos", "v1.37.0", "v1.14.6", "0.28.9"},
}

// Defaults returns those of v's minor.
func (v Version) Defaults() Defaults { return defaults[min(max(v.Minor, OldestMinor), NewestMinor)] }
