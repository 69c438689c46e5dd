package removal

import "daytwo.talos/internal/base/finding"

// Codes of a removal.
var (
	Absent       = finding.Define("node_absent", "The cluster has no such node, so there is nothing to remove.")
	NotWiped     = finding.Define("not_wiped", "The machine cannot be reached, so it keeps its data and credentials, and would join again if it came back.")
	DrainFailed  = finding.Define("drain_failed", "A node that is not Ready could not be drained, and the removal goes on.")
	EndpointGoes = finding.Define("endpoint_removed", "The kubeconfig points at the very node that is being taken out.")
)
