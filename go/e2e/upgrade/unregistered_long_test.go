//go:build long

package upgrade_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestAControlPlaneWithoutNodesIsMaintained(t *testing.T) {
	const hidden = "{patches: [{machine: {kubelet: {skipNodeRegistration: true}}}]}"

	s := start(t, labtest.Options{Scenario: "{format: 1, controlPlanes: 3, workers: 2, talos: v1.9.0, kubernetes: v1.31.0, rebootTime: 300ms, " +
		"nodes: {cp1: " + hidden + ", cp2: " + hidden + ", cp3: " + hidden + "}}"})
	all := []string{"cp1", "cp2", "cp3", "w1", "w2"}

	s.step(t, "it is healthy, with every machine judged", func(t *testing.T) {
		assert.NotContains(t, s.Kubectl(t, "get", "nodes"), "cp1")

		health := s.Module(t, "talos_health", args{"timeout": "1m"}).OK(t)
		assert.ElementsMatch(t, all, health.Get("nodes"))
		assert.Empty(t, health.Findings)
	})

	s.step(t, "an upgrade takes in every machine", func(t *testing.T) {
		s.Playbook(t, upgradePlaybook, args{"talos_version": s.next()}).OK(t)
		assert.Len(t, s.did(t, journal.Upgrade), len(all))
	})

	s.step(t, "so does one of Kubernetes", func(t *testing.T) {
		upgrade := args{"version": "v1.32.0", "timeout": "3m"}

		assert.True(t, s.Module(t, "talos_k8s_upgrade", upgrade).OK(t).Changed)
		assert.False(t, s.Module(t, "talos_k8s_upgrade", upgrade).OK(t).Changed)
		assert.Contains(t, s.Talosctl(t, "get", "kubeletspecs", "-n", s.Node(t, "cp3"), "-o", "yaml"), "kubelet:v1.32.0")
	})

	s.step(t, "a machine whose Node is gone is named", func(t *testing.T) {
		s.Kubectl(t, "delete", "node", "w2")

		assert.Equal(t, "w2", s.Module(t, "talos_reboot_plan", nil).Finding(t, "machine_without_node").Node)
	})
}
