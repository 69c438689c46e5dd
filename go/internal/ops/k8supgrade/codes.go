package k8supgrade

import "daytwo.talos/internal/base/finding"

// Codes of a Kubernetes upgrade.
var (
	VersionSkew      = finding.Define("version_skew", "A kubelet that is left out would be too far from the API server's version.")
	RemovedAPI       = finding.Define("removed_api", "Objects exist of an API that a Kubernetes version on the way removes.")
	DeprecatedAPI    = finding.Define("deprecated_api", "A client has lately used an API that a Kubernetes version on the way removes.")
	ChecksIncomplete = finding.Define("checks_incomplete", "The search for removed APIs could not be made in full.")
	ImageUnversioned = finding.Define("image_unversioned", "A Kubernetes image's tag names no version, so the next one cannot be derived.")
	DigestDropped    = finding.Define("digest_dropped", "A Kubernetes image is pinned by digest, and the new one will be named by its tag alone.")
	ComponentStuck   = finding.Define("component_not_upgraded", "A Kubernetes component did not come up Ready on its new version in time.")
	RolloutStalls    = finding.Define("rollout_not_awaited", "A node that was left out is down, which can stall a DaemonSet's rollout, so that is not waited for.")
)
