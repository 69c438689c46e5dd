package machine

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/cosi-project/runtime/pkg/resource"
	"github.com/siderolabs/talos/pkg/machinery/constants"
	"github.com/siderolabs/talos/pkg/machinery/resources/k8s"
	"github.com/siderolabs/talos/pkg/machinery/resources/runtime"
	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/lab/door"
	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/kubelet"
	"daytwo.talos/internal/lab/nodeconfig"
	"daytwo.talos/internal/lab/release"
)

// What a node makes of its config for Kubernetes. Everything in this file needs the lock.

// restartTime is how long the kubelet or the API server is away after a change of image or of keys.
const restartTime = 700 * time.Millisecond

func (b *boot) image(component string) string { return b.config.Image(component, b.system.Version) }

func (b *boot) works(image string) bool {
	return !b.faults.Has(fault.BrokenImage) || !strings.Contains(image, b.faults[fault.BrokenImage])
}

// configureKubernetes follows the active config.
func (b *boot) configureKubernetes() {
	spec := k8s.NewKubeletSpec(k8s.NamespaceName, k8s.KubeletID)
	*spec.TypedSpec() = k8s.KubeletSpecSpec{
		Image: b.image(nodeconfig.Kubelet), ExpectedNodename: b.nodename,
		Args: append([]string{"--hostname-override=" + b.nodename}, flags(b.config.Machine().Kubelet().ExtraArgs())...),
	}
	b.store.Publish("kubelet", spec)
	image, secrets := spec.TypedSpec().Image, fmt.Sprint(b.config.KubernetesCAs(), b.config.Cluster().Token().ID())
	if b.kubeletImage == "" {
		b.kubeletStart = b.id
	} else if b.kubeletImage != image || b.kubeletSecrets != secrets {
		b.restartKubelet()
	}
	b.kubeletImage, b.kubeletSecrets = image, secrets
	if b.ControlPlane {
		b.configureControlPlane()
	}
	b.noteVersions()
}

func (b *boot) restartKubelet() {
	b.kubeletStart, b.kubeletBack = rand.Text(), time.Now().Add(restartTime)
	b.after(restartTime, func() {})
}

func flags(args map[string][]string) []string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(args)) {
		for _, value := range args[name] {
			list = append(list, "--"+name+"="+value)
		}
	}
	return list
}

func (b *boot) noteVersions() {
	versions := map[string]string{"talos": b.system.Version.String()}
	for _, component := range b.config.Components() {
		if version, err := release.OfImage(b.image(component)); err == nil {
			versions[component] = version.String()
		}
	}
	if !maps.Equal(versions, b.versions) {
		b.versions = versions
		if b.disk.empty {
			return // an ISO only installs, and runs no Kubernetes
		}
		b.world.Record(journal.Entry{Node: b.Name, Action: journal.Versions, Details: versions})
	}
}

func (b *boot) kubeletCondition() condition {
	switch {
	case !b.started, b.stopping, time.Now().Before(b.kubeletBack):
		return finished
	case b.afflictions.Has(fault.KubeletDown), !b.works(b.kubeletImage):
		return failed("Failed to run: task exited with code 1")
	}
	return healthy
}

func (b *boot) kubeletState() kubelet.State {
	switch {
	case b.stopping:
		return kubelet.Stopped
	case !b.started, !b.cutOffSince.IsZero():
		return kubelet.Vanished
	case time.Now().Before(b.kubeletBack):
		return kubelet.Silent
	case !b.kubeletCondition().healthy, b.world.founder != nil && !b.config.KubernetesCAs().Has(b.world.founder.Cluster().IssuingCA().Crt):
		return kubelet.Unreachable
	case b.afflictions.Has(fault.NeverReady), b.afflictions.Has(fault.LateFallback), b.harms(fault.ConfigBreaksNode):
		return kubelet.NotReady
	}
	return kubelet.Running
}

func (b *boot) kubeletSpec() kubelet.Spec {
	spec := kubelet.Spec{
		State: b.kubeletState(), Start: b.kubeletStart, Capacity: b.Capacity, StaticPods: b.staticPods, APIServerBack: b.apiServerBack,
		NeedsCNI:    b.world.Plan.Blank && b.world.founder != nil && b.world.founder.Cluster().Network().CNI().Name() == constants.NoneCNI,
		PodsUnready: b.afflictions.Has(fault.PodsUnready),
		Cordon:      slices.Contains([]runtime.MachineStage{runtime.MachineStageUpgrading, runtime.MachineStageResetting, runtime.MachineStageShuttingDown}, b.stage),
		Labels:      map[string]string{corev1.LabelHostname: b.nodename, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64"},
		Annotations: b.config.Machine().NodeAnnotations(),
		Info: corev1.NodeSystemInfo{
			MachineID: fmt.Sprintf("%.16x", sha256.Sum256([]byte(b.disk.identity))), SystemUUID: b.uuid, BootID: b.id, OperatingSystem: "linux", Architecture: "amd64",
			OSImage: "Talos (" + b.system.Version.String() + ")", KernelVersion: b.system.Version.Defaults().Kernel,
			KubeletVersion: b.versions[nodeconfig.Kubelet], ContainerRuntimeVersion: "containerd://2.0.0",
		},
	}
	for _, address := range b.addresses() {
		spec.Addresses = append(spec.Addresses, corev1.NodeAddress{Type: corev1.NodeInternalIP, Address: address.String()})
	}
	spec.Addresses = append(spec.Addresses, corev1.NodeAddress{Type: corev1.NodeHostName, Address: b.nodename})
	if b.Zone != "" {
		spec.Labels[corev1.LabelTopologyZone] = b.Zone
	}
	maps.Copy(spec.Labels, b.Labels)
	maps.Copy(spec.Labels, b.config.Machine().NodeLabels())
	taints := b.config.Machine().NodeTaints()
	for _, key := range slices.Sorted(maps.Keys(taints)) {
		value, effect, hasValue := strings.Cut(taints[key], ":")
		if !hasValue {
			value, effect = "", value
		}
		spec.Taints = append(spec.Taints, corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)})
	}
	if b.ControlPlane {
		spec.Labels[constants.LabelNodeRoleControlPlane] = ""
		if !b.config.Cluster().ScheduleOnControlPlanes() {
			spec.Taints = append(spec.Taints, corev1.Taint{Key: constants.LabelNodeRoleControlPlane, Effect: corev1.TaintEffectNoSchedule})
		}
	}
	return spec
}

// publishKubernetes shows what Kubernetes says about the node.
func (b *boot) publishKubernetes() {
	var resources []resource.Resource
	if node := b.world.Kubelets.Node(b.nodename); node != nil && b.registers && b.inCluster() {
		status := k8s.NewNodeStatus(k8s.NamespaceName, b.nodename)
		*status.TypedSpec() = k8s.NodeStatusSpec{
			Nodename: b.nodename, NodeReady: kubelet.NodeReady(node), Unschedulable: node.Spec.Unschedulable,
			Labels: node.Labels, Annotations: node.Annotations,
		}
		resources = append(resources, status)
	}
	for _, pod := range b.staticPods {
		name := path.Join(pod.Namespace, pod.Name)
		if reported := b.staticPodStatus(pod); reported != nil {
			status := k8s.NewStaticPodStatus(k8s.NamespaceName, name)
			status.TypedSpec().PodStatus = asMap(reported)
			resources = append(resources, status)
		}
	}
	b.store.Publish("kubernetes", resources...)
}

// staticPodStatus is what the kubelet says of a static pod, or nil. Without a Node there is no mirror pod to ask.
func (b *boot) staticPodStatus(pod *corev1.Pod) *corev1.PodStatus {
	if b.registers {
		if mirror := b.world.Kubelets.Pod(path.Join(pod.Namespace, pod.Name)); mirror != nil {
			return &mirror.Status
		}
		return nil
	}
	container, ready := pod.Spec.Containers[0], corev1.ConditionFalse
	if b.staticPodServes(pod) {
		ready = corev1.ConditionTrue
	}
	return &corev1.PodStatus{
		Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: ready}},
		ContainerStatuses: []corev1.ContainerStatus{{Name: container.Name, Image: container.Image, Ready: ready == corev1.ConditionTrue}},
	}
}

func (b *boot) staticPodServes(pod *corev1.Pod) bool {
	if b.registers {
		return kubelet.Serving(pod, b.world.Kubelets.Pod(path.Join(pod.Namespace, pod.Name)), b.id)
	}
	return b.kubeletCondition().healthy && b.works(pod.Spec.Containers[0].Image) && b.runsAPIServer()
}

// portModes says how the node's two APIs would answer if no fault were in their way.
func (b *boot) portModes() (talos, kubernetes door.Mode) {
	switch {
	case !b.cutOffSince.IsZero() && time.Since(b.cutOffSince) >= cutOffDelay:
		return door.Silent, door.Silent
	case !b.servesTalosAPI():
		return door.Refused, door.Refused
	case !b.runsAPIServer():
		return door.Open, door.Refused
	}
	return door.Open, door.Open
}

func (b *boot) runsAPIServer() bool {
	return b.etcd != nil && b.inCluster() && !b.stopping && time.Now().After(b.apiServerBack) && b.works(b.image(nodeconfig.APIServer))
}
