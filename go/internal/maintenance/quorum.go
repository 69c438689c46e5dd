package maintenance

import (
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
)

// quorumFindings is the quorum rule for a control plane node's task.
func (t Task) quorumFindings(state etcd.State) []finding.Finding {
	if t.Installer != "" {
		return state.CanUpgrade(t.Node.Name)
	}

	return state.CanStop(t.Node.Name)
}

// guardQuorum applies the quorum rule to a control plane node that is about to go
// down, moves leadership off it, and judges the state that this left.
func (s *Session) guardQuorum(task Task, members []cluster.Member) error {
	if leads, err := s.checkQuorum(task, members); err != nil || s.opts.Check || !leads {
		return err
	}

	if err := s.Renew(); err != nil {
		return err
	}

	state, err := etcd.HandOff(s.ctx, s.cluster.Talos, s.tracker, members, task.Node.Name)
	if err != nil {
		return err
	}

	return s.judgeQuorum(task, state)
}

func (s *Session) checkQuorum(task Task, members []cluster.Member) (leads bool, err error) {
	if !task.Node.ControlPlane {
		return false, nil
	}

	state, err := etcd.ObserveSettled(s.ctx, s.cluster.Talos, members)
	if err != nil {
		return false, err
	}

	own, _ := state.On(task.Node.Name)

	return own.Leader && len(state.Voters()) > 1, s.judgeQuorum(task, state)
}

func (s *Session) judgeQuorum(task Task, state etcd.State) error {
	return s.tracker.Judge(task.Node.Name+" was not taken down.", task.quorumFindings(state)...)
}
