// Package address reads the addresses of nodes and endpoints as people write them.
package address

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/siderolabs/talos/pkg/machinery/constants"
)

var (
	apiPort  = strconv.Itoa(constants.ApidPort)
	hostName = regexp.MustCompile(`^[A-Za-z0-9_]([A-Za-z0-9_.-]*[A-Za-z0-9])?\.?$`)
	dotted   = regexp.MustCompile(`^[0-9]+(\.[0-9]+)+$`)
)

// ParseNode returns the bare address or name of a node, given with or without brackets and port.
func ParseNode(text string) (string, error) {
	host, port, err := splitAddress(text)
	if err != nil {
		return "", err
	}

	if port != "" && port != apiPort {
		return "", fmt.Errorf("%q has port %s, but Talos reaches nodes on %s only; an address with another port belongs in endpoints", text, port, apiPort)
	}

	return host, nil
}

// ParseEndpoint returns an endpoint as host:port.
func ParseEndpoint(text string) (string, error) {
	defaultPort := apiPort

	if parsed, err := url.Parse(strings.TrimSpace(text)); err == nil && strings.Contains(text, "://") {
		if text = parsed.Host; parsed.Scheme == "https" {
			defaultPort = "443"
		}
	}

	host, port, err := splitAddress(text)
	if err != nil {
		return "", err
	}

	return net.JoinHostPort(host, cmp.Or(port, defaultPort)), nil
}

func splitAddress(text string) (host, port string, err error) {
	host = strings.TrimSpace(text)

	if bare, given, err := net.SplitHostPort(host); err == nil {
		if number, err := strconv.ParseUint(given, 10, 16); err != nil || number == 0 {
			return "", "", fmt.Errorf("%q has no valid port", text)
		}

		host, port = bare, given
	} else if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		host = host[1 : len(host)-1]
	}

	if address, err := netip.ParseAddr(host); err == nil {
		return address.Unmap().String(), port, nil
	}

	if !hostName.MatchString(host) || dotted.MatchString(host) {
		return "", "", fmt.Errorf("%q is neither an IP address nor a name", text)
	}

	return host, port, nil
}
