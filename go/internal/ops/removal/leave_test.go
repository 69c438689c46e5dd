package removal_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/ops/removal"
)

func TestJudgeLeave(t *testing.T) {
	for name, c := range map[string]struct {
		state        etcd.State
		machine      removal.MachineState
		over, failed bool
	}{
		"a member that is gone has left":           {fiveVoters(false).Without("5"), removal.NotBack, true, false},
		"a running member may yet leave":           {fiveVoters(true), removal.NotBack, false, false},
		"a silent member is no proof of failure":   {fiveVoters(false), removal.NotBack, false, false},
		"no member list is no proof of leaving":    {etcd.State{}, removal.NotBack, false, false},
		"a restart as it was is a failure":         {fiveVoters(true), removal.BackIntact, true, true},
		"a wiped machine's member is left to drop": {fiveVoters(false), removal.BackWiped, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			over, failed := removal.JudgeLeave(c.state, "5", c.machine)
			assert.Equal(t, []bool{c.over, c.failed}, []bool{over, failed})
		})
	}
}
