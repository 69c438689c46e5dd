package converge

import (
	"cmp"
	"context"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/tfplan"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance"
)

// unknownDomain stands in for the address of a machine that is yet to be made. No name under it resolves.
const unknownDomain = ".invalid"

// Provider is the OpenTofu or Terraform folder that makes the machines.
type Provider struct {
	tfplan.Workspace

	// Output names the output that lists the nodes.
	Output string

	// The rest is set by Read.
	plan *tfplan.Plan
	// added are in the output, and not yet in the state's.
	added []string
}

// Read plans, and returns the nodes as entries of cluster.yaml. One that the output is about to lose is absent,
// and so is one that was absent earlier in this run, since an apply may update the output before its machine goes.
func (p *Provider) Read(ctx context.Context, earlier tfplan.Nodes) (tfplan.Nodes, error) {
	saved, err := p.Plan(ctx)
	if err != nil {
		return nil, err
	}

	defer saved.Close()

	before, after, err := saved.Plan.Nodes(p.Output)
	if err != nil {
		return nil, err
	}

	p.plan = saved.Plan

	for name, entry := range after {
		if before[name] == nil {
			p.added = append(p.added, name)
		}

		if entry["address"] == nil {
			entry["address"] = name + unknownDomain
		}
	}

	for name, entry := range earlier {
		if entry["state"] == "absent" && before[name] == nil {
			before[name] = entry
		}
	}

	for name := range before {
		if after[name] == nil {
			after[name] = map[string]any{"address": before.Address(name), "state": "absent", "role": before[name]["role"]}
		}
	}

	return after, nil
}

// resize judges a plan against the folder. Members that the folder does not speak of are to stay too.
func (o Options) resize(plan *tfplan.Plan, members []cluster.Member) tfplan.Resize {
	if plan == nil {
		return tfplan.Resize{}
	}

	staying, leaving := tfplan.Nodes{}, tfplan.Nodes{}

	for _, member := range members {
		staying[member.Name] = map[string]any{"address": member.Address}
	}

	for _, node := range o.Folder.Nodes {
		if staying[node.Name] = (map[string]any{"address": node.Address}); node.Absent && !o.skips(node) {
			leaving[node.Name] = staying[node.Name]

			delete(staying, node.Name)
		}
	}

	resize := plan.Resize(o.Provider.Scope, staying, leaving)
	if len(resize.Creates) > 0 {
		resize.Made = slices.Compact(slices.Sorted(slices.Values(slices.Concat(resize.Made, o.Provider.added))))
	}

	return resize
}

// machineWaves are the passes that make and destroy machines.
func (o Options) machineWaves(resize tfplan.Resize) (making, destroying []maintenance.Pass) {
	var absent []string

	for _, node := range o.Folder.Nodes {
		if node.Absent {
			absent = append(absent, node.Name)
		}
	}

	if len(resize.Creates) > 0 {
		making = []maintenance.Pass{{Waves: []maintenance.Wave{o.wave(MakeStep, "make the machine", orElse(resize.Made, resize.Creates))}}}
	}

	if len(resize.Deletes) > 0 && len(o.Only) == 0 {
		destroying = []maintenance.Pass{{Waves: []maintenance.Wave{o.wave(DestroyStep, "destroy the machine", orElse(absent, resize.Deletes))}}}
	}

	return making, destroying
}

func orElse(names, others []string) []string {
	if len(names) == 0 {
		return others
	}

	return names
}

const notApplied = "The plan for the machines was not applied."

// makeMachines applies a checked plan that only adds. Expect is told of the nodes before they are made.
func (o Options) makeMachines(ctx context.Context, tracker *progress.Tracker, members []cluster.Member, expect func(names []string) error) error {
	workspace := o.Provider.Workspace

	wanted := o.resize(o.Provider.plan, members)
	if err := tracker.Judge(notApplied, wanted.Findings...); err != nil || len(wanted.Creates) == 0 {
		return err
	}

	if len(wanted.Deletes) > 0 {
		for _, address := range wanted.Creates {
			workspace.Args = append(slices.Clip(workspace.Args), "-target="+address)
		}
	}

	return o.apply(ctx, tracker, workspace, "make the machines", func(plan *tfplan.Plan) error {
		resize := o.resize(plan, members)
		if len(resize.Deletes) > 0 {
			resize.Findings = append(resize.Findings, finding.Finding{
				Code: tfplan.OutOfScope, Severity: finding.Blocker, Final: true, Object: resize.Deletes[0],
				Message: "the plan cannot add the machines without deleting it.", Remedy: "Add nodes and remove nodes in two runs.",
			})
		}

		if err := tracker.Judge(notApplied, resize.Findings...); err != nil || o.Maintenance.Check {
			return err
		}

		return expect(resize.Made)
	})
}

// MakeMachines is the wave that adds the machines of a running cluster.
func MakeMachines(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, opts Options) error {
	return opts.withMembers(ctx, cl, tracker, func(ctx context.Context, session *maintenance.Session, members []cluster.Member) error {
		return opts.makeMachines(ctx, tracker, members, func(names []string) error {
			return cmp.Or(session.Renew(), noteExpected(ctx, session.Kube, names, true))
		})
	})
}

// DestroyMachines is the wave that destroys the machines of nodes that have left.
func DestroyMachines(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, opts Options) error {
	return opts.withMembers(ctx, cl, tracker, func(ctx context.Context, session *maintenance.Session, _ []cluster.Member) error {
		return opts.apply(ctx, tracker, opts.Provider.Workspace, "destroy the machines", func(plan *tfplan.Plan) error {
			// Planning can take minutes.
			members, err := cl.Members(ctx)
			if err != nil {
				return err
			}

			findings := opts.resize(plan, members).Findings

			for _, member := range Match(opts.Folder.Nodes, members, opts.Skip).Leaving {
				findings = append(findings, finding.Finding{
					Code: tfplan.OutOfScope, Severity: finding.Blocker, Final: true, Node: member.Name,
					Message: "it has not left the cluster, so its machine is not destroyed.", Remedy: "Run again.",
				})
			}

			return cmp.Or(tracker.Judge(notApplied, findings...), session.Renew())
		})
	})
}

func (o Options) withMembers(
	ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, act func(context.Context, *maintenance.Session, []cluster.Member) error,
) error {
	var members []cluster.Member

	return maintenance.Perform(ctx, cl, tracker, o.Maintenance, maintenance.Work{
		Headline: notApplied,
		Plan: func(ctx context.Context, _ *maintenance.Session) (_ maintenance.Assessment, err error) {
			members, err = cl.Members(ctx)

			return maintenance.Assessment{Changes: true}, err
		},
		Act: func(ctx context.Context, session *maintenance.Session) error { return act(ctx, session, members) },
	})
}

// apply plans anew, and applies that very plan if it passes.
func (o Options) apply(ctx context.Context, tracker *progress.Tracker, workspace tfplan.Workspace, action string, check func(*tfplan.Plan) error) error {
	saved, err := workspace.Plan(ctx)
	if err != nil {
		return err
	}

	defer saved.Close()

	if err := check(saved.Plan); err != nil || len(saved.Changes) == 0 {
		return err
	}

	if tracker.MarkChanged(); o.Maintenance.Check {
		return nil
	}

	defer tracker.Milestone("", action)()

	return saved.Apply(ctx, func(line string) { tracker.Sayf("%s", line) })
}
