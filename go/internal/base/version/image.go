package version

import "strings"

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

// Release is the version that the tag names, without a suffix such as -fat. It is zero if the tag names none.
func (i Image) Release() Version {
	release, _ := Parse(i.Tag)
	release.Pre = ""

	return release
}
