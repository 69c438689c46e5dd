package talos

import (
	"context"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
)

const lifecycleTimeout = time.Minute

// Upgrade is a request to install an image and boot it.
type Upgrade struct {
	Image string
	// Stage installs early in the next boot, when no file is open.
	Stage      bool
	PowerCycle bool
	// SkipEtcdChecks turns off the node's own refusal to endanger quorum.
	SkipEtcdChecks bool
}

// Upgrade starts an upgrade. The node reinstalls even the image that it runs.
func (n Node) Upgrade(ctx context.Context, upgrade Upgrade) error {
	// Preserve is never set: it keeps no data that is not kept anyway, and newer nodes take it for force.
	request := &machine.UpgradeRequest{Image: upgrade.Image, Stage: upgrade.Stage, Force: upgrade.SkipEtcdChecks, RebootMode: machine.UpgradeRequest_DEFAULT}
	if upgrade.PowerCycle {
		request.RebootMode = machine.UpgradeRequest_POWERCYCLE
	}

	return n.Write(ctx, pullTimeout, func(ctx context.Context, api *client.Client) error {
		_, err := api.MachineClient.Upgrade(ctx, request)

		return err
	})
}

// Reboot starts a reboot, by kexec where the node can unless powerCycle is set.
func (n Node) Reboot(ctx context.Context, powerCycle bool) error {
	request := &machine.RebootRequest{Mode: machine.RebootRequest_DEFAULT}
	if powerCycle {
		request.Mode = machine.RebootRequest_POWERCYCLE
	}

	return n.Write(ctx, lifecycleTimeout, func(ctx context.Context, api *client.Client) error {
		_, err := api.MachineClient.Reboot(ctx, request)

		return err
	})
}

// Rollback boots the other boot entry. A second call undoes the first.
func (n Node) Rollback(ctx context.Context) error {
	return n.Write(ctx, lifecycleTimeout, func(ctx context.Context, api *client.Client) error {
		_, err := api.MachineClient.Rollback(ctx, &machine.RollbackRequest{})

		return err
	})
}
