package apid

import (
	"net"
	"strings"
	"sync"

	"github.com/siderolabs/talos/pkg/machinery/api/common"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

func route(endpoint Endpoint, stream grpc.ServerStream) error {
	c, err := newCall(stream)
	if err != nil {
		return err
	}
	targets, fanOut := metadata.ValueFromIncomingContext(stream.Context(), "nodes"), true
	if len(targets) == 0 {
		targets, fanOut = metadata.ValueFromIncomingContext(stream.Context(), "node"), false
	}
	direct := func(reply proto.Message) error { return stream.SendMsg(reply) }
	switch {
	case len(targets) > 1 && !fanOut:
		return status.Error(codes.InvalidArgument, "node metadata must be single-valued")
	case len(targets) == 0, !endpoint.Forwards() && len(targets) == 1 && endpoint.Is(targets[0]):
		return c.run(endpoint, direct)
	case !endpoint.Forwards():
		return status.Error(codes.PermissionDenied, "no request forwarding")
	case fanOut && strings.HasPrefix(c.service, "cosi."):
		return status.Error(codes.InvalidArgument, "one-2-many proxying is not supported for COSI methods")
	}
	for _, target := range targets {
		if _, _, err := net.SplitHostPort(target); err == nil || target == "" {
			return status.Errorf(codes.Internal, "invalid target %q", target)
		}
	}
	if fanOut {
		return c.fanOut(endpoint, targets)
	}
	return c.forward(endpoint, targets[0], direct)
}

func (c *call) forward(endpoint Endpoint, target string, send func(proto.Message) error) error {
	node, err := endpoint.Dial(c.stream.Context(), target)
	if err != nil {
		return err
	}
	return c.run(node, send)
}

// fanOut succeeds whatever the targets answer: each message names its node, and carries that node's error.
func (c *call) fanOut(endpoint Endpoint, targets []string) error {
	var mu sync.Mutex
	var all sync.WaitGroup
	merged := c.reply.New().Interface()
	for _, target := range targets {
		send := func(reply proto.Message, from *common.Metadata) error {
			stamp(reply.ProtoReflect(), from)
			mu.Lock()
			defer mu.Unlock()
			if c.method.IsStreamingServer() {
				return c.stream.SendMsg(reply)
			}
			proto.Merge(merged, reply)
			return nil
		}
		all.Go(func() {
			err := c.forward(endpoint, target, func(reply proto.Message) error { return send(proto.Clone(reply), &common.Metadata{Hostname: target}) })
			if err != nil {
				failure := status.Convert(err)
				// If this fails too, the client has gone.
				_ = send(c.reply.New().Interface(), &common.Metadata{Hostname: target, Error: failure.Err().Error(), Status: failure.Proto()})
			}
		})
	}
	all.Wait()
	if c.method.IsStreamingServer() {
		return nil
	}
	return c.stream.SendMsg(merged)
}

// stamp sets the metadata of a streamed message, or of the single entry in a unary reply's messages.
func stamp(reply protoreflect.Message, from *common.Metadata) {
	if field := reply.Descriptor().Fields().ByName("messages"); field != nil {
		messages := reply.Mutable(field).List()
		if messages.Len() == 0 {
			messages.AppendMutable()
		}
		reply = messages.Get(0).Message()
	}
	if field := reply.Descriptor().Fields().ByName("metadata"); field != nil {
		reply.Set(field, protoreflect.ValueOfMessage(from.ProtoReflect()))
	}
}
