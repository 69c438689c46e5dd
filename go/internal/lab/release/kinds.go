package release

import (
	"slices"
	"strings"
)

// newKinds lists the config documents that each minor added.
var newKinds = map[int]string{
	8: `EventSinkConfig ExtensionServiceConfig KmsgLogConfig KubeSpanEndpointsConfig NetworkDefaultActionConfig
		NetworkRuleConfig SideroLinkConfig TrustedRootsConfig VolumeConfig WatchdogTimerConfig`,
	10: `EthernetConfig PCIDriverRebindConfig UserVolumeConfig`,
	11: `ExistingVolumeConfig RawVolumeConfig SwapVolumeConfig ZswapConfig`,
	12: `BondConfig BridgeConfig DHCPv4Config DHCPv6Config DummyLinkConfig HCloudVIPConfig HostnameConfig
		Layer2VIPConfig LinkAliasConfig LinkConfig OOMConfig RegistryAuthConfig RegistryMirrorConfig RegistryTLSConfig
		ResolverConfig StaticHostConfig TimeSyncConfig VLANConfig WireguardConfig`,
	13: `BlackholeRouteConfig EnvironmentConfig ExternalVolumeConfig ImageVerificationConfig KubeSpanConfig
		RoutingRuleConfig TCPProbeConfig VRFConfig`,
	14: `BGPInstanceConfig CRIBaseRuntimeSpecConfig CRICustomizationConfig ContainerConfig DiscoveryIdentityConfig
		DiscoveryServiceConfig EtcFileConfig FilesystemScrubConfig FilesystemTrimConfig HTTPProbeConfig ImageCacheConfig
		KernelModuleConfig KubeAPIServerCAConfig KubeAPIServerConfig KubeAdmissionControlConfig KubeAggregatorCAConfig
		KubeAuditPolicyConfig KubeAuthenticationConfig KubeAuthorizerConfig KubeClusterConfig
		KubeControllerManagerConfig KubeCoreDNSConfig KubeCredentialProviderConfig KubeEtcdEncryptionConfig
		KubeExternalManifestConfig KubeFlannelCNIConfig KubeInlineManifestConfig KubeNetworkConfig KubeNodeConfig
		KubePrismConfig KubeProxyConfig KubeSchedulerConfig KubeServiceAccountConfig KubeStaticPodConfig
		KubeTalosAPIAccessConfig KubeletConfig LVMLogicalVolumeConfig LVMVolumeGroupConfig RAIDArrayConfig
		SecurityProfileConfig SysctlConfig SysfsConfig UdevRulesConfig UnattendedInstallConfig VethConfig`,
}

// KindSince gives the first minor that knows a kind of config document. A kind that no known release has is
// taken to come from the next one.
func KindSince(kind string) int {
	for minor, kinds := range newKinds {
		if slices.Contains(strings.Fields(kinds), kind) {
			return minor
		}
	}
	return NewestMinor + 1
}
