package converge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/config/hazard"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/k8supgrade"
	"daytwo.talos/internal/ops/route"
)

// target names the operation. It tells a rerun that Kubernetes was on its way, which the configs no longer show once they all have the new images.
func (p *planner) target(withKubernetes bool) string {
	if len(p.Only) > 0 {
		return strings.Join(p.Only, ",")
	}

	if withKubernetes {
		return fmt.Sprintf("Talos %s with Kubernetes %s", p.Folder.Talos, p.Folder.Kubernetes)
	}

	return "Talos " + p.Folder.Talos.String()
}

// movesKubernetes leaves a cluster that is on its version alone, bootstrap manifests and all, so that adopting one changes nothing.
func (p *planner) movesKubernetes(subjects []maintenance.Subject) bool {
	resumes := p.open.OpenOperation == k8supgrade.Kind || p.open.OpenOperation == Kind && p.open.OpenTarget == p.target(true)

	return len(p.Only) == 0 && (resumes || slices.ContainsFunc(subjects, func(subject maintenance.Subject) bool {
		c := p.configs[subject.Name]

		// A new Talos would choose other images for a config that names none.
		return c.Behind || c.Unpinned && subject.Version != c.described.Talos
	}))
}

// findRoute orders the minors of Talos and Kubernetes, and judges the hops of Kubernetes by the configs that the nodes will have.
func (p *planner) findRoute(ctx context.Context, subjects []maintenance.Subject) error {
	state, err := k8supgrade.Observe(ctx, p.cluster, p.kubernetesSkips())
	if err != nil {
		return err
	}

	start, goal := route.Start{Parts: state.Parts}, route.Goal{Kubernetes: p.Kubernetes.Goal, TalosVia: p.Talos.Via}
	start.OldestTalos, start.NewestTalos, goal.Talos = p.talosSpan(subjects)
	goal.Kubernetes.Version = p.Folder.Kubernetes

	hops, findings := route.Plan(start, goal)
	p.hops, p.kubernetesNodes = hops, cluster.Names(state.Members)
	p.kubernetesFrom, _ = k8supgrade.Span(state.Parts)

	if len(hops) > 0 {
		state.Assume(p.wanted())
		findings = slices.Concat(findings, state.Removed(ctx, p.Folder.Kubernetes), finding.Blockers(state.Check(goal.Kubernetes, nil)))
	}

	for _, subject := range subjects {
		findings = append(findings, p.checkKubernetesOn(p.configs[subject.Name])...)
	}

	p.findings = append(p.findings, findings...)

	return nil
}

// talosSpan is the oldest Talos among the nodes that move, the newest that any runs, and the newest that any is to get.
func (p *planner) talosSpan(subjects []maintenance.Subject) (oldest, newest, goal version.Version) {
	var moving, running, goals []version.Version

	for _, subject := range subjects {
		to := p.configs[subject.Name].described.Talos
		running, goals = append(running, subject.Version), append(goals, to)

		if subject.Version.Compare(to) < 0 {
			moving = append(moving, subject.Version)
		}
	}

	goal = slices.MaxFunc(goals, version.Version.Compare)

	return slices.MinFunc(append(moving, goal), version.Version.Compare), slices.MaxFunc(running, version.Version.Compare), goal
}

func (p *planner) checkKubernetesOn(c config) (findings []finding.Finding) {
	node := c.described

	if len(c.Overridden) > 0 {
		findings = append(findings, finding.Finding{
			Code: KubernetesOverridden, Severity: finding.Blocker, Final: true, Node: node.Name,
			Message: fmt.Sprintf("a patch gives %s another version than %s, so each run would undo the upgrade.", finding.Names(c.Overridden), p.Folder.Kubernetes),
			Remedy:  "Leave the tag out of that patch, or skip the node if it is a worker.",
		})
	}

	if from, to := version.KubernetesMinors(node.Talos); node.Talos != p.Folder.Talos && !version.Supports(node.Talos, p.Folder.Kubernetes) {
		findings = append(findings, finding.Finding{
			Code: version.KubernetesIncompatible, Severity: finding.Blocker, Final: true, Node: node.Name,
			Message: fmt.Sprintf("it is held on Talos %s, which supports Kubernetes 1.%d to 1.%d and not %s.", node.Talos, from, to, p.Folder.Kubernetes),
			Remedy:  "Raise its talos, or lower kubernetes.",
		})
	}

	return findings
}

// stopsKubernetes reports whether the config that a node has would fail a hop of Kubernetes that comes before its next upgrade.
func (p *planner) stopsKubernetes(c config) bool {
	node := hazard.Node{Name: c.described.Name, ControlPlane: c.described.ControlPlane, Talos: c.live.Talos, Config: c.live.Active}

	return kubernetesFirst(p.hops) && len(finding.Blockers(hazard.CheckKubernetes(node, p.kubernetesFrom, p.Folder.Kubernetes))) > 0
}

// kubernetesSkips are the workers that stay on their Kubernetes. A control plane node cannot.
func (p *planner) kubernetesSkips() []string {
	return cluster.Names(slices.DeleteFunc(slices.Concat(p.membership.Untouched, p.membership.Leaving, p.returning), isControlPlane))
}

// judgeKubernetes plans a hop of Kubernetes in full when it is the next, since it depends on the Talos and the configs that are there by then.
func (p *planner) judgeKubernetes(ctx context.Context, passes []maintenance.Pass) ([]maintenance.Pass, error) {
	var err error

	if len(passes) > 0 && isKubernetes(passes[0]) {
		opts := p.Kubernetes
		opts.Skip, opts.Goal = p.kubernetesSkips(), k8supgrade.Goal{Version: version.Of(passes[0].Version), Pin: true}

		var plan maintenance.Plan

		plan, _, err = k8supgrade.Preview(ctx, p.cluster, p.tracker, opts)
		passes = slices.Concat(plan.Passes, passes[1:])
	}

	for _, pass := range passes {
		if isKubernetes(pass) {
			pass.Waves[0].Options["skip"] = append([]string{}, p.kubernetesSkips()...)
		}
	}

	return passes, err
}
