package route

import (
	"context"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/wave"
	"daytwo.talos/internal/ops/k8supgrade"
	"daytwo.talos/internal/ops/upgrade"
)

// Kind is the operation that an upgrade of both runs under.
const Kind = "upgrade_cluster"

// Work is how the hops of each kind are made. The route supplies the versions.
type Work struct {
	Options

	Talos       upgrade.Request
	Maintenance maintenance.Options
	Shape       wave.Options
	Kubernetes  k8supgrade.Options
	// Lifecycle asks for LifecycleService on the nodes that have the old Upgrade call too.
	Lifecycle bool
}

// Planned is a route as waves.
type Planned struct {
	maintenance.Plan

	KubernetesFrom  string
	MovesKubernetes bool
}

// Preview plans the route as one pass for each hop. Every pass of Talos is judged now.
// A pass of Kubernetes is judged in full only when it is the next, since it depends on the Talos that runs by then.
func Preview(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, goal Goal, work Work) (Planned, error) {
	route, err := Find(ctx, cl, tracker, goal, work.Options)
	if err != nil {
		return Planned{Plan: maintenance.Plan{Table: route.Table}}, err
	}

	p := planner{cluster: cl, tracker: tracker, work: work}

	plan, err := p.talos(ctx, goal.Talos, route.versions(Talos))
	planned := Planned{Plan: plan, KubernetesFrom: route.kubernetes.String()}

	if err != nil {
		return planned, err
	}

	first, rest, err := p.firstPasses(ctx, route)
	if route.Hops[0].Why == finishRoll {
		plan.Passes = withoutReleases(plan.Passes)
	}

	planned.Passes = slices.Concat(first, Interleave(rest, plan.Passes, nodesOf(plan)))
	planned.MovesKubernetes = !route.Arrived || len(first) > 0
	planned.finish(route, goal)

	return planned, err
}

// finish names the operation. One that a run of either role left open on this route is continued, so that its baseline still counts.
func (p *Planned) finish(route Route, goal Goal) {
	p.Operation, p.Target = Kind, ""
	if len(p.Passes) > 0 {
		p.Target = goal.Talos.String() + " " + goal.Kubernetes.Version.String()
	}

	p.Finish()

	if !route.Arrived {
		p.Table = slices.Concat(route.Table, []string{""}, p.Table)
	}

	onRoute := map[string][]version.Version{
		upgrade.Kind:    append(route.versions(Talos), route.talos),
		k8supgrade.Kind: append(route.versions(Kubernetes), route.kubernetes),
	}

	if slices.Contains(onRoute[p.OpenOperation], version.Of(p.OpenTarget)) {
		p.Operation, p.Target, p.Pending = p.OpenOperation, p.OpenTarget, true
	}
}

type planner struct {
	cluster *cluster.Cluster
	tracker *progress.Tracker
	work    Work
}

// talos plans the passes to a version of Talos as if Kubernetes were right for each, which the route sees to.
func (p planner) talos(ctx context.Context, to version.Version, via []version.Version) (maintenance.Plan, error) {
	members, err := p.cluster.Members(ctx)
	if err != nil {
		return maintenance.Plan{}, err
	}

	targets, err := cluster.Selection{Skip: p.work.Skip}.Apply(members, members)
	if err != nil {
		return maintenance.Plan{}, err
	}

	request, opts := p.work.Talos, p.work.Maintenance
	request.Version, request.Via, opts.Operation = to, via, upgrade.Kind

	goal, err := request.Goal()
	if err != nil {
		return maintenance.Plan{}, err
	}

	roll := upgrade.Planner{Cluster: p.cluster, Tracker: p.tracker, Goal: goal, Stage: new(false), Lifecycle: p.work.Lifecycle}.Roll

	return maintenance.Preview(ctx, p.cluster, p.tracker, targets, opts, p.work.Shape,
		func(ctx context.Context, subjects []maintenance.Subject) ([]maintenance.PassTasks, []finding.Finding, error) {
			passes, findings, err := roll(ctx, subjects)

			return passes, slices.DeleteFunc(findings, func(f finding.Finding) bool {
				return f.Code == version.KubernetesIncompatible || f.Code == version.KubernetesUnpinned
			}), err
		})
}

// firstPasses plans the first hop where the plan of Talos does not cover it, and returns the hops that are left.
func (p planner) firstPasses(ctx context.Context, route Route) ([]maintenance.Pass, []Hop, error) {
	switch hop := route.Hops[0]; {
	case hop.Why == finishRoll:
		// The images that were given are those of the last version.
		p.work.Talos = upgrade.Request{Factory: p.work.Talos.Factory}
		plan, err := p.talos(ctx, route.talos, nil)

		return plan.Passes, route.Hops[1:], err
	case hop.Kind == Kubernetes:
		opts := p.work.Kubernetes
		opts.Goal = k8supgrade.Goal{Version: version.Of(hop.Kubernetes), Pin: !route.Arrived}
		plan, _, err := k8supgrade.Preview(ctx, p.cluster, p.tracker, opts)

		return plan.Passes, route.Hops[1:], err
	default:
		return nil, route.Hops, nil
	}
}

// Interleave orders the passes of Talos between those of Kubernetes as the hops say.
func Interleave(hops []Hop, talos []maintenance.Pass, nodes []string) []maintenance.Pass {
	var passes []maintenance.Pass

	for _, hop := range hops {
		if hop.Kind == Kubernetes {
			to := version.Of(hop.Kubernetes)
			passes = append(passes, k8supgrade.Pass(to, k8supgrade.Goal{Version: to, Pin: true}, nodes))

			continue
		}

		for len(talos) > 0 && version.Of(talos[0].Version).Compare(version.Of(hop.Talos)) <= 0 {
			passes, talos = append(passes, talos[0]), talos[1:]
		}
	}

	// What is left changes no version, as a new schematic does, and so is no hop of the route.
	return append(passes, talos...)
}

// withoutReleases drops the waves that only lift a cordon.
func withoutReleases(passes []maintenance.Pass) []maintenance.Pass {
	var kept []maintenance.Pass

	for _, pass := range passes {
		pass.Waves = slices.DeleteFunc(slices.Clone(pass.Waves), func(w maintenance.Wave) bool { return w.Action == maintenance.ReleaseCordon })
		if len(pass.Waves) > 0 {
			kept = append(kept, pass)
		}
	}

	return kept
}

func nodesOf(plan maintenance.Plan) []string {
	names := make([]string, len(plan.Nodes))
	for i, node := range plan.Nodes {
		names[i] = node.Name
	}

	return names
}

func (r Route) versions(kind string) []version.Version {
	var versions []version.Version

	for _, hop := range r.Hops {
		switch {
		case hop.Kind != kind, hop.ControlPlaneOnly:
		case kind == Talos:
			versions = append(versions, version.Of(hop.Talos))
		default:
			versions = append(versions, version.Of(hop.Kubernetes))
		}
	}

	return versions
}
