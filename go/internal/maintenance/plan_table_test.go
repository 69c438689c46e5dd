package maintenance_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/maintenance"
)

func TestThePlanShowsItsRouteAndFitsATerminal(t *testing.T) {
	plan := maintenance.Plan{Operation: "upgrade_cluster", Images: map[string][]string{"cp1": nil, "w1": nil}, Nodes: []maintenance.Outcome{
		{Name: "cp1", Role: "controlplane", Status: maintenance.Pending, From: "v1.8.3"},
		{Name: "w1", Role: "worker", Status: maintenance.Pending, From: "v1.9.6"},
	}}

	upgrade := func(node, version string) maintenance.Wave {
		return maintenance.Wave{
			Role: "rolling_upgrade", Nodes: []string{node}, Action: "upgrade", Reboots: true, Version: version,
			Images: map[string]string{node: "factory.talos.dev/metal-installer/" + strings.Repeat("3a", 32) + ":" + version},
		}
	}

	plan.Passes = []maintenance.Pass{
		{Waves: []maintenance.Wave{upgrade("cp1", "v1.9.6")}},
		{Waves: []maintenance.Wave{{Role: "upgrade_kubernetes", Nodes: []string{"cp1", "w1"}, Action: "kubernetes", Version: "v1.31.2"}}},
		{Waves: []maintenance.Wave{upgrade("cp1", "v1.10.9"), upgrade("w1", "v1.10.9")}},
	}
	plan.Finish()

	assert.Equal(t, `Talos 1.8.3 > 1.9.6 > 1.10.9, Kubernetes 1.31.2, 4 waves
3 reboots (1 control plane, 1 worker)
WAVE  NODE  ROLE          ACTION      FROM    TO
1     cp1   controlplane  upgrade     v1.8.3  v1.9.6
2     cp1   controlplane  kubernetes  -       v1.31.2
2     w1    worker        kubernetes  -       v1.31.2
3     cp1   controlplane  upgrade     v1.9.6  v1.10.9
4     w1    worker        upgrade     v1.9.6  v1.10.9
  Images   factory.talos.dev/metal-installer/3a3a3a3a3a3a...:v1.9.6 for cp1
           factory.talos.dev/metal-installer/3a3a3a3a3a3a...:v1.10.9`, strings.Join(plan.Table, "\n"))
}
