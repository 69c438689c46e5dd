//go:build long

package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestAControlPlaneRebootsOnlyWithinQuorum(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{ControlPlanes: 3, Workers: 1})

	lab.Fault(t, "cp3", "etcd-down")
	lab.Module(t, "talos_config", args{"nodes": "cp2", "patches": needsReboot}).Fails(t, "quorum_at_risk")
	assert.Empty(t, lab.Journal(t).Of(journal.ApplyConfig, journal.Cordon).Lines())

	lab.ClearFault(t, "cp3", "etcd-down")
	lab.WaitReady(t)

	lab.Fault(t, "cp1", "take-leadership")

	vars := quickly(args{"rolling_config_patches": needsReboot, "rolling_config_lock_duration": 10})
	assert.Positive(t, lab.Playbook(t, rollingConfig, vars, "--check", "--diff").OK(t).Recap.Changed)
	assert.Empty(t, lab.Journal(t).Of(journal.ApplyConfig, journal.Cordon).Lines())

	killed := lab.StartPlaybook(t, rollingConfig, vars)
	lab.WaitJournal(t, labtest.Is(journal.Reboot, "cp2"))
	killed.KillAll()

	lab.Playbook(t, rollingConfig, vars).OK(t)
	assert.Zero(t, lab.Playbook(t, rollingConfig, vars).OK(t).Recap.Changed)
	assert.Equal(t, []string{"reboot w1", "reboot cp2", "reboot cp3", "reboot cp1"}, lab.Journal(t).Of(journal.Reboot).Lines())
	assert.NotContains(t, lab.Kubectl(t, "get", "nodes"), "SchedulingDisabled")
	lab.RequireCleanAudit(t)
}
