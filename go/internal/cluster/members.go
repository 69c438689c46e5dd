package cluster

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"

	clusterres "github.com/siderolabs/talos/pkg/machinery/resources/cluster"
	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/talos"
)

// Member is a node as the cluster lists it, whether or not it answers.
type Member struct {
	// Name is the Kubernetes node name.
	Name string
	// Address is where its Talos API is reached.
	Address      string
	Addresses    []string
	ControlPlane bool
	// Object is the Kubernetes Node as it was when listed, or nil.
	Object *corev1.Node
	// Unregistered is set for a node that is configured not to join Kubernetes, and so has no Node.
	Unregistered bool
}

// Role is the Talos machine type.
func (m Member) Role() string {
	if m.ControlPlane {
		return "controlplane"
	}

	return "worker"
}

// Labels are the Node's labels, or nil.
func (m Member) Labels() map[string]string {
	if m.Object == nil {
		return nil
	}

	return m.Object.Labels
}

// Is reports whether the member has this name or address.
func (m Member) Is(nameOrAddress string) bool {
	return strings.EqualFold(m.Name, nameOrAddress) || m.Address == nameOrAddress || slices.Contains(m.Addresses, nameOrAddress)
}

// ControlPlanes keeps the control plane members.
func ControlPlanes(members []Member) []Member {
	return slices.DeleteFunc(slices.Clone(members), func(m Member) bool { return !m.ControlPlane })
}

// Members lists the cluster's Talos nodes, control plane first. They are those of Join,
// or while Kubernetes is down those of Talos's discovery and the talosconfig.
func (c *Cluster) Members(ctx context.Context) ([]Member, error) {
	members, _, err := c.membersAndLeftOut(ctx)

	return members, err
}

func (c *Cluster) membersAndLeftOut(ctx context.Context) (members []Member, leftOut []finding.Finding, err error) {
	var nodes []corev1.Node

	client, err := c.Kube(ctx)
	if err == nil {
		nodes, err = client.NodesWithin(ctx, c.opts.Talos.ConnectTimeout)
	}

	switch {
	case errors.Is(err, ErrKubernetesDown), client != nil && finding.Reason(err) == finding.Unreachable, err == nil && len(nodes) == 0:
		members, err = c.TalosMembers(ctx)

		return members, nil, err
	case err != nil:
		return nil, nil, err
	default:
		return c.Join(ctx, nodes)
	}
}

// TalosMembers is Members without Kubernetes.
func (c *Cluster) TalosMembers(ctx context.Context) ([]Member, error) {
	members, err := c.discover(ctx)
	if err != nil {
		return nil, err
	}

	// With discovery turned off, the endpoint and the talosconfig's nodes are all there is to go on.
	named := slices.Clone(c.Talos.DefaultNodes())
	if len(members) == 0 {
		named = append(named, c.Talos.Endpoints()...)
	}

	for _, text := range named {
		address, err := address.ParseNode(text)
		if err != nil || find(members, address) >= 0 {
			continue
		}

		if node := c.Inspect(ctx, Member{Address: address}); find(members, node.Name) < 0 {
			members = append(members, node.Member)
		}
	}

	return sorted(members), nil
}

// Resolve finds the members that addresses or Kubernetes node names stand for,
// each once and in the order given. With none given it returns them all,
// and has Options.Judge judge the machines that are left out.
func (c *Cluster) Resolve(ctx context.Context, given []string) ([]Member, error) {
	hosts := make([]string, len(given))

	for i, text := range given {
		host, err := address.ParseNode(text)
		if err != nil {
			return nil, finding.Failf(finding.InvalidArgument, "nodes: %w", err)
		}

		hosts[i] = host

		// A node can answer for itself when no endpoint does.
		if isAddress(host) || len(c.Talos.Endpoints()) == 0 {
			c.Talos.AddFallbacks(host)
		}
	}

	members, leftOut, err := c.membersAndLeftOut(ctx)
	if err != nil {
		return nil, err
	}

	if len(given) == 0 {
		return members, c.opts.Judge(leftOut...)
	}

	var resolved []Member

	for _, host := range hosts {
		member, err := c.resolve(ctx, members, host)
		if err != nil {
			return nil, err
		}

		if find(resolved, member.Name) < 0 {
			resolved = append(resolved, member)
		}
	}

	return resolved, nil
}

func (c *Cluster) resolve(ctx context.Context, members []Member, host string) (Member, error) {
	if i := find(members, host); i >= 0 {
		return members[i], nil
	}

	// It may be a VIP or an alias. Work goes to the node's own address, which cannot move to another.
	node := c.Inspect(ctx, Member{Address: host})

	switch i := find(members, node.Name); {
	case node.Err == nil && i >= 0:
		return members[i], nil
	case node.Err == nil, isAddress(host):
		return node.Member, nil
	default:
		return Member{}, finding.Failf(finding.InvalidArgument,
			"nodes: %q is not a node of this cluster (it has %s), and no machine answers under that name", host, finding.Names(Names(members)))
	}
}

// Names lists the members' names.
func Names(members []Member) []string {
	names := make([]string, len(members))
	for i, member := range members {
		names[i] = member.Name
	}

	return names
}

func find(members []Member, nameOrAddress string) int {
	return slices.IndexFunc(members, func(m Member) bool { return m.Is(nameOrAddress) })
}

func isAddress(host string) bool {
	_, err := netip.ParseAddr(host)

	return err == nil
}

func (c *Cluster) discover(ctx context.Context) ([]Member, error) {
	listed, err := talos.List[*clusterres.Member](ctx, c.Talos.Node(""))
	if err != nil {
		return nil, err
	}

	var members []Member

	for _, entry := range listed {
		member := Member{Name: entry.Metadata().ID(), ControlPlane: entry.TypedSpec().MachineType.IsControlPlane()}

		for _, address := range entry.TypedSpec().Addresses {
			member.Addresses = append(member.Addresses, address.String())
		}

		if len(member.Addresses) > 0 {
			member.Address = member.Addresses[0]
			members = append(members, member)
		}
	}

	c.learnTalosFallbacks(members)

	return members, nil
}

func (c *Cluster) learnTalosFallbacks(members []Member) {
	for _, member := range ControlPlanes(members) {
		c.Talos.AddFallbacks(member.Address)
	}
}

// MembersOf lists the members that these Nodes are. It leaves out Nodes that run another operating system.
func MembersOf(nodes []corev1.Node) []Member {
	var members []Member

	for i := range nodes {
		node := &nodes[i]
		if system := node.Status.NodeInfo.OSImage; system != "" && !strings.Contains(system, "Talos") {
			continue
		}

		_, controlPlane := node.Labels["node-role.kubernetes.io/control-plane"]
		member := Member{Name: node.Name, ControlPlane: controlPlane, Object: node}

		for _, kind := range []corev1.NodeAddressType{corev1.NodeInternalIP, corev1.NodeExternalIP} {
			for _, listed := range node.Status.Addresses {
				if host, err := address.ParseNode(listed.Address); err == nil && listed.Type == kind {
					member.Addresses = append(member.Addresses, host)
				}
			}
		}

		member.Address = cmp.Or(append(slices.Clone(member.Addresses), node.Name)...)
		members = append(members, member)
	}

	return sorted(members)
}

// sorted puts the control plane first, and w2 before w10.
func sorted(members []Member) []Member {
	slices.SortFunc(members, func(a, b Member) int {
		stemA, stemB := strings.TrimRight(a.Name, "0123456789"), strings.TrimRight(b.Name, "0123456789")

		return cmp.Or(cmp.Compare(a.Role(), b.Role()), cmp.Compare(stemA, stemB), cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name))
	})

	return members
}
