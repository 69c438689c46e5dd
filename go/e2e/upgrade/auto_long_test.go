//go:build long

package upgrade_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestAutoBatchesInEveryRole(t *testing.T) {
	s := start(t, labtest.Options{Scenario: `{format: 1, controlPlanes: 1, workers: 4, talos: v1.8.3, kubernetes: v1.30.0, rebootTime: 1s}`})
	s.deploy(t, "web", 8, "", "")

	s.step(t, "an upgrade of two minors pulls the next wave's installer during a reboot", func(t *testing.T) {
		s.Playbook(t, upgradePlaybook, args{"talos_version": "v1.10.5", "rolling_upgrade_batch_size": "auto"}).OK(t)
		assert.Equal(t, []int{1, 1, 3, 1, 1, 3}, s.waveSizes(t))

		entries := s.Journal(t).Since(s.mark)
		pulls, uncordons := entries.Of(journal.ImagePull), entries.Of(journal.Uncordon)

		require.Len(t, uncordons, 10)
		assert.Less(t, pulls[len(pulls)-1].Seq, uncordons[6].Seq, "the last wave has its installers before the canary is back")
		s.requireRunning(t, "v1.10.5", "cp1", "w1", "w4")
	})

	s.step(t, "a change of config", func(t *testing.T) {
		s.Playbook(t, "playbooks/rolling_config.yml", args{
			"rolling_config_patches": []string{"machine: {nodeLabels: {tier: a}}"}, "rolling_config_mode": "reboot", "rolling_config_batch_size": "auto",
			"rolling_config_skip": "cp1", "rolling_config_canary_soak": 0,
		}).OK(t)
		assert.Equal(t, []int{1, 3}, s.waveSizes(t))
	})

	s.step(t, "kubelets that are drained", func(t *testing.T) {
		s.Playbook(t, "playbooks/upgrade_kubernetes.yml", args{
			"kubernetes_version": "v1.31.0", "upgrade_kubernetes_batch_size": "auto", "upgrade_kubernetes_drain": true,
		}).OK(t)
		assert.Equal(t, []int{1, 1, 3}, s.waveSizes(t))
		s.requireNothingLeft(t)
	})
}
