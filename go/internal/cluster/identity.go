package cluster

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
)

// Mismatch is the reason given when the two sets of credentials lead to two clusters.
var Mismatch = finding.Define("cluster_mismatch", "The talosconfig and the kubeconfig belong to different clusters.")

// checkSameCluster looks for one machine that both APIs know. Names and private
// addresses repeat between clusters, so they prove nothing.
func (c *Cluster) checkSameCluster(ctx context.Context, nodes []corev1.Node) error {
	known := func(machine Node) bool {
		return slices.ContainsFunc(nodes, func(node corev1.Node) bool { return SameMachine(machine, &node) })
	}

	endpoint := c.Inspect(ctx, Member{})
	if endpoint.Err != nil || len(nodes) == 0 || known(endpoint) {
		return endpoint.Err
	}

	// The endpoint may have been replaced a moment ago, so its peers get a say.
	peers, err := c.discover(ctx)
	if err != nil {
		return err
	}

	if slices.ContainsFunc(c.InspectAll(ctx, peers), known) {
		return nil
	}

	return finding.Failf(Mismatch,
		"the talosconfig and the kubeconfig are of two different clusters: Kubernetes at %s knows neither the Talos machine %s nor its peers. "+
			"Give this cluster's kubeconfig, or none, so that it is fetched from Talos", c.kube.Config.Host, endpoint.Name)
}

// SameMachine reports whether a Node was registered by this machine. It falls
// back on the name only where there is nothing better to compare.
func SameMachine(machine Node, node *corev1.Node) bool {
	info := node.Status.NodeInfo

	switch {
	case machine.Err != nil:
		return false
	case machine.BootID != "" && machine.BootID == info.BootID:
		return true
	case machine.MachineID != "" && info.SystemUUID != "":
		return strings.EqualFold(machine.MachineID, info.SystemUUID)
	default:
		return machine.Name == node.Name
	}
}
