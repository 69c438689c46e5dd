package generate

import (
	"encoding/base64"
	"strings"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/config/document"
)

type roles int

const (
	bothRoles roles = iota
	controlPlaneOnly
	workerOnly
)

// splitDocuments are the documents that Talos 1.14 generates beside the main one. In their fields, "=path" is
// the value that 1.13 has at that path of the main document, and "pem=path" is that value out of its base64.
var splitDocuments = []struct {
	roles        roles
	kind, fields string
}{
	{bothRoles, "DiscoveryServiceConfig", `{name: default, endpoint: "https://discovery.talos.dev/"}`},
	{bothRoles, "DiscoveryIdentityConfig", `{clusterID: =cluster.id, clusterSecret: =cluster.secret}`},
	{bothRoles, "ResolverConfig", `{hostDNS: =machine.features.hostDNS}`},
	{bothRoles, "VolumeConfig", `{name: EPHEMERAL, mount: {secure: true}}`},
	{bothRoles, "FilesystemTrimConfig", `{interval: 168h0m0s}`},
	{bothRoles, "SecurityProfileConfig", `{workloadIsolation: true}`},
	{bothRoles, hostnameKind, `{auto: stable}`},
	{bothRoles, "KubeClusterConfig", `{clusterName: =cluster.clusterName, endpoint: =cluster.controlPlane.endpoint}`},
	{controlPlaneOnly, nodeKind, `{nodeIP: {},
		labels: {node-role.kubernetes.io/control-plane: "", node.kubernetes.io/exclude-from-external-load-balancers: ""},
		taints: {node-role.kubernetes.io/control-plane: NoSchedule}}`},
	{workerOnly, nodeKind, `{nodeIP: {}}`},
	{bothRoles, "KubeletConfig", `{image: =machine.kubelet.image, config: {}, defaultRuntimeSeccompProfileEnabled: true}`},
	{bothRoles, "KubeNetworkConfig", `{dnsDomain: =cluster.network.dnsDomain, podSubnets: =cluster.network.podSubnets, serviceSubnets: =cluster.network.serviceSubnets}`},
	{controlPlaneOnly, "KubeAPIServerCAConfig", `{issuingCA: {cert: pem=cluster.ca.crt, key: pem=cluster.ca.key}}`},
	{workerOnly, "KubeAPIServerCAConfig", `{acceptedCAs: [pem=cluster.ca.crt]}`},
	{bothRoles, "KubePrismConfig", `{port: =machine.features.kubePrism.port}`},
	{controlPlaneOnly, "KubeAggregatorCAConfig", `{issuingCA: {cert: pem=cluster.aggregatorCA.crt, key: pem=cluster.aggregatorCA.key}}`},
	{controlPlaneOnly, "KubeAdmissionControlConfig", `{name: PodSecurity, configuration: =cluster.apiServer.admissionControl.0.configuration}`},
	{controlPlaneOnly, "KubeAuditPolicyConfig", `{configuration: =cluster.apiServer.auditPolicy}`},
	{controlPlaneOnly, "KubeAuthenticationConfig", `{configuration: {anonymous: {conditions: [{path: /livez}, {path: /readyz}, {path: /healthz}], enabled: true}, jwt: []}}`},
	{controlPlaneOnly, "KubeAuthorizerConfig", `{name: node, type: Node}`},
	{controlPlaneOnly, "KubeAuthorizerConfig", `{name: rbac, type: RBAC}`},
	{controlPlaneOnly, encryptionKind, `{config: {resources: [{providers: [], resources: [secrets]}]}}`},
	{controlPlaneOnly, "KubeServiceAccountConfig", `{issuer: {privateKey: pem=cluster.serviceAccount.key, issuerURL: =cluster.controlPlane.endpoint}}`},
	{controlPlaneOnly, "KubeAPIServerConfig", `{image: =cluster.apiServer.image}`},
	{controlPlaneOnly, "KubeControllerManagerConfig", `{image: =cluster.controllerManager.image}`},
	{controlPlaneOnly, "KubeSchedulerConfig", `{image: =cluster.scheduler.image, config: {}}`},
	{controlPlaneOnly, "KubeProxyConfig", `{image: =cluster.proxy.image, config: {}}`},
	{controlPlaneOnly, "KubeFlannelCNIConfig", `{backendType: vxlan, backendPort: 4789}`},
	{controlPlaneOnly, "KubeCoreDNSConfig", `{enabled: true}`},
}

const encryptionKind = "KubeEtcdEncryptionConfig"

// keptInMain is all that stays in the main document.
var keptInMain = []string{
	"version", "debug", "persist", "machine.type", "machine.token", "machine.ca", "machine.certSANs", "machine.features.diskQuotaSupport", "cluster.token", "cluster.etcd",
}

// split rewrites the main document that Talos 1.13 generates as the documents that 1.14 does.
func split(main *yaml.Node, controlPlane bool) []*yaml.Node {
	roots := []*yaml.Node{document.Mapping()}

	for _, path := range keptInMain {
		if value := valueAt(main, path); value != nil {
			put(roots[0], path, value)
		}
	}

	for _, each := range splitDocuments {
		if each.roles != bothRoles && controlPlane != (each.roles == controlPlaneOnly) {
			continue
		}

		root := newDocument(each.kind)
		root.Content = append(root.Content, filled(each.fields, main).Content...)

		// A cluster may do without discovery, and without encryption.
		if each.kind == encryptionKind && !addProviders(root, main) || strings.HasPrefix(each.kind, "Discovery") && document.Scalar(main, "cluster", "id") == "" {
			continue
		}

		roots = append(roots, root)
	}

	return roots
}

// addProviders gives the keys the names that older Talos gave them, which are stored with each Secret.
func addProviders(root, main *yaml.Node) bool {
	providers := valueAt(root, "config.resources.0.providers")

	for _, key := range [][2]string{{"secretbox", "key2"}, {"aescbc", "key1"}} {
		if field := key[0] + "EncryptionSecret"; document.Scalar(main, "cluster", field) != "" {
			providers.Content = append(providers.Content, filled("{"+key[0]+": {keys: [{name: "+key[1]+", secret: =cluster."+field+"}]}}", main))
		}
	}

	return len(providers.Content) > 0
}

// valueAt follows a dotted path, in which 0 is the first item of a list.
func valueAt(node *yaml.Node, path string) *yaml.Node {
	for key := range strings.SplitSeq(path, ".") {
		if key == "0" {
			node = node.Content[0]
		} else {
			node = document.Child(node, key)
		}
	}

	return node
}

func filled(fields string, main *yaml.Node) *yaml.Node {
	roots, err := document.Source{Data: []byte(strings.ReplaceAll(fields, "\t", " "))}.Parse()
	if err != nil {
		panic(err) // The text is ours.
	}

	return fill(roots[0], main)
}

func fill(node, main *yaml.Node) *yaml.Node {
	switch encoding, path, refers := strings.Cut(node.Value, "="); {
	case refers && encoding == "pem":
		decoded, _ := base64.StdEncoding.DecodeString(valueAt(main, path).Value) // Machinery has just encoded it.

		return document.Text(string(decoded))
	case refers && valueAt(main, path) == nil:
		return document.Text("")
	case refers:
		return document.Clone(valueAt(main, path))
	}

	for i, child := range node.Content {
		node.Content[i] = fill(child, main)
	}

	return node
}
