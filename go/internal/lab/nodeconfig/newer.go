package nodeconfig

import (
	"encoding/base64"
	"fmt"
	"slices"

	"daytwo.talos/internal/lab/release"
)

// move is a setting that Talos 1.14 took out of the v1alpha1 document.
type move struct {
	kind, field, old string
	// pem marks a value that was base64 in v1alpha1 and is plain text now.
	pem bool
}

// convert rewrites a value for the other form. recode is the direction in which a PEM goes.
func (m move) convert(value any, recode func(string) string) any {
	if text, ok := value.(string); ok && m.pem {
		return recode(text)
	}
	if flag, ok := value.(bool); ok && m.field == "enabled" {
		return !flag
	}
	return value
}

func toBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func fromBase64(text string) string {
	plain, _ := base64.StdEncoding.DecodeString(text) // machinery has just encoded it
	return string(plain)
}

var moves = []move{
	{kind: "DiscoveryIdentityConfig", field: "clusterID", old: "cluster.id"},
	{kind: "DiscoveryIdentityConfig", field: "clusterSecret", old: "cluster.secret"},
	{kind: "UnattendedInstallConfig", field: "installer.image", old: "machine.install.image"},
	{kind: "KubeClusterConfig", field: "clusterName", old: "cluster.clusterName"},
	{kind: "KubeClusterConfig", field: "endpoint", old: "cluster.controlPlane.endpoint"},
	{kind: "KubeNodeConfig", field: "labels", old: "machine.nodeLabels"},
	{kind: "KubeNodeConfig", field: "annotations", old: "machine.nodeAnnotations"},
	{kind: "KubeNodeConfig", field: "taints", old: "machine.nodeTaints"},
	{kind: "KubeNodeConfig", field: "skipNodeRegistration", old: "machine.kubelet.skipNodeRegistration"},
	{kind: "KubeNodeConfig", field: "registerWithFQDN", old: "machine.kubelet.registerWithFQDN"},
	{kind: "KubeletConfig", field: "image", old: "machine.kubelet.image"},
	{kind: "KubeletConfig", field: "extraArgs", old: "machine.kubelet.extraArgs"},
	{kind: "KubeletConfig", field: "config", old: "machine.kubelet.extraConfig"},
	{kind: "KubeNetworkConfig", field: "dnsDomain", old: "cluster.network.dnsDomain"},
	{kind: "KubeNetworkConfig", field: "podSubnets", old: "cluster.network.podSubnets"},
	{kind: "KubeNetworkConfig", field: "serviceSubnets", old: "cluster.network.serviceSubnets"},
	{kind: "KubeAPIServerCAConfig", field: "issuingCA.cert", old: "cluster.ca.crt", pem: true},
	{kind: "KubeAPIServerCAConfig", field: "issuingCA.key", old: "cluster.ca.key", pem: true},
	{kind: "KubePrismConfig", field: "port", old: "machine.features.kubePrism.port"},
	{kind: "KubeAggregatorCAConfig", field: "issuingCA.cert", old: "cluster.aggregatorCA.crt", pem: true},
	{kind: "KubeAggregatorCAConfig", field: "issuingCA.key", old: "cluster.aggregatorCA.key", pem: true},
	{kind: "KubeServiceAccountConfig", field: "issuer.privateKey", old: "cluster.serviceAccount.key", pem: true},
	{kind: "KubeAPIServerConfig", field: "image", old: "cluster.apiServer.image"},
	{kind: "KubeAPIServerConfig", field: "extraArgs", old: "cluster.apiServer.extraArgs"},
	{kind: "KubeAPIServerConfig", field: "certExtraSANs", old: "cluster.apiServer.certSANs"},
	{kind: "KubeControllerManagerConfig", field: "image", old: "cluster.controllerManager.image"},
	{kind: "KubeControllerManagerConfig", field: "extraArgs", old: "cluster.controllerManager.extraArgs"},
	{kind: "KubeSchedulerConfig", field: "image", old: "cluster.scheduler.image"},
	{kind: "KubeSchedulerConfig", field: "extraArgs", old: "cluster.scheduler.extraArgs"},
	{kind: "KubeProxyConfig", field: "image", old: "cluster.proxy.image"},
	{kind: "KubeProxyConfig", field: "enabled", old: "cluster.proxy.disabled"},
	{kind: "KubeCoreDNSConfig", field: "image", old: "cluster.coreDNS.image"},
	{kind: "KubeCoreDNSConfig", field: "enabled", old: "cluster.coreDNS.disabled"},
}

// replaced names the part of v1alpha1 that may not stand beside a document of each kind.
var replaced = map[string]struct{ what, path string }{
	"KubeletConfig":               {"kubelet config", "machine.kubelet"},
	"KubeAPIServerConfig":         {"kube-apiserver config", "cluster.apiServer"},
	"KubeControllerManagerConfig": {"kube-controller-manager config", "cluster.controllerManager"},
	"KubeSchedulerConfig":         {"kube-scheduler config", "cluster.scheduler"},
	"KubeProxyConfig":             {"kube-proxy config", "cluster.proxy"},
	"KubeCoreDNSConfig":           {"CoreDNS config", "cluster.coreDNS"},
	"KubeAPIServerCAConfig":       {"kube-apiserver CA", "cluster.ca"},
	"KubeAggregatorCAConfig":      {"kube-apiserver aggregator CA", "cluster.aggregatorCA"},
	"KubeServiceAccountConfig":    {"service account", "cluster.serviceAccount"},
	"KubeNodeConfig":              {"node labels config", "machine.nodeLabels"},
}

// newerFields are those that 1.14 added to documents that machinery knows.
var newerFields = map[string]string{
	"ResolverConfig": "hostDNS",
	"VolumeConfig":   "mount",
}

// fold rewrites a config of 1.14 or later into one that machinery can load, keeping what the lab acts on.
func fold(docs documents) (documents, error) {
	var folded documents
	seen := map[string]bool{}
	for _, doc := range docs {
		id := doc.kind() + "/" + doc.name()
		if seen[id] {
			return nil, fmt.Errorf("duplicate document v1alpha1/%s is not allowed (line %d)", id, doc.line)
		}
		seen[id] = true
		if old, ok := replaced[doc.kind()]; ok && docs.find("").get(old.path) != nil {
			return nil, fmt.Errorf("%s is already set in v1alpha1 config (.%s)", old.what, old.path)
		}
		if field, ok := newerFields[doc.kind()]; ok {
			doc = doc.with(field, nil)
		}
		switch {
		case doc.kind() == "":
			folded = append(folded, foldInto(doc, docs))
		case release.KindSince(doc.kind()) <= machineryMinor:
			folded = append(folded, doc)
		}
	}
	return folded, nil
}

func foldInto(main *document, docs documents) *document {
	for _, m := range moves {
		if value := docs.find(m.kind).get(m.field); value != nil {
			main = main.with(m.old, m.convert(value, toBase64))
		}
	}
	for _, doc := range docs {
		if doc.kind() == "KubeInlineManifestConfig" {
			inline, _ := main.get("cluster.inlineManifests").([]any)
			main = main.with("cluster.inlineManifests", append(slices.Clone(inline), map[string]any{"name": doc.name(), "contents": doc.text("manifest")}))
		}
	}
	main = foldAuthorities(main, docs.find("KubeAPIServerCAConfig"))
	if docs.find("DiscoveryServiceConfig") != nil {
		main = main.with("cluster.discovery", map[string]any{"enabled": true, "registries": map[string]any{"kubernetes": map[string]any{"disabled": true}}})
	}
	// Without its document there is no Flannel.
	if docs.find("KubeNetworkConfig") != nil && docs.find("KubeFlannelCNIConfig") == nil && main.text("machine.type") != "worker" {
		main = main.with("cluster.network.cni", map[string]any{"name": "none"})
	}
	if docs.find("KubeNodeConfig") != nil {
		// That document lists the control plane's taint itself.
		main = main.with("cluster.allowSchedulingOnControlPlanes", true)
	}
	return main
}

// foldAuthorities takes the first of a worker's accepted CAs for the issuing one, which that document does not name.
func foldAuthorities(main, ca *document) *document {
	listed, _ := ca.get("acceptedCAs").([]any)
	var accepted []any
	for _, entry := range listed {
		text, _ := entry.(string)
		if main.get("cluster.ca.crt") == nil {
			main = main.with("cluster.ca", map[string]any{"crt": toBase64(text), "key": ""})
		} else {
			accepted = append(accepted, map[string]any{"crt": toBase64(text)})
		}
	}
	if accepted != nil {
		main = main.with("cluster.acceptedCAs", accepted)
	}
	return main
}
