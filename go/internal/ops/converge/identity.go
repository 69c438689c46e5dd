package converge

import (
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/config/identity"
)

// AsIdentityChanges gives one code, and a blocker, to every way in which a folder can differ from its cluster in who it is.
// A config that is given by hand gets finer codes, some of them warnings, since there such a change is more often meant.
func AsIdentityChanges(findings []finding.Finding) []finding.Finding {
	strict := make([]finding.Finding, len(findings))

	for i, found := range findings {
		switch {
		case found.Code == identity.Foreign:
			found.Final, found.Remedy = true, "Use this cluster's secrets.yaml. The module talos_secrets recovers it from a control plane node."
		case found.Code == identity.Renamed:
			found.Final, found.Remedy = true, "Keep the name: one that comes from DHCP needs hostname: auto. To rename a node, remove it and add it anew."
		case found.Code == identity.EndpointChange:
			found.Object, found.Remedy = "endpoint", "If the move is planned, accept: [identity_change:endpoint]."
		case found.Code != identity.Changed:
			strict[i] = found

			continue
		}

		found.Code, found.Severity = identity.Changed, finding.Blocker
		strict[i] = found
	}

	return strict
}
