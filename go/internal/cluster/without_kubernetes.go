package cluster

import (
	"context"
	"net"
	"slices"
	"strconv"

	"github.com/siderolabs/talos/pkg/machinery/constants"
	clusterres "github.com/siderolabs/talos/pkg/machinery/resources/cluster"

	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/talos"
)

// TalosMembersWith is TalosMembers, with further nodes given by name or address.
// One that does not answer is taken for a control plane node.
func (c *Cluster) TalosMembersWith(ctx context.Context, given []string) ([]Member, error) {
	hosts := make([]string, len(given))

	for i, text := range given {
		host, err := address.ParseNode(text)
		if err != nil {
			return nil, finding.Failf(finding.InvalidArgument, "nodes: %w", err)
		}

		if hosts[i] = host; isAddress(host) {
			c.Talos.AddFallbacks(host)
		}
	}

	members, err := c.TalosMembers(ctx)
	if err != nil {
		return nil, err
	}

	unknown := slices.DeleteFunc(hosts, func(host string) bool { return find(members, host) >= 0 })

	for _, node := range Each(unknown, func(host string) Node { return c.Inspect(ctx, Member{Address: host, ControlPlane: true}) }) {
		if node.Err != nil && !isAddress(node.Address) {
			return nil, finding.Failf(finding.InvalidArgument,
				"nodes: %q is not a node of this cluster (it has %s), and no machine answers under that name", node.Address, finding.Names(Names(members)))
		}

		if find(members, node.Name) < 0 {
			members = append(members, node.Member)
		}
	}

	return sorted(members), nil
}

// Identity tells one cluster from another.
type Identity struct {
	Name string `json:"name" doc:"The cluster's name."`
	ID   string `json:"id" doc:"Talos's cluster ID, which is not secret. Empty if the credentials may not read it."`
	// TalosCA is known whatever the credentials' role.
	TalosCA string `json:"talos_ca" doc:"The SHA-256 of the Talos CA in the talosconfig."`
}

// Same reports whether two identities are of one cluster. Names repeat, so they prove nothing.
func (i Identity) Same(other Identity) bool {
	if i.ID != "" && other.ID != "" {
		return i.ID == other.ID
	}

	return i.TalosCA != "" && i.TalosCA == other.TalosCA
}

// Identity asks the endpoint which cluster this is. With a role that may not ask, the talosconfig has to do.
func (c *Cluster) Identity(ctx context.Context) (Identity, error) {
	identity := Identity{Name: c.Talos.ContextName(), TalosCA: c.Talos.Authority()}

	info, found, err := talos.Get[*clusterres.Info](ctx, c.Talos.Node(""), clusterres.InfoID)
	if found {
		identity.Name, identity.ID = info.TypedSpec().ClusterName, info.TypedSpec().ClusterID
	}

	if c.Talos.BackupOnly() {
		return identity, nil
	}

	return identity, err
}

// APIServer is where a control plane node serves Kubernetes.
func APIServer(member Member) string {
	return net.JoinHostPort(member.Address, strconv.Itoa(constants.DefaultControlPlanePort))
}
