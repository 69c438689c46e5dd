package removal_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/ops/removal"
)

// fiveVoters has the members 1 to 5 on cp1 to cp5, of which the last is the target.
func fiveVoters(targetAlive bool) etcd.State {
	state := etcd.State{Listed: true}

	for i := 1; i <= 5; i++ {
		alive := i < 5 || targetAlive
		state.Members = append(state.Members, etcd.Member{ID: fmt.Sprint(i), Node: fmt.Sprint("cp", i), Leader: i == 1, Alive: alive, Healthy: alive})
	}

	return state
}

func TestJudge(t *testing.T) {
	for name, c := range map[string]struct {
		silent, memberAlive, twice, resetOnly bool
		intent                                *removal.Intent
		id, want                              string
	}{
		"a healthy node needs no ID":                  {memberAlive: true},
		"nor one that answers while its etcd is down": {},
		"a silent one does":                           {silent: true, want: "member_unconfirmed not_wiped"},
		"and goes with it, unwiped":                   {silent: true, id: "5", want: "not_wiped"},
		"one that we wiped needs none":                {silent: true, intent: &removal.Intent{Member: "5"}},
		"unless that was another member":              {silent: true, intent: &removal.Intent{Member: "9"}, want: "member_unconfirmed"},
		"another node's ID is refused":                {silent: true, id: "2", want: "member_ambiguous not_wiped"},
		"the ID of its predecessor is refused":        {memberAlive: true, id: "9", want: "member_ambiguous"},
		"two members of its name are refused":         {memberAlive: true, twice: true, want: "member_ambiguous"},
		"a live member at a reused address stays":     {silent: true, memberAlive: true, id: "5", want: "member_ambiguous not_wiped"},
		"a silent node cannot be reset":               {silent: true, resetOnly: true, want: "unreachable"},
	} {
		t.Run(name, func(t *testing.T) {
			state := fiveVoters(c.memberAlive)
			target := removal.Target{Members: state.Members[4:], Intent: c.intent}
			target.Name, target.Stage = "cp5", "running"

			if c.silent {
				target.Err = errors.New("no answer")
			}

			if c.twice {
				target.Members = state.Members[3:]
			}

			var codes []string
			for _, f := range target.Judge(state, removal.Options{DeleteNode: !c.resetOnly, MemberID: c.id}) {
				codes = append(codes, string(f.Code))
			}

			assert.Equal(t, c.want, strings.Join(codes, " "))
		})
	}
}

func TestAnotherNodesMemberIsNotClaimedByAddress(t *testing.T) {
	current := removal.ClusterState{Etcd: etcd.State{Members: []etcd.Member{{ID: "1", Node: "cp4", Address: "192.0.2.3"}, {ID: "2", Address: "192.0.2.3"}}}}

	assert.Equal(t, current.Etcd.Members[1:], current.MembersOf(cluster.Member{Name: "cp3", Address: "192.0.2.3"}))
}

func TestOnlyLostDataStopsTheRemovalOfADeadNode(t *testing.T) {
	predicted := []finding.Finding{{Code: forecast.PDBNeverAllows, Severity: finding.Blocker}, {Code: forecast.VolumePinned, Severity: finding.Warning}}

	assert.Len(t, finding.Blockers(removal.WeighForecast(predicted, false)), 2)
	assert.Equal(t, []finding.Finding{{Code: forecast.VolumePinned, Severity: finding.Blocker}}, finding.Blockers(removal.WeighForecast(predicted, true)))
}
