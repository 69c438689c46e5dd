package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/resources/runtime"

	"daytwo.talos/internal/lab/cosi"
	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/nodeconfig"
	"daytwo.talos/internal/lab/release"
)

const (
	// firstInstallTime is the least time for which a node answers with the cluster's certificate, and has no disk.
	firstInstallTime = time.Second
	installRetryTime = 2 * time.Second
)

var errInstallFault = errors.New("failed to install bootloader: input/output error")

// sleep says whether ctx is still alive afterwards.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// install writes an image to the boot entry that is not the default, and makes that the default, as the installer
// does. So a second install before a reboot overwrites the running system. If ctx ends first, nothing is written.
func (m *Machine) install(ctx context.Context, image string, host release.Version) error {
	target, err := release.ParseInstaller(image)
	var pause time.Duration
	m.locked(func() {
		pause = m.faults.Duration(fault.SlowInstall, m.InstallTime)
		if m.disk.empty {
			return
		}
		err = errors.Join(err, target.Version.CheckHost(host))
		if running, unknown := release.Parse(m.versions[nodeconfig.Kubelet]); unknown == nil && target.Version.Minor <= 10 {
			err = errors.Join(err, target.Version.CheckKubernetes(running))
		}
	})
	if err != nil {
		return fmt.Errorf("pre-flight checks failed: %w", err)
	}
	sleep(ctx, pause)
	m.update(func() {
		switch {
		case ctx.Err() != nil:
		case m.faults.Has(fault.InstallFails):
			err = errInstallFault
		default:
			details := m.overwrite()
			m.writeSystem(target)
			m.note(journal.Install, image, details...)
		}
	})
	return err
}

// writeSystem needs the lock.
func (m *Machine) writeSystem(target release.Installer) {
	if m.faults.Take(fault.LosesExtensions) {
		target.Schematic = ""
	}
	if !m.disk.empty {
		m.disk.previous, m.disk.fallback = m.disk.system, true
	}
	if m.disk.empty {
		m.versions = nil
	}
	m.disk.system, m.disk.empty = &target, false
}

// installFirst installs a machine that runs from an ISO and has just got its config, and reboots it.
func (s *sequence) installFirst() {
	var image string
	var unattended bool
	s.step(func() {
		image, unattended = s.from.config.InstallImage(), s.from.config.InstallsUnattended()
		image = cmp.Or(image, s.from.defaultInstaller().Image(s.Factory))
		// The controller that installs from 1.14 runs beside the boot sequence, and has no stage of its own.
		if !unattended {
			s.from.stage = runtime.MachineStageInstalling
		}
	})
	for s.reportInstall(cosi.Installing, nil); s.sleep(firstInstallTime); s.reportInstall(cosi.Installing, nil) {
		err := s.phase("install", "install", func() (err error) {
			if s.locked(func() { err = s.from.claimDisk() }); err != nil {
				return err
			}
			if _, err := s.from.pull(s.ctx, installerStore, image); err != nil {
				return err
			}
			return s.install(s.ctx, image, s.from.system.Version)
		})
		if err == nil {
			s.reportInstall(cosi.InstallAwaitsReboot, nil)
			break
		}
		if !unattended {
			s.fail(err)
			break
		}
		s.from.say("controller failed: runtime.UnattendedInstallController: failed to run installer: %v", err)
		s.reportInstall(cosi.InstallFailed, err)
		s.sleep(installRetryTime)
	}
	s.powerDown()
	s.powerUp()
}

// defaultInstaller is for a config that names none. Only the controller of 1.14 keeps the ISO's extensions.
func (b *boot) defaultInstaller() release.Installer {
	installer := b.system
	switch {
	case b.config.InstallsUnattended():
	case installer.Version.Minor >= 14:
		installer.Schematic = release.EmptySchematic
	default:
		installer.Schematic = ""
	}
	return installer
}

func (s *sequence) reportInstall(phase cosi.InstallPhase, failure error) {
	s.step(func() { s.from.publishInstall(phase, failure) })
}

// publishInstall shows the state of the install from UnattendedInstallConfig, if there is one. It needs the lock.
func (b *boot) publishInstall(phase cosi.InstallPhase, failure error) {
	if !b.config.InstallsUnattended() {
		return
	}
	spec := cosi.InstallStatusSpec{Image: b.config.InstallImage(), Phase: phase}
	if failure != nil {
		spec.Error = failure.Error()
	}
	b.store.Publish("install", cosi.NewInstallStatus(spec))
}
