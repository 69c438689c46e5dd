package replacement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/k8s/kubenode"
	"daytwo.talos/internal/ops/removal"
)

// State is the cluster and the machine at one moment.
type State struct {
	removal.ClusterState

	// Machine is what answers at the node's address, under whatever name.
	Machine      cluster.Node
	Installation string
	Unconfigured bool
	// Silent lists the other control plane and storage nodes whose Talos API does not answer.
	Silent []string
}

func (s State) object(name string) *corev1.Node {
	if i := slices.IndexFunc(s.Nodes, func(m cluster.Member) bool { return m.Name == name }); i >= 0 {
		return s.Nodes[i].Object
	}

	return nil
}

// Next is what a replacement needs now.
type Next string

// What can come next.
const (
	TakeOut Next = "take_out"
	// Recreate is also what is left if a recreation was cut off and no new machine shows.
	Recreate Next = "recreate"
	Join     Next = "join"
	Nothing  Next = "nothing"
)

// oldMachineAnswers reports whether the machine at the address is the very one that is to be replaced.
func (j *Journal) oldMachineAnswers(s State) bool {
	if s.Machine.Err != nil {
		return false
	}

	if j.Old.Installation != "" {
		return s.Installation == j.Old.Installation
	}

	node := s.object(j.Name)

	return node != nil && j.isOld(node) && node.Status.NodeInfo.BootID == s.Machine.BootID
}

func (j *Journal) isOld(node *corev1.Node) bool {
	return node.Status.NodeInfo.MachineID == j.Old.MachineID
}

// Next trusts any sign of a new machine over the journal.
func (j *Journal) Next(s State) Next {
	node, members := s.object(j.Name), s.MembersOf(j.member())
	newMember := slices.ContainsFunc(members, func(m etcd.Member) bool { return m.ID != j.Old.MemberID })
	addressReused := s.Machine.Err == nil && s.Machine.Name != j.Name && j.Stage == TakingOut

	switch {
	case j.Stage == Recreated, newMember, node != nil && !j.isOld(node), s.Machine.Err == nil && !j.oldMachineAnswers(s) && !addressReused:
		return Join
	case j.Stage == Recreating && s.Unconfigured && !j.WaitedUnconfigured:
		return Join
	case j.Stage == TakingOut, node != nil, s.Machine.Err == nil, len(members) > 0:
		return TakeOut
	default:
		return Recreate
	}
}

// OthersDown finds failures besides the node's own. Before anything is touched
// each is a blocker. Later only those of control plane and storage nodes are.
func (j *Journal) OthersDown(s State, begun bool) []finding.Finding {
	if !s.Etcd.HasQuorum() {
		return []finding.Finding{s.Etcd.FinallyLost()}
	}

	down := map[string]string{}

	for _, node := range s.Nodes {
		if node.Object != nil && !kube.NodeReady(node.Object) {
			down[node.Name] = "its Node is not Ready"
		}
	}

	for _, name := range s.Silent {
		down[name] = "its Talos API does not answer"
	}

	critical := slices.Concat(j.Storage, cluster.Names(cluster.ControlPlanes(s.Nodes)))
	own := s.MembersOf(j.member())

	for _, member := range s.Etcd.Members {
		if !member.Healthy && !member.Learner && !slices.ContainsFunc(own, func(m etcd.Member) bool { return m.ID == member.ID }) {
			down[member.Label()], critical = "its etcd member is not healthy: "+member.Problem, append(critical, member.Label())
		}
	}

	delete(down, j.Name)

	var findings []finding.Finding

	for name, why := range down {
		found := finding.Finding{
			Code: OtherNodeDown, Severity: finding.Blocker, Node: name, Message: why + ".",
			Remedy: fmt.Sprintf("Repair it first, and run again. To go on all the same, accept: [%s:%s].", OtherNodeDown, name),
		}

		if begun && !slices.Contains(critical, name) {
			found.Severity, found.Remedy = finding.Warning, ""
		}

		findings = append(findings, found)
	}

	return finding.Sorted(findings)
}

// JudgeIdentity finds what shows that the new machine is not the replacement that was meant.
func (j *Journal) JudgeIdentity(s State) []finding.Finding {
	var findings []finding.Finding

	stop := func(code finding.Code, format string, args ...any) {
		findings = append(findings, finding.Finding{
			Code: code, Severity: finding.Blocker, Final: true, Node: j.Name, Message: fmt.Sprintf(format, args...),
			Remedy: "Put right what makes the machine, then run again with start_over, which takes this one out and makes another.",
		})
	}

	switch machine := s.Machine; {
	case j.oldMachineAnswers(s):
		stop(DuplicateIdentity, "the machine at %s has the old one's identity, so it was not made anew, or was made from the old disk.", j.Address)
	case machine.Err != nil, !machine.Ready && s.object(machine.Name) == nil:
		// Its name may change until it has registered.
	case machine.Name != j.Name:
		stop(WrongIdentity, "the machine at %s calls itself %s.", j.Address, machine.Name)
	case machine.ControlPlane != j.ControlPlane:
		stop(WrongIdentity, "it came up as a %s, and was a %s.", machine.Role(), j.member().Role())
	}

	if members := s.MembersOf(j.member()); len(members) > 1 {
		stop(DuplicateIdentity, "etcd has it more than once: %s.", etcd.Identities(members))
	}

	node := s.object(j.Name)
	if node == nil {
		return findings
	}

	for _, other := range s.Nodes {
		switch id := node.Status.NodeInfo.MachineID; {
		case other.Name == j.Name && len(other.Addresses) > 0 && !other.Is(j.Address):
			stop(WrongIdentity, "it joined with the address %s, not %s.", strings.Join(other.Addresses, " and "), j.Address)
		case other.Name != j.Name && id != "" && other.Object != nil && other.Object.Status.NodeInfo.MachineID == id:
			stop(DuplicateIdentity, "it has the same machine ID as %s, as a cloned disk would.", other.Name)
		}
	}

	return findings
}

// Awaited says what the replacement still lacks, or nothing if it has joined.
func (j *Journal) Awaited(s State) string {
	switch {
	case s.Unconfigured:
		return "the machine at " + j.Address + " is in maintenance mode, and waits for a config"
	case s.Machine.Err != nil:
		return "no machine of this cluster answers at " + j.Address
	}

	if j.ControlPlane {
		if why, _ := s.Etcd.NotVoting(etcd.Selector{Name: j.Name}); why != "" {
			return why
		}

		for _, member := range s.Etcd.Members {
			if member.Learner {
				return member.Identity() + " is still a learner"
			}
		}
	}

	if !s.Machine.Ready {
		return "Talos is not ready: " + cmp.Or(strings.Join(s.Machine.Unmet, "; "), s.Machine.Stage)
	}

	if unmet := (kubenode.Want{BootID: s.Machine.BootID}).Unmet(s.object(j.Name)); unmet != "" {
		return "in Kubernetes, " + unmet
	}

	return ""
}
