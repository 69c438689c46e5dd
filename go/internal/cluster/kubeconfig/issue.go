package kubeconfig

import (
	"context"
	"slices"

	clusterres "github.com/siderolabs/talos/pkg/machinery/resources/cluster"

	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/talos"
)

// Issue gets a new admin kubeconfig from the first of the nodes that gives one.
// With no nodes it asks the endpoint, then each control plane node that this knows of.
func Issue(ctx context.Context, client *talos.Client, nodes []string) (issued []byte, err error) {
	addresses := make([]string, len(nodes))

	for i, node := range nodes {
		if addresses[i], err = address.ParseNode(node); err != nil {
			return nil, finding.Failf(finding.InvalidArgument, "nodes: %w", err)
		}
	}

	if len(client.Endpoints()) == 0 {
		client.AddFallbacks(addresses...)
	}

	members, err := talos.List[*clusterres.Member](ctx, client.Node(""))
	if err != nil {
		return nil, err
	}

	if len(nodes) == 0 {
		addresses = []string{""}
	}

	for _, member := range members {
		spec := member.TypedSpec()
		if len(spec.Addresses) == 0 || !spec.MachineType.IsControlPlane() {
			continue
		}

		address := spec.Addresses[0].String()
		client.AddFallbacks(address)

		if named := slices.Index(addresses, member.Metadata().ID()); named >= 0 {
			addresses[named] = address
		} else if len(nodes) == 0 {
			addresses = append(addresses, address)
		}
	}

	for _, address := range addresses {
		if issued, err = client.Node(address).Kubeconfig(ctx); err == nil || finding.Reason(err) == finding.Credentials {
			break
		}
	}

	return issued, err
}
