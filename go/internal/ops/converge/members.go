package converge

import (
	"fmt"
	"net/netip"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/identity"
)

// Membership is the cluster's nodes, sorted by what the folder says of them.
type Membership struct {
	// Kept are described and stay. Leaving have the state absent, with the workers first.
	Kept, Leaving []cluster.Member
	// Untouched are skipped, or not described.
	Untouched []cluster.Member
	Findings  []finding.Finding
}

// Match pairs the cluster's nodes with the folder's. A node is only ever changed if name and address agree.
func Match(described []folder.Node, members []cluster.Member, skip []string) Membership {
	var m Membership

	byName, byAddress := map[string]folder.Node{}, map[string]folder.Node{}
	for _, node := range described {
		// The address of a node that has gone may be another's by now.
		if byName[node.Name] = node; !node.Absent {
			byAddress[node.Address] = node
		}
	}

	for _, member := range members {
		node, named := byName[member.Name]

		switch other, renamed := describedAt(byAddress, member); {
		case slices.ContainsFunc(skip, member.Is):
			m.Untouched = append(m.Untouched, member)
		case renamed:
			m.block(member, fmt.Sprintf("the folder calls the node at %s %s, and would rename it.", other.Address, other.Name),
				"Give it its name, "+member.Name+". To rename a node, remove it and add it anew.")
		case !named:
			m.Untouched = append(m.Untouched, member)
			m.Findings = append(m.Findings, finding.Finding{
				Code: NotDescribed, Severity: finding.Warning, Node: member.Name, Message: "the folder does not describe it, so it is left as it is.",
				Remedy: "Add it to nodes. To remove it, give it state: absent there.",
			})
		case node.Absent && isAddress(node.Address) && !member.Is(node.Address):
			m.block(member, fmt.Sprintf("the folder removes a node of this name at %s, and this one is at %s.", node.Address, member.Address),
				"If this is the node to wipe, correct its address.")
		case node.Absent:
			m.Leaving = append(m.Leaving, member)
		default:
			m.Kept = append(m.Kept, member)
		}
	}

	m.Leaving = append(slices.DeleteFunc(slices.Clone(m.Leaving), isControlPlane), cluster.ControlPlanes(m.Leaving)...)
	m.Findings = append(m.Findings, checkVoters(described, members, m.Leaving, skip)...)

	return m
}

// describedAt finds a node of another name that the folder puts at one of a member's addresses.
func describedAt(byAddress map[string]folder.Node, member cluster.Member) (folder.Node, bool) {
	for _, address := range append([]string{member.Address}, member.Addresses...) {
		if node, found := byAddress[address]; found {
			return node, node.Name != member.Name
		}
	}

	return folder.Node{}, false
}

func isControlPlane(member cluster.Member) bool { return member.ControlPlane }

// isAddress is false for a DNS name, which a Node does not list.
func isAddress(text string) bool {
	_, err := netip.ParseAddr(text)

	return err == nil
}

func (m *Membership) block(member cluster.Member, message, remedy string) {
	m.Untouched = append(m.Untouched, member)
	m.Findings = append(m.Findings, finding.Finding{
		Code: identity.Changed, Severity: finding.Blocker, Final: true, Node: member.Name, Message: message, Remedy: remedy,
	})
}

// checkVoters speaks only when their number changes, so that a cluster that is so on purpose is not nagged.
func checkVoters(described []folder.Node, members, leaving []cluster.Member, skip []string) []finding.Finding {
	before := len(cluster.ControlPlanes(members))
	after, names := before-len(cluster.ControlPlanes(leaving)), cluster.Names(members)

	for _, node := range described {
		if node.ControlPlane && !node.Absent && !slices.Contains(names, node.Name) && !slices.Contains(skip, node.Name) && !slices.Contains(skip, node.Address) {
			after++
		}
	}

	if after == before || after == 0 || after%2 == 1 {
		return nil
	}

	return []finding.Finding{{
		Code: EvenVoters, Severity: finding.Warning, Object: "etcd",
		Message: fmt.Sprintf("it will have %d voters. They survive the loss of %d, as %d would.", after, after/2-1, after-1),
		Remedy:  "Add or remove one more control plane node.",
	}}
}
