package maintenance

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cordon"
	"daytwo.talos/internal/etcd"
	"daytwo.talos/internal/finding"
	"daytwo.talos/internal/forecast"
	"daytwo.talos/internal/wave"
)

// scheduler orders tasks into waves and foresees what each wave will meet.
type scheduler struct {
	*Session

	shape wave.Options
	etcd  etcd.State
	// workloads is nil when nothing is drained.
	workloads *forecast.Snapshot
}

func (s *Session) newScheduler(members []cluster.Member, tasks []Task, shape wave.Options) (*scheduler, error) {
	planner := &scheduler{Session: s, shape: shape}

	var err error

	if slices.ContainsFunc(tasks, func(t Task) bool { return t.Node.ControlPlane }) {
		if planner.etcd, err = etcd.ObserveSettled(s.ctx, s.cluster.Talos, members); err != nil {
			return nil, err
		}
	}

	if drained := s.registered(tasks); len(drained) > 0 && !s.opts.SkipDrain {
		if planner.workloads, err = forecast.Load(s.ctx, s.Kube); err != nil {
			return nil, err
		}

		if err := planner.workloads.Probe(s.ctx, s.Kube, slices.Compact(slices.Sorted(slices.Values(drained))), s.opts.Drain.Options); err != nil {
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
			Drained: node.Object != nil && cordon.Of(node.Object).Is(p.opts.Drain.Owner),
		}
	}

	var (
		waves    [][]Task
		findings []finding.Finding
	)

	for _, batch := range wave.Compose(nodes, p.shape) {
		var together []Task

		for _, name := range batch {
			together = append(together, byName[name])
		}

		waves, findings = append(waves, together), append(findings, p.foresee(together)...)
	}

	return waves, findings
}

func (p *scheduler) foresee(tasks []Task) []finding.Finding {
	var findings []finding.Finding

	for _, task := range tasks {
		findings = append(findings, Fit(task.Node)...)

		if task.Node.ControlPlane {
			findings = append(findings, p.etcd.CanStop(task.Node.Name)...)
		}
	}

	if drained := p.registered(tasks); p.workloads != nil && len(drained) > 0 {
		findings = append(findings, p.workloads.Drain(drained, p.opts.Drain.Options).Findings...)
	}

	return findings
}
