package apid

import (
	"context"
	"errors"
	"strings"

	cosiapi "github.com/cosi-project/runtime/api/v1alpha1"
	"github.com/siderolabs/talos/pkg/machinery/api/inspect"
	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// ErrConnectionLost is what a client sees when a node goes away during a call.
var ErrConnectionLost = status.Error(codes.Unavailable, "error reading from server: EOF")

var services = map[string]*grpc.ServiceDesc{
	machine.MachineService_ServiceDesc.ServiceName:   &machine.MachineService_ServiceDesc,
	machine.LifecycleService_ServiceDesc.ServiceName: &machine.LifecycleService_ServiceDesc,
	machine.ImageService_ServiceDesc.ServiceName:     &machine.ImageService_ServiceDesc,
	inspect.InspectService_ServiceDesc.ServiceName:   &inspect.InspectService_ServiceDesc,
	cosiapi.State_ServiceDesc.ServiceName:            &cosiapi.State_ServiceDesc,
}

// call is a request that has been read once, and can be put to several nodes.
type call struct {
	stream  grpc.ServerStream
	service string
	method  protoreflect.MethodDescriptor
	reply   protoreflect.MessageType
	// request is nil when the client streams.
	request proto.Message
}

func newCall(stream grpc.ServerStream) (*call, error) {
	fullName, _ := grpc.MethodFromServerStream(stream)
	service, name, _ := strings.Cut(strings.TrimPrefix(fullName, "/"), "/")
	if services[service] == nil {
		return nil, status.Errorf(codes.Unimplemented, "unknown service %s", service)
	}
	found, _ := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(service + "." + name))
	method, ok := found.(protoreflect.MethodDescriptor)
	if !ok {
		return nil, status.Errorf(codes.Unimplemented, "unknown method %s for service %s", name, service)
	}
	request, requestErr := protoregistry.GlobalTypes.FindMessageByName(method.Input().FullName())
	reply, replyErr := protoregistry.GlobalTypes.FindMessageByName(method.Output().FullName())
	if err := errors.Join(requestErr, replyErr); err != nil {
		return nil, err
	}
	c := &call{stream: stream, service: service, method: method, reply: reply}
	if method.IsStreamingClient() {
		return c, nil
	}
	c.request = request.New().Interface()
	return c, stream.RecvMsg(c.request)
}

func (c *call) run(node Node, send func(proto.Message) error) error {
	ctx, cancel := context.WithCancel(c.stream.Context())
	defer cancel()
	defer context.AfterFunc(node.Lifetime(), cancel)()
	if !node.ChecksRoles() {
		ctx = context.WithValue(ctx, allRolesKey{}, true)
	}

	name := string(c.method.Name())
	stream := &replay{ServerStream: c.stream, ctx: ctx, request: c.request, send: send}
	var reply any
	err := node.Serve(ctx, c.service+"/"+name, func() (err error) {
		// As in Talos, whose library for diffs panics on some configs.
		defer func() {
			if p := recover(); p != nil {
				err = status.Errorf(codes.Internal, "%v", p)
			}
		}()
		for _, unary := range services[c.service].Methods {
			if unary.MethodName == name {
				reply, err = unary.Handler(node.Service(c.service), ctx, stream.RecvMsg, nil)
			}
		}
		for _, streaming := range services[c.service].Streams {
			if streaming.StreamName == name {
				err = streaming.Handler(node.Service(c.service), stream)
			}
		}
		return err
	})
	switch _, isStatus := status.FromError(err); {
	case err == nil && reply != nil:
		return stream.SendMsg(reply)
	case node.Lifetime().Err() != nil && (err != nil || name == "Watch"):
		return ErrConnectionLost
	case !isStatus:
		return status.FromContextError(err).Err()
	}
	return err
}

// replay is the stream that one node sees.
type replay struct {
	grpc.ServerStream
	ctx     context.Context
	request proto.Message
	send    func(proto.Message) error
}

func (r *replay) Context() context.Context { return r.ctx }

func (r *replay) RecvMsg(into any) error {
	if message, ok := into.(proto.Message); ok && r.request != nil {
		proto.Merge(message, r.request)
		return nil
	}
	return r.ServerStream.RecvMsg(into)
}

func (r *replay) SendMsg(reply any) error {
	message, ok := reply.(proto.Message)
	if !ok {
		return status.Errorf(codes.Internal, "%T is not a message", reply)
	}
	return r.send(message)
}
