package talos

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/emptypb"

	"daytwo.talos/internal/base/finding"
)

// forwarder is a sound endpoint with one node behind it.
type forwarder struct {
	fakeConnection

	node fakeConnection
}

func (f forwarder) Version(ctx context.Context, request *emptypb.Empty, _ ...grpc.CallOption) (*machine.VersionResponse, error) {
	if outgoing, _ := metadata.FromOutgoingContext(ctx); len(outgoing.Get("node")) > 0 {
		return f.node.Version(ctx, request)
	}

	return f.fakeConnection.Version(ctx, request)
}

func TestWithNoWaitASilentNodeCostsOneShortTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		node := &fakeEndpoint{}
		node.set(silent)

		c := connectTo(&fakeEndpoint{})
		c.noWait = true
		c.open = func(context.Context, string) (*client.Client, io.Closer, error) {
			conn := forwarder{fakeConnection{&fakeEndpoint{}, make(chan struct{})}, fakeConnection{node, nil}}

			return &client.Client{MachineClient: conn}, conn, nil
		}

		for _, want := range []time.Duration{answerTimeout, 0, 0} {
			took, err := timedRead(t, c)
			assert.Equal(t, finding.Unreachable, finding.Reason(err))
			assert.Equal(t, want, took)
		}

		node.set(answering)
		time.Sleep(silenceRemembered)

		_, err := timedRead(t, c)
		require.NoError(t, err, "a node that comes back is seen")
	})
}
