package hazard

import (
	"fmt"
	"strings"

	"daytwo.talos/internal/base/finding"
)

// NewestKubernetesMinor is the last one that the table has rows for.
const NewestKubernetesMinor = 37

// Where Kubernetes's source has each kind of name. The rows are the differences between one minor and the next.
const (
	gateList   = "pkg/features/kube_features.go"
	pluginList = "pkg/kubeapiserver/options/plugins.go"
	apiList    = "pkg/apis"
)

var kubernetesRules = []Rule{
	removed(27, gateList, gates(`CSIInlineVolume CSIMigration CSIMigrationAWS CSIMigrationAzureDisk ControllerManagerLeaderMigration DaemonSetUpdateSurge
		EphemeralContainers ExpandCSIVolumes ExpandInUsePersistentVolumes ExpandPersistentVolumes IdentifyPodOS
		LocalStorageCapacityIsolation NetworkPolicyEndPort StatefulSetMinReadySeconds`)),
	locked(27, true, `AdvancedAuditing CSIMigrationAzureFile CronJobTimeZone DownwardAPIHugePages GRPCContainerProbe
		JobMutableNodeSchedulingDirectives LegacyServiceAccountTokenNoAutoGeneration OpenAPIV3 SeccompDefault
		ServerSideFieldValidation TopologyManager`),
	removed(27, "cmd/kube-controller-manager", flags(controllerManager, "enable-taint-manager pod-eviction-timeout")),
	removed(27, "cmd/kubelet", flags(kubelet, "container-runtime master-service-namespace")),
	removed(27, apiList, apiVersions("resource.k8s.io/v1alpha1")),

	removed(28, gateList, gates(`AdvancedAuditing CSIMigrationGCE CSIStorageCapacity DelegateFSGroupToCSIDriver DevicePlugins DisableAcceleratorUsageMetrics
		DryRun EndpointSliceTerminatingCondition KubeletCredentialProviders MixedProtocolLBService NetworkPolicyStatus
		PodHasNetworkCondition PodSecurity ServiceIPStaticSubrange ServiceInternalTrafficPolicy UserNamespacesStatelessPodsSupport
		WindowsHostProcessContainers`)),
	locked(28, true, `APISelfSubjectReview ExpandedDNSConfig IPTablesOwnershipCleanup KubeletPodResources KubeletPodResourcesGetAllocatable
		LegacyServiceAccountTokenTracking MinimizeIPTablesRestore NodeOutOfServiceVolumeDetach ProbeTerminationGracePeriod
		ProxyTerminatingEndpoints RetroactiveDefaultStorageClass`),
	locked(28, false, "ExperimentalHostUserNamespaceDefaulting"),
	removed(28, "cmd/kube-scheduler", flags(scheduler, "lock-object-name lock-object-namespace")),

	removed(29, gateList, gates(`CSIMigrationvSphere CronJobTimeZone DownwardAPIHugePages GRPCContainerProbe JobMutableNodeSchedulingDirectives
		JobTrackingWithFinalizers LegacyServiceAccountTokenNoAutoGeneration MultiCIDRRangeAllocator OpenAPIV3
		ProbeTerminationGracePeriod RetroactiveDefaultStorageClass SeccompDefault TopologyManager`)),
	locked(29, true, `APIListChunking APIPriorityAndFairness CSINodeExpandSecret CustomResourceValidationExpressions JobReadyPods KMSv2 KMSv2KDF
		ReadWriteOncePod RemainingItemCount ServiceNodePortStaticSubrange`),
	removed(29, apiList, apiVersions("flowcontrol.apiserver.k8s.io/v1alpha1")),

	removed(30, gateList, gates(`APISelfSubjectReview CSIMigrationAzureFile ExpandedDNSConfig ExperimentalHostUserNamespaceDefaulting IPTablesOwnershipCleanup
		KubeletPodResources KubeletPodResourcesGetAllocatable LegacyServiceAccountTokenTracking MinimizeIPTablesRestore
		ProxyTerminatingEndpoints RemoveSelfLink SecurityContextDeny`)),
	locked(30, true, `AdmissionWebhookMatchConditions AggregatedDiscoveryEndpoint CloudDualStackNodeIPs ConsistentHTTPGetHandlers
		HPAContainerMetrics LegacyServiceAccountTokenCleanUp MinDomainsInPodTopologySpread NewVolumeManagerReconstruction PodHostIPs
		PodSchedulingReadiness StableLoadBalancerNodeSet ValidatingAdmissionPolicy ZeroLimitedNominalConcurrencyShares`),
	removed(30, pluginList, admissionPlugins("SecurityContextDeny")),

	removed(31, gateList, gates(`APIPriorityAndFairness CSIMigrationRBD CSINodeExpandSecret ConsistentHTTPGetHandlers CustomResourceValidationExpressions
		DefaultHostNetworkHostPortsInPodTemplates InTreePluginAWSUnregister InTreePluginAzureDiskUnregister
		InTreePluginAzureFileUnregister InTreePluginGCEUnregister InTreePluginOpenStackUnregister InTreePluginRBDUnregister
		InTreePluginvSphereUnregister JobReadyPods ReadWriteOncePod ServiceNodePortStaticSubrange SkipReadOnlyValidationGCE`)),
	locked(31, true, `AppArmor AppArmorFields DevicePluginCDIDevices DisableCloudProviders DisableKubeletCloudCredentialProviders ElasticIndexedJob
		JobPodFailurePolicy KubeProxyDrainingTerminatingNodes LogarithmicScaleDown PDBUnhealthyPodEvictionPolicy
		PersistentVolumeLastPhaseTransitionTime PodDisruptionConditions StatefulSetStartOrdinal`),
	removed(31, "cmd/kube-apiserver", flags(apiServer, "cloud-provider-gce-lb-src-cidrs")),
	removed(31, "cmd/kube-controller-manager", flags(controllerManager, `horizontal-pod-autoscaler-downscale-delay horizontal-pod-autoscaler-upscale-delay volume-host-allow-local-loopback
		volume-host-cidr-denylist`)),
	removed(31, "cmd/kube-proxy", flags(proxy, "proxy-port-range")),
	removed(31, "cmd/kubelet", flags(kubelet, "iptables-drop-bit iptables-masquerade-bit keep-terminated-pod-volumes")),
	removed(31, pluginList, admissionPlugins("PersistentVolumeLabel")),
	removed(31, apiList, apiVersions("resource.k8s.io/v1alpha2")),

	removed(32, gateList, gates(`CloudDualStackNodeIPs DRAControlPlaneController HPAContainerMetrics KMSv2 KMSv2KDF LegacyServiceAccountTokenCleanUp
		MinDomainsInPodTopologySpread NewVolumeManagerReconstruction NodeOutOfServiceVolumeDetach PodHostIPs ServerSideApply
		ServerSideFieldValidation StableLoadBalancerNodeSet ValidatingAdmissionPolicy ZeroLimitedNominalConcurrencyShares`)),
	locked(32, true, `ComponentSLIs CronJobsScheduledAnnotation CustomResourceFieldSelectors LoadBalancerIPMode MemoryManager PodIndexLabel
		RetryGenerateName ServiceAccountTokenJTI ServiceAccountTokenNodeBindingValidation ServiceAccountTokenPodNodeInfo
		SizeMemoryBackedVolumes StatefulSetAutoDeletePVC StrictCostEnforcementForVAP StrictCostEnforcementForWebhooks
		StructuredAuthorizationConfiguration`),
	locked(32, false, "AllowServiceLBStatusOnNonLB"),
	removed(32, apiList, apiVersions("coordination.k8s.io/v1alpha1")),

	removed(33, gateList, gates(`APIListChunking AdmissionWebhookMatchConditions AggregatedDiscoveryEndpoint AppArmor AppArmorFields CPUManager
		DisableCloudProviders DisableKubeletCloudCredentialProviders EfficientWatchResumption JobPodFailurePolicy
		KubeProxyDrainingTerminatingNodes PDBUnhealthyPodEvictionPolicy PersistentVolumeLastPhaseTransitionTime RemainingItemCount
		VolumeCapacityPriority WatchBookmark`)),
	locked(33, true, `AnyVolumeDataSource BtreeWatchCache CPUManagerPolicyOptions CRDValidationRatcheting CSIMigrationPortworx HonorPVReclaimPolicy
		JobBackoffLimitPerIndex JobSuccessPolicy MatchLabelKeysInPodAffinity NFTablesProxyMode NodeInclusionPolicyInPodTopologySpread
		RecursiveReadOnlyMounts ServiceAccountTokenNodeBinding ServiceTrafficDistribution SidecarContainers TopologyAwareHints`),
	locked(33, false, "WatchFromStorageWithoutResourceVersion"),
	removed(33, "cmd/kube-apiserver", flags(apiServer, "cloud-config cloud-provider")),

	removed(34, gateList, gates("DevicePluginCDIDevices ElasticIndexedJob LegacySidecarContainers PodDisruptionConditions StatefulSetStartOrdinal")),
	locked(34, true, `APIServerTracing AnonymousAuthConfigurableEndpoints AuthorizeNodeWithSelectors AuthorizeWithSelectors ConsistentListFromCache
		JobPodReplacementPolicy KubeletCgroupDriverFromCRI KubeletTracing MultiCIDRServiceAllocator NodeSwap OrderedNamespaceDeletion
		PodLifecycleSleepAction PodLifecycleSleepActionAllowZero ProbeHostPodSecurityStandards RecoverVolumeExpansionFailure
		RelaxedDNSSearchValidation RelaxedEnvironmentVariableValidation ResilientWatchCacheInitialization SchedulerQueueingHints
		SeparateTaintEvictionController StreamingCollectionEncodingToJSON StreamingCollectionEncodingToProtobuf
		StructuredAuthenticationConfiguration WinDSR WinOverlay`),
	removed(34, "cmd/kubelet", flags(kubelet, "cloud-config register-schedulable")),
	removed(34, apiList, apiVersions("networking.k8s.io/v1alpha1")),

	removed(35, gateList, gates(`AllowServiceLBStatusOnNonLB ComponentSLIs CronJobsScheduledAnnotation LoadBalancerIPMode PodIndexLabel
		ProbeHostPodSecurityStandards SizeMemoryBackedVolumes StatefulSetAutoDeletePVC StrictCostEnforcementForVAP
		StrictCostEnforcementForWebhooks UserNamespacesPodSecurityStandards`)),
	locked(35, true, `AggregatedDiscoveryRemoveBetaType DisableAllocatorDualWrite DynamicResourceAllocation ExecProbeTimeout ImageMaximumGCAge
		InPlacePodVerticalScaling JobManagedBy PodObservedGenerationTracking PreferSameTrafficDistribution SupplementalGroupsPolicy
		SystemdWatchdog`),
	locked(35, false, "AllowOverwriteTerminationGracePeriodSeconds"),
	removed(35, "cmd/kubelet", flags(kubelet, "pod-infra-container-image")),
	removed(35, apiList, apiVersions("storagemigration.k8s.io/v1alpha1")),

	removed(36, gateList, gates(`CSIMigrationPortworx HonorPVReclaimPolicy InPlacePodVerticalScalingAllocatedStatus InTreePluginPortworxUnregister
		MemoryManager ServiceTrafficDistribution StructuredAuthorizationConfiguration TopologyAwareHints
		WatchFromStorageWithoutResourceVersion`)),
	locked(36, true, `CSIServiceAccountTokenSecrets DRAAdminAccess DeclarativeValidation DisableNodeKubeProxyVersion
		ExternalServiceAccountTokenSigner ImageVolume InOrderInformers KubeletFineGrainedAuthz KubeletPSI
		KubeletPodResourcesDynamicResources KubeletPodResourcesGet MutableCSINodeAllocatableCount NodeLogQuery ProcMountType
		SELinuxChangePolicy SELinuxMountReadWriteOncePod TopologyManagerPolicyOptions UserNamespacesSupport VolumeAttributesClass`),
	locked(36, false, "GitRepoVolumeDriver SeparateCacheWatchRPC"),
	removed(36, apiList, apiVersions("autoscaling/v2beta1 autoscaling/v2beta2 scheduling.k8s.io/v1alpha1")),

	removed(37, gateList, gates(`APIServerTracing AnonymousAuthConfigurableEndpoints AnyVolumeDataSource AuthorizeNodeWithSelectors AuthorizeWithSelectors
		BtreeWatchCache ConsistentListFromCache GangScheduling JobBackoffLimitPerIndex JobPodReplacementPolicy JobSuccessPolicy
		LogarithmicScaleDown OrderedNamespaceDeletion PodLifecycleSleepAction PodLifecycleSleepActionAllowZero
		PreventStaticPodAPIReferences RelaxedDNSSearchValidation ResilientWatchCacheInitialization RetryGenerateName
		SchedulerQueueingHints SidecarContainers StreamingCollectionEncodingToJSON StreamingCollectionEncodingToProtobuf
		StructuredAuthenticationConfiguration WorkloadAwarePreemption`)),
	locked(37, true, `DRAExtendedResource DRAPrioritizedList DRAResourceClaimDeviceStatus DisableCPUQuotaWithExclusiveCPUs HPAConfigurableTolerance
		HostnameOverride InPlacePodVerticalScalingInitContainers NodeDeclaredFeatures PLEGOnDemandRelist
		PodReadyToStartContainersCondition RelaxedServiceNameValidation WatchCacheInitializationPostStartHook`),
	locked(37, false, "DeclarativeValidationTakeover"),
	removed(37, "cmd/kube-controller-manager", flags(controllerManager, "concurrent-service-syncs")),
	removed(37, "cmd/kubelet", flags(kubelet, `application-metrics-count-limit boot-id-file container-hints containerd containerd-namespace enable-load-reader
		event-storage-age-limit event-storage-event-limit global-housekeeping-interval log-cadvisor-usage machine-id-file
		storage-driver-*`)),
	removed(37, pluginList, admissionPlugins("JobValidation PodGroupWorkloadExists")),
	removed(37, apiList, apiVersions("scheduling.k8s.io/v1alpha2")),
}

// removedResources lists, by minor, the resources whose stored objects it can no longer read.
var removedResources = map[int]string{
	29: "clustercidrs.v1alpha1.networking.k8s.io",
	31: `podschedulingcontexts.v1alpha2.resource.k8s.io resourceclaimparameters.v1alpha2.resource.k8s.io
		resourceclaims.v1alpha2.resource.k8s.io resourceclaimtemplates.v1alpha2.resource.k8s.io
		resourceclasses.v1alpha2.resource.k8s.io resourceclassparameters.v1alpha2.resource.k8s.io
		resourceslices.v1alpha2.resource.k8s.io`,
	32: "podschedulingcontexts.v1alpha3.resource.k8s.io",
	35: "storageversionmigrations.v1alpha1.storagemigration.k8s.io",
	36: "workloads.v1alpha1.scheduling.k8s.io",
	37: "podgroups.v1alpha2.scheduling.k8s.io workloads.v1alpha2.scheduling.k8s.io",
}

// RemovedResources lists what a Kubernetes minor can no longer read, each as resource.version.group.
func RemovedResources(minor int) []string { return strings.Fields(removedResources[minor]) }

func removed(minor int, file string, trigger Trigger) Rule {
	return Rule{
		Product: Kubernetes, Minor: minor, Code: RemovedFlag, Severity: finding.Blocker, Trigger: trigger,
		Effect: fmt.Sprintf("Kubernetes 1.%d removes it, and the component does not start.", minor), Remedy: takeOut,
		Source: Source{"Kubernetes source", fmt.Sprintf("https://github.com/kubernetes/kubernetes/tree/release-1.%d/%s", minor, file)},
	}
}

func locked(minor int, value bool, names string) Rule {
	rule := removed(minor, gateList, gatesSetTo(!value, names))
	rule.Effect = fmt.Sprintf("Kubernetes 1.%d locks it to %t, and with the other value the component does not start.", minor, value)

	return rule
}
