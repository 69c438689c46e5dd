package nodeconfig

import (
	"fmt"
	"maps"
	"slices"
)

type object = map[string]any

// unfold rewrites a generated config into the form that Talos 1.14 generates. A document that it has already is kept.
func unfold(docs documents) documents {
	original := docs.find("")
	controlPlane := original.text("machine.type") != "worker"
	main, added := original, everyNode(original)
	if controlPlane {
		main, added = withControlPlaneRole(main), append(added, controlPlaneOnly(original)...)
	} else {
		added = append(added, newDocument("KubeAPIServerCAConfig").with("acceptedCAs", []any{fromBase64(main.text("cluster.ca.crt"))}))
		main = main.with("cluster.ca", nil)
	}
	for _, m := range moves {
		value := main.get(m.old)
		if value == nil || value == "" {
			continue
		}
		if added.find(m.kind) == nil {
			added = append(added, newDocument(m.kind))
		}
		*added.find(m.kind) = *added.find(m.kind).with(m.field, m.convert(value, fromBase64))
		main = main.with(m.old, nil)
	}
	for _, old := range replaced {
		main = main.with(old.path, nil)
	}
	for _, path := range []string{
		"machine.install", "machine.features.kubePrism", "machine.features.hostDNS", "cluster.controlPlane", "cluster.allowSchedulingOnControlPlanes",
		"cluster.discovery", "cluster.secretboxEncryptionSecret", "cluster.network.cni",
	} {
		main = main.with(path, nil)
	}
	if network, _ := main.get("cluster.network").(object); len(network) == 0 {
		main = main.with("cluster.network", nil)
	}
	others := slices.DeleteFunc(slices.Clone(docs), func(doc *document) bool { return doc.kind() == "" })
	added = slices.DeleteFunc(added, func(doc *document) bool {
		return slices.ContainsFunc(others, func(other *document) bool { return other.kind() == doc.kind() && other.name() == doc.name() })
	})
	return slices.Concat(documents{main}, others, added)
}

// withControlPlaneRole states the label and the taint that earlier versions add by themselves.
func withControlPlaneRole(main *document) *document {
	const role = "node-role.kubernetes.io/control-plane"
	add := func(path, value string) {
		own, _ := main.get(path).(object)
		all := object{role: value}
		maps.Copy(all, own)
		main = main.with(path, all)
	}
	add("machine.nodeLabels", "")
	if main.get("cluster.allowSchedulingOnControlPlanes") != true {
		add("machine.nodeTaints", "NoSchedule")
	}
	return main
}

func everyNode(main *document) documents {
	added := documents{
		newDocument("ResolverConfig").with("hostDNS", main.get("machine.features.hostDNS")),
		newDocument("VolumeConfig").with("name", "EPHEMERAL").with("mount.secure", true),
		newDocument("FilesystemTrimConfig").with("interval", "168h0m0s"),
		newDocument("SecurityProfileConfig").with("workloadIsolation", true),
		newDocument("UnattendedInstallConfig").with("provisioning.wipe", false).
			with("provisioning.diskSelector.match", fmt.Sprintf("disk.dev_path == %q", main.text("machine.install.disk"))),
		newDocument("KubeNodeConfig").with("nodeIP", object{}),
		newDocument("KubeletConfig").with("config", object{}).with("defaultRuntimeSeccompProfileEnabled", true),
	}
	if main.get("cluster.discovery.enabled") == true {
		added = append(added, newDocument("DiscoveryServiceConfig").with("name", "default").with("endpoint", "https://discovery.talos.dev/"))
	}
	return added
}

func controlPlaneOnly(main *document) documents {
	probes := []any{object{"path": "/livez"}, object{"path": "/readyz"}, object{"path": "/healthz"}}
	added := documents{
		newDocument("KubeAuditPolicyConfig").with("configuration", main.get("cluster.apiServer.auditPolicy")),
		newDocument("KubeAuthenticationConfig").with("configuration", object{"anonymous": object{"conditions": probes, "enabled": true}, "jwt": []any{}}),
		newDocument("KubeAuthorizerConfig").with("name", "node").with("type", "Node"),
		newDocument("KubeAuthorizerConfig").with("name", "rbac").with("type", "RBAC"),
		newDocument("KubeServiceAccountConfig").with("issuer.issuerURL", main.text("cluster.controlPlane.endpoint")),
		newDocument("KubeSchedulerConfig").with("config", object{}),
		newDocument("KubeProxyConfig").with("config", object{}),
		newDocument("KubeCoreDNSConfig").with("enabled", true),
	}
	plugins, _ := main.get("cluster.apiServer.admissionControl").([]any)
	for _, entry := range plugins {
		plugin, _ := entry.(object)
		added = append(added, newDocument("KubeAdmissionControlConfig").with("name", plugin["name"]).with("configuration", plugin["configuration"]))
	}
	if secret := main.get("cluster.secretboxEncryptionSecret"); secret != nil {
		provider := object{"secretbox": object{"keys": []any{object{"name": "key2", "secret": secret}}}}
		added = append(added, newDocument("KubeEtcdEncryptionConfig").with("config.resources", []any{object{"resources": []any{"secrets"}, "providers": []any{provider}}}))
	}
	if name := main.text("cluster.network.cni.name"); name == "" || name == "flannel" {
		added = append(added, newDocument("KubeFlannelCNIConfig").with("backendType", "vxlan").with("backendPort", 4789))
	}
	return added
}
