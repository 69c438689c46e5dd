package manifest

import (
	_ "embed"
	"fmt"
	"strings"

	"daytwo.talos/internal/lab/nodeconfig"
	"daytwo.talos/internal/lab/release"
)

var (
	//go:embed kube-proxy.yaml
	kubeProxy string
	//go:embed coredns.yaml
	coreDNS string
	//go:embed coredns-service.yaml
	coreDNSService string
	//go:embed flannel.yaml
	flannel string
)

// Bootstrap renders the manifests of a control plane node, by the IDs that Talos gives them.
func Bootstrap(cfg *nodeconfig.Config, node release.Version) map[string]string {
	manifests := map[string]string{}
	cluster := cfg.Cluster()
	manifests["00-kubelet-bootstrapping-token"] = fmt.Sprintf(bootstrapToken, cluster.Token().ID(), cluster.Token().Secret())
	if cluster.Proxy().Enabled() {
		manifests["10-kube-proxy"] = strings.ReplaceAll(kubeProxy, "$IMAGE", cfg.Image(nodeconfig.Proxy, node))
	}
	if cluster.CoreDNS().Enabled() {
		manifests["11-core-dns"] = strings.ReplaceAll(coreDNS, "$IMAGE", cfg.Image(nodeconfig.CoreDNS, node))
		manifests["11-core-dns-svc"] = coreDNSService
	}
	if cluster.Network().CNI().Name() == "flannel" {
		manifests["05-flannel"] = strings.ReplaceAll(flannel, "$IMAGE", "ghcr.io/siderolabs/flannel:"+node.Defaults().Flannel)
	}
	for _, inline := range cluster.InlineManifests() {
		manifests["99-"+inline.Name()] = inline.Contents()
	}
	return manifests
}

const bootstrapToken = `apiVersion: v1
kind: Secret
metadata: {name: bootstrap-token-%[1]s, namespace: kube-system}
type: bootstrap.kubernetes.io/token
stringData: {token-id: %[1]q, token-secret: %[2]q, usage-bootstrap-authentication: "true", auth-extra-groups: "system:bootstrappers:nodes"}
`
