package modules

import (
	"context"
	"fmt"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/maintenance"
)

type etcdMemberOptions struct {
	etcdAccess
	ansible.PolicyOptions
	lockOptions

	State   string        `option:"state" default:"present" choices:"present,absent" doc:"V(present) waits until the member is a healthy voter. V(absent) takes it out."`
	Name    string        `option:"name" aliases:"node" doc:"The member's name, or the name or address of its node."`
	ID      any           `option:"id" aliases:"member_id" doc:"The member ID, as hexadecimal digits in quotes. With O(name) too, both must fit."`
	Timeout time.Duration `option:"timeout" default:"15m" doc:"How long the whole task may take. Talos can take 10 minutes to promote a learner."`
}

type etcdMemberResult struct {
	Member        *etcd.Member  `json:"member,omitempty" returned:"when there is or was such a member" doc:"The member."`
	MembersBefore []etcd.Member `json:"members_before" doc:"The members before."`
	MembersAfter  []etcd.Member `json:"members_after" doc:"The members afterwards. In check mode, those that would be left."`
}

var _ = register(ansible.Module[etcdMemberOptions, etcdMemberResult]{
	Name:    "talos_etcd_member",
	Summary: "Remove an etcd member, or wait for one to vote",
	Description: []string{
		"V(absent) removes a member only if the members that remain have a healthy majority. " +
			"One that cannot be reached is removed by O(id) only, since its etcd may be running. " +
			"One that is running is refused, unless O(accept) has V(member_alive); it then hands over leadership and leaves by itself.",
		"V(present) changes nothing, since a control plane node joins by itself. It waits for that, except in check mode.",
		"Without quorum both fail. No removal repairs that; the role C(etcd_recover) does.",
	},
	Notes: []string{"The node keeps running, with an API server that has no etcd, until it is reset or restarted. The role C(remove_node) sees to that too."},
	Diff:  true,
	Examples: `
- name: Remove the member of a machine that has died
  daytwo.talos.talos_etcd_member:
    id: "8e9e05c52164694d"
    state: absent

- name: Wait for its replacement to vote
  daytwo.talos.talos_etcd_member:
    name: cp3
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *etcdMemberOptions, result *etcdMemberResult) error {
		id, err := parseMemberID("id", opts.ID)
		if err != nil {
			return err
		}

		connected, nodes, err := opts.connectEtcd(ctx, call)
		if err != nil {
			return err
		}

		defer connected.Close()

		job := memberJob{call: call, cluster: connected, nodes: nodes, selector: etcd.Selector{ID: id, Name: opts.Name}, result: result}
		if host, err := address.ParseNode(opts.Name); err == nil {
			job.selector.Name = host
		}

		defer func() { showMembership(call, result.MembersBefore, result.MembersAfter) }()

		if opts.State == "present" {
			return job.present(ctx)
		}

		return job.absent(ctx, maintenance.Options{Purpose: "talos_etcd_member", Check: call.Check, Lock: opts.lock("talos_etcd_member")})
	},
})

type memberJob struct {
	call     *ansible.Call
	cluster  *cluster.Cluster
	nodes    []cluster.Member
	selector etcd.Selector
	result   *etcdMemberResult
}

func (j memberJob) observe(ctx context.Context) (etcd.State, error) {
	state, err := etcd.ObserveSettled(ctx, j.cluster.Talos, j.nodes)
	if err != nil {
		return state, err
	}

	*j.result = etcdMemberResult{MembersBefore: state.Members, MembersAfter: state.Members}

	if !state.HasQuorum() {
		return state, j.call.Tracker.Judge("Nothing was changed.", state.FinallyLost())
	}

	return state, j.pick(state)
}

func (j memberJob) pick(state etcd.State) error {
	member, found, err := state.Select(j.selector)
	if found {
		j.result.Member = &member
	}

	return err
}

func (j memberJob) present(ctx context.Context) error {
	state, err := j.observe(ctx)
	if err != nil {
		return err
	}

	if why, _ := state.NotVoting(j.selector); why != "" && j.call.Check {
		j.call.Summarize("Would wait: %s.", why)

		return nil
	}

	state, err = etcd.AwaitVoter(ctx, j.cluster.Talos, j.call.Tracker, j.nodes, j.selector)
	j.result.MembersAfter = state.Members
	_ = j.pick(state) // AwaitVoter has reported any error.

	j.call.Summarize("%s is one of %d voters.", j.selector, len(state.Voters()))

	return err
}

func (j memberJob) absent(ctx context.Context, opts maintenance.Options) error {
	return maintenance.Perform(ctx, j.cluster, j.call.Tracker, opts, maintenance.Work{
		Headline: fmt.Sprintf("%s was not removed.", j.selector), Plan: j.planRemoval, Act: j.remove,
	})
}

func (j memberJob) planRemoval(ctx context.Context, _ *maintenance.Session) (maintenance.Assessment, error) {
	state, err := j.observe(ctx)

	member := j.result.Member
	if err != nil || member == nil {
		j.call.Summarize("%s is not a member. There are: %s.", j.selector, etcd.Identities(state.Members))

		return maintenance.Assessment{}, err
	}

	plan := maintenance.Assessment{Changes: true, Findings: state.JudgeRemoval(*member, j.selector), Abandon: []string{member.Label()}}

	return plan, j.cluster.Talos.RequireAdmin("removing an etcd member")
}

func (j memberJob) remove(ctx context.Context, session *maintenance.Session) error {
	member := j.result.Member

	if j.call.Check {
		j.result.MembersAfter = etcd.State{Members: j.result.MembersBefore}.Without(member.ID).Members
		j.call.Tracker.MarkChanged()
		j.call.Summarize("Would remove %s.", member.Identity())

		return nil
	}

	state, err := etcd.Remove(ctx, j.cluster.Talos, j.call.Tracker, j.nodes, member.ID, session.Renew)
	j.result.MembersAfter = state.Members
	j.call.Summarize("Removed %s.", member.Identity())

	return err
}
