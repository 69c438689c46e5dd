//go:build soak

package soak_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/lab/journal"
)

func TestRolesThatInstallThroughLifecycleService(t *testing.T) {
	t.Parallel()

	s := startSite(t, "controlPlanes: 3", "workers: 1", "talos: v1.13.8", "addons: false", "scheduleOnControlPlanes: true", "installTime: 2s")

	s.endure(t, ordeal{
		role: "rolling_upgrade", vars: args{"version": "v1.13.9", "api": "lifecycle"}, boots: map[string]int{"cp1": 1, "cp2": 1, "cp3": 1, "w1": 1},
		steps: []string{journal.ImagePull, journal.Cordon, journal.Evict, journal.Upgrade, journal.Reboot, journal.Uncordon}, everyWrite: true,
	})
	s.requireTalos(t, "v1.13.9", "cp1", "cp2", "cp3", "w1")
	assert.ElementsMatch(t, []string{"install cp1", "install cp2", "install cp3", "install w1"}, s.since(t, 0).Of(journal.Install).Lines(),
		"a second install would overwrite the system to roll back to")
}
