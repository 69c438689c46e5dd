// Package version parses Talos and Kubernetes versions and knows which go together.
package version

import (
	"fmt"
	"strings"

	"github.com/blang/semver/v4"

	"daytwo.talos/internal/base/text"
)

// Version is a release of Talos or Kubernetes. The zero value means unknown,
// and equal versions are equal under ==.
type Version struct {
	Major, Minor, Patch int
	// Pre is what follows the hyphen, as in rc.1.
	Pre string
}

// Parse reads a full version, with or without its leading v.
func Parse(given string) (Version, error) {
	bare := text.Unquote(given)
	if strings.HasPrefix(strings.ToLower(bare), "v") {
		bare = bare[1:]
	}

	bare, _, _ = strings.Cut(bare, "+")

	parsed, err := semver.Parse(bare)
	if err != nil || parsed.Major == 0 || max(parsed.Major, parsed.Minor, parsed.Patch) > 9999 {
		return Version{}, fmt.Errorf("%q is not a version with major, minor and patch, such as v1.9.6", given)
	}

	_, pre, _ := strings.Cut(bare, "-")

	return Version{Major: int(parsed.Major), Minor: int(parsed.Minor), Patch: int(parsed.Patch), Pre: pre}, nil //nolint:gosec // Bounded above.
}

// MustParse is Parse for literals.
func MustParse(text string) Version {
	v, err := Parse(text)
	if err != nil {
		panic(err)
	}

	return v
}

// IsZero reports whether the version is unknown.
func (v Version) IsZero() bool { return v == Version{} }

// String is the version with its leading v, or empty if it is unknown.
func (v Version) String() string {
	switch {
	case v.IsZero():
		return ""
	case v.Pre != "":
		return fmt.Sprintf("v%d.%d.%d-%s", v.Major, v.Minor, v.Patch, v.Pre)
	default:
		return fmt.Sprintf("v%d.%d.%d", v.Major, v.Minor, v.Patch)
	}
}

// Line names the minor release, as in 1.9.
func (v Version) Line() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// Compare orders versions by semantic versioning. The unknown version comes first.
func (v Version) Compare(other Version) int {
	return v.semantic().Compare(other.semantic())
}

func (v Version) semantic() semver.Version {
	parsed, _ := semver.Parse(strings.TrimPrefix(v.String(), "v"))

	return parsed
}

// MarshalText implements encoding.TextMarshaler.
func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler. Empty text is the unknown version.
func (v *Version) UnmarshalText(text []byte) (err error) {
	if len(text) == 0 {
		*v = Version{}

		return nil
	}

	*v, err = Parse(string(text))

	return err
}
