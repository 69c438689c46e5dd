package hazard

import (
	"fmt"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/config/document"
)

const (
	takeOut = "Take it out of the machine config first."

	unattendedInstall = "UnattendedInstallConfig"

	apiServerSource  = "internal/app/machined/pkg/controllers/k8s/control_plane_"
	etcdRunnerSource = "internal/app/machined/pkg/system/services/etcd.go"
	validationSource = "pkg/machinery/config/types/v1alpha1/v1alpha1_validation.go"
)

var talosRules = []Rule{
	{
		Product: Talos, Minor: 9, Code: RemovedFlag, Severity: finding.Blocker, Trigger: flags(apiServer, "authorization-config"),
		Effect: "Talos 1.9 forbids it, and does not start the API server.",
		Remedy: "Take it out first, and use cluster.apiServer.authorizationConfig after the upgrade.",
		Source: talosSource(9, apiServerSource+"static_pod.go"),
	},
	{
		Product: Talos, Minor: 9, Code: UpgradeNote, Severity: finding.Warning, Trigger: predictableInterfaceNames,
		Effect: "Talos 1.9 has another udev, which may rename the interface and leave the node without its network.",
		Remedy: "Select the interface by its hardware address, with deviceSelector.", Source: upgradeGuide(9),
	},
	{
		Product: Talos, Minor: 9, Code: UpgradeNote, Severity: finding.Warning, Trigger: lists("machine.kernel.modules.name", "i915 amdgpu"),
		Effect: "Talos 1.9 moves that driver into an extension.", Remedy: "Use a schematic that has the extension of that name, or had its firmware.",
		Source: talosNotes("1.9.0"),
	},
	newIn(9, "", `cluster.apiServer.authorizationConfig machine.baseRuntimeSpecOverrides machine.features.imageCache
		machine.features.nodeAddressSortAlgorithm machine.network.searchDomains machine.network.interfaces.bridgePort
		machine.network.interfaces.deviceSelector.permanentAddr machine.network.interfaces.bond.deviceSelectors.permanentAddr
		machine.registries.mirrors.*.skipFallback`),

	{
		Product: Talos, Minor: 10, Code: UpgradeNote, Severity: finding.Warning, Trigger: sets("machine.install.extensions"),
		Effect: "Talos 1.10 ignores it.", Remedy: "Upgrade with a schematic that has those extensions.", Source: talosNotes("1.10.0"),
	},
	{
		Product: Talos, Minor: 10, Code: UpgradeNote, Severity: finding.Warning,
		Trigger: lists("machine.install.extraKernelArgs", "talos.unified_cgroup_hierarchy=0"),
		Effect:  "Talos 1.10 ignores it, and boots with cgroups v2.", Remedy: "Check that the workloads run with cgroups v2.", Source: talosNotes("1.10.0"),
	},
	{
		Product: Talos, Minor: 10, Code: UpgradeNote, Severity: finding.Warning, Trigger: extension("iscsi-tools"),
		Effect: "Talos 1.10 gives the iSCSI initiator another name.", Remedy: "If a target admits initiators by name, add the new one from /etc/iscsi/initiatorname.iscsi.",
		Source: talosNotes("1.10.0"),
	},
	newIn(10, "EthernetConfig PCIDriverRebindConfig UserVolumeConfig", "SideroLinkConfig:uniqueToken"),

	{
		Product: Talos, Minor: 11, Code: ConfigIncompatible, Severity: finding.Warning, Trigger: untaggedImages,
		Effect: "Talos 1.11 refuses every later change to such a config.", Remedy: addTag, Source: talosNotes("1.11.0"),
	},
	newIn(11, "ExistingVolumeConfig RawVolumeConfig SwapVolumeConfig ZswapConfig", `VolumeConfig:encryption
		UserVolumeConfig:encryption.keys.lockToState UserVolumeConfig:filesystem.projectQuotaSupport`),

	{
		Product: Talos, Minor: 12, Code: CredentialsIncompatible, Severity: finding.Blocker, Trigger: certificateWithoutRole,
		Effect: "Talos 1.12 always checks roles, and would lock this talosconfig out.", Remedy: newTalosconfig, Source: talosNotes("1.12.0"),
	},
	{
		Product: Talos, Minor: 12, Code: CredentialsIncompatible, Severity: finding.Blocker, Trigger: certificateWithOtherUsage,
		Effect: "Talos 1.12 always checks that, and would lock this talosconfig out.", Remedy: newTalosconfig,
		Source: talosSource(12, "internal/app/apid/main.go"),
	},
	{
		Product: Talos, Minor: 12, Code: UpgradeNote, Severity: finding.Warning, Trigger: relaxedCertificateChecks,
		Effect: "Talos 1.12 always checks a client certificate's roles and key usage.", Remedy: "Check the other talosconfigs that are in use.",
		Source: talosNotes("1.12.0"),
	},
	{
		Product: Talos, Minor: 12, Code: UpgradeNote, Severity: finding.Warning, Trigger: mirrorOfOldEtcdRegistry,
		Effect: "Talos 1.12 pulls etcd from registry.k8s.io, and a node that cannot reach it returns without etcd.",
		Remedy: "Add a mirror for it, or set cluster.etcd.image.", Source: talosNotes("1.12.0"),
	},
	newIn(12, `BondConfig BridgeConfig DHCPv4Config DHCPv6Config DummyLinkConfig HCloudVIPConfig HostnameConfig Layer2VIPConfig LinkAliasConfig
		LinkConfig OOMConfig RegistryAuthConfig RegistryMirrorConfig RegistryTLSConfig ResolverConfig StaticHostConfig TimeSyncConfig VLANConfig
		WireguardConfig`, `machine.install.grubUseUKICmdline machine.network.kubespan.filters.excludeAdvertisedNetworks UserVolumeConfig:volumeType
		EthernetConfig:wakeOnLan RawVolumeConfig:encryption.keys.tpm.options SwapVolumeConfig:encryption.keys.tpm.options
		UserVolumeConfig:encryption.keys.tpm.options VolumeConfig:encryption.keys.tpm.options`),
	newInPatch("machine.network.kubespan.filters.excludeAdvertisedNetworks", 12, 4, 12),
	newInPatch("OOMConfig:strictCgroupClassOrdering", 12, 9, 12),
	newInPatch("OOMConfig:strictCgroupClassOrdering", 13, 4, 12),

	{
		Product: Talos, Minor: 13, Code: ConfigIncompatible, Severity: finding.Blocker, Trigger: forwardingWithoutHostDNS,
		Effect: "Talos 1.13 refuses such a config.", Remedy: "Enable host DNS, or set forwardKubeDNSToHost to false.", Source: talosSource(13, validationSource),
	},
	{
		Product: Talos, Minor: 13, Code: UpgradeNote, Severity: finding.Warning, Trigger: extension("nvidia-container-toolkit"),
		Effect: "Talos 1.13 serves NVIDIA GPUs through the GPU operator.", Remedy: "Uninstall nvidia-device-plugin and delete the RuntimeClass nvidia first.",
		Source: upgradeGuide(13),
	},
	newIn(13, `BlackholeRouteConfig EnvironmentConfig ExternalVolumeConfig ImageVerificationConfig KubeSpanConfig RoutingRuleConfig TCPProbeConfig
		VRFConfig`, `cluster.network.cni.flannel.kubeNetworkPoliciesEnabled ExistingVolumeConfig:mount.disableAccessTime
		ExistingVolumeConfig:mount.secure UserVolumeConfig:mount VolumeConfig:mount`),
	{
		Product: Talos, Minor: 13, When: Leaving, Code: ConfigIncompatible, Severity: finding.Blocker, Trigger: listsAsArguments,
		Effect: "Talos 1.12 takes only text there, and cannot read the config.", Remedy: "Write the value as one string first.", Source: talosNotes("1.13.0"),
	},

	{
		Product: Talos, Minor: 14, Code: ConfigIncompatible, Severity: finding.Blocker, Trigger: etcdImageOf("3.5 or older", func(minor int) bool { return minor < 6 }),
		Effect: "Talos 1.14 passes flags that etcd has only from 3.6, so the node returns without etcd.",
		Remedy: "Move cluster.etcd.image to 3.6 first, by way of v3.5.26, and reboot each control plane node for each step.", Source: talosNotes("1.14.0-rc.1"),
	},
	{
		Product: Talos, Minor: 14, Code: UpgradeNote, Severity: finding.Warning, Trigger: etcdImageWithoutVersion,
		Effect: "Talos 1.14 needs etcd 3.6 or later.", Remedy: "Check which version that image has.", Source: talosNotes("1.14.0-rc.1"),
	},
	{
		Product: Talos, Minor: 14, Code: RemovedFlag, Severity: finding.Blocker,
		Trigger: flags(etcdServer, "feature-gates listen-client-http-urls tls-min-version watch-progress-notify-interval"),
		Effect:  "Talos 1.14 forbids it, and does not start etcd.", Remedy: takeOut, Source: talosSource(14, etcdRunnerSource),
	},
	{
		Product: Talos, Minor: 14, Code: RemovedFlag, Severity: finding.Blocker, Trigger: flags(etcdServer, "cipher-suites"),
		Effect: "Talos 1.14 runs etcd with TLS 1.3 only, and etcd then refuses to start with it.", Remedy: takeOut,
		Source: etcdSource("v3.7.1", "server/embed/config.go"),
	},
	{
		Product: Talos, Minor: 14, Code: RemovedFlag, Severity: finding.Blocker, Trigger: flags(apiServer, "tls-min-version"),
		Effect: "Talos 1.14 forbids it, and does not start the API server.", Remedy: takeOut, Source: talosSource(14, apiServerSource+"final.go"),
	},
	{
		Product: Talos, Minor: 14, Code: ConfigIncompatible, Severity: finding.Blocker, Trigger: noSecretEncryption,
		Effect: "Talos 1.14 refuses such a config.", Remedy: "Give every control plane node the same cluster.secretboxEncryptionSecret first.",
		Source: talosSource(14, "pkg/machinery/config/container/validate.go"),
	},
	{
		Product: Talos, Minor: 14, Code: ConfigIncompatible, Severity: finding.Blocker, Trigger: untaggedImages,
		Effect: "Talos 1.14 refuses such a config, at boot too.", Remedy: addTag, Source: talosSource(14, validationSource),
	},
	{
		Product: Talos, Minor: 14, Code: UpgradeNote, Severity: finding.Warning, Trigger: ipvsWithoutModule,
		Effect: "Talos 1.14 does not load the IPVS modules by itself.", Remedy: "List ip_vs and a scheduler such as ip_vs_rr in machine.kernel.modules, on every node.",
		Source: Source{"Talos release notes", talosRepository + "/blob/ad8823176/hack/release.toml"},
	},
	{
		Product: Talos, Minor: 14, Code: UpgradeNote, Severity: finding.Info, Trigger: defaultEtcdMetrics,
		Effect: "Talos 1.14 moves etcd's metrics and health check from port 2379 to 2383.", Remedy: "Change what scrapes them, and the firewall.",
		Source: talosNotes("1.14.0-rc.1"),
	},
	{
		Product: Talos, Minor: 14, When: Running, Code: StageUnsupported, Severity: finding.Blocker, Final: true, Trigger: stagedUnattended,
		Effect: "Talos would reboot and install nothing.", Remedy: "Leave stage out.",
		Source: talosSource(14, "internal/app/machined/pkg/runtime/v1alpha1/v1alpha1_sequencer.go"),
	},
	{
		Product: Talos, Minor: 14, When: Leaving, Code: ConfigIncompatible, Severity: finding.Blocker,
		Trigger: etcdImageOf("3.7 or newer", func(minor int) bool { return minor >= 7 }),
		Effect:  "Talos 1.13 passes flags that etcd 3.7 no longer has, so the node returns without etcd.", Remedy: "Stay on Talos 1.14, or take etcd back to 3.6 first.",
		Source: talosSource(13, etcdRunnerSource),
	},
	newIn(14, `BGPInstanceConfig CRIBaseRuntimeSpecConfig CRICustomizationConfig ContainerConfig DiscoveryIdentityConfig DiscoveryServiceConfig
		EtcFileConfig FilesystemScrubConfig FilesystemTrimConfig HTTPProbeConfig ImageCacheConfig KernelModuleConfig KubeAPIServerCAConfig
		KubeAPIServerConfig KubeAdmissionControlConfig KubeAggregatorCAConfig KubeAuditPolicyConfig KubeAuthenticationConfig KubeAuthorizerConfig
		KubeClusterConfig KubeControllerManagerConfig KubeCoreDNSConfig KubeCredentialProviderConfig KubeEtcdEncryptionConfig
		KubeExternalManifestConfig KubeFlannelCNIConfig KubeInlineManifestConfig KubeNetworkConfig KubeNodeConfig KubePrismConfig KubeProxyConfig
		KubeSchedulerConfig KubeServiceAccountConfig KubeStaticPodConfig KubeTalosAPIAccessConfig KubeletConfig LVMLogicalVolumeConfig
		LVMVolumeGroupConfig RAIDArrayConfig SecurityProfileConfig SysctlConfig SysfsConfig UdevRulesConfig UnattendedInstallConfig VethConfig`,
		`DHCPv4Config:ignoreRoutes ExistingVolumeConfig:scrub ExistingVolumeConfig:trim RawVolumeConfig:encryption.allowDiscards
		ResolverConfig:hostDNS ResolverConfig:nameservers.protocol ResolverConfig:nameservers.tlsServerName
		SwapVolumeConfig:encryption.allowDiscards TimeSyncConfig:ntp.useNTS UserVolumeConfig:encryption.allowDiscards
		UserVolumeConfig:filesystem.xfs UserVolumeConfig:scrub UserVolumeConfig:trim VolumeConfig:encryption.allowDiscards
		VolumeConfig:filesystem VolumeConfig:mount.disableAccessTime VolumeConfig:scrub VolumeConfig:trim`),
}

const (
	addTag         = "Give the image a tag such as v1.33.0. A digest may follow it."
	newTalosconfig = "Issue another with talosctl config new, and use that one."

	talosRepository = "https://github.com/siderolabs/talos"
)

func talosNotes(release string) Source {
	return Source{"Talos " + release + " notes", talosRepository + "/blob/v" + release + "/hack/release.toml"}
}

func talosSource(minor int, file string) Source {
	return Source{"Talos source", fmt.Sprintf("%s/blob/release-1.%d/%s", talosRepository, minor, file)}
}

func upgradeGuide(minor int) Source {
	return Source{"Talos upgrade guide", fmt.Sprintf(
		"https://github.com/siderolabs/docs/blob/main/public/talos/v1.%d/configure-your-talos-cluster/lifecycle-management/upgrading-talos.mdx", minor)}
}

// newIn is the rule for going back from a minor that added kinds of documents, and fields to older ones.
func newIn(minor int, kinds, fields string) Rule {
	return Rule{
		Product: Talos, Minor: minor, When: Leaving, Code: ConfigIncompatible, Severity: finding.Blocker,
		Trigger: sets(kinds + " " + fields),
		Effect:  fmt.Sprintf("Talos 1.%d does not know it, and cannot read the config.", minor-1), Remedy: takeOut,
		Source: talosSource(minor, "pkg/machinery/config/types"),
	}
}

// newInPatch is the rule for a field that a minor gained in a patch. Nodes may have had it since an earlier minor.
func newInPatch(field string, minor, patch, since int) Rule {
	first, has := fmt.Sprintf("1.%d.%d", minor, patch), sets(field)

	return Rule{
		Product: Talos, Minor: since, When: Running, Code: ConfigIncompatible, Severity: finding.Blocker,
		Trigger: Trigger{Text: fmt.Sprintf("%s, and the target is a 1.%d before %s", has.Text, minor, first), find: func(s subject) []match {
			if s.to.Minor != minor || s.to.Patch >= patch {
				return nil
			}

			return has.find(s)
		}},
		Effect: "That patch does not know it, and cannot read the config.", Remedy: "Go to " + first + " or later.",
		Source: talosSource(minor, "pkg/machinery/config/types"),
	}
}

// CanStage reports whether a node with this config installs a staged upgrade.
func CanStage(config *document.Config) bool { return config == nil || !config.Has(unattendedInstall) }
