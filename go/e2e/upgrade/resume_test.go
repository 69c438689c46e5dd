package upgrade_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/labtest"
)

func TestARollResumesThoughItsOwnCordonsFailItsGates(t *testing.T) {
	s := start(t, labtest.Options{ControlPlanes: 1, Workers: 2})
	workers := []string{"w1", "w2"}

	for _, node := range workers {
		s.deploy(t, "disk-"+node, 1, "", "nodeSelector: {kubernetes.io/hostname: "+node+"}")
	}

	gates := []args{{
		"name": "disks", "api_version": "apps/v1", "kind": "Deployment", "object_name": "app",
		"condition": "self.status.?readyReplicas.orValue(0) == 1",
	}}

	// This is what a run leaves that is killed after the drain of a batch.
	token := s.Module(t, "k8s_maintenance_lock", args{"operation": "rolling_reboot"}).OK(t).Get("lock_token")
	s.Module(t, "talos_health", args{"baseline": "record", "gates": gates, "lock_token": token}).OK(t)

	for _, node := range workers {
		s.Module(t, "talos_reboot", args{"nodes": node, "drain_only": true, "lock_token": token}).OK(t)
	}

	s.Module(t, "talos_health", args{"baseline": "compare", "gates": gates, "timeout": "1s"}).Fails(t, "gate_failed")

	vars := args{"rolling_reboot_nodes": workers, "rolling_reboot_gates": gates, "rolling_reboot_lock_token": token, "rolling_reboot_health_timeout": "1m"}

	s.step(t, "check mode does not wait for them either", func(t *testing.T) {
		s.Playbook(t, rebootPlaybook, vars, "--check").OK(t)
		s.requireUntouched(t)
	})

	s.step(t, "the rerun finishes both nodes", func(t *testing.T) {
		play := s.Playbook(t, rebootPlaybook, vars).OK(t)

		assert.Contains(t, play.String(), "gate_failed")
		assert.Empty(t, s.cordoned(t))
		s.requireOneBootEach(t, workers...)
	})
}
