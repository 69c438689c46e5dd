package kubenode

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
)

// Missing is the error for a name or an address that no Node has.
func Missing(given string) error {
	return finding.Failf(finding.InvalidArgument, "Kubernetes has no node %q", given)
}

// Names turns names and addresses into Node names. It asks the cluster only if there is an address.
func Names(ctx context.Context, client *kube.Client, given []string) ([]string, error) {
	var nodes []*corev1.Node

	names := make([]string, len(given))

	for i, text := range given {
		address, isAddress := parseAddress(text)
		if !isAddress {
			names[i] = strings.ToLower(text)

			continue
		}

		if nodes == nil {
			listed, err := client.Nodes(ctx)
			if err != nil {
				return nil, err
			}

			for j := range listed {
				nodes = append(nodes, &listed[j])
			}
		}

		switch owners := ownersOf(address, nodes); len(owners) {
		case 0:
			return nil, Missing(text)
		case 1:
			names[i] = owners[0]
		default:
			return nil, ambiguous(address, owners)
		}
	}

	return names, nil
}

// Resolve returns the Node name for a name or an address. An address that no
// Node has is waited for if await is set, and otherwise returned as it is.
func Resolve(ctx context.Context, client *kube.Client, given string, await bool) (string, error) {
	host, err := address.ParseNode(given)
	if err != nil {
		return "", finding.Failf(finding.InvalidArgument, "name: %w", err)
	}

	address, isAddress := parseAddress(host)
	if !isAddress {
		return strings.ToLower(host), nil
	}

	var owners []string

	err = kube.Until(ctx, client.CoreV1().Nodes(), metav1.ListOptions{}, func(nodes []*corev1.Node) bool {
		owners = ownersOf(address, nodes)

		return len(owners) > 0 || !await
	})

	switch {
	case err != nil:
		return host, fmt.Errorf("no Node was seen with the address %s: %w", host, err)
	case len(owners) > 1:
		return host, ambiguous(address, owners)
	case len(owners) == 1:
		return owners[0], nil
	default:
		return host, nil
	}
}

// ownersOf names the nodes that have the address, or are named after it.
func ownersOf(address netip.Addr, nodes []*corev1.Node) []string {
	has := func(entry corev1.NodeAddress) bool { own, _ := parseAddress(entry.Address); return own == address }

	var owners []string

	for _, node := range nodes {
		if node.Name == address.String() || slices.ContainsFunc(node.Status.Addresses, has) {
			owners = append(owners, node.Name)
		}
	}

	return owners
}

func ambiguous(address netip.Addr, owners []string) error {
	return finding.Failf(finding.InvalidArgument, "the nodes %s all have the address %s: give a name", finding.Names(owners), address)
}

func parseAddress(text string) (netip.Addr, bool) {
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		return withPort.Addr().Unmap(), true
	}

	address, err := netip.ParseAddr(strings.Trim(text, "[]"))

	return address.Unmap(), err == nil
}
