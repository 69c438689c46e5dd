package adopt

import (
	"regexp"
	"slices"
	"strings"

	"daytwo.talos/internal/config/document"
)

// topics name the files of a level. The first that has a place takes it.
var topics = []struct {
	name   string
	places []string
}{
	{"hostname", []string{"machine.network.hostname", "machine.features.stableHostname", "HostnameConfig:"}},
	{"dns", []string{
		"machine.network.nameservers", "machine.network.searchDomains", "machine.network.disableSearchDomain", "machine.network.extraHostEntries",
		"machine.features.hostDNS", "ResolverConfig:", "StaticHostConfig:",
	}},
	{"kubespan", []string{"machine.network.kubespan", "KubeSpanConfig:", "KubeSpanEndpointsConfig:"}},
	{"network", []string{
		"machine.network", "LinkConfig:", "LinkAliasConfig:", "BondConfig:", "BridgeConfig:", "VLANConfig:", "DummyLinkConfig:", "VRFConfig:",
		"DHCPv4Config:", "DHCPv6Config:", "EthernetConfig:", "WireguardConfig:", "RoutingRuleConfig:", "BlackholeRouteConfig:",
	}},
	{"vip", []string{"Layer2VIPConfig:", "HCloudVIPConfig:"}},
	{"firewall", []string{"NetworkDefaultActionConfig:", "NetworkRuleConfig:"}},
	{"cert-sans", []string{"machine.certSANs", "cluster.apiServer.certSANs", "KubeAPIServerConfig:certExtraSANs"}},
	{"api-server", []string{
		"cluster.apiServer", "KubeAPIServerConfig:", "KubeAdmissionControlConfig:", "KubeAuditPolicyConfig:",
		"KubeAuthenticationConfig:", "KubeAuthorizerConfig:",
	}},
	{"cni", []string{"cluster.network.cni", "KubeFlannelCNIConfig:"}},
	{"cluster-network", []string{"cluster.network", "KubeNetworkConfig:"}},
	{"kube-proxy", []string{"cluster.proxy", "KubeProxyConfig:"}},
	{"coredns", []string{"cluster.coreDNS", "KubeCoreDNSConfig:"}},
	{"controller-manager", []string{"KubeControllerManagerConfig:", "machine.controlPlane.controllerManager"}},
	{"scheduler", []string{"KubeSchedulerConfig:", "machine.controlPlane.scheduler"}},
	{"scheduling", []string{"cluster.allowSchedulingOnControlPlanes", "cluster.allowSchedulingOnMasters"}},
	{"discovery", []string{"DiscoveryServiceConfig:", "DiscoveryIdentityConfig:"}},
	{"endpoint", []string{"cluster.controlPlane", "KubeClusterConfig:endpoint"}},
	{"manifests", []string{
		"cluster.inlineManifests", "cluster.extraManifests", "cluster.extraManifestHeaders", "KubeInlineManifestConfig:", "KubeExternalManifestConfig:",
	}},
	{"labels", []string{"machine.nodeLabels", "KubeNodeConfig:labels"}},
	{"annotations", []string{"machine.nodeAnnotations", "KubeNodeConfig:annotations"}},
	{"taints", []string{"machine.nodeTaints", "KubeNodeConfig:taints"}},
	{"kubelet", []string{"KubeNodeConfig:"}},
	{"install", []string{"UnattendedInstallConfig:"}},
	{"registries", []string{"RegistryMirrorConfig:", "RegistryAuthConfig:", "RegistryTLSConfig:"}},
	{"time", []string{"TimeSyncConfig:"}},
	{"logging", []string{"KmsgLogConfig:", "EventSinkConfig:"}},
	{"sysctls", []string{"SysctlConfig:"}},
	{"kernel-modules", []string{"machine.kernel", "KernelModuleConfig:"}},
	{"udev", []string{"UdevRulesConfig:"}},
	{"disk-encryption", []string{"machine.systemDiskEncryption"}},
	{"volumes", []string{
		"machine.disks", "VolumeConfig:", "UserVolumeConfig:", "RawVolumeConfig:", "ExistingVolumeConfig:", "ExternalVolumeConfig:", "SwapVolumeConfig:",
	}},
	{"static-pods", []string{"machine.pods", "KubeStaticPodConfig:"}},
	{"kubeprism", []string{"machine.features.kubePrism", "KubePrismConfig:"}},
	{"accepted-cas", []string{"machine.acceptedCAs", "cluster.acceptedCAs"}},
	{"machine-type", []string{"machine.type"}},
	{"general", []string{"version", "debug", "persist"}},
}

var (
	wordStart  = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z]{2})`)
	notInNames = regexp.MustCompile(`[^a-z0-9]+`)
)

// topicOf names the file for a place. Without an entry in topics, it goes by the kind, or the section of the main document.
func topicOf(place document.Place) string {
	for _, topic := range topics {
		if place.Within(topic.places...) {
			return topic.name
		}
	}

	name := strings.TrimSuffix(place.Kind(), "Config")

	if place.Kind() == document.V1Alpha1 {
		keys := strings.Split(place.String(), ".")
		name = keys[min(1, len(keys)-1)]
	}

	name = slug(wordStart.ReplaceAllString(name, "$1$3-$2$4"))
	if name == "" || slices.Contains([]string{secretsTopic, remainderTopic}, name) {
		return "other"
	}

	return name
}

// slug makes text fit to name a file or a pool.
func slug(text string) string {
	const longest = 40

	text = strings.Trim(notInNames.ReplaceAllString(strings.ToLower(text), "-"), "-")

	return strings.TrimRight(text[:min(len(text), longest)], "-")
}
