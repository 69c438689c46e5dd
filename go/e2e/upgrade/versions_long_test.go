//go:build long

package upgrade_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestADefaultClusterGoesFromTheOldestTalosToTheNewestWithNothingAccepted(t *testing.T) {
	s := start(t, labtest.Options{Workers: 1, Talos: "v1.8.3", Kubernetes: "v1.30.0"})
	run := s.StartPlaybook(t, "playbooks/upgrade_cluster.yml", args{"talos_version": "v1.14.0", "kubernetes_version": "v1.37.0"})

	// No single wait of the harness is as long as this run.
	for boots := 1; boots <= 6; boots++ {
		labtest.Eventually(t, "the next hop", func() bool { return s.Boots(t, "w1") >= boots || !run.Running() })
	}

	run.Wait(t).OK(t)

	s.requireRunning(t, "v1.14.0", "cp1", "w1")
	assert.Equal(t, "v1.37.0 v1.37.0", s.Kubectl(t, "get", "nodes", "-o", "jsonpath={.items[*].status.nodeInfo.kubeletVersion}"))
	assert.Len(t, s.did(t, journal.Upgrade), 6*2)
	s.RequireCleanAudit(t)
}

func TestAFailedWaveIsRolledBackOnlyWhileEtcdCanGoBack(t *testing.T) {
	s := start(t, labtest.Options{ControlPlanes: 3, Talos: "v1.10.9"})

	failing := func(t *testing.T, node string) labtest.Play {
		t.Helper()

		return s.Playbook(t, upgradePlaybook, args{
			"talos_version": "v1.11.6", "rolling_upgrade_rollback": true, "rolling_upgrade_health_timeout": "5s",
			"rolling_upgrade_nodes": []string{node},
			"rolling_upgrade_gates": []args{{
				"name": "old", "api_version": "v1", "kind": "Node",
				"condition": `self.metadata.name != "` + node + `" || !self.status.nodeInfo.osImage.contains("v1.11.6")`,
			}},
		})
	}

	s.step(t, "the first member goes back", func(t *testing.T) {
		failing(t, "cp2").Fails(t, "rolled_back")
		s.requireRunning(t, "v1.10.9", "cp2")
	})

	s.step(t, "the last one stays", func(t *testing.T) {
		s.Module(t, "talos_upgrade", args{"nodes": []string{"cp1", "cp2"}, "version": "v1.11.6"}).OK(t)

		failing(t, "cp3").Fails(t, "from etcd v3.6.5 back to v3.5.26")
		assert.Empty(t, s.did(t, journal.Rollback))
	})
}

func TestUpgradeClusterTakesOnlyTheControlPlaneThroughThePatchForEtcd(t *testing.T) {
	s := start(t, labtest.Options{Workers: 1, Talos: "v1.10.3", Kubernetes: "v1.30.0"})
	vars := args{"talos_version": "v1.11.6", "kubernetes_version": "v1.30.0"}

	route := s.Module(t, "talos_upgrade_route", vars).OK(t)
	assert.Equal(t, []any{"v1.10.9", true}, []any{route.Get("hops.0.talos_version"), route.Get("hops.0.control_plane_only")})

	s.Playbook(t, "playbooks/upgrade_cluster.yml", vars).OK(t)

	s.requireRunning(t, "v1.11.6", "cp1", "w1")
	assert.Equal(t, []string{"upgrade cp1", "upgrade cp1", "upgrade w1"}, s.did(t, journal.Upgrade))
}
