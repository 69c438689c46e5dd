package talos

import (
	"context"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/common"
	"github.com/siderolabs/talos/pkg/machinery/api/inspect"
	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"github.com/siderolabs/talos/pkg/machinery/constants"
	"google.golang.org/protobuf/types/known/emptypb"
)

// wholeLogTimeout allows for a gigabyte through a slow endpoint.
const wholeLogTimeout = 20 * time.Minute

// WholeLog streams all that is kept of a service's log, or with inPod of a Kubernetes container's.
func (n Node) WholeLog(ctx context.Context, id string, inPod bool, consume Consumer) error {
	request := &machine.LogsRequest{Namespace: constants.SystemContainerdNamespace, Id: id, TailLines: -1}
	if inPod {
		request.Namespace, request.Driver = constants.K8sContainerdNamespace, common.ContainerDriver_CRI
	}

	return n.stream(ctx, wholeLogTimeout, consume, func(ctx context.Context, api *client.Client) (Chunks, error) {
		return api.MachineClient.Logs(ctx, request)
	})
}

// first makes a call whose reply has one message for each node.
func first[M any, R interface{ GetMessages() []M }](ctx context.Context, n Node, call func(context.Context, *client.Client) (R, error)) (message M, err error) {
	err = n.Read(ctx, func(ctx context.Context, api *client.Client) error {
		reply, err := call(ctx, api)
		if len(reply.GetMessages()) > 0 {
			message = reply.GetMessages()[0]
		}

		return err
	})

	return message, err
}

// PodContainers lists the containers of Kubernetes.
func (n Node) PodContainers(ctx context.Context) ([]*machine.ContainerInfo, error) {
	message, err := first(ctx, n, func(ctx context.Context, api *client.Client) (*machine.ContainersResponse, error) {
		return api.MachineClient.Containers(ctx, &machine.ContainersRequest{Namespace: constants.K8sContainerdNamespace, Driver: common.ContainerDriver_CRI})
	})

	return message.GetContainers(), err
}

// Mounts lists the mounted file systems.
func (n Node) Mounts(ctx context.Context) ([]*machine.MountStat, error) {
	message, err := first(ctx, n, func(ctx context.Context, api *client.Client) (*machine.MountsResponse, error) {
		return api.MachineClient.Mounts(ctx, &emptypb.Empty{})
	})

	return message.GetStats(), err
}

// DiskStats lists the counters of the block devices.
func (n Node) DiskStats(ctx context.Context) ([]*machine.DiskStat, error) {
	message, err := first(ctx, n, func(ctx context.Context, api *client.Client) (*machine.DiskStatsResponse, error) {
		return api.MachineClient.DiskStats(ctx, &emptypb.Empty{})
	})

	return message.GetDevices(), err
}

// Processes lists the processes, with their arguments.
func (n Node) Processes(ctx context.Context) ([]*machine.ProcessInfo, error) {
	message, err := first(ctx, n, func(ctx context.Context, api *client.Client) (*machine.ProcessesResponse, error) {
		return api.MachineClient.Processes(ctx, &emptypb.Empty{})
	})

	return message.GetProcesses(), err
}

// Dependencies lists which of Talos's controllers reads and writes which resources.
func (n Node) Dependencies(ctx context.Context) ([]*inspect.ControllerDependencyEdge, error) {
	message, err := first(ctx, n, func(ctx context.Context, api *client.Client) (*inspect.ControllerRuntimeDependenciesResponse, error) {
		return api.InspectClient.ControllerRuntimeDependencies(ctx, &emptypb.Empty{})
	})

	return message.GetEdges(), err
}
