package talos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/client"
	clientconfig "github.com/siderolabs/talos/pkg/machinery/client/config"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/parallel"
	"daytwo.talos/internal/base/wait"
)

const (
	probeTimeout = 6 * time.Second
	// headStart is how long an endpoint has to answer before the next is tried as well.
	headStart      = 500 * time.Millisecond
	redialInterval = 250 * time.Millisecond
)

type endpoint struct {
	address string
	// worker is set once the endpoint has refused to forward. Guarded by Client.mu.
	worker bool
}

type connection struct {
	endpoint *endpoint
	api      *client.Client
	io.Closer
}

// connect returns the connection in use, or waits for any endpoint to answer.
func (c *Client) connect(ctx context.Context) (*connection, error) {
	connecting, cancel := wait.WithTimeout(ctx, c.connectTimeout)
	defer cancel()

	last := errors.New("none had answered yet")

	select {
	case c.choosing <- struct{}{}:
		defer func() { <-c.choosing }()
	case <-connecting.Done():
	}

	// This is no wait.Until, whose last check would let every call outlast its own deadline.
	for connecting.Err() == nil {
		conn, err := c.currentOrRace(connecting)
		if err == nil || finding.Reason(err) != finding.Unreachable {
			return conn, err
		}

		if connecting.Err() == nil {
			last = err
		}

		wait.Pause(connecting, redialInterval)
	}

	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err()
	}

	return nil, finding.Failf(finding.Unreachable, "no Talos endpoint answers (%s): %w", finding.Names(c.Endpoints()), last)
}

func (c *Client) currentOrRace(ctx context.Context) (*connection, error) {
	c.mu.Lock()
	current, candidates := c.current, c.candidates()
	c.mu.Unlock()

	if current != nil {
		return current, nil
	}

	if len(candidates) == 0 {
		return nil, finding.Failf(finding.InvalidArgument, "%s names no endpoints: set endpoints, or give nodes by address", c.credentials.source)
	}

	conn, err := c.race(ctx, candidates)
	if err != nil {
		return nil, err
	}

	c.mu.Lock()
	defer c.mu.Unlock()

	c.current, c.proven = conn, true

	return conn, nil
}

// candidates leaves out workers, which serve only themselves, unless there is nothing else.
func (c *Client) candidates() []*endpoint {
	if forwarding := slices.DeleteFunc(slices.Clone(c.endpoints), func(e *endpoint) bool { return e.worker }); len(forwarding) > 0 {
		return forwarding
	}

	return slices.Clone(c.endpoints)
}

type probed struct {
	conn *connection
	err  error
}

// race probes the endpoints in order, each with a head start on the next, and keeps the first that answers.
func (c *Client) race(ctx context.Context, endpoints []*endpoint) (*connection, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	results := make(chan probed)

	var failures []error

	for started := 0; len(failures) < len(endpoints); {
		var next <-chan time.Time

		if started < len(endpoints) {
			candidate := endpoints[started]
			parallel.Go(ctx, func() { c.tryEndpoint(ctx, candidate, results) })

			started++
			next = time.After(headStart)
		}

		select {
		case result := <-results:
			if result.err == nil {
				return result.conn, nil
			}

			failures = append(failures, result.err)
		case <-next:
		case <-ctx.Done():
			return nil, finding.Failf(finding.Unreachable, "%w", ctx.Err())
		}
	}

	return nil, c.explainFailures(failures)
}

func (c *Client) tryEndpoint(ctx context.Context, e *endpoint, results chan<- probed) {
	conn, err := c.dial(ctx, e)

	select {
	case results <- probed{conn, err}:
	case <-ctx.Done():
		if err == nil {
			_ = conn.Close()
		}
	}
}

// explainFailures blames the credentials only if they have expired or have never worked: later, a
// strange certificate is a node that was reset or replaced.
func (c *Client) explainFailures(failures []error) error {
	if expired := c.credentials.checkExpiry(); expired != nil {
		return expired
	}

	c.mu.Lock()
	defer c.mu.Unlock()

	for _, failure := range failures {
		if !c.proven && finding.Reason(failure) == finding.Credentials {
			return failure
		}
	}

	return finding.Failf(finding.Unreachable, "%w", failures[0])
}

// dial makes a new connection each time, which spares it gRPC's growing back-off.
func (c *Client) dial(ctx context.Context, e *endpoint) (*connection, error) {
	api, closer, err := c.open(ctx, e.address)
	if err != nil {
		return nil, refused("%s cannot be used: %w", c.credentials.source, err)
	}

	conn := &connection{endpoint: e, api: api, Closer: closer}

	if err := conn.probe(ctx); err != nil {
		_ = conn.Close()

		return nil, cmp.Or(c.credentials.handshakeRefusal(e.address, err), fmt.Errorf("%s: %s", e.address, status.Convert(err).Message()))
	}

	return conn, nil
}

// open makes a client of one endpoint.
func (c *credentials) open(ctx context.Context, address string) (*client.Client, io.Closer, error) {
	config := &clientconfig.Config{Context: c.name, Contexts: map[string]*clientconfig.Context{c.name: c.context}}
	api, err := client.New(ctx, client.WithConfig(config), client.WithEndpoints(address), client.WithDefaultGRPCDialOptions())

	return api, api, err
}

// probe asks the endpoint itself. A refusal is an answer too.
func (conn *connection) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()

	_, err := conn.api.MachineClient.Version(ctx, &emptypb.Empty{})
	if Transient(err) {
		return err
	}

	return nil
}

func (c *Client) drop(conn *connection) {
	c.mu.Lock()
	defer c.mu.Unlock()

	if conn != nil && c.current == conn {
		c.current = nil
		_ = conn.Close()
	}
}

// avoidWorker drops an endpoint that will not forward, and reports whether another is left to try.
func (c *Client) avoidWorker(conn *connection) bool {
	c.mu.Lock()
	conn.endpoint.worker = true
	others := slices.ContainsFunc(c.endpoints, func(e *endpoint) bool { return !e.worker })
	c.mu.Unlock()

	if others {
		c.drop(conn)
	}

	return others
}

func refusesToForward(err error) bool {
	return client.StatusCode(err) == codes.PermissionDenied && strings.Contains(err.Error(), "no request forwarding")
}
