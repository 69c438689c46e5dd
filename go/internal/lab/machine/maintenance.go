package machine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"daytwo.talos/internal/lab/apid"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/nodeconfig"
)

// admitInMaintenance judges a call to a node that has no config.
func (b *boot) admitInMaintenance(ctx context.Context, method string) error {
	service, name, _ := strings.Cut(method, "/")
	switch {
	case name == "ApplyConfiguration":
		return nil
	case b.system.Version.Minor >= 13, strings.HasPrefix(service, "cosi."):
		return apid.Authorize(apid.Roles(ctx), method, b.system.Version)
	case slices.Contains([]string{"Version", "Upgrade", "Reset", "MetaWrite", "MetaDelete"}, name):
		return status.Error(codes.Unimplemented, "API is not implemented in maintenance mode")
	}
	return status.Errorf(codes.Unimplemented, "method %s not implemented", name)
}

// applyFirst gives a node in maintenance mode its config. The boot goes on; there is no reboot.
func (b *boot) applyFirst(_ context.Context, _ *nodeconfig.Config, req *machineapi.ApplyConfigurationRequest) (*machineapi.ApplyConfiguration, error) {
	ordinary := b.system.Version.Minor >= 13
	if mode := req.GetMode(); !ordinary && (mode == modeNoReboot || mode == modeStaged) {
		name := strings.ReplaceAll(strings.ToLower(mode.String()), "_", "-")
		return nil, status.Errorf(codes.Unimplemented, "apply configuration --mode='%s' is not supported in maintenance mode", name)
	}
	cfg, warnings, err := b.read(req.GetData())
	switch {
	case err != nil && ordinary:
		return nil, status.Error(codes.InvalidArgument, err.Error())
	case err != nil && cfg == nil:
		return nil, fmt.Errorf("failed to parse config: %w", err)
	case err != nil:
		return nil, status.Errorf(codes.InvalidArgument, "configuration validation failed: %v", err)
	}
	b.locked(func() {
		if b.disk.empty {
			err = b.checkInstall(cfg)
		}
	})
	if err != nil {
		return nil, status.Errorf(codes.InvalidArgument, "runtime configuration validation failed: %v", err)
	}
	reply := &machineapi.ApplyConfiguration{Warnings: warnings}
	if ordinary {
		reply.Mode, reply.ModeDetails = modeNoReboot, "Applied configuration without a reboot"
	}
	if req.GetDryRun() {
		reply.ModeDetails = "Dry run summary:\nNode is running in maintenance mode and does not have a config yet."
		return reply, nil
	}
	b.locked(func() {
		b.save(cfg)
		b.ControlPlane = cfg.Machine().Type().IsControlPlane()
		b.noteChange(journal.ApplyConfig, "", nil, "mode", req.GetMode().String(), "maintenance", "true")
		b.after(300*time.Millisecond, func() {
			if b.config == nil {
				b.talos.Cut()
				b.startServices()
			}
		})
	})
	return reply, nil
}
