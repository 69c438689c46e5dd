package replacement

import (
	"context"
	"fmt"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/health"
)

const replaceAction = "replace"

// Subject is the node that is replaced.
type Subject struct {
	Name    string `json:"name" doc:"The node's name."`
	Address string `json:"address" doc:"Its address."`
	Role    string `json:"role" doc:"V(controlplane) or V(worker)."`
}

// Plan is a replacement as one wave.
type Plan struct {
	maintenance.Plan

	Node      Subject `json:"node" doc:"The node that is replaced."`
	Next      Next    `json:"next" doc:"The step that comes next: V(take_out), V(recreate), V(join) or V(nothing)."`
	Remaining []Next  `json:"remaining" doc:"That step and those after it."`
}

// Plan makes every check that can be made beforehand. It writes nothing, and returns the plan even if that is blocked.
func (r *Run) Plan(ctx context.Context) (Plan, error) {
	base, err := maintenance.NewPlan(ctx, r.cluster, Kind, r.journal.Name)
	if err != nil {
		return Plan{}, err
	}

	if _, err = r.decide(ctx, r.journal.Name+" was not touched."); err == nil {
		err = r.checkNext(ctx)
	}

	return PlanOf(base, r.Result), err
}

// PlanOf completes a plan from an assessment.
func PlanOf(base maintenance.Plan, assessed Result) Plan {
	name := assessed.Name
	plan := Plan{Plan: base, Node: Subject{Name: name, Address: assessed.Address, Role: assessed.Role}, Next: assessed.Next}
	plan.Nodes, plan.Endpoints, plan.StartExclude = assessed.Nodes, assessed.Endpoints, []string{name}
	plan.Remaining = map[Next][]Next{TakeOut: {TakeOut, Recreate, Join}, Recreate: {Recreate, Join}, Join: {Join}}[assessed.Next]
	plan.StartAccept = []string{fmt.Sprint(health.EtcdUnhealthy, ":", name)}

	// What lacks the node cannot recover before the node is back. Each step checks the other nodes itself.
	if assessed.Resumed {
		for _, code := range []finding.Code{
			health.GateFailed, health.GateStale, health.DaemonSetNotReady, health.DNSNotReady,
			health.NodeNotReady, health.TalosNotReady, health.StaticPodNotReady, health.EtcdUnhealthy,
		} {
			plan.StartAccept = append(plan.StartAccept, string(code))
		}
	}

	if len(plan.Remaining) > 0 {
		plan.Passes = []maintenance.Pass{{Waves: []maintenance.Wave{{Nodes: []string{name}, Action: replaceAction, Reboots: assessed.Next == TakeOut}}}}
	}

	plan.Finish()

	return plan
}
