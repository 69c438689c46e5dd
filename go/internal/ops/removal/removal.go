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
	// Rebuilt is for nodes whose machines were wiped already. A machine in maintenance mode at the node's address then confirms
	// its etcd member, and any other is refused.
	Rebuilt bool
	// BeforeChange, if set, is called under the lock for each node that has passed every check, before it is touched.
	BeforeChange func(ctx context.Context, plan NodePlan, before etcd.State) error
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
	state   ClusterState
	// order names the nodes that go first.
	order []string
	// targets are the nodes as they were first found.
	targets []Target
	result  Result
}

// Run judges all the nodes, and then takes them out one at a time. With nothing to do it takes no lock.
func Run(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, nodes []string, opts Options) (Result, error) {
	r := &run{cluster: cl, tracker: tracker, opts: opts}
	err := r.run(ctx, nodes)

	return r.result, err
}

func (r *run) run(ctx context.Context, nodes []string) error {
	if err := r.cluster.Talos.RequireAdmin(r.opts.Purpose); err != nil {
		return err
	}

	if r.opts.MemberID != "" && len(nodes) > 1 {
		return finding.Failf(finding.InvalidArgument, "member_id goes with a single node")
	}

	var plans []NodePlan

	return maintenance.Perform(ctx, r.cluster, r.tracker, r.opts.Options, maintenance.Work{
		Headline: nothingChanged,
		Plan: func(ctx context.Context, session *maintenance.Session) (assessment maintenance.Assessment, err error) {
			if session == nil {
				return r.findTargets(ctx, nodes)
			}

			r.session = session
			plans, err = r.planAll(ctx, nodes, nothingChanged)

			return maintenance.Assessment{Changes: len(plans) > 0, Findings: append(r.absent(), findingsOf(plans)...)}, err
		},
		Act: func(ctx context.Context, _ *maintenance.Session) error { return r.act(ctx, plans) },
	})
}

// findTargets only says whether anything is left of the nodes. Judging them can take long, and is done under the lock.
func (r *run) findTargets(ctx context.Context, nodes []string) (assessment maintenance.Assessment, err error) {
	targets, err := r.observe(ctx, nodes)
	r.result.MembersBefore, r.result.MembersAfter = r.state.Etcd.Members, r.state.Etcd.Members

	if err != nil {
		return assessment, err
	}

	r.targets, r.result.Endpoints = targets, r.cluster.Talos.Endpoints()

	for _, target := range targets {
		r.setOutcome(NodePlan{Target: target}, unchanged)
		r.result.Endpoints = EndpointsWithout(r.result.Endpoints, target.Member)

		// A node that is to return is either to be wiped, or on its way back from that.
		assessment.Changes = assessment.Changes || !target.NothingToDo(r.opts) || r.opts.Wipe.Returns() && !target.Gone()

		if !r.opts.Wipe.Returns() {
			assessment.Abandon = append(assessment.Abandon, target.Name)
		}
	}

	assessment.Findings = r.absent()
	assessment.Provisional = assessment.Changes && !r.tracker.Policy.Blocks(assessment.Findings...)

	return assessment, nil
}

func (r *run) absent() (findings []finding.Finding) {
	for _, target := range r.targets {
		if target.Gone() {
			findings = append(findings, finding.Finding{
				Code: Absent, Severity: finding.Warning, Node: target.Name,
				Message: "it is not in the cluster, which has " + finding.Names(cluster.Names(r.state.Nodes)) + ".",
			})
		}
	}

	return findings
}

func (r *run) observe(ctx context.Context, nodes []string) (targets []Target, err error) {
	if r.state, err = Observe(ctx, r.cluster); err != nil {
		return nil, err
	}

	for _, given := range nodes {
		target, err := r.state.Find(ctx, r.cluster, given)
		if err != nil {
			return nil, err
		}

		if !r.state.Etcd.HasQuorum() && (r.opts.DeleteNode || target.ControlPlane) {
			return nil, r.tracker.Judge(nothingChanged, r.state.Etcd.FinallyLost())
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

func (r *run) act(ctx context.Context, plans []NodePlan) error {
	for i, plan := range plans {
		if r.opts.Check {
			r.tracker.MarkChanged()

			if !r.opts.Wipe.Returns() {
				r.result.MembersAfter = etcd.State{Members: r.result.MembersAfter}.Without(plan.Etcd().ID).Members
			}

			continue
		}

		// The earlier nodes have changed what this one's removal means.
		if err := r.actOn(ctx, plan, i > 0 && !r.opts.StopAfterDrain); err != nil {
			return err
		}
	}

	return nil
}

func (r *run) actOn(ctx context.Context, plan NodePlan, planAgain bool) error {
	if planAgain {
		headline := plan.Name + " was not touched."

		plans, err := r.planAll(ctx, []string{plan.removal().Node}, headline)
		if err == nil {
			err = r.tracker.Judge(headline, findingsOf(plans)...)
		}

		if err != nil || len(plans) == 0 {
			return err
		}

		plan = plans[0]
	}

	if err := r.takeOut(ctx, plan); err != nil || r.opts.StopAfterDrain {
		return err
	}

	r.setOutcome(plan, done)

	return nil
}

// planAll plans for the nodes that have anything left to do, each on the etcd that those before it would leave.
func (r *run) planAll(ctx context.Context, nodes []string, headline string) ([]NodePlan, error) {
	targets, err := r.observe(ctx, nodes)
	if err != nil {
		return nil, err
	}

	var plans []NodePlan

	state := r.state.Etcd

	for _, target := range inOrder(targets, r.order) {
		if target.NothingToDo(r.opts) || r.returned(target.Name) {
			continue
		}

		plan, err := r.plan(ctx, target, state)
		if err != nil {
			return nil, fmt.Errorf("%s %w", headline, err)
		}

		r.setOutcome(plan, pending)

		plans = append(plans, plan)

		if !r.opts.Wipe.Returns() {
			state = state.Without(target.Etcd().ID)
		}
	}

	return plans, nil
}

func findingsOf(plans []NodePlan) (findings []finding.Finding) {
	for _, plan := range plans {
		findings = append(findings, plan.findings...)
	}

	return findings
}

// returned reports whether this run has just seen an earlier run's reset of the node to its end.
func (r *run) returned(name string) bool {
	return slices.ContainsFunc(r.session.Returns(), func(l maintenance.Return) bool {
		return l.Disruption.Node == name && l.Disruption.Action == resetAction
	})
}

func (r *run) setOutcome(plan NodePlan, status string) {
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
