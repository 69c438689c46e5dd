package machine

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cosi-project/runtime/pkg/resource"
	"github.com/siderolabs/talos/pkg/machinery/config/machine"
	"github.com/siderolabs/talos/pkg/machinery/extensions"
	"github.com/siderolabs/talos/pkg/machinery/resources/cluster"
	"github.com/siderolabs/talos/pkg/machinery/resources/config"
	"github.com/siderolabs/talos/pkg/machinery/resources/hardware"
	"github.com/siderolabs/talos/pkg/machinery/resources/k8s"
	"github.com/siderolabs/talos/pkg/machinery/resources/network"
	"github.com/siderolabs/talos/pkg/machinery/resources/runtime"

	"daytwo.talos/internal/lab/cosi"
)

// The resources that say what a node is. Everything in this file needs the lock.

func (b *boot) publishHardware() {
	platform := runtime.NewPlatformMetadataSpec(runtime.NamespaceName, runtime.PlatformMetadataID)
	*platform.TypedSpec() = runtime.PlatformMetadataSpec{Platform: b.Image.Platform, Hostname: b.platformHostname(), Zone: b.Zone}
	security := runtime.NewSecurityStateSpec(runtime.NamespaceName)
	*security.TypedSpec() = runtime.SecurityStateSpec{SecureBoot: b.Image.SecureBoot, BootedWithUKI: b.Image.SecureBoot && b.system.Version.Minor >= 11}
	system := hardware.NewSystemInformation(hardware.SystemInformationID)
	*system.TypedSpec() = hardware.SystemInformationSpec{Manufacturer: "talos-lab", UUID: b.uuid, SerialNumber: b.uuid[:8]}
	resources := []resource.Resource{platform, security, system}
	if b.system.Version.Minor >= 10 {
		version := runtime.NewVersion()
		version.TypedSpec().Version = b.system.Version.String()
		resources = append(resources, version)
	}
	prefixes := b.prefixes()
	for _, id := range []resource.ID{network.NodeAddressDefaultID, network.NodeAddressCurrentID, network.NodeAddressRoutedID, network.NodeAddressAccumulativeID} {
		addresses := network.NewNodeAddress(network.NamespaceName, id)
		addresses.TypedSpec().Addresses = prefixes
		if id == network.NodeAddressDefaultID {
			addresses.TypedSpec().Addresses = prefixes[:1]
		}
		resources = append(resources, addresses)
	}
	if b.system.Version.Minor >= 14 {
		resources = append(resources, cosi.NewBootID(b.id))
	}
	b.store.Publish("hardware", resources...)
	b.publishDisks()
	b.publishLinks()
	b.publishExtensions()
}

func (b *boot) publishHostname() {
	hostname := network.NewHostnameStatus(network.NamespaceName, network.HostnameID)
	*hostname.TypedSpec() = network.HostnameStatusSpec{Hostname: b.hostname, Domainname: b.domain}
	b.store.Publish("hostname", hostname)
}

func (b *boot) publishExtensions() {
	if b.system.Schematic == "" {
		return
	}
	factory := "https://" + b.Factory + "/"
	var layers []extensions.Metadata
	names, text := b.world.Images.Contents(b.system)
	if b.system.Registry == b.world.Images.Address {
		factory = "http://" + b.system.Registry + "/"
	}
	for _, name := range names {
		layers = append(layers, extensions.Metadata{Name: name, Version: b.system.Version.String(), Author: "Sidero Labs"})
	}
	layers = append(layers, extensions.Metadata{Name: "schematic", Version: b.system.Schematic, Author: "Image Factory (" + factory + ")", ExtraInfo: text})
	var resources []resource.Resource
	for i, layer := range layers {
		extension := runtime.NewExtensionStatus(runtime.NamespaceName, strconv.Itoa(i))
		*extension.TypedSpec() = extensions.Layer{Image: strconv.Itoa(i) + ".sqsh", Metadata: layer}
		resources = append(resources, extension)
	}
	if b.system.Version.Minor >= 14 {
		resources = append(resources, cosi.NewSchematic(cosi.SchematicSpec{SchematicID: b.system.Schematic, Flavor: "Image Factory", APIURL: factory}))
	}
	b.store.Publish("extensions", resources...)
}

func (m *Machine) machineType() machine.Type {
	if m.ControlPlane {
		return machine.TypeControlPlane
	}
	return machine.TypeWorker
}

func (b *boot) publishIdentity() {
	kind := config.NewMachineType()
	kind.SetMachineType(b.machineType())
	name := k8s.NewNodename(k8s.NamespaceName, k8s.NodenameID)
	*name.TypedSpec() = k8s.NodenameSpec{Nodename: b.nodename, HostnameVersion: "1", SkipNodeRegistration: !b.registers}
	identity := cluster.NewIdentity(cluster.NamespaceName, cluster.LocalIdentity)
	identity.TypedSpec().NodeID = b.disk.identity
	info := cluster.NewInfo()
	*info.TypedSpec() = cluster.InfoSpec{ClusterID: b.config.Cluster().ID(), ClusterName: b.config.Cluster().Name()}
	b.store.Publish("identity", kind, name, identity, info)
}

// announce tells the discovery service that a machine has come, gone for good, or changed.
func (w *World) announce() {
	w.discovered++
	for _, m := range w.machines {
		if m.boot != nil && m.boot.config != nil {
			m.boot.publishDiscovery()
		}
	}
}

// publishDiscovery lists machines that are off too: the service forgets a node only when it is reset.
func (b *boot) publishDiscovery() {
	if b.discovered == b.world.discovered {
		return
	}
	b.discovered = b.world.discovered
	var members []resource.Resource
	for _, m := range b.world.machines {
		if m.disk.identity == "" || m.disk.clusterID != b.disk.clusterID || !b.config.Cluster().Discovery().Enabled() {
			continue
		}
		member := cluster.NewMember(cluster.NamespaceName, m.nodename)
		*member.TypedSpec() = cluster.MemberSpec{
			NodeID: m.disk.identity, Addresses: m.addresses(), Hostname: strings.TrimSuffix(m.hostname+"."+m.domain, "."), MachineType: m.machineType(),
			OperatingSystem: "Talos (" + m.versions["talos"] + ")",
		}
		if m.ControlPlane {
			member.TypedSpec().ControlPlane = &cluster.ControlPlane{APIServerPort: kubernetesPort}
		}
		// Of two machines with one name, one is listed.
		members = append(slices.DeleteFunc(members, func(r resource.Resource) bool { return r.Metadata().ID() == m.nodename }), member)
	}
	b.store.Publish("discovery", members...)
}
