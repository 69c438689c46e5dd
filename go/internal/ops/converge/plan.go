package converge

import (
	"cmp"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/health"
	"daytwo.talos/internal/ops/removal"
)

// Step is what the module talos_converge does in a wave.
type Step string

// The steps.
const (
	ReleaseStep   Step = "release"
	UpgradeStep   Step = "upgrade"
	ConfigureStep Step = "configure"
	RestoreStep   Step = "restore"
	FinishStep    Step = "finish"
	AccessStep    Step = "access"
	CreateStep    Step = "create"
	ForgetStep    Step = "forget"
	JoinStep      Step = "join"
	MakeStep      Step = "make"
	DestroyStep   Step = "destroy"
)

// join adds what the plans of growth and removal say beside their passes.
func (p *Plan) join(grown, removed maintenance.Plan, untouched []string) {
	p.Nodes = slices.Concat(p.Nodes, grown.Nodes, removed.Nodes)
	p.Skipped, p.Exclude = untouched, slices.Concat(untouched, removed.Exclude)
	p.StartExclude, p.StartAccept = grown.StartExclude, slices.Concat(grown.StartAccept, removed.StartAccept)

	if p.Unfinished == nil && p.Waves == 0 {
		p.Unfinished = removed.Unfinished
	}

	for _, pass := range removed.Passes {
		for i := range pass.Waves {
			pass.Waves[i].Role, p.Wipes = removal.Kind, append(p.Wipes, pass.Waves[i].Nodes...)
		}
	}

	for _, pass := range p.Passes {
		for i := range pass.Waves {
			if wave := &pass.Waves[i]; wave.Role != removal.Kind {
				wave.Accept = append(wave.Accept, removed.StartAccept...)
			}
		}
	}
}

// excuseNetwork lets nodes join a cluster whose network plugin is yet to be installed.
func (p *Plan) excuseNetwork() {
	unready := []string{string(health.NodeNotReady), string(cluster.TalosNotReady), string(health.DaemonSetNotReady), string(health.DNSNotReady)}
	p.WithoutCNI, p.StartAccept = true, append(p.StartAccept, unready...)

	for _, pass := range p.Passes {
		for i := range pass.Waves {
			pass.Waves[i].Accept = append(pass.Waves[i].Accept, unready...)
		}
	}
}

// finish names each wave's step, and completes the table.
func (p *Plan) finish(kind, target string, kubernetesFrom version.Version) {
	canary := true

	for _, pass := range p.Passes {
		for i := range pass.Waves {
			wave := &pass.Waves[i]
			if wave.Role != kind || wave.Options["step"] != nil {
				continue
			}

			wave.Options = map[string]any{"step": stepOf(*wave)}

			if wave.Action != maintenance.ReleaseCordon && wave.Action != upgradeAction {
				wave.Canary, canary = canary, false
			}
		}
	}

	// With nothing left to do, any converge that was left open is to be closed.
	if p.Target = target; len(p.Passes) == 0 {
		p.Target = ""
	}

	p.Finish()

	if len(p.Passes) == 0 {
		return
	}

	if !kubernetesFrom.IsZero() {
		p.Table = append(p.Table, report.Labelled("From", "Kubernetes "+report.Version(kubernetesFrom.String()))...)
	}

	p.Table = slices.Concat(p.Table, report.Labelled("Joins", p.joins...), report.Labelled("Config", p.configLines()...), report.Labelled("WIPES", p.wipeLines()...))
}

const upgradeAction = "upgrade"

func stepOf(wave maintenance.Wave) Step {
	switch {
	case wave.Action == maintenance.ReleaseCordon:
		return ReleaseStep
	case wave.Version != "":
		return UpgradeStep
	default:
		return ConfigureStep
	}
}

const mostConfigLines = 12

// configLines names each path that changes once, with its nodes. The values are in the diff.
func (p *Plan) configLines() (lines []string) {
	var paths []string

	nodes := map[string][]string{}

	for _, outcome := range p.Configs {
		for _, change := range outcome.Changes {
			if nodes[change.Path] == nil {
				paths = append(paths, change.Path)
			}

			nodes[change.Path] = slices.Compact(append(nodes[change.Path], outcome.Name))
		}
	}

	slices.Sort(paths)

	for _, path := range paths[:min(len(paths), mostConfigLines)] {
		lines = append(lines, report.Joined(strings.Fields(finding.Shorten(path, 200)+" on "+finding.Names(nodes[path])), " ")...)
	}

	if rest := len(paths) - mostConfigLines; rest > 0 {
		lines = append(lines, "and "+report.Count(rest, "more path")+"; --diff shows all")
	}

	return lines
}

// joinLines say which disk of each blank machine is overwritten, and with what.
func joinLines(arrivals []arrival) (lines []string) {
	for _, one := range arrivals {
		switch {
		case one.first == nil:
		case one.machine.Installed:
			lines = append(lines, one.Name+" ("+one.Address+") keeps the Talos on its disk")
		default:
			lines = append(lines, one.Name+" ("+one.Address+") gets Talos "+one.lands.String()+" on "+cmp.Or(one.machine.InstallDisk(one.first), "no disk"))
		}
	}

	return lines
}

func (p *Plan) wipeLines() (lines []string) {
	for _, name := range p.Wipes {
		lines = append(lines, name+" ("+cmp.Or(p.Node(name), &maintenance.Outcome{}).Address+") loses its data and its config, for good")
	}

	return lines
}

// AfterGrowth turns into warnings the blockers that new nodes may lift.
func AfterGrowth(findings []finding.Finding) []finding.Finding {
	findings = slices.Clone(findings)

	for i, found := range findings {
		if found.Severity == finding.Blocker && (found.Code == forecast.NoEligibleNode || found.Code == forecast.PDBDeadlock) {
			findings[i].Severity, findings[i].Final = finding.Warning, false
			findings[i].Message += " That is without the new nodes; it is judged again once they have joined."
		}
	}

	return findings
}
