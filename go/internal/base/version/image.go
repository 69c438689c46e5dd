package version

import (
	"regexp"
	"strings"
)

// Image is a container image reference, taken apart.
type Image struct {
	// Repository includes the registry and its port.
	Repository string
	Tag        string
	Digest     string
}

// SplitImage takes a reference apart without judging it.
func SplitImage(reference string) Image {
	name, digest, _ := strings.Cut(reference, "@")

	if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "/") {
		return Image{Repository: name[:colon], Tag: name[colon+1:], Digest: digest}
	}

	return Image{Repository: name, Digest: digest}
}

// String puts the reference together again.
func (i Image) String() string {
	reference := i.Repository

	if i.Tag != "" {
		reference += ":" + i.Tag
	}

	if i.Digest != "" {
		reference += "@" + i.Digest
	}

	return reference
}

// versionedTag also takes what git describe adds to a pre-release, since such a build reports that as its version.
var versionedTag = regexp.MustCompile(`^(v?)(\d+\.\d+\.\d+(?:-(?:alpha|beta|rc)\.\d+(?:-\d+-g[0-9a-f]+(?:-dirty)?)?)?)(.*)$`)

// SplitTag takes a tag such as v1.30.0-fat apart: its v if it has one, the release, and the builder's suffix.
// The release is zero if the tag names none.
func SplitTag(tag string) (prefix string, release Version, suffix string) {
	match := versionedTag.FindStringSubmatch(tag)
	if match == nil {
		return "", Version{}, ""
	}

	release, _ = Parse(match[2])

	return match[1], release, match[3]
}

// Of reads the release from an image's tag or a kubelet's version, whatever follows it. It is zero if there is none.
func Of(tag string) Version {
	_, release, _ := SplitTag(tag)

	return release
}

// OfImage is Of for the tag of an image reference.
func OfImage(reference string) Version { return Of(SplitImage(reference).Tag) }
