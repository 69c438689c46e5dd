package machine

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/resources/config"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/nodeconfig"
	"daytwo.talos/internal/lab/release"
)

// cutOffDelay lets the reply to a config that cuts the node off leave first.
const cutOffDelay = 500 * time.Millisecond

const (
	modeReboot   = machineapi.ApplyConfigurationRequest_REBOOT
	modeAuto     = machineapi.ApplyConfigurationRequest_AUTO
	modeNoReboot = machineapi.ApplyConfigurationRequest_NO_REBOOT
	modeStaged   = machineapi.ApplyConfigurationRequest_STAGED
	modeTry      = machineapi.ApplyConfigurationRequest_TRY
)

// activate puts a config into effect. It needs the lock.
func (b *boot) activate(cfg *nodeconfig.Config) {
	running := b.config != nil
	b.config = cfg
	if b.rename() && running {
		b.restartKubelet()
		defer b.world.announce()
	}
	b.publishHostname()
	b.certify()
	b.store.PublishConfig(config.ActiveID, cfg.Raw)
	b.publishIdentity()
	b.configureKubernetes()
	b.discovered = -1
	b.checkCutOff()
	if running && b.ControlPlane {
		b.world.certifyWorkers()
	}
}

// checkCutOff takes a node that turns to an authority which it did not accept before as cut off too. It needs the lock.
func (b *boot) checkCutOff() {
	switch {
	case !b.harms(fault.ConfigCutsOff) && b.disk.talosCAs.Has(talosCA(b.config)):
		b.cutOffSince, b.disk.talosCAs = time.Time{}, b.config.TalosCAs()
	case b.cutOffSince.IsZero():
		b.cutOffSince = time.Now()
		b.after(cutOffDelay, func() {})
	}
}

// harms says whether a fault is in force that makes the active config harmful. It needs the lock.
func (b *boot) harms(kind fault.Kind) bool {
	text := cmp.Or(b.faults[kind], b.harmful[kind])
	if b.faults[kind] == "" {
		return text == string(b.config.Raw)
	}
	return strings.Contains(string(b.config.Raw), text)
}

// cancelRevert needs the lock.
func (b *boot) cancelRevert() {
	if b.revert != nil {
		b.revert.Stop()
		b.revert = nil
	}
}

// ApplyConfiguration replaces the whole config, and has no shortcut for one that is unchanged.
func (b *boot) ApplyConfiguration(ctx context.Context, req *machineapi.ApplyConfigurationRequest) (*machineapi.ApplyConfigurationResponse, error) {
	var active *nodeconfig.Config
	var rebooting bool
	b.locked(func() {
		active = b.config
		rebooting = b.rebootsForConfig && b.system.Version.Since(release.At(12, 9), release.At(13, 3))
		// Even a dry run or an invalid config does this.
		if req.GetMode() != modeTry {
			b.cancelRevert()
		}
	})
	if rebooting {
		return nil, status.Error(codes.FailedPrecondition,
			"configuration was already applied and node is rebooting, cannot apply more configuration changes until next reboot")
	}
	apply := b.applyOver
	if active == nil {
		apply = b.applyFirst
	}
	reply, err := apply(ctx, active, req)
	return &machineapi.ApplyConfigurationResponse{Messages: []*machineapi.ApplyConfiguration{reply}}, err
}

func (b *boot) read(data []byte) (cfg *nodeconfig.Config, warnings []string, err error) {
	if cfg, err = nodeconfig.Parse(data, b.system.Version); err == nil {
		warnings, err = cfg.Check(b.system.Version)
	}
	return cfg, warnings, err
}

func (b *boot) applyOver(ctx context.Context, active *nodeconfig.Config, req *machineapi.ApplyConfigurationRequest) (*machineapi.ApplyConfiguration, error) {
	cfg, warnings, err := b.read(req.GetData())
	if err != nil {
		return nil, status.Error(codes.InvalidArgument, err.Error())
	}
	mode, refusal := req.GetMode(), nodeconfig.CheckImmediate(active, cfg, b.system.Version)
	switch {
	case mode == modeReboot && b.system.Version.Minor >= 14:
		return nil, status.Error(codes.Unimplemented, "the REBOOT mode is not supported, please use AUTO or NO_REBOOT modes instead")
	case (mode == modeNoReboot || mode == modeTry) && refusal != nil:
		return nil, status.Error(codes.InvalidArgument, refusal.Error())
	case mode == modeAuto && refusal != nil:
		mode = modeReboot
	case mode == modeAuto:
		mode = modeNoReboot
	}
	details := map[machineapi.ApplyConfigurationRequest_Mode]string{
		modeReboot: "Applied configuration with a reboot", modeStaged: "Staged configuration to be applied after the next reboot",
		modeNoReboot: "Applied configuration without a reboot", modeTry: "Applied configuration without a reboot",
	}[mode]
	if req.GetDryRun() {
		diff, err := nodeconfig.Diff(active, cfg)
		details = fmt.Sprintf("Dry run summary:\n%s (skipped in dry-run).\nConfig diff:\n\n%s", details, cmp.Or(diff, "No changes."))
		return &machineapi.ApplyConfiguration{Mode: mode, ModeDetails: details}, err
	}
	switch mode {
	case modeReboot:
		if req.GetMode() == modeAuto {
			details += ": " + refusal.Error()
		}
		b.disrupt(ctx, journal.ApplyConfig, "", func(*journal.Disruption) bool {
			b.save(cfg)
			b.rebootsForConfig = true
			return b.request("reboot", "", anySequence, (*sequence).reboot)
		}, "mode", mode.String())
	case modeTry, modeNoReboot, modeStaged:
		timeout := time.Minute
		if req.GetTryModeTimeout() != nil {
			timeout = req.GetTryModeTimeout().AsDuration()
		}
		if mode == modeTry {
			details += "\nThe config is applied in 'try' mode and will be automatically reverted back in " + timeout.String()
		}
		b.update(func() { b.applyLive(cfg, mode, timeout) })
	default:
		return nil, fmt.Errorf("incorrect mode '%s' specified for the apply config call", mode)
	}
	return &machineapi.ApplyConfiguration{Mode: mode, ModeDetails: details, Warnings: warnings}, nil
}

// applyLive needs the lock.
func (b *boot) applyLive(cfg *nodeconfig.Config, mode machineapi.ApplyConfigurationRequest_Mode, timeout time.Duration) {
	b.noteChange(journal.ApplyConfig, "", nil, "mode", mode.String())
	if mode == modeTry {
		b.singleOut(cfg)
		b.cancelRevert()
		// After a second try, this is the first one's config.
		before := b.config
		var timer *time.Timer
		timer = b.after(timeout, func() {
			if b.revert == timer {
				b.revert = nil
				b.note(journal.RevertConfig, "")
				b.activate(before)
			}
		})
		b.revert = timer
	} else {
		b.save(cfg)
	}
	if mode != modeStaged {
		b.activate(cfg)
	}
}

// save needs the lock.
func (b *boot) save(cfg *nodeconfig.Config) {
	b.singleOut(cfg)
	b.disk.config, b.disk.saved = cfg, time.Now()
	if b.system.Version.Minor >= 10 {
		b.store.PublishConfig(config.PersistentID, cfg.Raw)
	}
}

// singleOut makes cfg the harmful one, for the faults that wait for a changed config. It needs the lock.
func (b *boot) singleOut(cfg *nodeconfig.Config) {
	for _, kind := range []fault.Kind{fault.ConfigCutsOff, fault.ConfigBreaksNode, fault.ConfigFailsBoot} {
		if b.faults.Has(kind) && b.harmful[kind] == "" && (b.config == nil || !bytes.Equal(cfg.Raw, b.config.Raw)) {
			b.harmful[kind] = string(cfg.Raw)
		}
	}
}
