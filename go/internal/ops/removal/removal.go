// Package removal takes nodes out of a cluster: drain, leave etcd, reset, delete the Node.
//
// Each step is chosen from what is left of the node, so a run can be killed at any instant and run again.
package removal

import (
	"context"
	"fmt"
	"slices"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/cluster/wipe"
	"daytwo.talos/internal/maintenance"
)

// DefaultDrainTimeout keeps a drain that cannot finish from using up the whole run.
const DefaultDrainTimeout = 10 * time.Minute

// Options says how far nodes are taken out.
type Options struct {
	maintenance.Options

	// Wipe is the reset. Whether it is graceful is decided here.
	Wipe wipe.Request
	// DeleteNode makes it a removal, which goes on even if the machine does not answer.
	DeleteNode bool
	// MemberID confirms the etcd member of a node that does not answer.
	MemberID string
	// Cleared, if set, is called under the lock for each node that has passed every check, before it is touched.
	Cleared func(ctx context.Context, plan Plan, before etcd.State) error
}

// Outcome is what became of one node.
type Outcome struct {
	Name      string   `json:"name" doc:"The Kubernetes node name."`
	Address   string   `json:"address" doc:"Its address, if that is still known."`
	Role      string   `json:"role" doc:"V(controlplane) or V(worker)."`
	Status    string   `json:"status" doc:"V(unchanged), V(pending) if it has yet to go, as in check mode, or V(done)."`
	Reachable bool     `json:"reachable" doc:"Whether its Talos API answered, so that it could be wiped."`
	MemberID  string   `json:"member_id" doc:"The etcd member that it was."`
	Workloads []string `json:"workloads" doc:"The workloads that had pods on it."`
}

// Result is valid after a failure too.
type Result struct {
	Nodes         []Outcome     `json:"nodes" doc:"One entry per node."`
	MembersBefore []etcd.Member `json:"members_before" doc:"etcd's members before."`
	MembersAfter  []etcd.Member `json:"members_after" doc:"etcd's members afterwards. In check mode, those that would be left."`
	Endpoints     []string      `json:"endpoints" doc:"The Talos endpoints and control plane nodes that remain, for later tasks."`
}

const (
	unchanged = "unchanged"
	pending   = "pending"
	done      = "done"

	nothingChanged = "No node was drained or wiped."
)

type run struct {
	cluster *cluster.Cluster
	tracker *progress.Tracker
	opts    Options
	session *maintenance.Session
	view    View
	result  Result
}

// Run judges all the nodes, and then takes them out one at a time. With nothing to do it takes no lock.
func Run(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, nodes []string, opts Options) (Result, error) {
	if err := cl.Talos.RequireAdmin(opts.Purpose); err != nil {
		return Result{}, err
	}

	if opts.MemberID != "" && len(nodes) > 1 {
		return Result{}, finding.Failf(finding.InvalidArgument, "member_id goes with a single node")
	}

	r := &run{cluster: cl, tracker: tracker, opts: opts}

	targets, err := r.observe(ctx, nodes)
	r.result.MembersBefore, r.result.MembersAfter = r.view.Etcd.Members, r.view.Etcd.Members

	if err != nil {
		return r.result, err
	}

	var absent []finding.Finding

	r.result.Endpoints = cl.Talos.Endpoints()

	for _, target := range targets {
		r.note(Plan{Target: target}, unchanged)
		r.result.Endpoints = EndpointsWithout(r.result.Endpoints, target.Member)

		if target.Gone() {
			absent = append(absent, finding.Finding{
				Code: Absent, Severity: finding.Warning, Node: target.Name,
				Message: "it is not in the cluster, which has " + finding.Names(cluster.Names(r.view.Nodes)) + ".",
			})
		}

		if !opts.Wipe.Returns() {
			opts.Abandon = append(opts.Abandon, target.Name)
		}
	}

	// A node that is to return is either to be wiped, or on its way back from that.
	idle := !slices.ContainsFunc(targets, func(t Target) bool { return !t.NothingToDo(opts) || opts.Wipe.Returns() && !t.Gone() })
	if err := tracker.Judge(nothingChanged, absent...); err != nil || idle {
		return r.result, err
	}

	if r.session, err = maintenance.Begin(ctx, cl, tracker, opts.Options); err != nil {
		return r.result, err
	}

	err = r.session.End(r.underLock(r.session.Context(), nodes))

	return r.result, err
}

func (r *run) observe(ctx context.Context, nodes []string) (targets []Target, err error) {
	if r.view, err = Look(ctx, r.cluster); err != nil {
		return nil, err
	}

	for _, given := range nodes {
		target, err := r.view.Find(ctx, r.cluster, given)
		if err != nil {
			return nil, err
		}

		if !r.view.Etcd.HasQuorum() && (r.opts.DeleteNode || target.ControlPlane) {
			return nil, r.tracker.Judge(nothingChanged, r.view.Etcd.FinallyLost())
		}

		if !slices.ContainsFunc(targets, func(earlier Target) bool { return earlier.Name == target.Name }) {
			targets = append(targets, target)
		}
	}

	if r.opts.DeleteNode {
		_, err = r.cluster.Kube(ctx)
	}

	return targets, err
}

func (r *run) underLock(ctx context.Context, nodes []string) error {
	plans, err := r.judge(ctx, nodes, nothingChanged)
	if err != nil {
		return err
	}

	for i, plan := range plans {
		if r.opts.Check {
			r.tracker.MarkChanged()

			if !r.opts.Wipe.Returns() {
				r.result.MembersAfter = etcd.State{Members: r.result.MembersAfter}.Without(plan.Etcd().ID).Members
			}

			continue
		}

		// The earlier nodes have changed what this one's removal means.
		again := plans[i : i+1]
		if i > 0 {
			if again, err = r.judge(ctx, []string{plan.Name}, plan.Name+" was not touched."); err != nil {
				return err
			}
		}

		for _, plan := range again {
			if err := r.takeOut(ctx, plan); err != nil {
				return err
			}

			r.note(plan, done)
		}
	}

	return nil
}

// judge plans for the nodes that have anything left to do, each on the etcd that those before it would leave.
func (r *run) judge(ctx context.Context, nodes []string, headline string) ([]Plan, error) {
	targets, err := r.observe(ctx, nodes)
	if err != nil {
		return nil, err
	}

	var (
		plans    []Plan
		findings []finding.Finding
	)

	state := r.view.Etcd

	for _, target := range targets {
		if target.NothingToDo(r.opts) || r.returned(target.Name) {
			continue
		}

		plan, err := r.plan(ctx, target, state)
		if err != nil {
			return nil, fmt.Errorf("%s %w", headline, err)
		}

		r.note(plan, pending)

		plans, findings = append(plans, plan), append(findings, plan.findings...)

		if !r.opts.Wipe.Returns() {
			state = state.Without(target.Etcd().ID)
		}
	}

	return plans, r.tracker.Judge(headline, findings...)
}

// returned reports whether this run has just seen an earlier run's reset of the node to its end.
func (r *run) returned(name string) bool {
	return slices.ContainsFunc(r.session.Returns(), func(l maintenance.Return) bool {
		return l.Disruption.Node == name && l.Disruption.Action == resetAction
	})
}

func (r *run) note(plan Plan, status string) {
	outcome := Outcome{
		Name: plan.Name, Address: plan.Address, Role: plan.Role(), Status: status,
		Reachable: plan.Err == nil, MemberID: plan.Etcd().ID, Workloads: plan.Workloads,
	}

	if i := slices.IndexFunc(r.result.Nodes, func(o Outcome) bool { return o.Name == plan.Name }); i >= 0 {
		r.result.Nodes[i] = outcome
	} else {
		r.result.Nodes = append(r.result.Nodes, outcome)
	}
}
