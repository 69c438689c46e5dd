package kubenode

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/finding"
	"daytwo.talos/internal/kube"
	"daytwo.talos/internal/talos"
)

// Resolve returns the Node name for a name or an address. An address that no
// Node has is waited for if await is set, and otherwise returned as it is.
func Resolve(ctx context.Context, client *kube.Client, given string, await bool) (string, error) {
	host, err := talos.ParseNode(given)
	if err != nil {
		return "", finding.Failf(finding.InvalidArgument, "name: %w", err)
	}

	address, notAddress := netip.ParseAddr(host)
	if notAddress != nil {
		return strings.ToLower(host), nil //nolint:nilerr // It is a name.
	}

	var names []string

	err = kube.Until(ctx, client.CoreV1().Nodes(), metav1.ListOptions{}, func(nodes []*corev1.Node) bool {
		names = nil

		for _, node := range nodes {
			if slices.ContainsFunc(node.Status.Addresses, func(entry corev1.NodeAddress) bool {
				parsed, _ := netip.ParseAddr(entry.Address)

				return parsed == address
			}) {
				names = append(names, node.Name)
			}
		}

		return len(names) > 0 || !await
	})

	switch {
	case err != nil:
		return host, fmt.Errorf("no Node was seen with the address %s: %w", host, err)
	case len(names) > 1:
		return host, finding.Failf(finding.InvalidArgument, "name: %s is the address of %s, so give one of those names", host, finding.Names(names))
	case len(names) == 1:
		return names[0], nil
	default:
		return host, nil
	}
}
