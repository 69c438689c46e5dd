package converge

import (
	"cmp"
	"context"
	"errors"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/identity"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/configure"
	"daytwo.talos/internal/ops/upgrade"
)

// Result is what became of the nodes of a wave.
type Result struct {
	maintenance.Result

	Configs []configure.Outcome `json:"configs" doc:"One entry per node whose config was looked at, as M(daytwo.talos.talos_config) lists them."`
}

// prepare reads the nodes' configs, and refuses a folder that is not theirs, as the plan did.
func (o Options) prepare(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, targets []cluster.Member) (map[string]config, error) {
	configs, err := o.readConfigs(ctx, cl, targets)
	if err != nil {
		return nil, err
	}

	var findings []finding.Finding

	for _, member := range targets {
		c := configs[member.Name]
		node := identity.Node{Name: member.Name, Addresses: append([]string{member.Address}, member.Addresses...)}

		for _, found := range AsIdentityChanges(identity.Compare(node, c.live.Active, c.Wanted)) {
			if found.Code == identity.Changed {
				findings = append(findings, found)
			}
		}
	}

	return configs, tracker.Judge("No config was changed.", findings...)
}

// Configure gives nodes their configs, with a reboot where one is needed.
func Configure(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, targets []cluster.Member, opts Options) (Result, error) {
	configs, err := opts.prepare(ctx, cl, tracker, targets)
	if err != nil {
		return Result{}, err
	}

	change := opts.configChange(configs, differs)
	change.ReleaseCordon, change.BatchSize = true, opts.Shape.Size

	applied, err := configure.Apply(ctx, cl, tracker, targets, change)

	return Result{Result: maintenance.Result{Nodes: Outcomes(applied.Nodes), BackAt: applied.BackAt}, Configs: applied.Nodes}, err
}

// Outcomes are changes of config as a report lists nodes.
func Outcomes(configs []configure.Outcome) (nodes []maintenance.Outcome) {
	for _, node := range configs {
		nodes = append(nodes, maintenance.Outcome{Name: node.Name, Status: node.Status, Action: cmp.Or(node.Action, node.Task(cluster.Node{}).Action)})
	}

	return nodes
}

// Upgrade takes nodes to a goal, and gives each its config on the way. A change that needs no reboot is
// tried first, while the node could still revert it. One that needs a reboot comes in with the upgrade's.
func Upgrade(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, targets []cluster.Member, opts Options, goal upgrade.Goal) (Result, error) {
	configs, err := opts.prepare(ctx, cl, tracker, targets)
	if err != nil {
		return Result{}, err
	}

	change := opts.configChange(configs, always)
	change.WithUpgrade = true

	applied, err := configure.Apply(ctx, cl, tracker, targets, change)
	if err != nil {
		return Result{Configs: applied.Nodes}, err
	}

	carrier, planner := configure.NewCarrier(cl, tracker, change), opts.Upgrade
	planner.Cluster, planner.Tracker, planner.Goal = cl, tracker, goal

	upgraded, err := maintenance.Run(ctx, cl, tracker, targets, opts.Maintenance, opts.Shape, carrying(carrier, planner))
	carried, notCarried := carrier.Verify(ctx, upgraded.Nodes)

	return Result{Result: upgraded, Configs: replaced(applied.Nodes, carried)}, errors.Join(err, notCarried)
}

func carrying(carrier *configure.Carrier, planner upgrade.Planner) maintenance.Planner {
	return func(ctx context.Context, subjects []maintenance.Subject) (tasks []maintenance.Task, findings []finding.Finding, err error) {
		nodes := make([]cluster.Node, len(subjects))
		for i, subject := range subjects {
			nodes[i] = subject.Node
		}

		if planner.Configs, findings, err = carrier.Plan(ctx, nodes); err != nil {
			return nil, findings, err
		}

		tasks, more, err := planner.Step(ctx, subjects)
		for i := range tasks {
			tasks[i] = carrier.Attach(tasks[i])
		}

		return tasks, append(findings, more...), err
	}
}

// replaced puts later outcomes in the place of earlier ones of the same node.
func replaced(earlier, later []configure.Outcome) []configure.Outcome {
	for _, outcome := range later {
		for i := range earlier {
			if earlier[i].Name == outcome.Name {
				earlier[i] = outcome
			}
		}
	}

	return earlier
}

// Release lifts the cordons that an earlier run left on nodes that are right.
func Release(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, targets []cluster.Member, opts Options) (Result, error) {
	released, err := maintenance.Run(ctx, cl, tracker, targets, opts.Maintenance, opts.Shape,
		func(context.Context, []maintenance.Subject) ([]maintenance.Task, []finding.Finding, error) {
			return nil, nil, nil
		})

	return Result{Result: released}, err
}

// Change is the change that Configure makes to nodes that had these configs, for configure.Restore.
func (o Options) Change(previous map[string]machineconfig.State) (configure.Options, error) {
	rendered, err := o.renderer()
	configs := map[string]config{}

	for name, state := range previous {
		c, notCompared := o.compare(cluster.Member{Name: name}, state, rendered)
		configs[name], err = c, errors.Join(err, notCompared)
	}

	return o.configChange(configs, always), err
}
