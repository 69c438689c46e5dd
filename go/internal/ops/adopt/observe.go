package adopt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/images"
	"daytwo.talos/internal/config/secrets"
)

const notWritten = "The cluster was not adopted, and nothing was written."

// observe reads every node, with the control plane first. It changes nothing.
func observe(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, skip []string) ([]Node, error) {
	if err := cl.Talos.RequireAdmin("an adoption"); err != nil {
		return nil, err
	}

	all, err := cl.Members(ctx)
	if err != nil {
		return nil, err
	}

	members, err := cluster.Selection{Skip: skip}.Apply(all, all)
	if err != nil {
		return nil, err
	}

	slices.SortStableFunc(members, func(a, b cluster.Member) int {
		return cmp.Or(cmp.Compare(a.Role(), b.Role()), cmp.Compare(a.Name, b.Name))
	})

	if len(cluster.ControlPlanes(members)) == 0 {
		return nil, finding.Failf(finding.InvalidArgument, "skip leaves no control plane node, and only those have the secrets")
	}

	type reading struct {
		Node

		findings []finding.Finding
		err      error
	}

	var (
		nodes    []Node
		findings []finding.Finding
	)

	for _, read := range cluster.Each(members, func(member cluster.Member) reading {
		node := cl.Inspect(ctx, member)
		if node.Err != nil {
			unreachable := node.Unreachable(finding.Blocker)
			unreachable.Final, unreachable.Remedy = true, "Bring it back, or leave it out of the folder with skip."

			return reading{findings: []finding.Finding{unreachable}}
		}

		state, err := machineconfig.Read(ctx, cl.Talos.Node(member.Address))
		if err != nil {
			return reading{err: fmt.Errorf("%s: %w", member.Name, err)}
		}

		return reading{Node: Node{node, state.Active}, findings: checkAtRest(member.Name, state)}
	}) {
		nodes, findings, err = append(nodes, read.Node), append(findings, read.findings...), errors.Join(err, read.err)
	}

	return nodes, cmp.Or(err, tracker.Judge(notWritten, findings...))
}

// checkAtRest refuses a node whose config is about to be another.
func checkAtRest(name string, state machineconfig.State) []finding.Finding {
	findings := secrets.CheckRotation(name, state.Active)

	if state.OnTrial || state.Staged() {
		findings = append(findings, finding.Finding{
			Code: NotAdopted, Severity: finding.Blocker, Node: name,
			Message: "it has a config that is staged or on trial, and the folder would describe only the one that runs.",
			Remedy:  "Reboot it with rolling_reboot, or let the trial end. To describe it as it runs, accept: [not_adopted].",
		})
	}

	return findings
}

// kubernetesOf is the version of a control plane node's API server, which a config with no image leaves to be seen from its kubelet.
func kubernetesOf(node Node) version.Version {
	configured := version.OfImage(images.APIServer.Get(node.Config))
	if configured.IsZero() && node.Object != nil {
		return version.Of(node.Object.Status.NodeInfo.KubeletVersion)
	}

	return configured
}
