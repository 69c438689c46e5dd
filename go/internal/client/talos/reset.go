package talos

import (
	"context"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
)

const resetTimeout = 30 * time.Second

// Reset tells the node to wipe itself, at most once. Every field of the request counts: the zero value erases all disks.
func (n Node) Reset(ctx context.Context, request *machine.ResetRequest) error {
	return n.Write(ctx, resetTimeout, func(ctx context.Context, api *client.Client) error {
		_, err := api.MachineClient.Reset(ctx, request)

		return err
	})
}
