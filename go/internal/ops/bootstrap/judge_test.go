package bootstrap_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/probe"
	"daytwo.talos/internal/ops/bootstrap"
)

func controlPlane(name string, m probe.Machine) probe.Machine {
	m.Member = cluster.Member{Name: name, ControlPlane: true}

	return m
}

func TestABootstrapNeedsEveryMachineToShowThatTheClusterIsNew(t *testing.T) {
	empty := probe.Machine{State: probe.Own, Booted: true}

	for name, c := range map[string]struct {
		other       probe.Machine
		toConfigure bool
		want        string
	}{
		"an empty control plane":          {controlPlane("cp2", empty), false, "safe"},
		"a blank worker":                  {probe.Machine{State: probe.Blank}, false, "safe"},
		"a worker that never joined":      {empty, false, "safe"},
		"a blank node, to configure":      {controlPlane("cp2", probe.Machine{State: probe.Blank}), true, "safe"},
		"a booting node, to configure":    {controlPlane("cp2", probe.Machine{State: probe.Own}), true, "safe"},
		"an etcd that serves":             {controlPlane("cp2", probe.Machine{State: probe.Own, EtcdData: true, EtcdServes: true}), false, "exists"},
		"a silent control plane node":     {controlPlane("cp2", probe.Machine{State: probe.Silent}), true, "may pass"},
		"a silent worker":                 {probe.Machine{State: probe.Silent}, true, "may pass"},
		"a disk that is not mounted":      {controlPlane("cp2", probe.Machine{State: probe.Own}), false, "may pass"},
		"etcd data":                       {controlPlane("cp2", probe.Machine{State: probe.Own, Booted: true, EtcdData: true}), true, "may pass"},
		"a node without its config":       {controlPlane("cp2", probe.Machine{State: probe.Blank}), false, "unsafe"},
		"a worker of an older cluster":    {probe.Machine{State: probe.Own, Booted: true, Joined: true}, true, "unsafe"},
		"a worker with another's secrets": {probe.Machine{State: probe.Foreign}, true, "unsafe"},
	} {
		got := "unsafe"

		switch verdict := bootstrap.Judge([]probe.Machine{controlPlane("cp1", empty), c.other}, c.toConfigure); {
		case verdict.Exists:
			got = "exists"
		case len(verdict.Findings) == 0:
			got = "safe"
		case verdict.MayPass:
			got = "may pass"
		}

		assert.Equal(t, c.want, got, name)
	}
}

func TestEveryRunAsksTheSameNode(t *testing.T) {
	b, a, c := controlPlane("b", probe.Machine{}), controlPlane("a", probe.Machine{}), controlPlane("c", probe.Machine{})
	worker := probe.Machine{Member: cluster.Member{Name: "0"}}

	for _, machines := range [][]probe.Machine{{worker, a, b, c}, {c, b, a, worker}, {b, worker, c, a}} {
		for earlier, want := range map[string]string{"": "a", "b": "b", "gone": "a"} {
			chosen, _ := bootstrap.Choose(machines, earlier)
			assert.Equal(t, want, chosen.Name)
		}
	}
}
