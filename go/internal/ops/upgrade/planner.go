package upgrade

import (
	"cmp"
	"context"
	"errors"
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/image"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/maintenance"
)

// Planner turns a goal into tasks.
type Planner struct {
	Cluster *cluster.Cluster
	Tracker *progress.Tracker
	Goal    Goal

	// Stage is nil to leave the choice to the planner.
	Stage      *bool
	PowerCycle bool
	// Lifecycle asks for LifecycleService on the nodes that have the old Upgrade call too.
	Lifecycle bool
	// Configs holds, by node name, the configs that nodes will boot with. They are judged in the place of the live ones.
	Configs map[string]*document.Config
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

// candidate is a node that is not at the goal. Its machine's version moves on as the passes are planned.
type candidate struct {
	node    cluster.Node
	machine Machine
	// config is the one that it would boot with.
	config *document.Config
	// kernelArgs are those that an install through LifecycleService would drop.
	kernelArgs     []string
	pendingInstall bool
	// cameBackWrong is set if the node lacks the image that machine describes.
	cameBackWrong bool
	err           error
}

func (p Planner) plan(ctx context.Context, subjects []maintenance.Subject, byHops bool) ([]maintenance.PassTasks, []finding.Finding, error) {
	behind := slices.DeleteFunc(slices.Clone(subjects), func(s maintenance.Subject) bool { return s.ExpectedImage == nil && p.Goal.Reached(machineOf(s)) })
	if len(behind) == 0 {
		return nil, nil, nil
	}

	state, err := p.observe(ctx, behind)
	if err != nil {
		return nil, nil, err
	}

	if err := state.resolveExtensions(ctx); err != nil || len(state.candidates) == 0 {
		return nil, state.findings, err
	}

	hops := []version.Version{p.Goal.Version}

	if byHops {
		var found []finding.Finding

		hops, found = p.Goal.Hops(slices.MinFunc(behind, func(a, b maintenance.Subject) int { return a.Version.Compare(b.Version) }).Version)
		state.findings = append(state.findings, found...)
	}

	for _, hop := range hops {
		if byHops {
			state.addEtcdPass(hop)
		}

		state.addPass(hop, func(c candidate) bool { return p.Goal.Passes(c.machine.Version, hop) })
	}

	if err := state.checkExtensionsExist(ctx); err != nil {
		return nil, nil, err
	}

	return state.passes, state.findings, nil
}

func (p Planner) observe(ctx context.Context, subjects []maintenance.Subject) (*planState, error) {
	state := &planState{Planner: p, candidates: cluster.Each(subjects, func(subject maintenance.Subject) candidate { return p.read(ctx, subject) })}

	var err error

	state.kubernetes, err = p.components(ctx)
	for _, c := range state.candidates {
		err = errors.Join(err, c.err)
	}

	if err != nil {
		return nil, err
	}

	if p.Stage == nil {
		if state.drainStalls, err = p.ownDrainStalls(ctx); err != nil {
			return nil, err
		}
	}

	if slices.ContainsFunc(state.candidates, func(c candidate) bool { return changesEtcdMinor(c.node, c.config, p.Goal.Version) }) {
		state.etcd, err = observeEtcd(ctx, p.Cluster)
	}

	return state, err
}

func machineOf(subject maintenance.Subject) Machine {
	keeps := subject.Keeps()

	machine := Machine{
		Name: subject.Name, Version: subject.Version, Platform: subject.Platform, SecureBoot: subject.SecureBoot,
		Schematic: keeps.Schematic, Extensions: keeps.Extensions, Factory: subject.Factory,
	}
	machine.Definition = definitionOf(machine, subject.SchematicText)

	return machine
}

func (p Planner) read(ctx context.Context, subject maintenance.Subject) candidate {
	c := candidate{node: subject.Node, machine: machineOf(subject), pendingInstall: subject.PendingInstall != nil, cameBackWrong: subject.ExpectedImage != nil}

	state, err := machineconfig.Read(ctx, p.Cluster.Talos.Node(subject.Address))
	if c.err = err; err != nil {
		return c
	}

	// An install image that is absent or malformed only means that it gives no hint.
	c.machine.Configured, _ = image.ParseInstaller(machineconfig.InstallImage.Get(state.Active))
	c.config = cmp.Or(p.Configs[subject.Name], state.Next())
	c.kernelArgs, c.err = readKernelArgsAtRisk(ctx, p.Cluster.Talos.Node(subject.Address), c.config)

	return c
}

func (p Planner) components(ctx context.Context) ([]cluster.Component, error) {
	client, err := p.Cluster.Kube(ctx)
	if errors.Is(err, cluster.ErrKubernetesDown) {
		return nil, nil
	}

	if err != nil {
		return nil, err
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

	if err != nil {
		return false, err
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
