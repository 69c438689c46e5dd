package machine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/resources/runtime"

	"daytwo.talos/internal/lab/journal"
)

// Reboot neither cordons nor drains.
func (b *boot) Reboot(ctx context.Context, req *machineapi.RebootRequest) (*machineapi.RebootResponse, error) {
	actor := uuid.NewString()
	b.disrupt(ctx, journal.Reboot, "", func(*journal.Disruption) bool {
		return b.request("reboot", actor, []string{"reboot", "reset"}, (*sequence).reboot)
	}, "mode", req.GetMode().String())
	return &machineapi.RebootResponse{Messages: []*machineapi.Reboot{{ActorId: actor}}}, nil
}

// Shutdown drains unless it is forced.
func (b *boot) Shutdown(ctx context.Context, req *machineapi.ShutdownRequest) (*machineapi.ShutdownResponse, error) {
	actor := uuid.NewString()
	b.disrupt(ctx, journal.Shutdown, "", func(*journal.Disruption) bool {
		return b.request("shutdown", actor, anySequence, func(s *sequence) {
			s.begin(runtime.MachineStageShuttingDown)
			if !req.GetForce() {
				logFailure(s.Name, s.drain())
			}
			s.powerDown()
		})
	})
	return &machineapi.ShutdownResponse{Messages: []*machineapi.Shutdown{{ActorId: actor}}}, nil
}

// What a reset can wipe.
const (
	statePartition     = "STATE"
	ephemeralPartition = "EPHEMERAL"
	wholeDisk          = "system disk"
)

// Reset obeys its zero values: it wipes the whole disk, stays an etcd member, and powers off.
func (b *boot) Reset(ctx context.Context, req *machineapi.ResetRequest) (*machineapi.ResetResponse, error) {
	var wipe []string
	var err error
	b.locked(func() { wipe, err = b.toWipe(req) })
	if err != nil {
		return nil, err
	}
	actor := uuid.NewString()
	b.disrupt(ctx, journal.Reset, "", func(disruption *journal.Disruption) bool {
		disruption.Leaves = req.GetGraceful() && disruption.Voter
		return b.request("reset", actor, nil, func(s *sequence) { s.reset(req, wipe) })
	}, "wipe", strings.Join(slices.Concat(wipe, req.GetUserDisksToWipe()), ","),
		"graceful", strconv.FormatBool(req.GetGraceful()), "reboot", strconv.FormatBool(req.GetReboot()))
	return &machineapi.ResetResponse{Messages: []*machineapi.Reset{{ActorId: actor}}}, nil
}

// toWipe needs the lock.
func (b *boot) toWipe(req *machineapi.ResetRequest) ([]string, error) {
	partitions, disks := req.GetSystemPartitionsToWipe(), req.GetUserDisksToWipe()
	switch {
	case req.GetMode() == machineapi.ResetRequest_SYSTEM_DISK && len(disks) > 0:
		return nil, errors.New("reset failed: invalid input, wipe mode SYSTEM_DISK doesn't support UserDisksToWipe parameter")
	case req.GetMode() == machineapi.ResetRequest_USER_DISKS && len(partitions) > 0:
		return nil, errors.New("reset failed: invalid input, wipe mode USER_DISKS doesn't support SystemPartitionsToWipe parameter")
	}
	for _, disk := range disks {
		if disk == b.disk.device {
			return nil, fmt.Errorf("reset user disk failed: device %s is the system disk", disk)
		}
		if b.drive(disk) == nil {
			return nil, fmt.Errorf("reset user disk failed: device %s wasn't found", disk)
		}
	}
	var wipe []string
	for _, partition := range partitions {
		label := partition.GetLabel()
		if !slices.Contains([]string{statePartition, ephemeralPartition, "META"}, label) {
			return nil, fmt.Errorf("failed to get volume status with label %q: resource VolumeStatuses.block.talos.dev(runtime/%s@undefined) doesn't exist", label, label)
		}
		if partition.GetWipe() {
			wipe = append(wipe, label)
		}
	}
	if len(wipe) == 0 && req.GetMode() != machineapi.ResetRequest_USER_DISKS && (len(partitions) == 0 || b.system.Version.Minor < 10) {
		wipe = []string{wholeDisk}
	}
	return wipe, nil
}

func (s *sequence) reset(req *machineapi.ResetRequest, wipe []string) {
	s.begin(runtime.MachineStageResetting)
	if req.GetGraceful() {
		logFailure(s.Name, s.drain())
		if err := s.leaveEtcd(); err != nil {
			s.fail(err)
			s.powerDown()
			s.powerUp()
			return
		}
	}
	s.powerDown()
	s.step(func() {
		everything := slices.Contains(wipe, wholeDisk)
		if everything || slices.Contains(wipe, ephemeralPartition) {
			s.wipeEphemeral()
		}
		if everything || slices.Contains(wipe, statePartition) {
			s.disk.config, s.disk.identity, s.disk.talosCAs = nil, "", nil
			s.world.announce()
		}
		if everything {
			s.disk = disk{}
		}
		// The ISO is still in its drive.
		if everything && s.Blank && !s.DiskImage {
			s.disk = s.blankDisk()
		}
		for _, device := range req.GetUserDisksToWipe() {
			s.drive(device).Data, s.drive(device).Partitioned = "", false
		}
	})
	if req.GetReboot() {
		s.powerUp()
	}
}

func (s *sequence) leaveEtcd() error {
	var member bool
	s.locked(func() { member = s.ControlPlane && s.etcdSpec().HasData() })
	if !member {
		return nil
	}
	return s.phase("leave", "leaveEtcd", func() error { return s.from.leave(s.ctx) })
}
