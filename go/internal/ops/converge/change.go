package converge

import (
	"context"
	"errors"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/validate"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/configure"
)

const configureAndUpgrade = "configure and upgrade"

// changes is a maintenance.RollPlanner for the nodes that stay. It returns an early pass of configs, the passes of Talos, and a late pass of configs.
func (p *planner) changes(ctx context.Context, subjects []maintenance.Subject) (_ []maintenance.PassTasks, _ []finding.Finding, err error) {
	members := make([]cluster.Member, len(subjects))
	for i, subject := range subjects {
		members[i] = subject.Member
	}

	if p.configs, err = p.readConfigs(ctx, p.cluster, members); err != nil || len(subjects) == 0 {
		return nil, nil, err
	}

	for _, subject := range subjects {
		p.findings = append(p.findings, p.configs[subject.Name].findings...)
	}

	verdicts, err := p.askNodes(ctx, subjects)
	if err != nil {
		return nil, nil, err
	}

	next := p.wanted()

	for name, verdict := range verdicts {
		if verdict.Rejection != nil {
			delete(next, name)
		}
	}

	upgrades, err := p.upgrades(ctx, subjects, next)
	if err != nil {
		return nil, nil, err
	}

	if p.moves = p.movesKubernetes(subjects); p.moves {
		// The route sees to these.
		p.findings = slices.DeleteFunc(p.findings, func(f finding.Finding) bool {
			return f.Code == version.KubernetesIncompatible || f.Code == version.KubernetesUnpinned
		})

		if err := p.findRoute(ctx, subjects); err != nil {
			return nil, nil, err
		}
	}

	passes := p.placeConfigs(subjects, verdicts, upgrades)

	return passes, p.findings, nil
}

// wanted has the configs that differ from the nodes' own.
func (p *planner) wanted() map[string]*document.Config {
	return p.configChange(p.configs, differs).Layers.Nodes
}

// askNodes has each node whose config differs judge the new one.
func (p *planner) askNodes(ctx context.Context, subjects []maintenance.Subject) (map[string]configure.Verdict, error) {
	differing := slices.DeleteFunc(slices.Clone(subjects), func(s maintenance.Subject) bool { return !p.configs[s.Name].Differs })
	if len(differing) == 0 {
		return nil, nil
	}

	roll, err := configure.NewRoll(ctx, p.cluster, p.tracker, p.settled(), p.configChange(p.configs, differs), &maintenance.Options{}, "", false)
	if err != nil {
		return nil, err
	}

	type answer struct {
		configure.Verdict

		err error
	}

	verdicts := map[string]configure.Verdict{}

	for _, each := range cluster.Each(differing, func(subject maintenance.Subject) (a answer) {
		a.Verdict, a.err = roll.Judge(ctx, subject.Node)

		return a
	}) {
		err = errors.Join(err, each.err)
		p.findings = append(p.findings, AsIdentityChanges(each.Findings)...)

		if each.err == nil && each.Mode != configure.None {
			verdicts[each.Name], p.outcomes = each.Verdict, append(p.outcomes, each.Outcome)
		}
	}

	return verdicts, err
}

func (p *planner) placeConfigs(subjects []maintenance.Subject, verdicts map[string]configure.Verdict, upgrades []maintenance.PassTasks) []maintenance.PassTasks {
	var early, late maintenance.PassTasks

	for _, subject := range subjects {
		verdict, changes := verdicts[subject.Name]
		if !changes {
			continue
		}

		c, upgrade, task := p.configs[subject.Name], firstTask(upgrades, subject.Name), verdict.Task(subject.Node)
		p.findings = append(p.findings, CheckForGoal(subject.Name, c.Wanted, subject.Version, c.described.Talos, verdict.Rejection)...)

		urgent := slices.Contains(p.Maintenance.Repair, subject.Name) || p.stopsKubernetes(c)

		switch TimingOf(ConfigFacts{Upgrades: upgrade != nil, Accepted: verdict.Rejection == nil, Urgent: urgent}) {
		case Early:
			early.Tasks = append(early.Tasks, task)
		case WithUpgrade:
			upgrade.Action = configureAndUpgrade
		case Late:
			task.Want.Version = c.described.Talos
			late.Tasks = append(late.Tasks, task)
		}
	}

	p.hasEarly = len(early.Tasks) > 0

	return slices.DeleteFunc(slices.Concat([]maintenance.PassTasks{early}, upgrades, []maintenance.PassTasks{late}),
		func(pass maintenance.PassTasks) bool { return len(pass.Tasks) == 0 })
}

func firstTask(passes []maintenance.PassTasks, node string) *maintenance.Task {
	for _, pass := range passes {
		if at := slices.IndexFunc(pass.Tasks, func(task maintenance.Task) bool { return task.Node.Name == node }); at >= 0 {
			return &pass.Tasks[at]
		}
	}

	return nil
}

// CheckForGoal judges a config for the Talos that a node is yet to get, which cannot be asked. Rejection is the answer of the one that it runs.
// Without this, a misspelt key would pass for a newer one, and be refused only after the whole upgrade.
func CheckForGoal(node string, wanted *document.Config, running, goal version.Version, rejection error) (findings []finding.Finding) {
	if running.Line() == goal.Line() {
		if rejection == nil {
			return nil
		}

		return []finding.Finding{{Code: validate.Invalid, Severity: finding.Blocker, Final: true, Node: node, Message: rejection.Error()}}
	}

	// Talos only adds to its schema, so a config that the node takes needs just the checks that depend on the version.
	findings = validate.Usability(wanted, goal)

	if rejection != nil {
		findings = validate.Check(wanted, validate.Options{Platform: "cloud", Talos: goal, Newer: goal.Minor > version.Of(validate.SchemaVersion+".0").Minor}).Findings
		findings = append(findings, finding.Finding{
			Code: ConfigPostponed, Severity: finding.Warning,
			Message: rejection.Error() + "\nIt gets the config with the first upgrade after which it takes it, or else after the last, which may cost a reboot.",
		})
	}

	for i := range findings {
		findings[i].Node = node
	}

	return findings
}
