package upgrade

import (
	"context"
	"errors"
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/cluster/image"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/operation"
)

// Planner turns a goal into tasks.
type Planner struct {
	Cluster *cluster.Cluster
	Tracker *progress.Tracker
	Goal    Goal

	// Stage is nil to leave the choice to the planner.
	Stage      *bool
	PowerCycle bool
}

// Step plans a single upgrade of each node that is not at the goal.
func (p Planner) Step(ctx context.Context, subjects []maintenance.Subject) ([]maintenance.Task, []finding.Finding, error) {
	passes, findings, err := p.plan(ctx, subjects, false)
	if len(passes) == 0 {
		return nil, findings, err
	}

	return passes[0].Tasks, findings, err
}

// Roll plans the whole way, one minor at a time.
func (p Planner) Roll(ctx context.Context, subjects []maintenance.Subject) ([]maintenance.PassTasks, []finding.Finding, error) {
	return p.plan(ctx, subjects, true)
}

// candidate is a node that is not at the goal.
type candidate struct {
	node    cluster.Node
	machine Machine
	// unpinned is set if its kubelet follows the Talos release.
	unpinned bool
	err      error
}

func (p Planner) plan(ctx context.Context, subjects []maintenance.Subject, byHops bool) ([]maintenance.PassTasks, []finding.Finding, error) {
	behind := slices.DeleteFunc(slices.Clone(subjects), func(s maintenance.Subject) bool { return s.ExpectedImage == nil && p.Goal.Reached(machineOf(s)) })
	if len(behind) == 0 {
		return nil, nil, nil
	}

	candidates := cluster.Each(behind, func(subject maintenance.Subject) candidate { return p.read(ctx, subject) })

	running, err := p.kubernetes(ctx)
	for _, c := range candidates {
		err = errors.Join(err, c.err)
	}

	if err != nil {
		return nil, nil, err
	}

	hops, findings := []version.Version{p.Goal.Version}, []finding.Finding(nil)
	if byHops {
		hops, findings = p.Goal.Hops(slices.MinFunc(behind, func(a, b maintenance.Subject) int { return a.Version.Compare(b.Version) }).Version)
	}

	if p.Stage == nil {
		stalls, err := p.ownDrainStalls(ctx)
		if p.Stage = &stalls; err != nil {
			return nil, nil, err
		}

		if stalls {
			findings = append(findings, finding.Finding{
				Code: Staged, Severity: finding.Info, Node: behind[0].Name,
				Message: "the upgrade is staged, since on the only node Talos's own drain would stop the workloads and then wait five minutes for a budget.",
			})
		}
	}

	var passes []maintenance.PassTasks

	for _, hop := range hops {
		pass := maintenance.PassTasks{Version: hop.String()}

		for i, c := range candidates {
			if hop == p.Goal.Version || c.machine.Version.Minor < hop.Minor {
				task, found := p.task(c, hop)
				pass.Tasks, findings = append(pass.Tasks, task), append(findings, found...)
				candidates[i].machine.Version = hop
			}
		}

		passes, findings = append(passes, pass), append(findings, CheckRelease(hop, running)...)
	}

	return passes, findings, nil
}

func machineOf(subject maintenance.Subject) Machine {
	keeps := subject.Keeps()

	return Machine{
		Name: subject.Name, Version: subject.Version, Platform: subject.Platform, SecureBoot: subject.SecureBoot,
		Schematic: keeps.Schematic, Extensions: keeps.Extensions, Factory: subject.Factory,
	}
}

func (p Planner) read(ctx context.Context, subject maintenance.Subject) candidate {
	c := candidate{node: subject.Node, machine: machineOf(subject)}

	state, err := machineconfig.Read(ctx, p.Cluster.Talos.Node(subject.Address))
	if c.err = err; err != nil {
		return c
	}

	// An install image that is absent or malformed only means that it gives no hint.
	c.machine.Configured, _ = image.ParseInstaller(machineconfig.InstallImage.Get(state.Active))
	c.unpinned = machineconfig.KubeletImage.Get(state.Active) == ""

	return c
}

func (p Planner) kubernetes(ctx context.Context) ([]cluster.Component, error) {
	client, err := p.Cluster.Kube(ctx)
	if errors.Is(err, cluster.ErrKubernetesDown) {
		return nil, nil
	}

	members, err := p.Cluster.Members(ctx)
	if err != nil {
		return nil, err
	}

	return cluster.Components(ctx, client, members)
}

// ownDrainStalls reports a one-node cluster with a budget, which cannot recover while that node is cordoned.
func (p Planner) ownDrainStalls(ctx context.Context) (bool, error) {
	client, err := p.Cluster.Kube(ctx)
	if errors.Is(err, cluster.ErrKubernetesDown) {
		return false, nil
	}

	nodes, err := client.Nodes(ctx)
	if err != nil || len(nodes) != 1 {
		return false, err
	}

	return kube.Call(ctx, func(ctx context.Context) (bool, error) {
		budgets, err := client.PolicyV1().PodDisruptionBudgets("").List(ctx, metav1.ListOptions{})

		return err == nil && slices.ContainsFunc(budgets.Items, func(b policyv1.PodDisruptionBudget) bool { return b.Status.DesiredHealthy > 0 }), err
	})
}

func (p Planner) task(c candidate, hop version.Version) (maintenance.Task, []finding.Finding) {
	machine, installer := c.machine, p.Goal.Installer(c.machine, hop)
	findings := append(CheckPath(machine.Name, machine.Version, hop), CheckInstaller(machine, installer, hop)...)

	if c.unpinned && hop != machine.Version {
		findings = append(findings, finding.Finding{
			Code: version.KubernetesUnpinned, Severity: finding.Warning, Node: machine.Name,
			Message: "its config names no kubelet image, so it gets the default Kubernetes of the new Talos release.",
			Remedy:  "Pin the running version first with talos_k8s_upgrade.",
		})
	}

	want := operation.Image{Version: hop, Schematic: installer.Schematic}
	if installer.Custom() || installer.Schematic != "" && installer.Schematic == machine.Schematic {
		want.Extensions = machine.Extensions
	}

	// Talos makes a quorum check of its own, which would undo the operator's acceptance of ours.
	risk := p.Tracker.Policy.Apply([]finding.Finding{{Code: etcd.QuorumAtRisk, Severity: finding.Blocker, Node: machine.Name}})
	request := talos.Upgrade{Image: installer.String(), Stage: *p.Stage, PowerCycle: p.PowerCycle, SkipEtcdChecks: risk[0].Severity != finding.Blocker}
	api := p.Cluster.Talos.Node(c.node.Address)

	return maintenance.Task{
		Node: c.node, Action: "upgrade", Want: want, Installer: request.Image,
		Prepare: func(ctx context.Context) error {
			return p.Tracker.Judge("No node was drained or rebooted.", image.Pull(ctx, p.Tracker, api, machine.Name, image.System, []string{request.Image}, false)...)
		},
		Send: func(ctx context.Context) error { return api.Upgrade(ctx, request) },
	}, findings
}
