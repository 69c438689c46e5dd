package maintenance

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/maintenance/wave"
)

// scheduler orders tasks into waves and foresees what each wave will meet.
type scheduler struct {
	*Session

	shape wave.Options
	etcd  etcd.State
	// workloads is nil when nothing is drained.
	workloads *forecast.Snapshot
	// returning are the nodes that an earlier run left cordoned, and that are given back before the next wave.
	returning []string
	// limits say what keeps waves of the size auto from being fewer, and replanned names the nodes of the last pass whose waves may change.
	limits, replanned []string
}

func (s *Session) newScheduler(members []cluster.Member, tasks []Task, released []Subject, shape wave.Options) (*scheduler, error) {
	planner := &scheduler{Session: s, shape: shape}

	for _, subject := range released {
		planner.givesBack(subject.Node)
	}

	var err error

	if slices.ContainsFunc(tasks, func(t Task) bool { return t.Node.ControlPlane }) {
		if planner.etcd, err = etcd.ObserveSettled(s.ctx, s.cluster.Talos, members); err != nil {
			return nil, err
		}
	}

	if drained := s.registered(goingDown(tasks)); len(drained) > 0 && !s.opts.SkipDrain {
		if planner.workloads, err = loadWorkloads(s.ctx, s.Kube, drained, s.opts.Drain.Options); err != nil {
			return nil, err
		}

		planner.shape.Together = func(names []string) bool {
			fits, _ := planner.workloads.Together(names, s.opts.Drain.Options)

			return fits
		}
	}

	return planner, nil
}

func (p *scheduler) waves(tasks []Task) ([][]Task, []finding.Finding) {
	leader, _ := p.etcd.Leader()
	byName, nodes := map[string]Task{}, make([]wave.Node, len(tasks))

	for i, task := range tasks {
		node := task.Node
		byName[node.Name] = task
		nodes[i] = wave.Node{
			Name: node.Name, ControlPlane: node.ControlPlane, Leader: node.Name == leader.Node, Zone: node.Labels()[corev1.LabelTopologyZone],
			Drained: p.holds(node), StaysUp: task.StaysUp,
		}
	}

	var (
		waves    [][]Task
		findings []finding.Finding
	)

	shape := p.shape
	if fits := shape.Together; fits != nil {
		shape.Together = func(names []string) bool { return byName[names[0]].StaysUp || fits(names) }
	}

	for _, batch := range p.compose(nodes, shape) {
		var together []Task

		for _, name := range batch {
			together = append(together, byName[name])
		}

		waves, findings = append(waves, together), append(findings, p.foresee(together)...)

		for _, task := range together {
			p.givesBack(task.Node)
		}
	}

	return waves, findings
}

func (p *scheduler) compose(nodes []wave.Node, shape wave.Options) [][]string {
	goesDown := func(node wave.Node) bool { return !node.StaysUp && !node.ControlPlane }
	p.replanned = nil

	if !shape.Size.Auto() {
		return wave.Compose(nodes, shape)
	}

	if p.workloads == nil && slices.ContainsFunc(nodes, goesDown) {
		p.limits = []string{"without a drain there is no forecast, so nodes go one at a time"}

		return wave.Compose(nodes, shape)
	}

	opts := p.opts.Drain.Options
	opts.Policy = p.tracker.Policy

	choice := wave.Choose(nodes, shape, cmp.Or(p.workloads, forecast.New(forecast.Objects{})).Project(opts))
	p.replanned = slices.Concat(choice.Waves[choice.Fixed:]...)

	if p.limits == nil {
		p.limits = choice.Limits
	}

	return choice.Waves
}

func goingDown(tasks []Task) []Task {
	return slices.DeleteFunc(slices.Clone(tasks), func(t Task) bool { return t.StaysUp })
}

func (p *scheduler) holds(node cluster.Node) bool {
	return node.Object != nil && cordon.Of(node.Object).Is(p.opts.Drain.Owner)
}

func (p *scheduler) givesBack(node cluster.Node) {
	if p.holds(node) && !p.opts.KeepCordon && !p.opts.StopAfterDrain && !slices.Contains(p.returning, node.Name) {
		p.returning = append(p.returning, node.Name)
	}
}

func (p *scheduler) foresee(tasks []Task) []finding.Finding {
	var findings []finding.Finding

	tasks = goingDown(tasks)

	for _, task := range tasks {
		findings = append(findings, Fit(task.Node)...)

		if task.Node.ControlPlane {
			findings = append(findings, task.quorumFindings(p.etcd)...)
		}
	}

	switch drained := p.registered(tasks); {
	case p.workloads == nil || len(drained) == 0:
	case len(p.returning) > 0:
		// The cluster now lacks room that this wave will have, and a refusal on that ground would hold for every rerun.
		findings = append(findings, finding.Finding{
			Code: forecast.Narrowed, Severity: finding.Info,
			Message: "an earlier run left " + finding.Names(p.returning) + " cordoned, so each later drain is forecast only when its turn comes.",
		})
	case p.shape.Size.Auto():
		// Such a wave is planned for where the pods will be by then, and does no more harm than its nodes would singly.
		for _, name := range drained {
			findings = append(findings, p.workloads.Drain([]string{name}, p.opts.Drain.Options).Findings...)
		}
	default:
		findings = append(findings, p.workloads.Drain(drained, p.opts.Drain.Options).Findings...)
	}

	return findings
}
