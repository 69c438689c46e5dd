package schematic

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"github.com/distribution/reference"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/base/version"
)

const (
	// PublicFactory is the Image Factory that Sidero Labs runs.
	PublicFactory = "factory.talos.dev"
	// Metal is the platform of an installer that names none.
	Metal = "metal"
)

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// Factory is where an Image Factory is.
type Factory struct {
	// Registry begins the names of its images: a host, with any port and path.
	Registry string
	// URL is the root of its API, with no final slash.
	URL string
}

// ParseFactory reads a host such as registry.example:5000/talos, or a URL. Empty text is the public factory.
// Without a scheme the API is reached by HTTPS, and on loopback by HTTP, as container runtimes reach a registry.
func ParseFactory(given string) (Factory, error) {
	address := cmp.Or(strings.TrimRight(text.Unquote(given), "/"), PublicFactory)
	if strings.Contains(address, "@") {
		return Factory{}, errors.New("the factory's address must not hold a user name, a password or a digest")
	}

	scheme, registry, hasScheme := strings.Cut(address, "://")
	if !hasScheme {
		scheme, registry = "https", address
	}

	scheme = strings.ToLower(scheme)
	parsed, err := url.Parse(scheme + "://" + registry)
	_, nameErr := reference.WithName(registry + "/installer")

	if err != nil || nameErr != nil || defaultPorts[scheme] == "" {
		// A query can hold a token.
		shown, _, _ := strings.Cut(address, "?")

		return Factory{}, fmt.Errorf("%q is not a registry such as registry.example:5000/talos, or a URL such as https://factory.example", finding.Shorten(shown, longestQuoted))
	}

	if !hasScheme && isLoopback(parsed.Hostname()) {
		parsed.Scheme = "http"
	}

	// In an image's name, a first part with no dot and no port is an account on Docker Hub.
	if hasScheme && !strings.ContainsAny(parsed.Host, ".:") && parsed.Host != "localhost" {
		registry = parsed.Host + ":" + defaultPorts[scheme] + parsed.Path
	}

	return Factory{Registry: registry, URL: parsed.String()}, nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)

	return host == "localhost" || err == nil && ip.IsLoopback()
}

// InstallerPlatform is a platform as an installer's name has it. An image's name cannot hold a capital,
// and the factory takes any name that Talos does, so Equinix Metal goes by its former one.
func InstallerPlatform(platform string) string {
	if platform == "equinixMetal" {
		return "packet"
	}

	return cmp.Or(platform, Metal)
}

// Installer names the installer of a schematic. The factory is text that ParseFactory accepts, and an empty platform is metal.
// The name has no tag if the version is zero.
func Installer(factory, platform string, secureBoot bool, id string, v version.Version) string {
	if parsed, err := ParseFactory(factory); err == nil {
		factory = parsed.Registry
	}

	name := InstallerPlatform(platform) + "-installer"
	if secureBoot {
		name += "-secureboot"
	}

	return version.Image{Repository: factory + "/" + name + "/" + id, Tag: v.String()}.String()
}
