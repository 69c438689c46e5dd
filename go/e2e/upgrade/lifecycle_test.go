package upgrade_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

// nextInstall gives a new version, and the options that take w1 to it through LifecycleService.
func (s *site) nextInstall() (string, args) {
	s.patch++
	version := fmt.Sprint("v1.13.", s.patch)

	return version, args{"nodes": "w1", "version": version, "api": "lifecycle", "lock_duration": "3s"}
}

func (s *site) installSteps(t *testing.T) []string {
	t.Helper()

	return s.did(t, journal.Upgrade, journal.Install, journal.Reboot, journal.Boot)
}

func TestUpgradesThroughLifecycleService(t *testing.T) {
	t.Parallel()

	s := start(t, labtest.Options{Scenario: `
format: 1
talos: v1.13.0
kubernetes: v1.36.0
controlPlanes: 1
workers: 3
addons: false
rebootTime: 100ms
nodes:
  w2: {talos: v1.18.0}
  w3: {patches: [{machine: {install: {extraKernelArgs: [quiet=MARKER], grubUseUKICmdline: false}}}]}
`})

	s.step(t, "the old call is the default", func(t *testing.T) {
		version, _ := s.nextInstall()
		s.Module(t, "talos_upgrade", args{"nodes": "w1", "version": version}).OK(t)
		assert.Equal(t, []string{"upgrade w1", "install w1", "boot w1"}, s.installSteps(t))
	})

	s.step(t, "a node without the old call needs no option", func(t *testing.T) {
		s.Module(t, "talos_upgrade", args{"nodes": "w2", "version": "v1.18.1"}).OK(t)
		assert.Equal(t, []string{"image-pull w2", "cordon w2", "install w2", "reboot w2", "uncordon w2"},
			s.did(t, journal.ImagePull, journal.Cordon, journal.Install, journal.Reboot, journal.Uncordon))
		s.requireRunning(t, "v1.18.1", "w2")
	})

	s.step(t, "an image with a tag and a digest is installed under the name that the node gives it", func(t *testing.T) {
		image := "registry.example/installer:v1.18.2@sha256:" + strings.Repeat("a", 64)
		s.Module(t, "talos_upgrade", args{"nodes": "w2", "image": image}).OK(t)
		assert.Equal(t, []string{"image-pull w2"}, s.did(t, journal.ImagePull))
		s.requireRunning(t, "v1.18.2", "w2")
	})

	s.step(t, "kernel arguments are not dropped, and nothing is staged", func(t *testing.T) {
		version, _ := s.nextInstall()
		result := s.Module(t, "talos_upgrade", args{"nodes": "w3", "version": version, "api": "lifecycle", "stage": true}).Fails(t, "kernel_args_lost")
		assert.Contains(t, result.Codes(), "stage_unsupported")
		assert.NotContains(t, result.Finding(t, "kernel_args_lost").Message, "MARKER")
		s.requireUntouched(t)
	})

	s.step(t, "an exit code on an OK stream is a failure", func(t *testing.T) {
		s.Fault(t, "w1", "install-fails")
		defer s.ClearFault(t, "w1", "install-fails")

		_, options := s.nextInstall()
		result := s.Module(t, "talos_upgrade", options).Fails(t, "install_failed")
		assert.Contains(t, result.Msg, "exit code 1")
		assert.Contains(t, result.Msg, "failed to install bootloader")
		assert.Equal(t, []string{"upgrade w1"}, s.installSteps(t))
		s.requireNothingLeft(t)

		s.Fault(t, "w1", "drop-reply", "LifecycleService.Upgrade")
		s.Module(t, "talos_upgrade", options).Fails(t, "install_failed")
		s.requireNothingLeft(t)
	})
}
