package recovery_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/ops/recovery"
)

func TestDecide(t *testing.T) {
	const (
		unknown, bare            = recovery.Unknown, recovery.Unconfigured
		empty, stranded, serving = recovery.Empty, recovery.Stranded, recovery.Serving
	)

	for name, c := range map[string]struct {
		states   []recovery.State
		on       string
		init     bool
		silent   []int
		want     string
		blockers []finding.Code
	}{
		"any quorum refuses, and wipes nothing":  {states: []recovery.State{stranded, serving, serving}, want: " []", blockers: []finding.Code{recovery.QuorumExists}},
		"only nodes with data are wiped":         {states: []recovery.State{empty, stranded, bare}, want: "cp1 [cp2]"},
		"the one that knows most is saved first": {states: []recovery.State{stranded, stranded, empty}, on: "cp3", want: "cp3 [cp2 cp1]"},
		"an unknown node blocks":                 {states: []recovery.State{unknown, stranded}, want: "cp2 [cp2]", blockers: []finding.Code{recovery.NodeUnknown}},
		"a node without a config cannot take it": {states: []recovery.State{bare, empty}, on: "cp1", want: " []", blockers: []finding.Code{recovery.NoCandidate}},
		"an init node would found a cluster":     {states: []recovery.State{stranded}, init: true, want: "cp1 [cp1]", blockers: []finding.Code{recovery.InitNode}},
		"a silent majority may be starting":      {states: []recovery.State{stranded, stranded, stranded}, silent: []int{1, 2, 3}, want: "cp1 [cp3 cp2 cp1]", blockers: []finding.Code{recovery.NodeUnknown}},
		"a silent member may complete a quorum":  {states: []recovery.State{stranded, stranded, empty}, silent: []int{2}, want: "cp1 [cp2 cp1]", blockers: []finding.Code{recovery.NodeUnknown}},
		"a silent sole member may be starting":   {states: []recovery.State{stranded}, silent: []int{1}, want: "cp1 [cp1]", blockers: []finding.Code{recovery.NodeUnknown}},
		"a silent minority can have no quorum":   {states: []recovery.State{stranded, empty, bare}, silent: []int{1}, want: "cp1 [cp1]"},
	} {
		t.Run(name, func(t *testing.T) {
			nodes := make([]recovery.Node, len(c.states))
			for i, state := range c.states {
				nodes[i] = recovery.Node{State: state, RaftIndex: uint64(i), Init: c.init, Answers: !slices.Contains(c.silent, i+1)}
				nodes[i].Name = fmt.Sprint("cp", i+1)
			}

			plan := recovery.Decide(nodes, c.on)

			var (
				wiped    []string
				blockers []finding.Code
			)

			for _, node := range plan.Wipe {
				wiped = append(wiped, node.Name)
			}

			for _, f := range finding.Blockers(plan.Findings) {
				blockers = append(blockers, f.Code)
			}

			assert.Equal(t, c.want, fmt.Sprint(plan.On.Name, " ", wiped))
			assert.Equal(t, c.blockers, blockers)

			if c.silent != nil {
				assert.Empty(t, finding.Blockers(finding.Policy{Accept: []string{"node_state_unknown:etcd"}}.Apply(plan.Findings)))
			}
		})
	}
}
