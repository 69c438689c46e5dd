package talos

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/common"
	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"google.golang.org/protobuf/types/known/emptypb"

	"daytwo.talos/internal/base/version"
)

// Talos retries a failing registry for 20 minutes.
const pullTimeout = 21 * time.Minute

// Release is what a node says of the Talos that it runs.
type Release struct {
	Version  version.Version
	Arch     string
	Platform string
}

// Release asks the node for its version.
func (n Node) Release(ctx context.Context) (release Release, err error) {
	err = n.Read(ctx, func(ctx context.Context, api *client.Client) error {
		reply, err := api.MachineClient.Version(ctx, &emptypb.Empty{})
		if err != nil {
			return err
		}

		if len(reply.GetMessages()) == 0 {
			return errors.New("the version reply is empty")
		}

		message := reply.GetMessages()[0]
		release.Arch, release.Platform = message.GetVersion().GetArch(), message.GetPlatform().GetName()
		release.Version, err = version.Parse(message.GetVersion().GetTag())

		return err
	})

	return release, err
}

// BootID identifies the node's current boot. It needs os:admin.
func (n Node) BootID(ctx context.Context) (string, error) {
	data, err := n.File(ctx, "/proc/sys/kernel/random/boot_id", 64)
	id := strings.TrimSpace(string(data))

	if err == nil && id == "" {
		return "", fmt.Errorf("%s gave an empty boot ID", n.address)
	}

	return id, err
}

// File reads a file of at most limit bytes. It needs os:admin.
func (n Node) File(ctx context.Context, path string, limit int) ([]byte, error) {
	var content bytes.Buffer

	err := n.Read(ctx, func(ctx context.Context, api *client.Client) error {
		content.Reset()

		stream, err := api.MachineClient.Read(ctx, &machine.ReadRequest{Path: path})
		if err != nil {
			return err
		}

		return Receive(stream, func(chunk *common.Data) error {
			if content.Write(chunk.GetBytes()); content.Len() > limit {
				return fmt.Errorf("%s is larger than %d bytes", path, limit)
			}

			return nil
		})
	})

	return content.Bytes(), err
}

// Kubeconfig has the node issue an admin kubeconfig. It needs os:admin and a control plane node.
func (n Node) Kubeconfig(ctx context.Context) (kubeconfig []byte, err error) {
	err = n.Read(ctx, func(ctx context.Context, api *client.Client) (err error) {
		kubeconfig, err = api.Kubeconfig(ctx)

		return err
	})

	return kubeconfig, err
}

// Receive hands each message of a stream to use. Unlike machinery's
// ReadStream, it does not take a timeout for the end of the stream.
func Receive[T any](stream interface{ Recv() (T, error) }, use func(message T) error) error {
	for {
		message, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}

		if err == nil {
			err = use(message)
		}

		if err != nil {
			return err
		}
	}
}
