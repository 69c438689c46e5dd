package converge_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/cluster/probe"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/converge"
)

func TestAClusterIsNewOnlyIfNoEtcdServes(t *testing.T) {
	blank, silent, foreign := probe.Machine{State: probe.Blank}, probe.Machine{State: probe.Silent}, probe.Machine{State: probe.Foreign}
	empty, withData := probe.Machine{State: probe.Own, Booted: true}, probe.Machine{State: probe.Own, Booted: true, EtcdData: true}

	for name, c := range map[string]struct {
		machines []probe.Machine
		begun    bool
		want     converge.Start
	}{
		"blank machines":                 {[]probe.Machine{blank, blank}, false, converge.New},
		"configured, not bootstrapped":   {[]probe.Machine{empty, silent}, false, converge.New},
		"installing after a kill":        {[]probe.Machine{silent}, true, converge.New},
		"a wiped node beside a live one": {[]probe.Machine{blank, {State: probe.Own, EtcdServes: true}}, true, converge.Exists},
		"reached only by its endpoints":  {[]probe.Machine{silent, silent}, false, converge.Exists},
		"without quorum":                 {[]probe.Machine{withData, silent}, false, converge.Exists},
		"another cluster":                {[]probe.Machine{foreign, blank}, false, converge.OtherSecrets},
	} {
		assert.Equal(t, c.want, converge.StartOf(c.machines, c.begun), name)
	}
}

func TestANodeJoinsOnATalosThatTheClusterTakes(t *testing.T) {
	for _, c := range []struct {
		wanted, running, kubernetes string
		controlPlane                bool
		want                        string
	}{
		{"v1.12.6", "v1.12.1", "v1.34.0", true, "v1.12.6"},
		{"v1.11.6", "v1.12.6", "v1.34.0", true, "v1.11.6"},
		{"v1.12.6", "v1.11.6", "v1.32.0", true, "v1.12.6"},
		{"v1.12.6", "v1.10.9", "v1.32.0", false, "v1.12.6"},
		{"v1.12.6", "v1.10.9", "v1.32.0", true, "v1.10.9"},
		{"v1.12.6", "v1.11.6", "v1.29.0", false, "v1.11.6"},
	} {
		node := folder.Node{Talos: version.MustParse(c.wanted), ControlPlane: c.controlPlane}
		running := converge.Running{Talos: version.MustParse(c.running), Kubernetes: version.MustParse(c.kubernetes)}
		assert.Equal(t, c.want, converge.JoinVersion(node, running).String(), c)
	}
}

func TestAMemberIsAddedOnlyToAWholeEtcd(t *testing.T) {
	leader := etcd.Member{Name: "cp1", Node: "cp1", Leader: true, Alive: true, Healthy: true}
	well := etcd.Member{Name: "cp2", Node: "cp2", Alive: true, Healthy: true}

	for want, third := range map[string]etcd.Member{
		"[]":                {Name: "cp3", Alive: true, Healthy: true},
		"[quorum_at_risk]":  {Name: "cp3"},
		"[etcd_learner]":    {Name: "cp3", Learner: true},
		"[identity_change]": {Name: "cp4", Alive: true, Healthy: true},
	} {
		var codes []string

		for _, found := range converge.CheckJoin(folder.Node{Name: "cp4", ControlPlane: true}, nil, etcd.State{Listed: true, Members: []etcd.Member{leader, well, third}}) {
			codes = append(codes, string(found.Code))
		}

		assert.Equal(t, want, fmt.Sprint(codes))
	}
}

func TestOnlyAbsentRemovesANode(t *testing.T) {
	members := []cluster.Member{{Name: "cp1", Address: "192.0.2.10", ControlPlane: true}, {Name: "w1", Address: "192.0.2.20"}}
	cp1 := folder.Node{Name: "cp1", Address: "192.0.2.10", ControlPlane: true}

	for want, node := range map[string]folder.Node{
		"kept [cp1 w1], leaving [], []":                            {Name: "w1", Address: "192.0.2.20"},
		"kept [cp1], leaving [w1], []":                             {Name: "w1", Address: "192.0.2.20", Absent: true},
		"kept [cp1], leaving [], [identity_change]":                {Name: "w1", Address: "192.0.2.99", Absent: true},
		"kept [cp1], leaving [], [node_not_described]":             {Name: "w2", Address: "192.0.2.21"},
		"kept [cp1], leaving [], [identity_change]\n":              {Name: "renamed", Address: "192.0.2.20"},
		"kept [cp1], leaving [], [node_not_described even_voters]": {Name: "cp2", Address: "192.0.2.11", ControlPlane: true},
	} {
		matched := converge.Match([]folder.Node{cp1, node}, members, nil)

		var codes []string
		for _, found := range matched.Findings {
			codes = append(codes, string(found.Code))
		}

		assert.Equal(t, strings.TrimSpace(want), fmt.Sprintf("kept %v, leaving %v, %v", cluster.Names(matched.Kept), cluster.Names(matched.Leaving), codes))
	}
}

func TestAConfigRidesOnAnUpgradeOnlyIfTheOldTalosTakesIt(t *testing.T) {
	for facts, want := range map[converge.ConfigFacts]converge.Timing{
		{Upgrades: true, Accepted: true}:               converge.WithUpgrade,
		{Upgrades: true}:                               converge.Late,
		{Accepted: true}:                               converge.Late,
		{Upgrades: true, Accepted: true, Urgent: true}: converge.Early,
		{Upgrades: true, Urgent: true}:                 converge.Late,
	} {
		assert.Equal(t, want, converge.TimingOf(facts), facts)
	}
}

func TestCapacityComesFirstAndGoesLast(t *testing.T) {
	pass := func(action string) []maintenance.Pass {
		return []maintenance.Pass{{Waves: []maintenance.Wave{{Action: action}}}}
	}

	var order []string

	for _, each := range (converge.Parts{
		Destroy: pass("destroy"), Remove: pass("remove"), Late: pass("late"), Talos: pass("upgrade"), Early: pass("early"), Grow: pass("join"),
	}).Order() {
		order = append(order, each.Waves[0].Action)
	}

	assert.Equal(t, []string{"join", "early", "upgrade", "late", "remove", "destroy"}, order)
}
