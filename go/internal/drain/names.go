package drain

import (
	"context"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/finding"
	"daytwo.talos/internal/forecast"
	"daytwo.talos/internal/kube"
)

// Survey loads a snapshot in which the named nodes must exist.
func Survey(ctx context.Context, client *kube.Client, nodes []string) (*forecast.Snapshot, error) {
	snapshot, err := forecast.Load(ctx, client)
	if err != nil {
		return nil, err
	}

	for _, name := range nodes {
		if snapshot.Node(name) == nil {
			return nil, noSuchNode(name)
		}
	}

	return snapshot, nil
}

func noSuchNode(name string) error {
	return finding.Failf(finding.InvalidArgument, "Kubernetes has no node %q", name)
}

// Names turns the addresses among the given nodes into Node names. It asks the cluster only if there is one.
func Names(ctx context.Context, client *kube.Client, given []string) ([]string, error) {
	var nodes []corev1.Node

	names := slices.Clone(given)

	for i, text := range given {
		address, isAddress := parseAddress(text)
		if !isAddress {
			continue
		}

		if nodes == nil {
			var err error
			if nodes, err = client.Nodes(ctx); err != nil {
				return nil, err
			}
		}

		var owners []string

		for _, node := range nodes {
			has := func(a corev1.NodeAddress) bool { own, _ := parseAddress(a.Address); return own == address }
			if node.Name == text || slices.ContainsFunc(node.Status.Addresses, has) {
				owners = append(owners, node.Name)
			}
		}

		switch len(owners) {
		case 0:
			return nil, noSuchNode(text)
		case 1:
			names[i] = owners[0]
		default:
			return nil, finding.Failf(finding.InvalidArgument, "the nodes %s all have the address %s: give a name", finding.Names(owners), text)
		}
	}

	return names, nil
}

func parseAddress(text string) (netip.Addr, bool) {
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		return withPort.Addr(), true
	}

	address, err := netip.ParseAddr(text)

	return address, err == nil
}
