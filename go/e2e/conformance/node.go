package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	cosiapi "github.com/cosi-project/runtime/api/v1alpha1"
	"github.com/cosi-project/runtime/pkg/safe"
	"github.com/siderolabs/talos/pkg/machinery/api/common"
	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	configapi "github.com/siderolabs/talos/pkg/machinery/api/resource/config"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"github.com/siderolabs/talos/pkg/machinery/resources/config"
	"github.com/siderolabs/talos/pkg/machinery/resources/runtime"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"k8s.io/apimachinery/pkg/util/wait"

	"daytwo.talos/internal/lab/release"
)

const pollInterval = 250 * time.Millisecond

var empty = &emptypb.Empty{}

// node is one machine. Its methods take a context that addresses it.
type node struct {
	*cluster

	address, hostname string
	// alias is its name in the report.
	alias        string
	controlPlane bool
	// version is the one that it ran at the start.
	version  release.Version
	platform string
}

func (n *node) addressed(ctx context.Context) context.Context { return client.WithNode(ctx, n.address) }

func (n *node) running(ctx context.Context) (version release.Version, platform string, err error) {
	reply, err := n.api.MachineClient.Version(ctx, empty)
	if err != nil {
		return version, "", err
	}
	if len(reply.GetMessages()) != 1 {
		return version, "", fmt.Errorf("%d messages answer Version", len(reply.GetMessages()))
	}
	version, err = release.Parse(reply.GetMessages()[0].GetVersion().GetTag())
	return version, reply.GetMessages()[0].GetPlatform().GetName(), err
}

// each visits the messages of a stream, and returns nil if it ends with OK.
func each[T any](stream grpc.ServerStreamingClient[T], err error, visit func(*T)) error {
	for err == nil {
		var message *T
		if message, err = stream.Recv(); err == nil {
			visit(message)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func discard[T any](stream grpc.ServerStreamingClient[T], err error) error {
	return each(stream, err, func(*T) {})
}

func collect(stream grpc.ServerStreamingClient[common.Data], err error) (string, error) {
	var text strings.Builder
	err = each(stream, err, func(data *common.Data) { text.Write(data.GetBytes()) })
	return text.String(), err
}

func (n *node) read(ctx context.Context, path string) (string, error) {
	return collect(n.api.MachineClient.Read(ctx, &machine.ReadRequest{Path: path}))
}

func (n *node) bootID(ctx context.Context) (string, error) {
	return n.read(ctx, "/proc/sys/kernel/random/boot_id")
}

func (n *node) machinedLog(ctx context.Context) (string, error) {
	return collect(n.api.MachineClient.Logs(ctx, &machine.LogsRequest{Namespace: "system", Id: "machined", TailLines: -1}))
}

func (n *node) get(ctx context.Context, namespace, kind, id string) (*cosiapi.GetResponse, error) {
	return cosiapi.NewStateClient(n.api.Conn()).Get(ctx, &cosiapi.GetRequest{Namespace: namespace, Type: kind, Id: id})
}

// config returns the bytes of the active or the persistent config.
func (n *node) config(ctx context.Context, id string) (string, error) {
	reply, err := n.get(ctx, config.NamespaceName, config.MachineConfigType, id)
	if err != nil {
		return "", err
	}
	var spec configapi.MachineConfigSpec
	err = proto.Unmarshal(reply.GetResource().GetSpec().GetProtoSpec(), &spec)
	return string(spec.GetYamlMarshalled()), err
}

func (n *node) checkReady(ctx context.Context) error {
	status, err := safe.StateGetByID[*runtime.MachineStatus](ctx, n.api.COSI, runtime.MachineStatusID)
	if err != nil {
		return err
	}
	spec := status.TypedSpec()
	return expect(spec.Stage == runtime.MachineStageRunning && spec.Status.Ready, "its stage is %s, and ready is %t", spec.Stage, spec.Status.Ready)
}

// eventually repeats a check until it passes, and returns its last failure if ctx ends first.
func eventually(ctx context.Context, check func(context.Context) error) (last error) {
	err := wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		last = check(ctx)
		return last == nil, nil
	})
	if err != nil {
		return fmt.Errorf("in the end, %w", errors.Join(last, err))
	}
	return nil
}

// restartsInto makes a call, and waits for a new boot that is running and ready. It must have that version.
func (n *node) restartsInto(ctx context.Context, want release.Version, call func(context.Context) error) error {
	before, err := n.bootID(ctx)
	if err != nil {
		return err
	}
	if err := call(ctx); err != nil {
		return err
	}
	err = eventually(ctx, func(ctx context.Context) error {
		now, err := n.bootID(ctx)
		if err != nil || now == before {
			return errors.Join(err, errors.New("no new boot ID was seen"))
		}
		return n.checkReady(ctx)
	})
	if err != nil {
		return err
	}
	version, _, err := n.running(ctx)
	if err != nil {
		return err
	}
	return expect(version == want, "it came back with %s, not %s", version, want)
}

func (n *node) reboot(ctx context.Context) error {
	return errorOf(n.api.MachineClient.Reboot(ctx, &machine.RebootRequest{Mode: machine.RebootRequest_DEFAULT}))
}

func (n *node) rollback(ctx context.Context) error {
	return errorOf(n.api.MachineClient.Rollback(ctx, &machine.RollbackRequest{}))
}
