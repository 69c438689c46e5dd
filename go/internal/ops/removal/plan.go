package removal

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/maintenance"
)

// Kind is the operation that a removal runs under.
const Kind = "remove_node"

const removeAction = "remove"

// Plan is a removal as one wave for each node.
type Plan struct {
	maintenance.Plan

	Removals map[string]Removal `json:"removals" doc:"By node name, what its wave needs."`
	Absent   []Outcome          `json:"absent" doc:"The nodes of which nothing is left, as M(daytwo.talos.talos_remove_node) lists them."`
}

// Removal is what one wave needs.
type Removal struct {
	Node     string `json:"node" doc:"What finds the node again: its name, or its address if the cluster does not list it."`
	Snapshot bool   `json:"snapshot" doc:"Whether etcd is to be saved first, as it is before a control plane node goes."`
}

// Preview judges all the nodes, each on the etcd that those before it would leave. Those that order names go
// first, in that order. It writes nothing, and returns the plan even if that is blocked.
func Preview(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, nodes, order []string, opts Options) (Plan, error) {
	opts.Check = true

	// The run reports that it would change something, which a plan must not.
	r := &run{cluster: cl, tracker: tracker.Aside(), opts: opts, order: order}
	blocked := r.run(ctx, nodes)
	tracker.Report(r.tracker.Findings()...)

	if len(r.targets) == 0 {
		return Plan{}, blocked
	}

	base, err := maintenance.NewPlan(ctx, cl, Kind, "")
	base.Endpoints = r.result.Endpoints

	plan := PlanOf(base, r.targets, order, opts)
	plan.Absent = slices.DeleteFunc(r.result.Nodes, func(o Outcome) bool { return o.Status != unchanged })

	return plan, cmp.Or(blocked, err)
}

// PlanOf completes a plan from what is left of the nodes, which are in the order in which they were given.
func PlanOf(base maintenance.Plan, targets []Target, order []string, opts Options) Plan {
	plan := Plan{Plan: base, Removals: map[string]Removal{}}

	var (
		waves    []maintenance.Wave
		cordoned []string
	)

	for _, target := range targets {
		plan.Exclude = append(plan.Exclude, target.Name)
	}

	for _, target := range inOrder(targets, order) {
		outcome := maintenance.OutcomeOf(target.Node)

		if !target.NothingToDo(opts) {
			outcome.Status, outcome.Action = maintenance.Pending, removeAction
			plan.Removals[target.Name] = target.removal()

			// A member that is about to go need not be well.
			unhealthy := fmt.Sprint(etcd.MemberUnhealthy, ":", target.Name)
			plan.StartAccept = append(plan.StartAccept, unhealthy)

			for i := range waves {
				waves[i].Accept = append(waves[i].Accept, unhealthy)
			}

			waves = append(waves, maintenance.Wave{Nodes: []string{target.Name}, Action: removeAction, Reboots: true})
		}

		if target.Object != nil && cordon.Of(target.Object).Is(opts.Drain.Owner) {
			cordoned = append(cordoned, target.Name)
		}

		plan.Nodes = append(plan.Nodes, outcome)
	}

	if len(waves) > 0 {
		plan.Passes = []maintenance.Pass{{Waves: waves}}
	}

	plan.Target = strings.Join(plan.Exclude, ",")

	// A node that was given by its address has no name once it is gone, so the record's target is the better one.
	if open := strings.Split(plan.OpenTarget, ","); plan.OpenOperation == Kind && slices.EqualFunc(targets, open, Target.mayBe) {
		plan.Target, plan.Exclude = plan.OpenTarget, open
	}

	plan.Finish()
	plan.NoteUnfinished(cordoned)

	return plan
}

func (t Target) mayBe(name string) bool { return t.Name == name || t.Gone() && t.Name == t.Address }

func (t Target) removal() Removal {
	if t.Object == nil && len(t.Members) == 0 {
		return Removal{Node: t.Address, Snapshot: t.ControlPlane}
	}

	return Removal{Node: t.Name, Snapshot: t.ControlPlane}
}

// inOrder puts the targets that order names first, and keeps the others as they are.
func inOrder(targets []Target, order []string) []Target {
	rank := func(t Target) int { return slices.Index(append(slices.Clone(order), t.Name), t.Name) }

	return slices.SortedStableFunc(slices.Values(targets), func(a, b Target) int { return cmp.Compare(rank(a), rank(b)) })
}
