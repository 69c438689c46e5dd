package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
)

// VersionSkew is the code for a node that runs another Talos version than its peers.
var VersionSkew = finding.Define("talos_version_skew", "A node runs another Talos version than most nodes of the cluster.")

// Skew warns of each node that is not on the most common version. In a tie, the newer version counts.
func Skew(versions map[string]version.Version) []finding.Finding {
	counts := map[version.Version]int{}
	for _, running := range versions {
		counts[running]++
	}

	if len(counts) < 2 {
		return nil
	}

	common := slices.MaxFunc(slices.Collect(maps.Keys(counts)), func(a, b version.Version) int {
		return cmp.Or(cmp.Compare(counts[a], counts[b]), a.Compare(b))
	})

	var findings []finding.Finding

	for name, running := range versions {
		if running == common {
			continue
		}

		newer := slices.MaxFunc([]version.Version{running, common}, version.Version.Compare)
		findings = append(findings, finding.Finding{
			Code: VersionSkew, Severity: finding.Warning, Node: name,
			Message: fmt.Sprintf("it runs Talos %s, and %d of the %d nodes run %s.", running, counts[common], len(versions), common),
			Remedy:  fmt.Sprintf("Run the role rolling_upgrade with talos_version: %s.", newer),
		})
	}

	return finding.Sorted(findings)
}
