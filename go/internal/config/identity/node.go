package identity

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/config/document"
)

var (
	hostname         = document.Setting{Main: "machine.network.hostname", Kind: "HostnameConfig", Path: "hostname"}
	registerWithFQDN = document.Setting{Main: "machine.kubelet.registerWithFQDN", Kind: "KubeNodeConfig", Path: "registerWithFQDN"}
	hostnameOverride = document.Setting{Main: "machine.kubelet.extraArgs.hostname-override", Kind: "KubeletConfig", Path: "extraArgs.hostname-override"}
)

// NodeName is the Kubernetes name that a config sets. It is empty if the name comes from DHCP, the platform or Talos itself.
func NodeName(config *document.Config) string {
	if override := hostnameOverride.Get(config); override != "" {
		return strings.ToLower(override)
	}

	// A config that has both is for the node to reject.
	name := cmp.Or(hostname.Get(config), config.Get(document.V1Alpha1, hostname.Main))
	if !enabled(config, registerWithFQDN) {
		name, _, _ = strings.Cut(name, ".")
	}

	return strings.Trim(strings.Map(func(r rune) rune {
		switch {
		case r == '_':
			return '-'
		case 'a' <= r && r <= 'z', '0' <= r && r <= '9', r == '-', r == '.':
			return r
		default:
			return -1
		}
	}, strings.ToLower(name)), "-.")
}

// automaticName is how Talos names a machine that gets no name from anywhere.
func automaticName(config *document.Config) string {
	switch {
	case config.Has(hostname.Kind):
		return config.Get(hostname.Kind, "auto")
	case enabled(config, document.Setting{Main: "machine.features.stableHostname"}):
		return "stable"
	default:
		return "address"
	}
}

func (c *comparison) name() {
	was, is := NodeName(c.live), NodeName(c.next)
	current := cmp.Or(c.node.Name, was)
	wasQualified, isQualified := enabled(c.live, registerWithFQDN), enabled(c.next, registerWithFQDN)

	var cause string

	switch {
	case is != "" && (is == was || is == current || current == ""):
		return
	case is != "" && slices.ContainsFunc(c.node.Cluster, func(other Node) bool { return other.Name == is }):
		c.addFinal(OtherNode, "the config names the node "+is+", which is another node of the cluster", "Give "+current+" its own config, or its own patch.")

		return
	case is != "":
		cause = "renames the node to " + is
	case was != "":
		cause = "drops the node's hostname, so it takes one from DHCP or the platform, or makes one up"
	case automaticName(c.live) != automaticName(c.next) && strings.HasPrefix(current, "talos-"):
		cause = "changes how Talos makes up the node's hostname"
	case isQualified && !wasQualified, wasQualified && !isQualified && strings.Contains(current, "."):
		cause = "changes whether the node's name includes its domain"
	default:
		return
	}

	c.add(Renamed, finding.Blocker, "", "the config "+cause+". Under a new name it registers as a new Node, and the old one stays behind with its pods and local volumes",
		"Keep the name in the config. To rename a node, remove it and add it again. If the name stays the same, accept: [node_renamed].")
}

func (c *comparison) addresses() {
	had := slices.Concat(staticAddresses(c.live), c.node.Addresses)

	for _, address := range staticAddresses(c.next) {
		for _, other := range c.node.Cluster {
			if other.Name != c.node.Name && slices.Contains(other.Addresses, address) && !slices.Contains(had, address) {
				c.add(OtherNode, finding.Blocker, "", fmt.Sprintf("the config gives the node %s, which is an address of %s", address, other.Name),
					"Give "+c.node.Name+" its own config, or its own patch. If nodes share that address on purpose, accept: [config_wrong_node].")
			}
		}
	}
}

// staticAddresses lists the addresses of links, without their prefix lengths. A shared VIP is not among them.
func staticAddresses(config *document.Config) []string {
	var links []*yaml.Node

	for _, root := range config.Roots() {
		links = append(links, root)

		for _, device := range items(document.Child(root, "machine", "network", "interfaces")) {
			links = append(append(links, device), items(document.Child(device, "vlans"))...)
		}
	}

	var addresses []string

	for _, link := range links {
		texts := []string{document.Scalar(link, "cidr")}
		for _, item := range items(document.Child(link, "addresses")) {
			texts = append(texts, document.Scalar(item), document.Scalar(item, "address"))
		}

		for _, text := range texts {
			host, _, _ := strings.Cut(text, "/")
			if address, err := netip.ParseAddr(host); err == nil {
				addresses = append(addresses, address.String())
			}
		}
	}

	return addresses
}

func items(list *yaml.Node) []*yaml.Node {
	if list == nil || list.Kind != yaml.SequenceNode {
		return nil
	}

	return list.Content
}
