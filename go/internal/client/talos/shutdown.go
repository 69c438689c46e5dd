package talos

import (
	"context"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
)

const shutdownTimeout = 10 * time.Second

// Shutdown tells the node to power off, at most once. It skips Talos's own drain, which kills the pods
// without their grace period if it cannot finish.
func (n Node) Shutdown(ctx context.Context) error {
	return n.Write(ctx, shutdownTimeout, func(ctx context.Context, api *client.Client) error {
		_, err := api.MachineClient.Shutdown(ctx, &machine.ShutdownRequest{Force: true})

		return err
	})
}

// Direct is a client that dials this machine and no other. It is nil for Omni, whose credentials mean nothing to a node.
func (c *Client) Direct(node string, connectTimeout time.Duration) *Client {
	direct := &Client{credentials: c.credentials, open: c.open, connectTimeout: connectTimeout, choosing: make(chan struct{}, 1)}
	if direct.AddFallbacks(node); len(direct.endpoints) == 0 {
		return nil
	}

	return direct
}
