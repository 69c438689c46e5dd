package kube

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"
)

// A server that has accepted a connection and said nothing for this long is taken for dead.
const greetingTimeout = 5 * time.Second

// failoverDialer sends connections meant for the configured server to whichever
// API server last worked. TLS still checks the configured name, which every
// control plane node's certificate carries if it is the cluster's endpoint.
type failoverDialer struct {
	configured string
	verified   bool
	trust      *tls.Config
	connect    func(ctx context.Context, network, address string) (net.Conn, error)

	mu        sync.Mutex
	addresses []string
	current   int
}

func newFailoverDialer(config *rest.Config) (*failoverDialer, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}

	configured := net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), "443"))

	trust, err := rest.TLSConfigFor(&rest.Config{TLSClientConfig: rest.TLSClientConfig{
		CAFile: config.CAFile, CAData: config.CAData, ServerName: cmp.Or(config.ServerName, server.Hostname()),
	}})
	if err != nil {
		return nil, err
	}

	return &failoverDialer{
		trust:      trust,
		connect:    (&net.Dialer{Timeout: greetingTimeout}).DialContext,
		configured: configured,
		verified:   server.Scheme == "https" && !config.Insecure,
		addresses:  []string{configured},
	}, nil
}

func (d *failoverDialer) add(addresses []string) {
	// Without verification, credentials could go to a stranger.
	if !d.verified {
		return
	}

	d.mu.Lock()
	defer d.mu.Unlock()

	for _, address := range addresses {
		if !slices.Contains(d.addresses, address) {
			d.addresses = append(d.addresses, address)
		}
	}
}

func (d *failoverDialer) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if address != d.configured {
		return d.connect(ctx, network, address)
	}

	d.mu.Lock()
	address = d.addresses[d.current]
	d.mu.Unlock()

	// A fallback that cannot pass for the configured server must not fail the call as bad credentials would.
	if address != d.configured && !d.canStandIn(ctx, network, address) {
		d.moveOn(address)

		return nil, &net.OpError{Op: "dial", Net: network, Err: fmt.Errorf("%s is down, and %s cannot stand in for it", d.configured, address)}
	}

	conn, err := d.connect(ctx, network, address)
	if err != nil {
		d.moveOn(address)

		return nil, err
	}

	watched := &watchedConn{Conn: conn, failed: func() { d.moveOn(address) }}

	if d.verified {
		_ = conn.SetReadDeadline(time.Now().Add(greetingTimeout))
	}

	return watched, nil
}

// canStandIn reports whether a server has a certificate for the configured name.
func (d *failoverDialer) canStandIn(ctx context.Context, network, address string) bool {
	ctx, cancel := context.WithTimeout(ctx, greetingTimeout)
	defer cancel()

	conn, err := d.connect(ctx, network, address)
	if err != nil {
		return false
	}

	defer conn.Close()

	return tls.Client(conn, d.trust).HandshakeContext(ctx) == nil
}

func (d *failoverDialer) moveOn(failed string) {
	d.mu.Lock()
	defer d.mu.Unlock()

	if d.addresses[d.current] == failed {
		d.current = (d.current + 1) % len(d.addresses)
	}
}

// watchedConn reports a connection that ends before the server has said anything.
type watchedConn struct {
	net.Conn

	failed  func()
	greeted atomic.Bool
}

func (c *watchedConn) Read(buffer []byte) (int, error) {
	n, err := c.Conn.Read(buffer)
	if n > 0 && !c.greeted.Swap(true) {
		_ = c.SetReadDeadline(time.Time{})
	}

	return n, err
}

func (c *watchedConn) Close() error {
	if !c.greeted.Swap(true) {
		c.failed()
	}

	return c.Conn.Close()
}
