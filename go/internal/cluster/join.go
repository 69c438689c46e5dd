package cluster

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/wait"
)

// WithoutNode is the code for a machine that belongs to the cluster and is left out of the work.
var WithoutNode = finding.Define("machine_without_node", "Talos or etcd lists a machine that has no Kubernetes Node, so it is left out.")

// Discovery goes on listing a dead machine for half an hour, which must not slow every task down by much.
const nodelessTimeout = 6 * time.Second

// nodeless is a machine that some list other than Kubernetes's has.
type nodeless struct {
	Node

	inEtcd bool
}

// Join lists the members that these Nodes are, together with the machines that Talos's discovery, etcd or the talosconfig
// know and that are not meant to have a Node. Those lists are read once. The findings name each machine that is left out.
func (c *Cluster) Join(ctx context.Context, nodes []corev1.Node) ([]Member, []finding.Finding, error) {
	registered := MembersOf(nodes)

	c.joining.Lock()
	defer c.joining.Unlock()

	if c.nodeless == nil {
		found, err := c.findNodeless(ctx, registered)
		if err != nil {
			return nil, nil, err
		}

		c.nodeless = &found
	}

	members, leftOut := join(registered, *c.nodeless)

	return members, leftOut, nil
}

func join(registered []Member, others []nodeless) (members []Member, leftOut []finding.Finding) {
	members = slices.Clone(registered)
	hiddenControlPlane := len(ControlPlanes(registered)) == 0

	for _, other := range others {
		without := finding.Finding{Code: WithoutNode, Severity: finding.Warning, Node: other.Name}

		switch {
		case find(members, other.Name) >= 0:
		case other.Err == nil && (other.Unregistered || other.ControlPlane && hiddenControlPlane):
			members = append(members, other.Member)
		case other.inEtcd && hiddenControlPlane:
			// It cannot be asked, so it is taken to be like its peers.
			other.Unregistered = true
			members = append(members, other.Member)
		case other.Err == nil:
			without.Message = fmt.Sprintf("Talos runs at %s, but its kubelet has not registered a Node, so it is left out.", other.Address)
			without.Remedy = "Read the kubelet's log with talos_logs. If the Node was deleted, restarting the kubelet brings it back."
			leftOut = append(leftOut, without)
		default:
			without.Message = fmt.Sprintf("it is listed at %s, but has no Node and does not answer, so it is left out.", other.Address)
			without.Remedy = "If it was removed, discovery forgets it within half an hour; take it out of the talosconfig's nodes too."

			if other.inEtcd {
				without.Remedy = "It is still an etcd member. Bring it back, or remove it with talos_etcd_member."
			}

			leftOut = append(leftOut, without)
		}
	}

	return sorted(members), leftOut
}

func (c *Cluster) findNodeless(ctx context.Context, registered []Member) ([]nodeless, error) {
	listed, err := c.discover(ctx)
	if err != nil {
		return nil, err
	}

	var voters []Member

	// Talos holds this call while etcd is down, so it is made only if the other lists may lack a control plane node.
	if len(listed) == 0 || len(ControlPlanes(registered)) == 0 || !sameNames(ControlPlanes(listed), ControlPlanes(registered)) {
		voters = c.etcdMembers(ctx, ControlPlanes(slices.Concat(registered, listed)))
	}

	listed = append(listed, voters...)

	for _, text := range c.Talos.DefaultNodes() {
		if host, err := address.ParseNode(text); err == nil {
			listed = append(listed, Member{Address: host})
		}
	}

	var candidates []Member

	for _, member := range listed {
		if !among(registered, member) && !among(candidates, member) {
			candidates = append(candidates, member)
		}
	}

	found := Each(candidates, func(member Member) nodeless {
		ctx, cancel := wait.WithTimeout(ctx, nodelessTimeout)
		defer cancel()

		return nodeless{Node: c.Inspect(ctx, member), inEtcd: among(voters, member)}
	})

	for _, other := range found {
		if other.Err == nil {
			c.learnFallbacks([]Member{other.Member})
		}
	}

	return found, ctx.Err()
}

func sameNames(some, others []Member) bool {
	return len(some) == len(others) && !slices.ContainsFunc(some, func(m Member) bool { return !among(others, m) })
}

// among reports whether a member is one of the others, by its name or by any address.
func among(others []Member, member Member) bool {
	return slices.ContainsFunc(append([]string{member.Name, member.Address}, member.Addresses...), func(text string) bool {
		return text != "" && find(others, text) >= 0
	})
}

// etcdMembers asks the endpoint, and then each of the control plane nodes. Without an answer it lists none.
func (c *Cluster) etcdMembers(ctx context.Context, controlPlanes []Member) (members []Member) {
	ctx, cancel := wait.WithTimeout(ctx, 2*nodelessTimeout)
	defer cancel()

	var listed []*machine.EtcdMember

	for _, asked := range append([]Member{{}}, controlPlanes...) {
		if len(listed) == 0 && ctx.Err() == nil {
			listed, _ = c.Talos.Node(asked.Address).EtcdMembers(ctx)
		}
	}

	for _, entry := range listed {
		if host := PeerAddress(entry); host != "" {
			members = append(members, Member{Name: cmp.Or(entry.GetHostname(), host), Address: host, ControlPlane: true})
		}
	}

	return members
}

// PeerAddress is the host at which the others reach an etcd member, or empty.
func PeerAddress(member *machine.EtcdMember) string {
	for _, peer := range member.GetPeerUrls() {
		if parsed, err := url.Parse(peer); err == nil {
			return parsed.Hostname()
		}
	}

	return ""
}
