package machine

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/google/uuid"
	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/resources/runtime"

	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/release"
)

// Upgrade never compares the image with the running one.
func (b *boot) Upgrade(ctx context.Context, req *machineapi.UpgradeRequest) (*machineapi.UpgradeResponse, error) {
	image, actor := req.GetImage(), uuid.NewString()
	target, err := release.ParseInstaller(image)
	if err != nil {
		err = errNoSuchImage(image)
	} else {
		_, err = b.pull(ctx, installerStore, image)
	}
	if err != nil {
		return nil, fmt.Errorf("error validating installer image %q: %w", image, err)
	}
	unchecked := req.GetForce() || req.GetPreserve() && b.system.Version.Since(release.At(12, 9), release.At(13, 4))
	if b.ControlPlane && !unchecked {
		b.locked(func() { err = b.checkEtcdForUpgrade() })
		if err != nil {
			return nil, err
		}
	}
	name, steps := "upgrade", func(s *sequence) { s.upgrade(image) }
	if req.GetStage() {
		name, steps = "stageUpgrade", func(s *sequence) {
			s.step(func() { s.disk.staged = image })
			s.reboot()
		}
	}
	b.disrupt(ctx, journal.Upgrade, image, func(*journal.Disruption) bool { return b.request(name, actor, nil, steps) },
		append(b.upgradeDetails(target), "stage", strconv.FormatBool(req.GetStage()), "reboot_mode", req.GetRebootMode().String(),
			"force", strconv.FormatBool(req.GetForce()), "preserve", strconv.FormatBool(req.GetPreserve()))...)
	return &machineapi.UpgradeResponse{Messages: []*machineapi.Upgrade{{Ack: "Upgrade request received", ActorId: actor}}}, nil
}

// upgradeDetails is what the audit needs to know of an upgrade.
func (b *boot) upgradeDetails(target release.Installer) []string {
	extensions, _ := b.world.Images.Contents(b.system)
	return []string{
		"from", b.system.Version.String(), "to", target.Version.String(),
		"from_schematic", b.system.Schematic, "to_schematic", target.Schematic,
		"had_extensions", strconv.FormatBool(len(extensions) > 0),
		"wrong_kind", strconv.FormatBool(!b.suits(target)),
	}
}

// suits says whether an installer is meant for this machine's firmware and platform. Before 1.10, all platforms
// shared one.
func (m *Machine) suits(installer release.Installer) bool {
	return installer.SecureBoot == m.Image.SecureBoot &&
		(installer.Platform == "" || installer.Platform == m.Image.Platform || installer.Version.Minor < 10)
}

// checkEtcdForUpgrade needs the lock.
func (b *boot) checkEtcdForUpgrade() error {
	view := b.world.anyServingMember()
	if view == nil {
		return errors.New("failed to acquire upgrade mutex: error trying to lock etcd upgrade mutex: etcdserver: no leader")
	}
	const refusal = "error validating etcd for upgrade: etcd member "
	members := view.Members()
	if len(members) == 2 {
		return errors.New(refusal + "count(2) is insufficient to maintain quorum if upgrade commences")
	}
	for _, listed := range members {
		id := uint64(listed.ID)
		if listed.Name == "" {
			return fmt.Errorf(refusal+"%016x is not started, all members must be running to perform an upgrade", id)
		}
		if host := b.world.hostOf(id); host == nil || !host.member().Serving() {
			return fmt.Errorf(refusal+"%016x is not healthy; all members must be healthy to perform an upgrade: context deadline exceeded", id)
		}
	}
	return nil
}

func (s *sequence) upgrade(image string) {
	s.begin(runtime.MachineStageUpgrading)
	err := s.drain()
	if err == nil {
		s.stopServices()
		err = s.phase("upgrade", "upgrade", func() error {
			if err := s.install(s.ctx, image, s.from.system.Version); err != nil {
				s.from.say("installer: %v", err)
				return errors.New("exit code 1")
			}
			return nil
		})
	}
	if err != nil {
		s.fail(err)
	}
	s.powerDown()
	s.powerUp()
}

// startOrFallBack starts the machine, on the other boot entry if the new one does not work. It needs the lock.
func (m *Machine) startOrFallBack() {
	if m.disk.fallback && (m.faults.Take(fault.BootFallback) || m.Image.SecureBoot && !m.disk.system.SecureBoot) {
		m.switchBootEntry()
	}
	shownFor := m.faults.Duration(fault.LateFallback, 3*time.Second)
	fallsBack := m.disk.fallback && m.faults.Take(fault.LateFallback)
	if !fallsBack {
		m.powerOn()
		return
	}
	m.powerOnWith(fault.Set{fault.LateFallback: ""})
	m.boot.after(shownFor, func() {
		m.switchBootEntry()
		m.interrupt("reboot", "", (*sequence).reboot)
	})
}

func (m *Machine) switchBootEntry() {
	m.disk.system, m.disk.previous, m.disk.fallback = m.disk.previous, m.disk.system, false
}

// Rollback is a toggle.
func (b *boot) Rollback(ctx context.Context, _ *machineapi.RollbackRequest) (*machineapi.RollbackResponse, error) {
	var other *release.Installer
	b.locked(func() { other = b.disk.previous })
	switch {
	case other == nil && b.Image.SecureBoot:
		return nil, errors.New("previous UKI not found")
	case other == nil:
		return nil, errors.New(`cannot rollback to "", label does not exist`)
	}
	b.disrupt(ctx, journal.Rollback, "", func(*journal.Disruption) bool {
		started := b.request("reboot", "", anySequence, (*sequence).reboot)
		if started {
			b.switchBootEntry()
		}
		return started
	}, "from", b.system.Version.String(), "to", other.Version.String())
	return &machineapi.RollbackResponse{Messages: []*machineapi.Rollback{{}}}, nil
}
