package talos

import (
	"context"

	"github.com/distribution/reference"
	"github.com/siderolabs/talos/pkg/machinery/api/common"
	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"google.golang.org/grpc/codes"
)

// StoredName is the name under which a node keeps an image that it has pulled: with its registry, and without a tag
// if it has a digest. Only a pull takes the other forms.
func StoredName(image string) string {
	if named, err := reference.ParseDockerRef(image); err == nil {
		return named.String()
	}

	return image
}

// imageStore is the store that the old image calls use, as ImageService and LifecycleService name it.
func imageStore(namespace common.ContainerdNamespace) *common.ContainerdInstance {
	return &common.ContainerdInstance{Driver: common.ContainerDriver_CRI, Namespace: namespace}
}

// Pull has the node fetch an image. It is safe to repeat.
func (n Node) Pull(ctx context.Context, namespace common.ContainerdNamespace, image string) error {
	return n.ReadWithin(ctx, pullTimeout, func(ctx context.Context, api *client.Client) error {
		// Nodes before 1.13 have only this call, and nodes from 1.18 only the next.
		_, err := api.MachineClient.ImagePull(ctx, &machine.ImagePullRequest{Namespace: namespace, Reference: image})
		if client.StatusCode(err) != codes.Unimplemented {
			return err
		}

		stream, err := api.ImageClient.Pull(ctx, &machine.ImageServicePullRequest{Containerd: imageStore(namespace), ImageRef: image})
		if err != nil {
			return err
		}

		return Receive(stream, func(*machine.ImageServicePullResponse) error { return nil })
	})
}

// Images lists the names of the images that the node holds.
func (n Node) Images(ctx context.Context, namespace common.ContainerdNamespace) (names []string, err error) {
	err = n.Read(ctx, func(ctx context.Context, api *client.Client) (err error) {
		names, err = imageNames(api.MachineClient.ImageList(ctx, &machine.ImageListRequest{Namespace: namespace}))
		if client.StatusCode(err) == codes.Unimplemented {
			names, err = imageNames(api.ImageClient.List(ctx, &machine.ImageServiceListRequest{Containerd: imageStore(namespace)}))
		}

		return err
	})

	return names, err
}

func imageNames[T interface{ GetName() string }](stream interface{ Recv() (T, error) }, err error) (names []string, _ error) {
	if err != nil {
		return nil, err
	}

	err = Receive(stream, func(image T) error {
		names = append(names, image.GetName())

		return nil
	})

	return names, err
}
