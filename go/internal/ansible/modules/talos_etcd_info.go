package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
)

// etcdAccess is for work on etcd, which must not wait for a Kubernetes that is down with it.
type etcdAccess struct {
	talosAccess

	Nodes []string `option:"nodes" aliases:"node" doc:"Addresses of control plane nodes to ask, besides those that are discovered. Needed only where discovery is off and the talosconfig names none."`
}

// connectEtcd finds the nodes through Talos alone. The caller closes the cluster.
func (a etcdAccess) connectEtcd(ctx context.Context, call *ansible.Call) (*cluster.Cluster, []cluster.Member, error) {
	connected, err := a.connect(call)
	if err != nil {
		return nil, nil, err
	}

	nodes, err := connected.TalosMembersWith(ctx, a.Nodes)
	if err != nil {
		connected.Close()

		return nil, nil, err
	}

	return connected, nodes, nil
}

type etcdInfoOptions struct {
	etcdAccess
	ansible.PolicyOptions

	Timeout time.Duration `option:"timeout" default:"2m" doc:"How long the whole task may take."`
}

type etcdInfoResult struct {
	Members        []etcd.Member `json:"members" doc:"The members. Without quorum etcd cannot list them, and these are the control plane nodes instead."`
	Leader         string        `json:"leader" doc:"The leader's node. Empty without quorum."`
	Learners       []string      `json:"learners" doc:"The IDs of the members that have no vote yet."`
	Alarms         []etcd.Alarm  `json:"alarms" doc:"The alarms that are raised."`
	Quorum         bool          `json:"quorum" doc:"Whether there is a leader with a majority."`
	Healthy        bool          `json:"healthy" doc:"Whether there is quorum, with every member a healthy voter and no alarm."`
	Voters         int           `json:"voters" doc:"How many members vote."`
	FaultTolerance int           `json:"fault_tolerance" doc:"How many more voters may fail before quorum is lost."`
	Size           int64         `json:"size" doc:"The largest member's database file, in bytes."`
}

var _ = register(ansible.Module[etcdInfoOptions, etcdInfoResult]{
	Name:    "talos_etcd_info",
	Summary: "Describe a Talos cluster's etcd",
	Description: []string{
		"Reads the members, the leader, each member's lag and size, the alarms, and how many more voters may fail.",
		"It needs neither Kubernetes nor quorum. What is wrong comes back as warnings; use O(refuse) to fail on them.",
	},
	ReadOnly: true,
	Examples: `
- name: Read etcd's state, and fail if it has no quorum
  daytwo.talos.talos_etcd_info:
    refuse: [quorum_lost]
  register: etcd

- name: Show each member's ID
  ansible.builtin.debug:
    msg: "{{ etcd.members | items2dict(key_name='id', value_name='node') }}"
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *etcdInfoOptions, result *etcdInfoResult) error {
		opts.reportOnly()

		connected, nodes, err := opts.connectEtcd(ctx, call)
		if err != nil {
			return err
		}

		defer connected.Close()

		state, err := etcd.ObserveSettled(ctx, connected.Talos, nodes)
		if err != nil {
			return err
		}

		leader, _ := state.Leader()
		result.Members, result.Leader, result.Quorum = state.Members, leader.Label(), state.HasQuorum()
		result.Voters, result.FaultTolerance = len(state.Voters()), state.DespiteSpaceAlarm().Spare()

		for _, member := range state.Members {
			if result.Size = max(result.Size, member.Size); member.Learner {
				result.Learners = append(result.Learners, member.ID)
			}
		}

		if result.Alarms, err = etcd.Alarms(ctx, connected.Talos, state); err != nil {
			return err
		}

		concerns := state.Concerns(result.Alarms)
		result.Healthy = len(concerns) == 0

		if result.Quorum {
			call.Summarize("%s leads %d voters, of which %d more may fail.", result.Leader, result.Voters, result.FaultTolerance)
		} else {
			call.Summarize("etcd has no quorum.")
		}

		return call.Tracker.Judge("etcd is not healthy.", concerns...)
	},
})
