package manifest

import (
	_ "embed"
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
