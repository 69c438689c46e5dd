package converge

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/upgrade"
)

// upgrades plans the passes of Talos, as if Kubernetes were right for each. Nodes that are held back end on a pass of their own.
// Next has the configs that nodes will boot with, where those are not the ones they have.
func (p *planner) upgrades(ctx context.Context, subjects []maintenance.Subject, next map[string]*document.Config) ([]maintenance.PassTasks, error) {
	var all []maintenance.PassTasks

	groups := map[version.Version][]maintenance.Subject{}

	for _, subject := range subjects {
		node := p.configs[subject.Name].described
		found := CheckImage(node, subject)

		if p.findings = append(p.findings, found...); len(finding.Blockers(found)) == 0 {
			groups[node.Talos] = append(groups[node.Talos], subject)
		}
	}

	for _, to := range slices.SortedFunc(maps.Keys(groups), version.Version.Compare) {
		request := p.Talos
		request.Version, request.Factory, request.Nodes = to, p.Folder.Factory, map[string]upgrade.NodeRequest{}

		for _, subject := range groups[to] {
			request.Nodes[subject.Name] = nodeRequest(p.configs[subject.Name].described)
		}

		goal, err := request.Goal()
		if err != nil {
			return nil, err
		}

		planner := p.Upgrade
		planner.Cluster, planner.Tracker, planner.Goal, planner.Configs = p.cluster, p.tracker, goal, next

		passes, findings, err := planner.Roll(ctx, groups[to])
		if err != nil {
			return nil, err
		}

		all, p.findings = append(all, passes...), append(p.findings, findings...)
	}

	return MergePasses(all), nil
}

func nodeRequest(node folder.Node) upgrade.NodeRequest {
	return upgrade.NodeRequest{Image: node.Image, Schematic: node.Schematic, Extensions: node.Extensions, Platform: node.Platform, SecureBoot: node.SecureBoot}
}

// CheckImage compares what a node runs with what its folder says, where the planner of upgrades would see nothing amiss.
func CheckImage(node folder.Node, subject maintenance.Subject) (findings []finding.Finding) {
	if subject.Version.Compare(node.Talos) > 0 {
		findings = append(findings, finding.Finding{
			Code: version.UnsupportedPath, Severity: finding.Blocker, Final: true, Node: node.Name,
			Message: fmt.Sprintf("it runs Talos %s, and the folder says %s. A folder only leads forward, so that an old checkout downgrades nothing.", subject.Version, node.Talos),
			Remedy:  fmt.Sprintf("Set talos to %s. A step back is for the role rolling_upgrade.", subject.Version),
		})
	}

	if has := subject.ExtensionNames(); len(has) > 0 && node.Extensions == nil && node.Schematic == "" && node.Image == "" {
		findings = append(findings, finding.Finding{
			Code: ExtensionsNotDescribed, Severity: finding.Warning, Node: node.Name,
			Message: "it has " + finding.Names(has) + ", and keeps them. A machine that is made anew would lack them.",
			Remedy:  "List them under extensions, or drop them with extensions: [].",
		})
	}

	return findings
}

// MergePasses joins the passes that end on one version, and orders them by version.
func MergePasses(passes []maintenance.PassTasks) (merged []maintenance.PassTasks) {
	for _, pass := range slices.SortedStableFunc(slices.Values(passes), func(a, b maintenance.PassTasks) int {
		return version.Of(a.Version).Compare(version.Of(b.Version))
	}) {
		switch last := len(merged) - 1; {
		case len(pass.Tasks) == 0:
		case last >= 0 && merged[last].Version == pass.Version:
			merged[last].Tasks = slices.Concat(merged[last].Tasks, pass.Tasks)
		default:
			merged = append(merged, pass)
		}
	}

	return merged
}
