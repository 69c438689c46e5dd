//go:build long

package upgrade_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestAnInterruptedInstallThroughLifecycleServiceIsMadeOnce(t *testing.T) {
	t.Parallel()

	s := start(t, labtest.Options{Workers: 1, Talos: "v1.13.0"})
	once := []string{"upgrade w1", "install w1", "reboot w1", "boot w1"}

	for _, fault := range []string{"drop-reply", "drop-request"} {
		s.step(t, "after "+fault+" it installs once", func(t *testing.T) {
			s.Fault(t, "w1", fault, "LifecycleService.Upgrade")

			version, options := s.nextInstall()
			s.Module(t, "talos_upgrade", options).OK(t)
			assert.Equal(t, once, s.installSteps(t))
			s.requireRunning(t, version, "w1")
			s.requireNothingLeft(t)
		})
	}

	s.step(t, "an image that is installed and not booted is guarded until its upgrade is finished", func(t *testing.T) {
		running := fmt.Sprint("v1.13.", s.patch)
		version, options := s.nextInstall()

		require.Zero(t, s.Run(t, labtest.LabBinary(), "break", "--dir", s.Dir, "--at", journal.Install).Code)
		killed := s.StartModule(t, "talos_upgrade", options)
		s.await(t, journal.Break, "w1")
		killed.Kill()
		require.Zero(t, s.Run(t, labtest.LabBinary(), "break", "--dir", s.Dir, "--drop").Code)

		s.Module(t, "talos_reboot", args{"nodes": "w1"}).Fails(t, "install_pending")
		assert.Contains(t, s.Module(t, "talos_upgrade", args{"nodes": "w1", "version": running}).OK(t).Codes(), "install_pending")
		assert.Equal(t, []string{"w1"}, s.cordoned(t))

		s.Module(t, "talos_upgrade", args{"nodes": "w1", "version": version}).OK(t)
		assert.Equal(t, once, s.installSteps(t))
		s.requireRunning(t, version, "w1")
		s.requireNothingLeft(t)
	})
}
