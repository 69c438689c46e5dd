package k8supgrade

import (
	"context"
	"slices"

	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance"
)

// Action is what a wave of a Kubernetes upgrade does.
const Action = "kubernetes"

// Preview plans the upgrade as one wave for each minor, and judges all of it. It changes nothing.
func Preview(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, opts Options) (maintenance.Plan, Result, error) {
	plan, err := maintenance.NewPlan(ctx, cl, Kind, "")
	if err != nil {
		return plan, Result{}, err
	}

	opts.Check = true
	r := newRun(tracker, opts)

	err = r.perform(ctx, cl, func(context.Context) error { return nil })
	if r.State == nil || len(r.Parts) == 0 {
		return plan, r.result, err
	}

	plan.Nodes, plan.Endpoints = r.outcomes(nil), cl.Talos.Endpoints()

	for name := range r.Bystanders {
		plan.Skipped = append(plan.Skipped, name)
	}

	slices.Sort(plan.Skipped)
	plan.Exclude = plan.Skipped

	for _, hop := range r.result.Hops {
		plan.Passes = append(plan.Passes, Pass(hop.to, opts.Goal, hop.nodes()))
	}

	if !r.idle() {
		plan.Target = r.result.Version

		// What is left is the manifests, or a cordon to lift.
		if len(plan.Passes) == 0 {
			plan.Passes = []maintenance.Pass{Pass(opts.Version, opts.Goal, r.leftCordoned())}
		}

		plan.Unfinished = r.leftCordoned()
	}

	plan.Finish()

	// Its rows are the steps in the order in which they run, which the waves alone do not show.
	plan.Table = r.result.Table

	return plan, r.result, err
}

// Pass is the wave that takes the nodes to one minor on the way to the goal.
func Pass(to version.Version, goal Goal, nodes []string) maintenance.Pass {
	return maintenance.Pass{Version: to.String(), Waves: []maintenance.Wave{{
		Role: Kind, Action: Action, Nodes: nodes, Version: to.String(),
		Options: map[string]any{"version": goal.Version.String(), "until": to.String(), "pin": goal.Pin},
	}}}
}

func (h Hop) nodes() []string {
	var nodes []string

	for _, move := range h.Moves {
		if !slices.Contains(nodes, move.Node) {
			nodes = append(nodes, move.Node)
		}
	}

	return nodes
}

// outcomes tells how far each node got. A node is on a version once all of its components are.
func (r *run) outcomes(failure error) []maintenance.Outcome {
	if r.State == nil {
		return nil
	}

	var outcomes []maintenance.Outcome

	for _, member := range r.Members {
		oldest, _ := Span(slices.DeleteFunc(slices.Clone(r.Parts), func(p Part) bool { return p.Node != member.Name }))
		outcome := maintenance.Outcome{
			Name: member.Name, Address: member.Address, Role: member.Role(), Status: maintenance.Unchanged,
			From: oldest.String(), To: oldest.String(), Version: oldest.String(),
		}

		for _, hop := range r.result.Hops {
			moves := slices.DeleteFunc(slices.Clone(hop.Moves), func(m Move) bool { return m.Node != member.Name })
			if len(moves) == 0 {
				continue
			}

			outcome.Action, outcome.To = Action, r.result.Version

			if slices.ContainsFunc(moves, func(m Move) bool { return !m.Done }) {
				outcome.Status = maintenance.Pending

				break
			}

			outcome.Status, outcome.Version = maintenance.Done, hop.Version
		}

		if failure != nil && slices.Contains(r.stuck, member.Name) {
			outcome.Status = maintenance.Failed
		}

		outcomes = append(outcomes, outcome)
	}

	return outcomes
}
