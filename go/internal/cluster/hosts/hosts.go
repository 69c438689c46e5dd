// Package hosts works out which nodes the hosts of an Ansible play stand for.
package hosts

import (
	"cmp"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
)

// Kind is what an inventory says of a host.
type Kind string

// The kinds. With none, only the cluster can tell whether the host is one of its nodes.
const (
	// Controller is localhost. It stands for the cluster, unless the play has that cluster's nodes.
	Controller Kind = "controller"
	// Cluster stands for a whole cluster, whatever its name and address.
	Cluster Kind = "cluster"
	// Node must be a node.
	Node Kind = "node"
)

// Place is where a host is, seen from the hosts that the role is running on.
type Place string

// The places.
const (
	// Batch is the hosts that the role is running on.
	Batch Place = "batch"
	// Play is the play's other hosts, such as those of another batch under serial.
	Play Place = "play"
	// Inventory is hosts outside the play that share a group with one in it.
	Inventory Place = "inventory"
)

// Host is one host of the inventory.
type Host struct {
	Name     string         `option:"name" required:"true" doc:"Its name in the inventory."`
	Node     string         `option:"node" doc:"Its Kubernetes node name, if the inventory gives one."`
	Address  string         `option:"address" doc:"Its address, if the inventory gives one."`
	Kind     Kind           `option:"kind" choices:"controller,cluster,node" doc:"What it stands for, if the inventory says."`
	Place    Place          `option:"place" default:"batch" choices:"batch,play,inventory" doc:"Whether the role is running on it, or it is elsewhere in the play or the inventory."`
	Settings map[string]any `option:"settings" doc:"The role's settings as this host has them."`
}

// Is reports whether a node's name or address leads to this host.
func (h Host) Is(nameOrAddress string) bool {
	return nameOrAddress != "" && slices.Contains([]string{h.Name, h.Node, h.Address}, nameOrAddress)
}

// member trusts the node name first, since a host's own name may be an alias and addresses are reused.
func (h Host) member(members []cluster.Member) (cluster.Member, bool) {
	if h.Kind == Controller || h.Kind == Cluster {
		return cluster.Member{}, false
	}

	candidates := []string{h.Name, h.Address}
	if h.Node != "" {
		candidates = []string{h.Node}
	}

	for _, candidate := range candidates {
		if at := slices.IndexFunc(members, func(m cluster.Member) bool { return candidate != "" && m.Is(candidate) }); at >= 0 {
			return members[at], true
		}
	}

	return cluster.Member{}, false
}

// MayBeNodes reports whether the cluster's members are needed to tell what the hosts stand for.
func MayBeNodes(all []Host) bool {
	return slices.ContainsFunc(all, func(h Host) bool { return h.Place != Inventory && h.Kind != Controller && h.Kind != Cluster })
}

// Match is what the hosts of a batch stand for.
type Match struct {
	// WholeCluster is set if they stand for the cluster, and not for some of its nodes.
	WholeCluster bool
	// Nodes are the hosts that stand for nodes, each with the name of its node filled in.
	Nodes []Host
	// Strays are hosts that are meant to be nodes, and that the cluster does not have.
	Strays []Host
}

// Resolve matches the hosts with the members. A host that is no member stands for the
// whole cluster only if none of those around it is one, since it may be a node that has left.
func Resolve(all []Host, members []cluster.Member) (Match, error) {
	var (
		match     Match
		unmatched []Host
	)

	nodesIn := map[Place]bool{}

	for _, host := range all {
		member, found := host.member(members)
		nodesIn[host.Place] = nodesIn[host.Place] || found || host.Kind == Node

		switch {
		case host.Place != Batch || host.Kind == Controller:
		case host.Kind == Cluster:
			return Match{WholeCluster: true}, nil
		case !found:
			host.Node = cmp.Or(host.Node, host.Name)
			unmatched = append(unmatched, host)
		default:
			if twin := slices.IndexFunc(match.Nodes, func(h Host) bool { return h.Node == member.Name }); twin >= 0 {
				return match, finding.Failf(finding.InvalidArgument,
					"Nothing was changed: the hosts %s and %s both stand for the node %s", match.Nodes[twin].Name, host.Name, member.Name)
			}

			host.Node = member.Name
			match.Nodes = append(match.Nodes, host)
		}
	}

	if nodesIn[Batch] || nodesIn[Play] || nodesIn[Inventory] && len(unmatched) > 0 {
		match.Strays = unmatched
	} else {
		match.WholeCluster = true
	}

	return match, nil
}

// Names lists the hosts' nodes.
func Names(hosts []Host) []string {
	names := make([]string, len(hosts))
	for i, host := range hosts {
		names[i] = host.Node
	}

	return names
}

// Narrow keeps, of the nodes that a variable names, those that this batch has to see to. A node that is no
// host at all is kept, since it may have left the inventory with the cluster. One that the play leaves out is refused.
func Narrow(named []string, all []Host) ([]string, error) {
	var kept []string

	for _, node := range named {
		at := slices.IndexFunc(all, func(h Host) bool { return h.Is(node) })

		switch {
		case at < 0 || all[at].Place == Batch:
			kept = append(kept, node)
		case all[at].Place == Inventory:
			return nil, finding.Failf(finding.InvalidArgument, "Nothing was changed: %s is not among the play's hosts. Check --limit and the play's hosts", node)
		}
	}

	return kept, nil
}
