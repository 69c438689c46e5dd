package configure

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/operation"
)

// RollingConfig is the kind of operation that takes a config through a cluster.
const RollingConfig = "rolling_config"

// actions name in a plan what each mode does to a node.
var actions = map[Mode]string{Auto: "configure", NoReboot: "configure", Staged: "stage", Reboot: "configure and reboot"}

// Roll plans a change of config for a whole cluster.
type Roll struct {
	// Outcomes say, after Plan, what would change on each node.
	Outcomes []Outcome

	run run
	// wanted is the canary that the operator named, and chosen the one of the plan.
	wanted, chosen string
	pickCanary     bool
}

// NewRoll checks the names in a change, and notes in session the nodes that the change is to repair.
// The canary is the named node if that needs a change, and otherwise, with pickCanary, the first worker that does.
func NewRoll(
	ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, members []cluster.Member, opts Options, session *maintenance.Options,
	canary string, pickCanary bool,
) (*Roll, error) {
	if err := cl.Talos.RequireAdmin(needsAdmin); err != nil {
		return nil, err
	}

	if err := opts.Layers.CheckNames(members, canary); err != nil {
		return nil, err
	}

	opts.Check = true
	roll := &Roll{run: run{cluster: cl, tracker: tracker, opts: opts, members: members}, wanted: canary, pickCanary: pickCanary}

	_, err := roll.run.findUnfinished(ctx, members)
	session.Operation, session.Repair = RollingConfig, roll.run.opts.Maintenance.Repair

	return roll, err
}

// Plan is a maintenance.RollPlanner. A node that rejects its config is a blocker, so that the others' plan is still shown.
func (r *Roll) Plan(ctx context.Context, subjects []maintenance.Subject) ([]maintenance.PassTasks, []finding.Finding, error) {
	nodes := make([]cluster.Node, len(subjects))
	for i, subject := range subjects {
		nodes[i] = subject.Node
	}

	jobs, findings, err := r.run.planAll(ctx, nodes)
	if err != nil && ctx.Err() != nil {
		return nil, nil, err
	}

	if joined, failed := err.(interface{ Unwrap() []error }); failed {
		for _, failure := range joined.Unwrap() {
			findings = append(findings, finding.Finding{Code: finding.Reason(failure), Severity: finding.Blocker, Final: true, Message: failure.Error()})
		}
	}

	var (
		pass    maintenance.PassTasks
		pending []maintenance.Subject
	)

	r.Outcomes = nil

	for _, j := range jobs {
		r.Outcomes = append(r.Outcomes, j.outcome)

		if j.plan.Mode != None {
			pending = append(pending, subjects[slices.IndexFunc(nodes, func(node cluster.Node) bool { return node.Name == j.node.Name })])
			pass.Tasks = append(pass.Tasks, j.outcome.Task(j.node))
		}
	}

	r.chosen = Canary(pending, r.wanted, r.pickCanary)
	pass.First = r.chosen

	// A node that is still cordoned goes first even if it leads etcd, since a gate may not pass until it is back.
	if at := slices.IndexFunc(pending, func(s maintenance.Subject) bool { return s.Held }); at >= 0 {
		pass.First = cmp.Or(pass.First, pending[at].Name)
	}

	return []maintenance.PassTasks{pass}, findings, nil
}

// Task is the change as a part of a plan.
func (o Outcome) Task(node cluster.Node) maintenance.Task {
	return maintenance.Task{Node: node, Action: actions[o.Mode], StaysUp: o.Mode != Reboot, Want: operation.Image{Version: node.Version}}
}

// Verdict is what one node makes of its change.
type Verdict struct {
	Outcome

	Findings []finding.Finding
	// Rejection is set if the node's Talos does not take the config. Mode is then what our own table expects of a later one.
	Rejection error
}

// Judge is for a planner that places each node's change itself.
func (r *Roll) Judge(ctx context.Context, node cluster.Node) (Verdict, error) {
	j, err := r.run.planOne(ctx, node)

	switch {
	case rejected(j, err):
		j.plan.Resolve(machineconfig.AsksForReboot(j.plan.Changes()))
		j.outcome.Status, j.outcome.Mode, j.outcome.Changes = maintenance.Pending, j.plan.Mode, j.plan.Changes()

		return Verdict{Outcome: j.outcome, Findings: j.plan.Findings, Rejection: err}, nil
	case err != nil:
		return Verdict{}, err
	default:
		return Verdict{Outcome: j.outcome, Findings: j.plan.Findings}, nil
	}
}

// Canary chooses among the nodes that need a change: the named one, or with pick the first worker of the first zone.
// A worker that an earlier run left cordoned goes first in any case, and so is preferred.
func Canary(pending []maintenance.Subject, named string, pick bool) string {
	if at := slices.IndexFunc(pending, func(s maintenance.Subject) bool { return named != "" && isNamed(s.Member, named) }); at >= 0 {
		return pending[at].Name
	}

	workers := slices.DeleteFunc(slices.Clone(pending), func(s maintenance.Subject) bool { return s.ControlPlane })
	if !pick || len(workers) == 0 {
		return ""
	}

	if at := slices.IndexFunc(workers, func(s maintenance.Subject) bool { return s.Held }); at >= 0 {
		return workers[at].Name
	}

	return slices.MinFunc(workers, func(a, b maintenance.Subject) int {
		return cmp.Compare(a.Labels()[corev1.LabelTopologyZone], b.Labels()[corev1.LabelTopologyZone])
	}).Name
}

// MarkCanaries marks the canary's wave, and the first wave that changes a config if that is another.
func (r *Roll) MarkCanaries(plan *maintenance.Plan) {
	first := r.pickCanary || r.chosen != ""

	for _, pass := range plan.Passes {
		for i := range pass.Waves {
			if wave := &pass.Waves[i]; wave.Action != maintenance.ReleaseCordon {
				wave.Canary, first = first || slices.Contains(wave.Nodes, r.chosen), false
			}
		}
	}
}
