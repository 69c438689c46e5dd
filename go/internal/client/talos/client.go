// Package talos is the Talos API client: credentials, failover between
// endpoints, and the one decision on what is retried.
package talos

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/base64"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/client"

	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/finding"
)

// Options says how to reach Talos. The zero value finds a talosconfig as talosctl does.
type Options struct {
	Path      string
	Content   string
	Context   string
	Endpoints []string
	// ConnectTimeout is how long a call waits while no endpoint at all answers. The default is a minute.
	ConnectTimeout time.Duration
	// NoWait gives a node a few seconds to answer, once, after which its reads fail at once.
	NoWait bool
}

// Client reaches the nodes of one cluster, through whichever endpoint answers.
type Client struct {
	credentials    *credentials
	connectTimeout time.Duration
	open           func(ctx context.Context, address string) (*client.Client, io.Closer, error)
	noWait         bool
	// presences holds a *presence by address.
	presences sync.Map

	// choosing lets one goroutine look for an endpoint while the others wait for its result.
	choosing chan struct{}

	mu        sync.Mutex
	endpoints []*endpoint
	current   *connection
	// proven is set once any endpoint has accepted the credentials.
	proven bool
}

// Connect loads and checks the credentials. It dials nothing and creates no file.
func Connect(opts Options) (*Client, error) {
	creds, err := loadCredentials(opts)
	if err != nil {
		return nil, err
	}

	c := &Client{credentials: creds, open: creds.open, connectTimeout: cmp.Or(opts.ConnectTimeout, time.Minute), choosing: make(chan struct{}, 1)}

	c.noWait = opts.NoWait

	given, origin := opts.Endpoints, "endpoints"
	if len(given) == 0 {
		given, origin = creds.context.Endpoints, "the endpoints of "+creds.source

		if creds.context.DeprecatedTarget != "" {
			given = append(given, creds.context.DeprecatedTarget)
		}
	}

	for _, text := range given {
		address, err := address.ParseEndpoint(text)
		if err != nil {
			return nil, finding.Failf(finding.InvalidArgument, "%s: %w", origin, err)
		}

		c.add(address)
	}

	return c, nil
}

// AddFallbacks names nodes to dial when the configured endpoints fail.
func (c *Client) AddFallbacks(nodes ...string) {
	// Omni's credentials mean nothing to a node.
	if c.credentials.throughOmni() {
		return
	}

	for _, node := range nodes {
		if address, err := address.ParseEndpoint(node); err == nil {
			c.add(address)
		}
	}
}

func (c *Client) add(address string) {
	c.mu.Lock()
	defer c.mu.Unlock()

	if !slices.ContainsFunc(c.endpoints, func(e *endpoint) bool { return e.address == address }) {
		c.endpoints = append(c.endpoints, &endpoint{address: address})
	}
}

// Endpoints lists the configured endpoints, then the fallbacks.
func (c *Client) Endpoints() []string {
	c.mu.Lock()
	defer c.mu.Unlock()

	addresses := make([]string, len(c.endpoints))
	for i, e := range c.endpoints {
		addresses[i] = e.address
	}

	return addresses
}

// DefaultNodes lists the nodes that the talosconfig names.
func (c *Client) DefaultNodes() []string { return c.credentials.context.Nodes }

// Certificate is the client certificate, or nil if the context signs in another way.
func (c *Client) Certificate() *x509.Certificate { return c.credentials.certificate }

// Secrets lists the values in the credentials that no output may show.
func (c *Client) Secrets() []string {
	secrets := []string{c.credentials.context.Key}

	if basic := c.credentials.context.Auth.Basic; basic != nil {
		secrets = append(secrets, basic.Password)
	}

	return secrets
}

// Trusts reports whether the talosconfig has this PEM certificate among its CAs. One that names no CA, as for Omni, trusts any.
func (c *Client) Trusts(certificate string) bool {
	authorities, err := base64.StdEncoding.DecodeString(c.credentials.context.CA)

	return err != nil || len(authorities) == 0 || strings.Contains(strings.Join(strings.Fields(string(authorities)), ""), strings.Join(strings.Fields(certificate), ""))
}

// RequireAdmin fails if the client certificate lacks os:admin, so that work which needs it stops before it starts.
func (c *Client) RequireAdmin(work string) error {
	if roles := c.credentials.roles; len(roles) > 0 && !slices.Contains(roles, "os:admin") {
		return refused("%s needs the role os:admin, and %s has only %s", work, c.credentials.source, strings.Join(roles, ", "))
	}

	return nil
}

// Close drops the connection. The client can still be used.
func (c *Client) Close() {
	c.mu.Lock()
	current := c.current
	c.mu.Unlock()

	c.drop(current)
}
