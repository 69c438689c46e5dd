package version

import "daytwo.talos/internal/base/finding"

// Codes that Talos and Kubernetes upgrades share.
var (
	Downgrade          = finding.Define("downgrade", "The wanted version is older than the running one.")
	KubernetesUnpinned = finding.Define("kubernetes_unpinned", "The machine config names no kubelet image, so a Talos upgrade moves Kubernetes too.")
)
