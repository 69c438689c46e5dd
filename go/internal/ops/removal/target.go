package removal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
)

// Target is what is left of a node: any of a machine, a Node and an etcd member.
type Target struct {
	// Node.Err is set if no machine of this name answers.
	cluster.Node

	// Unconfigured is set if the machine at its address is in maintenance mode.
	Unconfigured bool
	// Members are the etcd members that claim to be it. More than one is a fault.
	Members []etcd.Member
	// Intent is the reset that the node's present boot was told to make, if any.
	Intent *Intent
}

// Gone reports whether nothing of the node is left.
func (t Target) Gone() bool { return t.Err != nil && t.Object == nil && len(t.Members) == 0 }

// Etcd is the node's etcd member, or the zero value.
func (t Target) Etcd() etcd.Member {
	if len(t.Members) == 0 {
		return etcd.Member{}
	}

	return t.Members[0]
}

// ClusterState is the cluster at one moment.
type ClusterState struct {
	// Nodes are those that Kubernetes lists.
	Nodes []cluster.Member
	// Known adds those that only Talos's discovery lists.
	Known []cluster.Member
	Etcd  etcd.State
}

// Observe reads etcd first, and returns only that if it has no quorum: Kubernetes would be waited for in vain.
func Observe(ctx context.Context, cl *cluster.Cluster) (ClusterState, error) {
	discovered, err := cl.TalosMembers(ctx)
	if err != nil {
		return ClusterState{}, err
	}

	current := ClusterState{Known: discovered}

	// Discovery may be off, and then the nodes that it lacks may hold the quorum.
	if current.Etcd, err = etcd.ObserveSettled(ctx, cl.Talos, discovered); err != nil || !current.Etcd.HasQuorum() && slices.ContainsFunc(current.Etcd.Members, isAlive) {
		return current, err
	}

	if current.Nodes, err = cl.Members(ctx); err != nil {
		return current, err
	}

	current.Known = slices.Clone(current.Nodes)

	for _, node := range discovered {
		if !slices.ContainsFunc(current.Known, func(known cluster.Member) bool { return known.Is(node.Name) || known.Is(node.Address) }) {
			current.Known = append(current.Known, node)
		}
	}

	// An address from discovery can be a VIP, which ties a member to whichever node holds that now.
	current.Etcd, err = etcd.ObserveSettled(ctx, cl.Talos, current.Known)

	return current, err
}

func isAlive(member etcd.Member) bool { return member.Alive }

// MembersOf lists the etcd members that claim a node's name or, lacking a node of their own, its address.
func (c ClusterState) MembersOf(node cluster.Member) []etcd.Member {
	return slices.DeleteFunc(slices.Clone(c.Etcd.Members), func(m etcd.Member) bool {
		if m.Node != "" {
			return m.Node != node.Name
		}

		return !m.Is(node.Name) && !m.Is(node.Address)
	})
}

// EndpointsWithout leaves a node out of a list of Talos endpoints.
func EndpointsWithout(endpoints []string, without cluster.Member) []string {
	return slices.DeleteFunc(slices.Clone(endpoints), func(endpoint string) bool {
		host, _ := address.ParseNode(endpoint)

		return host != "" && without.Is(host)
	})
}

// Find observes the node that a name or an address stands for.
func (c ClusterState) Find(ctx context.Context, cl *cluster.Cluster, given string) (Target, error) {
	host, err := address.ParseNode(given)
	if err != nil {
		return Target{}, finding.Failf(finding.InvalidArgument, "node: %w", err)
	}

	listed, known, err := c.listed(host)
	if err != nil {
		return Target{}, err
	}

	target := Target{Node: cluster.Node{Member: listed, Err: errors.New("its address is not known")}}
	if listed.Address != "" {
		target.Node = cl.Inspect(ctx, listed)
	}

	switch {
	case finding.Reason(target.Err) == finding.Credentials || ctx.Err() != nil:
		return target, cmp.Or(ctx.Err(), target.Err)
	case target.Err != nil:
		target.Member = listed
		target.Unconfigured = listed.Address != "" && talos.InMaintenance(ctx, listed.Address)
	case known && !strings.EqualFold(target.Name, listed.Name):
		// Addresses are reused, and the machine that has this one now must not be wiped.
		target.Node = cluster.Node{Member: listed, Err: fmt.Errorf("its address %s now belongs to %s", listed.Address, target.Name)}
	case !known && slices.ContainsFunc(c.Known, func(m cluster.Member) bool { return m.Name == target.Name }):
		return target, finding.Failf(finding.InvalidArgument,
			"node: %s leads to %s now, but is not that node's own address, and a shared one can move. Give the node's name", host, target.Name)
	}

	target.Members = c.MembersOf(target.Member)
	target.ControlPlane = target.ControlPlane || len(target.Members) > 0
	target.Intent, err = intentOf(target.Object)

	return target, err
}

func (c ClusterState) listed(host string) (member cluster.Member, known bool, err error) {
	matches := slices.DeleteFunc(slices.Clone(c.Known), func(m cluster.Member) bool { return !m.Is(host) })

	if len(matches) > 1 {
		return member, false, finding.Failf(finding.InvalidArgument, "node: %s fits %s, so give one of those names", host, finding.Names(cluster.Names(matches)))
	}

	if len(matches) == 1 {
		return matches[0], true, nil
	}

	for _, stale := range c.Etcd.Named(host) {
		return cluster.Member{Name: cmp.Or(stale.Node, stale.Name, host), Address: stale.Address, ControlPlane: true}, stale.Node != "", nil
	}

	if _, err := netip.ParseAddr(host); err == nil {
		return cluster.Member{Name: host, Address: host}, false, nil
	}

	return cluster.Member{Name: host}, false, nil
}
