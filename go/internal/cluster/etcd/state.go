// Package etcd observes and looks after a cluster's etcd, through the Talos API.
package etcd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	etcdres "github.com/siderolabs/talos/pkg/machinery/resources/etcd"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
)

const noLeader = "it has no leader"

// Member is one etcd member.
type Member struct {
	ID       string   `json:"id" doc:"The member ID, as 16 hexadecimal digits."`
	Name     string   `json:"name" doc:"The member's name. Empty until it has started."`
	Node     string   `json:"node" doc:"The Kubernetes name of its node, if that is known."`
	Address  string   `json:"address" doc:"The address of its node."`
	PeerURLs []string `json:"peer_urls" doc:"Where the other members reach it."`
	Learner  bool     `json:"learner" doc:"Whether it is still catching up, and so has no vote."`
	Leader   bool     `json:"leader" doc:"Whether it leads."`
	// Alive is weaker than Healthy: a member without a leader is alive.
	Alive     bool   `json:"alive" doc:"Whether its etcd answered."`
	Healthy   bool   `json:"healthy" doc:"Whether it follows a leader, has no error, and its node is not going down."`
	Problem   string `json:"problem" doc:"Why it is not healthy."`
	Version   string `json:"version" doc:"Its etcd version."`
	Size      int64  `json:"size" doc:"Its database file, in bytes."`
	SizeInUse int64  `json:"size_in_use" doc:"The part of that file that holds data."`
	RaftIndex uint64 `json:"raft_index" doc:"The last log entry that it has applied."`
	Lag       uint64 `json:"lag" doc:"How many log entries it is behind the leader."`

	// StorageVersion follows the cluster's version. Talos reports it from 1.11.
	StorageVersion string `json:"-"`
}

// Label names the member for a message.
func (m Member) Label() string { return cmp.Or(m.Node, m.Name, m.ID) }

// State is the membership, and the health of each member.
type State struct {
	Members []Member
	// Listed is false when no member could give the membership, as without
	// quorum. Members then holds the control plane nodes instead.
	Listed bool

	// unseenLeader is the ID of a leader that the others follow and that we cannot ask.
	unseenLeader string
}

// Reading is what one node says of its own etcd.
type Reading struct {
	Node   cluster.Member
	Stage  cluster.Status
	Status *machine.EtcdMemberStatus
	Err    error
}

// Observe reads the state of etcd, with or without quorum. Members are the cluster's nodes, of any role.
func Observe(ctx context.Context, api *talos.Client, members []cluster.Member) (State, error) {
	read := func(node cluster.Member) Reading { return readNode(ctx, api, node) }
	readings := cluster.Each(cluster.ControlPlanes(members), read)

	for _, reading := range readings {
		if finding.Reason(reading.Err) == finding.Credentials {
			return State{}, reading.Err
		}
	}

	listed := listMembers(ctx, api, readings)

	// A member may have no Kubernetes Node, as when it has only just joined.
	var unlisted []cluster.Member

	for _, member := range listed {
		if address := cluster.PeerAddress(member); address != "" && readingOf(readings, member) == nil {
			unlisted = append(unlisted, cluster.Member{Address: address, ControlPlane: true})
		}
	}

	return Assemble(listed, append(readings, cluster.Each(unlisted, read)...)), ctx.Err()
}

func readNode(ctx context.Context, api *talos.Client, node cluster.Member) Reading {
	reading := Reading{Node: node}

	reading.Stage, reading.Err = cluster.ReadStatus(ctx, api.Node(node.Address))
	if reading.Err != nil {
		return reading
	}

	reading.Status, reading.Err = api.Node(node.Address).EtcdStatus(ctx)
	if talos.Transient(reading.Err) {
		reading.Err = finding.Failf(finding.Unreachable, "its node is up, but its etcd does not answer")
	}

	return reading
}

func listMembers(ctx context.Context, api *talos.Client, readings []Reading) []*machine.EtcdMember {
	var listed []*machine.EtcdMember

	// The leader's list is never behind.
	byAuthority := slices.Clone(readings)
	if i := slices.IndexFunc(byAuthority, Reading.leads); i > 0 {
		byAuthority[0], byAuthority[i] = byAuthority[i], byAuthority[0]
	}

	for _, reading := range byAuthority {
		if len(listed) > 0 || reading.Status.GetLeader() == 0 || reading.Status.GetIsLearner() {
			continue
		}

		// A failure here only means that the next member is asked.
		listed, _ = api.Node(reading.Node.Address).EtcdMembers(ctx)
	}

	return listed
}

func (r Reading) leads() bool {
	return r.Status.GetLeader() != 0 && r.Status.GetLeader() == r.Status.GetMemberId()
}

// Assemble joins the membership with what each node said.
func Assemble(listed []*machine.EtcdMember, readings []Reading) State {
	state := State{Listed: len(listed) > 0}

	for _, entry := range listed {
		member := Member{
			ID: etcdres.FormatMemberID(entry.GetId()), Name: entry.GetHostname(), Address: cluster.PeerAddress(entry),
			PeerURLs: entry.GetPeerUrls(), Learner: entry.GetIsLearner(), Problem: "no node was found for it",
		}

		if reading := readingOf(readings, entry); reading != nil {
			member.fill(*reading)
		}

		state.Members = append(state.Members, member)
	}

	if !state.Listed {
		for _, reading := range readings {
			member := Member{Learner: reading.Status.GetIsLearner()}
			if reading.Status != nil {
				member.ID = etcdres.FormatMemberID(reading.Status.GetMemberId())
			}

			member.fill(reading)
			member.Healthy, member.Leader = false, false
			member.Problem = cmp.Or(member.Problem, "it cannot list the members")
			state.Members = append(state.Members, member)
		}
	}

	leader, led := state.Leader()

	for _, reading := range readings {
		if id := reading.Status.GetLeader(); id != 0 && state.Listed && !led {
			state.unseenLeader = etcdres.FormatMemberID(id)
		}
	}

	for i, member := range state.Members {
		if member.Alive && member.RaftIndex < leader.RaftIndex {
			state.Members[i].Lag = leader.RaftIndex - member.RaftIndex
		}
	}

	slices.SortFunc(state.Members, func(a, b Member) int { return cmp.Or(cmp.Compare(a.Label(), b.Label()), cmp.Compare(a.ID, b.ID)) })

	return state
}

func (m *Member) fill(reading Reading) {
	m.Node, m.Address = reading.Node.Name, reading.Node.Address
	status := reading.Status

	if reading.Err != nil {
		m.Problem = reading.Err.Error()

		return
	}

	if running := etcdres.FormatMemberID(status.GetMemberId()); running != m.ID {
		m.Problem = fmt.Sprintf("its node now runs another member, %s", running)

		return
	}

	m.Alive, m.Leader, m.Version = true, reading.leads(), status.GetProtocolVersion()
	m.StorageVersion = status.GetStorageVersion()
	m.Size, m.SizeInUse, m.RaftIndex = status.GetDbSize(), status.GetDbSizeInUse(), status.GetRaftAppliedIndex()

	switch {
	case status.GetLeader() == 0:
		m.Problem = noLeader
	case len(status.GetErrors()) > 0:
		m.Problem = strings.Join(status.GetErrors(), "; ")
	case !reading.Stage.Up():
		m.Problem = "its node is " + reading.Stage.Stage
	default:
		m.Healthy, m.Problem = true, ""
	}
}

// readingOf prefers the node that says it is the member to one that merely has its address.
func readingOf(readings []Reading, member *machine.EtcdMember) *Reading {
	for _, matches := range []func(r Reading) bool{
		func(r Reading) bool { return r.Status.GetMemberId() == member.GetId() },
		func(r Reading) bool { return r.Node.Is(cluster.PeerAddress(member)) },
		func(r Reading) bool {
			return r.Status == nil && member.GetHostname() != "" && r.Node.Is(member.GetHostname())
		},
	} {
		if i := slices.IndexFunc(readings, matches); i >= 0 {
			return &readings[i]
		}
	}

	return nil
}
