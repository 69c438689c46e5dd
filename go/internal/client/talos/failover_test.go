package talos

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
	clientconfig "github.com/siderolabs/talos/pkg/machinery/client/config"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"daytwo.talos/internal/base/finding"
)

type behavior int32

const (
	answering behavior = iota
	refusing
	silent
	worker
	ofAnotherCluster
	losingReplies
)

// fakeEndpoint answers Version and Reboot. Any other call panics.
type fakeEndpoint struct {
	machine.MachineServiceClient

	behavior, reboots atomic.Int32
}

func (e *fakeEndpoint) set(b behavior) { e.behavior.Store(int32(b)) }

// fakeConnection ends the calls that are under way when it is closed, as gRPC's does.
type fakeConnection struct {
	*fakeEndpoint

	closed chan struct{}
}

func (c fakeConnection) Close() error {
	close(c.closed)

	return nil
}

func (c fakeConnection) reach(ctx context.Context) error {
	forwarded := false
	if outgoing, found := metadata.FromOutgoingContext(ctx); found {
		forwarded = len(outgoing.Get("node")) > 0
	}

	switch b := behavior(c.behavior.Load()); {
	case b == refusing:
		return status.Error(codes.Unavailable, "connection refused")
	case b == ofAnotherCluster:
		return status.Error(codes.Unavailable, "x509: certificate signed by unknown authority")
	case b == worker && forwarded:
		return status.Error(codes.PermissionDenied, "no request forwarding")
	case b != silent:
		return nil
	}

	select {
	case <-ctx.Done():
		return status.FromContextError(ctx.Err()).Err()
	case <-c.closed:
		return status.Error(codes.Canceled, "the client connection is closing")
	}
}

func (c fakeConnection) Version(ctx context.Context, _ *emptypb.Empty, _ ...grpc.CallOption) (*machine.VersionResponse, error) {
	return &machine.VersionResponse{Messages: []*machine.Version{{Version: &machine.VersionInfo{Tag: "v1.9.6"}}}}, c.reach(ctx)
}

func (c fakeConnection) Reboot(ctx context.Context, _ *machine.RebootRequest, _ ...grpc.CallOption) (*machine.RebootResponse, error) {
	if err := c.reach(ctx); err != nil {
		return nil, err
	}

	c.reboots.Add(1)

	if behavior(c.behavior.Load()) == losingReplies {
		return nil, status.Error(codes.Unavailable, "error reading from server: EOF")
	}

	return &machine.RebootResponse{}, nil
}

func connectTo(endpoints ...*fakeEndpoint) *Client {
	byAddress := map[string]*fakeEndpoint{}

	c := &Client{
		credentials: &credentials{source: "the talosconfig", context: &clientconfig.Context{}}, connectTimeout: time.Minute, choosing: make(chan struct{}, 1),
		open: func(_ context.Context, address string) (*client.Client, io.Closer, error) {
			conn := fakeConnection{fakeEndpoint: byAddress[address], closed: make(chan struct{})}

			return &client.Client{MachineClient: conn}, conn, nil
		},
	}

	for i, e := range endpoints {
		address := fmt.Sprintf("192.0.2.%d:50000", i+1)
		byAddress[address] = e
		c.add(address)
	}

	return c
}

// timedRead returns how long a read of a worker took.
func timedRead(t *testing.T, c *Client) (time.Duration, error) {
	t.Helper()

	began := time.Now()
	_, err := c.Node("w1").Release(t.Context())

	return time.Since(began), err
}

func TestAReadMovesToAnotherEndpoint(t *testing.T) {
	for name, c := range map[string]struct {
		fault  behavior
		inUse  bool
		within time.Duration
	}{
		"the first refuses":                {refusing, false, 0},
		"the first is silent":              {silent, false, headStart},
		"the first is a worker":            {worker, false, 0},
		"the one in use refuses":           {refusing, true, 0},
		"the one in use falls silent":      {silent, true, probeInterval + probeTimeout + headStart},
		"the one in use has been replaced": {ofAnotherCluster, true, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				cp1 := &fakeEndpoint{}
				client := connectTo(cp1, &fakeEndpoint{})

				if c.inUse {
					_, err := timedRead(t, client)
					require.NoError(t, err)
				}

				cp1.set(c.fault)

				took, err := timedRead(t, client)
				require.NoError(t, err)
				assert.LessOrEqual(t, took, c.within)
			})
		})
	}
}

func TestOnlyAnOutageIsWaitedFor(t *testing.T) {
	for name, c := range map[string]struct {
		fault  behavior
		reason finding.Code
		took   time.Duration
	}{
		"every endpoint is down":        {refusing, finding.Unreachable, time.Minute},
		"another cluster's talosconfig": {ofAnotherCluster, finding.Credentials, 0},
		"only a worker is named":        {worker, finding.InvalidArgument, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				only := &fakeEndpoint{}
				only.set(c.fault)

				took, err := timedRead(t, connectTo(only))
				assert.Equal(t, c.reason, finding.Reason(err))
				assert.Equal(t, c.took, took)
			})
		})
	}
}

func TestACertificateThatExpiresDuringARunIsNamedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cp1 := &fakeEndpoint{}
		client := connectTo(cp1)
		client.credentials.notAfter = time.Now().Add(time.Hour)

		_, err := timedRead(t, client)
		require.NoError(t, err)

		time.Sleep(2 * time.Hour)
		cp1.set(refusing)

		took, err := timedRead(t, client)
		require.ErrorContains(t, err, "expired on")
		assert.Equal(t, finding.Credentials, finding.Reason(err))
		assert.Zero(t, took)
	})
}

func TestAWriteFindsAWorkingEndpointAndIsMadeOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cp1, cp2, cp3 := &fakeEndpoint{}, &fakeEndpoint{}, &fakeEndpoint{}
		cp1.set(refusing)
		cp2.set(losingReplies)

		require.ErrorIs(t, connectTo(cp1, cp2, cp3).Node("w1").Reboot(t.Context(), false), ErrReplyLost)
		assert.Equal(t, []int32{0, 1, 0}, []int32{cp1.reboots.Load(), cp2.reboots.Load(), cp3.reboots.Load()})
	})
}
