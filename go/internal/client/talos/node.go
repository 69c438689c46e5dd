package talos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/client"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/parallel"
	"daytwo.talos/internal/base/wait"
)

const (
	readTimeout = 15 * time.Second
	// probeInterval is how often the endpoint is probed while a call is unanswered.
	probeInterval = 2 * time.Second
	// maxFailovers bounds how often one read moves to another endpoint.
	maxFailovers = 5
)

// ErrReplyLost marks a write that may or may not have taken effect. Observe before writing again.
var ErrReplyLost = errors.New("the reply was lost")

// RPC is a call to make. Its context already addresses the node.
type RPC func(ctx context.Context, api *client.Client) error

// Node is one machine, reached through the client's endpoints.
type Node struct {
	client  *Client
	address string
}

// Node addresses a machine. With an empty address, the endpoint itself answers.
func (c *Client) Node(address string) Node { return Node{client: c, address: address} }

// Address is where the node is reached.
func (n Node) Address() string { return n.address }

// Read makes a short call that is safe to repeat. It moves to another endpoint
// if its own goes down. If it is the node that is down, it fails as unreachable.
func (n Node) Read(ctx context.Context, rpc RPC) error {
	return n.ReadWithin(ctx, readTimeout, rpc)
}

// ReadWithin is Read with a deadline of the caller's choosing for each attempt.
func (n Node) ReadWithin(ctx context.Context, timeout time.Duration, rpc RPC) error {
	if err := n.requirePresent(ctx); err != nil {
		return err
	}

	return n.read(ctx, timeout, rpc)
}

func (n Node) read(ctx context.Context, timeout time.Duration, rpc RPC) error {
	for failovers := 0; ; failovers++ {
		conn, err := n.client.connect(ctx)
		if err != nil {
			return err
		}

		started := time.Now()
		elsewhere, err := n.attempt(ctx, conn, timeout, rpc)

		// A call that fails long after its deadline was not slow: this process was suspended.
		suspended := Transient(err) && ctx.Err() == nil && time.Since(started.Round(0)) > timeout+probeTimeout+time.Second

		if !elsewhere && !cutOff(err) && !suspended || failovers == maxFailovers {
			return n.explain(ctx, err)
		}
	}
}

// Write makes a call at most once, as the Send of a GuardedWrite. If its outcome is unknown, the error matches ErrReplyLost.
func (n Node) Write(ctx context.Context, timeout time.Duration, rpc RPC) error {
	// A read first finds a working path, so that a write is not wasted on a dead one.
	if _, err := n.Release(ctx); Transient(err) || ctx.Err() != nil {
		return cmp.Or(err, ctx.Err())
	}

	conn, err := n.client.connect(ctx)
	if err != nil {
		return err
	}

	if err := checkGuardAge(ctx); err != nil {
		return err
	}

	_, err = n.attempt(ctx, conn, timeout, rpc)
	if Transient(err) {
		return fmt.Errorf("%w: %w", ErrReplyLost, n.explain(ctx, err))
	}

	return n.explain(ctx, err)
}

// attempt makes the call, and reports whether another endpoint might do better.
func (n Node) attempt(ctx context.Context, conn *connection, timeout time.Duration, rpc RPC) (elsewhere bool, err error) {
	call, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	// An endpoint that falls silent would otherwise hold the call for its whole deadline.
	parallel.Go(ctx, func() {
		for wait.Pause(call, probeInterval) {
			if conn.probe(call) != nil && call.Err() == nil {
				n.client.drop(conn)
			}
		}
	})

	addressed := call
	if n.address != "" {
		addressed = client.WithNode(call, n.address)
	}

	err = rpc(addressed, conn.api)

	switch {
	case refusesToForward(err):
		return n.client.avoidWorker(conn), err
	case Transient(err) && ctx.Err() == nil && conn.probe(ctx) != nil && ctx.Err() == nil:
		n.client.drop(conn)

		return true, err
	default:
		return false, err
	}
}

// cutOff reports a connection that broke during the call, beyond an endpoint that still works. The node may be well.
func cutOff(err error) bool {
	return client.StatusCode(err) == codes.Unavailable && strings.Contains(err.Error(), "error reading from server")
}

// Transient reports whether an error says nothing of the request, only that no answer came.
func Transient(err error) bool {
	if err == nil {
		return false
	}

	code := client.StatusCode(err)

	return code == codes.Unavailable || code == codes.DeadlineExceeded || code == codes.Canceled ||
		errors.Is(err, context.DeadlineExceeded) || finding.Reason(err) == finding.Unreachable ||
		code == codes.Internal && strings.Contains(err.Error(), "RST_STREAM")
}

// explain gives an error its reason. The gRPC status stays within reach of client.StatusCode.
func (n Node) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}

	name, creds := cmp.Or(n.address, "the endpoint"), n.client.credentials

	switch code := client.StatusCode(err); {
	case ctx.Err() != nil:
		return fmt.Errorf("%s had not answered: %w", name, ctx.Err())
	case Transient(err):
		return finding.Failf(finding.Unreachable, "%s does not answer: %w", name, plain(err))
	case refusesToForward(err):
		return finding.Failf(finding.InvalidArgument, "endpoints: only a worker is named, and it cannot forward to %s. Name a control plane node", name)
	case code == codes.PermissionDenied && strings.Contains(err.Error(), "not authorized"):
		return refused("%s refused the call (%w): %s has the roles [%s], and a stronger one is needed",
			name, plain(err), creds.source, strings.Join(creds.roles, ", "))
	case code == codes.Unauthenticated:
		return refused("%s was refused: %w", creds.source, plain(err))
	default:
		return plain(err)
	}
}

// plainError is a gRPC error that reads as its message alone.
type plainError struct{ status *status.Status }

func (e plainError) Error() string { return e.status.Message() }

func (e plainError) GRPCStatus() *status.Status { return e.status }

func plain(err error) error {
	if direct, ok := err.(interface{ GRPCStatus() *status.Status }); ok { // A wrapped one keeps its wrapper's words.
		return plainError{direct.GRPCStatus()}
	}

	return err
}
