// Package identity compares what makes a node this node, of this cluster, in two configs.
// Talos takes any valid config, and compares none of this with what the node had.
package identity

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/config/document"
)

// The findings of a comparison.
var (
	Foreign        = finding.Define("config_foreign", "The config belongs to another cluster.")
	WrongRole      = finding.Define("config_wrong_role", "The config is for a control plane node and the node is a worker, or the reverse.")
	Changed        = finding.Define("identity_change", "The config drops or changes a key, a token or a network that the cluster's data or its other nodes depend on.")
	EndpointChange = finding.Define("endpoint_change", "The config changes the control plane endpoint, or the issuer of service account tokens.")
	Renamed        = finding.Define("node_renamed", "The config gives the node another name, under which it would register as a new Node.")
	OtherNode      = finding.Define("config_wrong_node", "The config has the name or an address of another node.")
	VolumeLocked   = finding.Define("volume_unreadable", "With the config's disk encryption, the node could not open a volume that it has.")
)

// Node is the machine that a config is for. The zero value is for a comparison without a cluster.
type Node struct {
	Name      string
	Addresses []string
	// Cluster lists the cluster's nodes. It may include this one.
	Cluster []Node
}

type comparison struct {
	node       Node
	live, next *document.Config
	findings   []finding.Finding
}

// Compare lists what speaks against a node going from its live config to the next. No finding holds a secret.
func Compare(node Node, live, next *document.Config) []finding.Finding {
	c := comparison{node: node, live: live, next: next}

	c.role()
	c.name()
	c.addresses()
	c.volumes()

	// Another cluster's config differs in every secret, which one finding says best.
	if foreign := c.foreignParts(); len(foreign) > 0 {
		c.add(Foreign, finding.Blocker, "", "the config seems to be of another cluster: it differs in "+finding.Names(foreign),
			"Give this cluster's config. To rotate a CA, list the new one under acceptedCAs first.")
	}

	if live.Role() == "controlplane" && next.Role() == "controlplane" {
		c.encryptionKeys()
		c.serviceAccountKey()
		c.aggregator()
	}

	c.rotations()
	c.sharedValues()
	c.networks()
	c.endpoint()

	return c.findings
}

func (c *comparison) add(code finding.Code, severity finding.Severity, object, message, remedy string) {
	if object != "" && c.node.Name != "" {
		message = "on " + c.node.Name + ", " + message
	}

	c.findings = append(c.findings, finding.Finding{Code: code, Severity: severity, Node: c.node.Name, Object: object, Message: message, Remedy: remedy})
}

func (c *comparison) addFinal(code finding.Code, message, remedy string) {
	c.findings = append(c.findings, finding.Finding{Code: code, Severity: finding.Blocker, Final: true, Node: c.node.Name, Message: message, Remedy: remedy})
}

func (c *comparison) role() {
	if role := c.next.Role(); role != c.live.Role() && (role == "controlplane" || role == "worker") {
		c.addFinal(WrongRole, fmt.Sprintf("the node is a %s, and the config is for a %s", c.live.Role(), role),
			"Give the config for its role. To change a node's role, remove it from the cluster and install it anew.")
	}
}

func keepOrAccept(path string) string {
	return "Put the node's value into the config; talos_config_info saves it. If the change is planned, accept: [identity_change:" + path + "]."
}

// sharedValues must be the same on every node.
var sharedValues = []struct {
	setting     document.Setting
	severity    finding.Severity
	consequence string
}{
	{document.Setting{Main: "machine.token"}, finding.Blocker, "workers get their API certificates only with the control plane's token"},
	{document.Setting{Main: "cluster.token"}, finding.Warning, "a kubelet joins only with a token that the cluster knows"},
	{
		document.Setting{Main: "cluster.secret", Kind: "DiscoveryIdentityConfig", Path: "clusterSecret"},
		finding.Blocker, "nodes with different secrets do not discover each other, and KubeSpan parts",
	},
	{
		document.Setting{Main: "cluster.clusterName", Kind: "KubeClusterConfig", Path: "clusterName"},
		finding.Warning, "kubeconfigs and reports name the cluster by it",
	},
}

func (c *comparison) sharedValues() {
	for _, value := range sharedValues {
		was, is := value.setting.Get(c.live), value.setting.Get(c.next)

		// Talos 1.14 leaves the discovery identity out of a config that has no discovery service.
		unused := is == "" && value.setting.Kind == "DiscoveryIdentityConfig" && !discovers(c.next)
		if was == "" || was == is || unused {
			continue
		}

		path := value.setting.In(c.live)
		c.add(Changed, value.severity, path, "the config "+verb(is == "")+" it: "+value.consequence, keepOrAccept(path))
	}
}

func discovers(config *document.Config) bool {
	return config.Has("DiscoveryServiceConfig") || enabled(config, document.Setting{Main: "cluster.discovery.enabled"})
}

func enabled(config *document.Config, setting document.Setting) (on bool) {
	// A value that is no boolean is for the node to reject.
	_ = setting.Decode(config, &on)

	return on
}

func verb(dropped bool) string {
	if dropped {
		return "drops"
	}

	return "changes"
}

// The cluster's networks.
var (
	PodSubnets     = document.Setting{Main: "cluster.network.podSubnets", Kind: "KubeNetworkConfig", Path: "podSubnets"}
	ServiceSubnets = document.Setting{Main: "cluster.network.serviceSubnets", Kind: "KubeNetworkConfig", Path: "serviceSubnets"}
	dnsDomain      = document.Setting{Main: "cluster.network.dnsDomain", Kind: "KubeNetworkConfig", Path: "dnsDomain"}
)

func (c *comparison) networks() {
	for _, network := range []struct {
		setting               document.Setting
		fallback, consequence string
	}{
		{PodSubnets, "10.244.0.0/16", "a Node's pod range cannot be changed, and the controller manager stops at one outside the subnets"},
		{ServiceSubnets, "10.96.0.0/12", "Services keep their addresses, while the DNS server's and the API's own are derived anew"},
		{dnsDomain, "cluster.local", "names in running pods and in certificates stop resolving"},
	} {
		was, is := Subnets(c.live, network.setting, network.fallback), Subnets(c.next, network.setting, network.fallback)

		// A second subnet after the first is how a cluster becomes dual-stack.
		if len(is) < len(was) || !slices.Equal(is[:len(was)], was) {
			path := network.setting.In(c.next)
			c.add(Changed, finding.Blocker, path,
				fmt.Sprintf("the config changes it from %s to %s: %s", strings.Join(was, ", "), strings.Join(is, ", "), network.consequence), keepOrAccept(path))
		}
	}
}

// Subnets reads a network setting, with each subnet in its shortest form.
func Subnets(config *document.Config, setting document.Setting, fallback string) []string {
	subnets := values(config, setting, fallback)

	for i, subnet := range subnets {
		if prefix, err := netip.ParsePrefix(subnet); err == nil {
			subnets[i] = prefix.Masked().String()
		}
	}

	return subnets
}

// values reads a list or a single value, with Talos's default for none.
func values(config *document.Config, setting document.Setting, fallback string) []string {
	var list []string

	if setting.Decode(config, &list) == nil && len(list) > 0 {
		return list
	}

	if single := setting.Get(config); single != "" {
		return []string{single}
	}

	return []string{fallback}
}

// Endpoint is the URL of the Kubernetes API.
var Endpoint = document.Setting{Main: "cluster.controlPlane.endpoint", Kind: "KubeClusterConfig", Path: "endpoint"}

var (
	issuer   = document.Setting{Main: "cluster.controlPlane.endpoint", Kind: "KubeServiceAccountConfig", Path: "issuer.issuerURL"}
	apiFlags = document.Setting{Main: "cluster.apiServer.extraArgs", Kind: "KubeAPIServerConfig", Path: "extraArgs"}
)

// apiFlag is the values of one of the API server's extra arguments, or nil.
func apiFlag(config *document.Config, name string) []string {
	flag := document.Setting{Main: apiFlags.Main + "." + name, Kind: apiFlags.Kind, Path: apiFlags.Path + "." + name}
	if given := values(config, flag, ""); given[0] != "" {
		return given
	}

	return nil
}

// audiences lists those that the API server puts into a token, of which it wants to find one again.
func audiences(config *document.Config) []string {
	if overridden := apiFlag(config, "api-audiences"); overridden != nil {
		return strings.Split(strings.Join(overridden, ","), ",")
	}

	return values(config, document.Setting{Main: issuer.Main, Kind: issuer.Kind, Path: "accepted.audiences"}, issuer.Get(config))
}

// issuers lists those whose tokens the API server accepts. It signs as the first.
func issuers(config *document.Config) []string {
	if overridden := apiFlag(config, "service-account-issuer"); overridden != nil {
		return overridden
	}

	var accepted []string

	_ = config.Decode(issuer.Kind, "accepted.issuers", &accepted)

	return append([]string{issuer.Get(config)}, accepted...)
}

func (c *comparison) endpoint() {
	const (
		consequence = "every token that pods hold is refused until it is renewed, which can take most of an hour, and stored tokens for good"
		remedy      = "Keep the old issuer and audience, with service-account-issuer and api-audiences in the API server's extraArgs, or from Talos 1.14 under accepted " +
			"in KubeServiceAccountConfig. Otherwise restart the pods that use the API, the CNI first. To stop here, refuse: [endpoint_change]."
	)

	was, is := Endpoint.Get(c.live), Endpoint.Get(c.next)
	moved, oldIssuer := was != "" && is != "" && was != is, issuers(c.live)[0]
	issuerLost := oldIssuer != "" && !slices.Contains(issuers(c.next), oldIssuer)
	oldAudiences := audiences(c.live)
	audienceLost := oldAudiences[0] != "" && !slices.ContainsFunc(audiences(c.next), func(audience string) bool { return slices.Contains(oldAudiences, audience) })
	move := fmt.Sprintf("the control plane endpoint changes from %s to %s", was, is)

	switch onControlPlane := c.next.Role() == "controlplane"; {
	case moved && !onControlPlane:
		c.add(EndpointChange, finding.Warning, "", move+". On control plane nodes it is also the issuer of service account tokens, unless they name another",
			"The API servers' certificates must have the new name. To stop here, refuse: [endpoint_change].")
	case moved && issuerLost:
		c.add(EndpointChange, finding.Warning, "", move+". It is also the issuer of service account tokens: "+consequence, remedy)
	case audienceLost && !issuerLost && onControlPlane:
		c.add(EndpointChange, finding.Warning, "", "the API server no longer accepts "+oldAudiences[0]+" as the audience of service account tokens: "+consequence, remedy)
	case moved:
		c.add(EndpointChange, finding.Info, "", move+". Service account tokens of the old issuer are still accepted", "")
	case issuerLost && onControlPlane:
		c.add(EndpointChange, finding.Warning, "", "the issuer of service account tokens is no longer "+oldIssuer+": "+consequence, remedy)
	}
}
