//go:build soak

package soak_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/lab/breakpoint"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestKilledRotation(t *testing.T) {
	t.Parallel()

	for talos, size := range map[string]struct {
		controlPlanes int
		secrets       string
		boots         map[string]int
	}{
		"v1.8.3":  {1, "talos_ca,kubernetes_ca,bootstrap_token,machine_token", map[string]int{"cp1": 1, "w1": 1}},
		"v1.12.6": {3, "talos_ca,kubernetes_ca", map[string]int{}},
		"v1.14.0": {1, "talos_ca,kubernetes_ca,bootstrap_token,machine_token,service_account_key,encryption_key", map[string]int{"cp1": 1, "w1": 1}},
	} {
		t.Run(talos, func(t *testing.T) {
			t.Parallel()

			s := startSite(t, fmt.Sprint("controlPlanes: ", size.controlPlanes), "workers: 1", "talos: "+talos, "addons: false", "scheduleOnControlPlanes: true")
			dir, oldTalosconfig, oldKubeconfig := adopt(t, s), s.Talosconfig, s.Kubeconfig
			s.Kubeconfig = s.DirectKubeconfig()

			s.killAfterEachWrite(t, ordeal{
				role: "rotate_ca", vars: args{"cluster_dir": dir, "secrets": size.secrets}, everyWrite: true, startsAnew: true,
				boots: size.boots, steps: []string{journal.ApplyConfig, journal.Evict},
				afterKill: func() { s.requireReached(t, filepath.Join(dir, "access", "talosconfig"), oldTalosconfig) },
			})

			s.RequireRotated(t, dir, oldTalosconfig, oldKubeconfig)
			assert.Zero(t, labtest.StartPlaybook(t, "daytwo.talos.converge", args{"talos_cluster_dir": dir}, "--check").Wait(t).OK(t).Recap.Changed)
		})
	}
}

// requireReached shows that the saved credentials reach every node, once any reboot is over.
func (s *site) requireReached(t *testing.T, saved, first string) {
	t.Helper()

	if _, err := os.Stat(saved); err != nil {
		saved = first
	}

	s.breakAt(t, breakpoint.Request{})

	for _, node := range s.Nodes(t) {
		labtest.Eventually(t, node.Name+" through the saved talosconfig", func() bool {
			return s.Run(t, "talosctl", "--talosconfig", saved, "-n", node.IP, "version", "--short").Code == 0
		})
	}
}
