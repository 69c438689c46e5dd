package etcd_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
)

// observed builds the state of cp1, cp2 and so on from a word for each.
func observed(words string) etcd.State {
	var (
		listed   []*machine.EtcdMember
		readings []etcd.Reading
	)

	conditions := strings.Fields(words)

	for i, condition := range conditions {
		id, name, address := uint64(i+1), fmt.Sprint("cp", i+1), fmt.Sprint("192.0.2.", i+1)
		listed = append(listed, &machine.EtcdMember{Id: id, Hostname: name, PeerUrls: []string{"https://" + address + ":2380"}, IsLearner: condition == "learner"})
		reading := etcd.Reading{
			Node: cluster.Member{Name: name, Address: address}, Stage: cluster.Status{Stage: "running"}, Status: &machine.EtcdMemberStatus{MemberId: id, Leader: 1},
		}

		switch condition {
		case "down":
			reading.Status, reading.Err = nil, assert.AnError
		case "upgrading":
			reading.Stage.Stage = condition
		case "leaderless":
			reading.Status.Leader = 0
		case "alarmed":
			reading.Status.Errors = []string{"alarm:NOSPACE"}
		case "replaced":
			reading.Status.MemberId = 99
		}

		readings = append(readings, reading)
	}

	if conditions[0] != "up" {
		listed = nil
	}

	return etcd.Assemble(listed, readings)
}

func TestCanStop(t *testing.T) {
	for name, c := range map[string]struct{ members, node, want string }{
		"one of three healthy voters may go":               {"up up up", "cp2", ""},
		"the unhealthy one of three may go":                {"up down up", "cp2", ""},
		"no other may while it is down":                    {"up down up", "cp3", "quorum_at_risk"},
		"nor one of five, though a majority would be left": {"up down up up up", "cp3", "quorum_at_risk"},
		"a node on its way down counts as down":            {"up upgrading up", "cp3", "quorum_at_risk"},
		"so does a member that is cut off":                 {"up leaderless up", "cp3", "quorum_at_risk"},
		"and one with an alarm":                            {"up alarmed up", "cp3", "quorum_at_risk"},
		"and one whose node runs another member":           {"up replaced up", "cp3", "quorum_at_risk"},
		"neither of two may go":                            {"up up", "cp2", "quorum_at_risk"},
		"a learner is no third voter":                      {"up up learner", "cp2", "quorum_at_risk"},
		"the learner itself may go":                        {"up up learner", "cp3", ""},
		"a lone voter may go, with a warning":              {"up", "cp1", "single_control_plane"},
		"nothing may go without a leader":                  {"leaderless down down", "cp1", "quorum_lost"},
	} {
		t.Run(name, func(t *testing.T) {
			var code string
			for _, found := range observed(c.members).CanStop(c.node) {
				code += string(found.Code)
			}

			assert.Equal(t, c.want, code)
		})
	}
}

func TestCanUpgrade(t *testing.T) {
	for name, c := range map[string]struct{ members, node, want string }{
		"one of three healthy voters may be upgraded": {"up up up", "cp2", ""},
		"not the unhealthy one, which Talos refuses":  {"up down up", "cp2", "quorum_at_risk"},
		"nor another, for one reason only":            {"up down up", "cp3", "quorum_at_risk"},
		"nor any while there is a learner":            {"up up up learner", "cp2", "quorum_at_risk"},
		"a lone voter may, with a warning":            {"up", "cp1", "single_control_plane"},
	} {
		t.Run(name, func(t *testing.T) {
			var code string
			for _, found := range observed(c.members).CanUpgrade(c.node) {
				code += string(found.Code)
			}

			assert.Equal(t, c.want, code)
		})
	}
}

func TestSpare(t *testing.T) {
	for members, want := range map[string]int{"up": 0, "up up up": 1, "up down up": 0, "up up learner": 0, "up up up up up": 2, "leaderless down down": 0} {
		assert.Equal(t, want, observed(members).Spare(), members)
	}
}
