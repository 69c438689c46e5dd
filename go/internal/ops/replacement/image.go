package replacement

import (
	"cmp"
	"fmt"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance"
)

// JudgeImage warns of a new machine that has another Talos version than the other nodes, or another schematic than the
// old machine. If that was never read, the schematic is compared with one that all other nodes of its role share.
func (j *Journal) JudgeImage(machine cluster.Node, nodes []cluster.Node) []finding.Finding {
	versions := map[string]version.Version{j.Name: machine.Version}

	var schematics []string

	for _, node := range nodes {
		if node.Err != nil || node.Name == j.Name {
			continue
		}

		versions[node.Name] = node.Version

		if node.ControlPlane == j.ControlPlane {
			schematics = append(schematics, node.Schematic)
		}
	}

	findings := slices.DeleteFunc(cluster.Skew(versions), func(f finding.Finding) bool { return f.Node != j.Name })
	for i := range findings {
		findings[i].Message += " The replacement did not upgrade it."
		findings[i].Remedy += " Correct the image that machines are made from, too."
	}

	wanted, owner := j.Old.Schematic, "the old machine had"
	if j.Old.Version == "" && len(slices.Compact(slices.Clone(schematics))) == 1 {
		wanted, owner = schematics[0], "its peers have"
	}

	if wanted != "" && wanted != machine.Schematic {
		findings = append(findings, finding.Finding{
			Code: maintenance.ExtensionsLost, Severity: finding.Warning, Node: j.Name,
			Message: fmt.Sprintf("its schematic is %s, and %s %s. The replacement did not change it.", cmp.Or(machine.Schematic, "none"), owner, wanted),
			Remedy:  "Run talos_upgrade on it with that schematic, and correct the image that machines are made from.",
		})
	}

	return findings
}
