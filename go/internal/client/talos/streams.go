package talos

import (
	"context"
	"strings"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/common"
	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"github.com/siderolabs/talos/pkg/machinery/constants"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/emptypb"
)

const (
	logTimeout = time.Minute
	// The stream of events stays open after the history, so a silence is taken for its end.
	firstEventTimeout = 6 * time.Second
	nextEventTimeout  = 700 * time.Millisecond
)

// Chunks is a stream of bytes, for Receive.
type Chunks interface {
	Recv() (*common.Data, error)
}

// Consumer reads a stream. After a failover it is called again, with the stream from its start.
type Consumer func(stream Chunks) error

func (n Node) stream(ctx context.Context, timeout time.Duration, consume Consumer, open func(context.Context, *client.Client) (Chunks, error)) error {
	return n.ReadWithin(ctx, timeout, func(ctx context.Context, api *client.Client) error {
		stream, err := open(ctx, api)
		if err != nil {
			return err
		}

		return consume(stream)
	})
}

// StreamFile streams a file. It needs os:admin.
func (n Node) StreamFile(ctx context.Context, timeout time.Duration, path string, consume Consumer) error {
	return n.stream(ctx, timeout, consume, func(ctx context.Context, api *client.Client) (Chunks, error) {
		return api.MachineClient.Read(ctx, &machine.ReadRequest{Path: path})
	})
}

// ServiceLog streams the last lines of a Talos service's log.
func (n Node) ServiceLog(ctx context.Context, service string, lines int32, consume Consumer) error {
	return n.stream(ctx, logTimeout, consume, func(ctx context.Context, api *client.Client) (Chunks, error) {
		return api.MachineClient.Logs(ctx, &machine.LogsRequest{Namespace: constants.SystemContainerdNamespace, Id: service, TailLines: lines})
	})
}

// KernelLog streams the kernel's ring buffer, one message in each chunk.
func (n Node) KernelLog(ctx context.Context, consume Consumer) error {
	return n.stream(ctx, logTimeout, consume, func(ctx context.Context, api *client.Client) (Chunks, error) {
		return api.MachineClient.Dmesg(ctx, &machine.DmesgRequest{})
	})
}

// Services lists Talos's services, with their recent changes of state.
func (n Node) Services(ctx context.Context) (services []*machine.ServiceInfo, err error) {
	err = n.Read(ctx, func(ctx context.Context, api *client.Client) error {
		reply, err := api.MachineClient.ServiceList(ctx, &emptypb.Empty{})
		for _, message := range reply.GetMessages() {
			services = message.GetServices()
		}

		return err
	})

	return services, err
}

// ListFolder lists a folder itself, and then what it holds.
func (n Node) ListFolder(ctx context.Context, folder string) (entries []*machine.FileInfo, err error) {
	err = n.Read(ctx, func(ctx context.Context, api *client.Client) error {
		entries = nil

		stream, err := api.MachineClient.List(ctx, &machine.ListRequest{Root: folder})
		if err != nil {
			return err
		}

		return Receive(stream, func(entry *machine.FileInfo) error {
			entries = append(entries, entry)

			return nil
		})
	})

	return entries, err
}

// NoSuchFile reports whether ListFolder failed for want of the folder. Only some versions say so by the code.
func NoSuchFile(err error) bool {
	return err != nil && (client.StatusCode(err) == codes.NotFound || strings.Contains(err.Error(), "no such file or directory"))
}

// LastEvents lists up to count of the node's latest events, oldest first.
func (n Node) LastEvents(ctx context.Context, count int32) (events []*machine.Event, err error) {
	err = n.Read(ctx, func(ctx context.Context, api *client.Client) error {
		events = nil

		listening, stop := context.WithCancel(ctx)
		defer stop()

		stream, err := api.MachineClient.Events(listening, &machine.EventsRequest{TailEvents: count})
		if err != nil {
			return err
		}

		silence := time.AfterFunc(firstEventTimeout, stop)
		defer silence.Stop()

		err = Receive(stream, func(event *machine.Event) error {
			silence.Reset(nextEventTimeout)

			// An empty event opens the stream.
			if event.GetData() != nil {
				events = append(events, event)
			}

			if len(events) >= int(count) {
				stop()
			}

			return nil
		})
		if listening.Err() != nil && ctx.Err() == nil {
			return nil
		}

		return err
	})

	return events, err
}
