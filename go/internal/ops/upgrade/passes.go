package upgrade

import (
	"context"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/cluster/image"
	"daytwo.talos/internal/config/hazard"
	"daytwo.talos/internal/config/images"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/operation"
)

// planState is the cluster as it will be after the passes that are planned so far.
type planState struct {
	Planner

	candidates []candidate
	kubernetes []cluster.Component
	// etcd is read only if the goal changes its minor.
	etcd        hazard.EtcdCluster
	drainStalls bool

	passes   []maintenance.PassTasks
	findings []finding.Finding
}

// addEtcdPass takes the control plane to the last patch of its minor, if the etcd of the next hop needs that.
func (s *planState) addEtcdPass(hop version.Version) {
	var patch version.Version

	needing := map[string]bool{}

	for _, c := range s.candidates {
		name := c.machine.Name

		if first, needed := hazard.PatchFirst(s.facts(c), hop); needed && !s.Tracker.Policy.Accepts(hazard.EtcdPatchNeeded, name) {
			patch, needing[name] = first, true
			s.findings = append(s.findings, finding.Finding{
				Code: EtcdPatchPlanned, Severity: finding.Info, Node: name,
				Message: "it goes to " + first.String() + " first, since the etcd of " + hop.String() + " needs the etcd of that release on every member.",
			})
		}
	}

	if len(needing) > 0 {
		s.addPass(patch, func(c candidate) bool { return needing[c.machine.Name] })
	}
}

// addPass plans a hop for the candidates that take it. All are judged on the cluster as it is before the pass.
func (s *planState) addPass(hop version.Version, takes func(candidate) bool) {
	pass := maintenance.PassTasks{Version: hop.String()}

	var moved []*candidate

	for i, c := range s.candidates {
		if takes(c) {
			installer := s.Goal.Installer(c.machine, hop)
			s.findings = append(s.findings, s.check(c, installer, hop)...)
			pass.Tasks, moved = append(pass.Tasks, s.task(c, installer, hop)), append(moved, &s.candidates[i])
		}
	}

	for _, c := range moved {
		c.machine.Version = hop

		if c.node.ControlPlane && s.etcd.Members != nil {
			s.etcd.Members[c.machine.Name] = hazard.EtcdOf(hop, c.config)
		}
	}

	s.passes, s.findings = append(s.passes, pass), append(s.findings, CheckRelease(hop, s.kubernetes)...)
}

func (s *planState) facts(c candidate) hazard.Node {
	return hazard.Node{
		Name: c.machine.Name, ControlPlane: c.node.ControlPlane, Talos: c.machine.Version, Config: c.config, Extensions: c.machine.Extensions,
		Staged: s.stages(c), Certificate: s.Cluster.Talos.Certificate(), Etcd: s.etcd,
	}
}

func (s *planState) stages(c candidate) bool {
	if s.usesLifecycle(c) {
		return false
	}

	if s.Stage != nil {
		return *s.Stage
	}

	return s.drainStalls && hazard.CanStage(c.config)
}

func (s *planState) check(c candidate, installer image.Installer, hop version.Version) []finding.Finding {
	machine := c.machine
	findings := append(CheckPath(machine.Name, machine.Version, hop), CheckInstaller(machine, installer, hop)...)

	// CheckExtensions has said more exactly what changes.
	if s.Goal.wanted(machine.Name).Extensions != nil {
		findings = slices.DeleteFunc(findings, func(f finding.Finding) bool {
			return f.Code == SchematicChanged || f.Code == maintenance.ExtensionsLost
		})
	}

	findings = append(findings, hazard.CheckTalos(s.facts(c), hop)...)
	findings = append(findings, s.checkAPI(c)...)

	if images.Kubelet.Get(c.config) == "" && hop != machine.Version {
		findings = append(findings, finding.Finding{
			Code: version.KubernetesUnpinned, Severity: finding.Warning, Node: machine.Name,
			Message: "its config names no kubelet image, so it gets the default Kubernetes of the new Talos release.",
			Remedy:  "Pin the running version first with talos_k8s_upgrade.",
		})
	}

	const stall = "on the only node Talos's own drain stops the workloads and then waits five minutes for a budget."

	switch {
	case s.usesLifecycle(c):
	case s.drainStalls && s.stages(c):
		findings = append(findings, finding.Finding{Code: Staged, Severity: finding.Info, Node: machine.Name, Message: "the upgrade is staged, since " + stall})
	case s.drainStalls:
		findings = append(findings, finding.Finding{
			Code: hazard.StageUnsupported, Severity: finding.Info, Node: machine.Name,
			Message: "its config has UnattendedInstallConfig, so the upgrade cannot be staged, and " + stall,
		})
	}

	return findings
}

func (s *planState) task(c candidate, installer image.Installer, hop version.Version) maintenance.Task {
	name, api := c.machine.Name, s.Cluster.Talos.Node(c.node.Address)

	want := operation.Image{Version: hop, Schematic: installer.Schematic}
	if installer.Custom() || installer.Schematic != "" && installer.Schematic == c.machine.Schematic {
		want.Extensions = c.machine.Extensions
	}

	// Talos makes a quorum check of its own, which would undo the operator's acceptance of ours.
	request := talos.Upgrade{
		Image: installer.String(), Stage: s.stages(c), PowerCycle: s.PowerCycle, SkipEtcdChecks: s.Tracker.Policy.Accepts(etcd.QuorumAtRisk, name),
	}

	task := maintenance.Task{
		Node: c.node, Action: "upgrade", Want: want, Installer: request.Image,
		Prepare: func(ctx context.Context) error {
			return s.Tracker.Judge("No node was drained or rebooted.", image.Pull(ctx, s.Tracker, api, name, image.System, []string{request.Image}, false)...)
		},
		Arm: func(ctx context.Context) error {
			notePrevious(ctx, s.Cluster, c.node, want)

			return nil
		},
		Send: func(ctx context.Context) error { return api.Upgrade(ctx, request) },
	}

	if s.usesLifecycle(c) {
		return s.throughLifecycle(task, c)
	}

	return task
}
