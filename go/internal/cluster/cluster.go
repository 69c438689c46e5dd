// Package cluster sees one cluster through both of its APIs: which nodes it
// has, and what each of them runs.
package cluster

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"sync"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/client/talos"
)

// Options says how to reach a cluster.
type Options struct {
	Talos talos.Options
	// Kube is used if it was given. Otherwise a kubeconfig is fetched from Talos and kept in memory.
	Kube kube.Options
	// KubeMayBeForeign says that Kube may be another cluster's, and is then passed over.
	KubeMayBeForeign bool
	// ReadAhead, if set, is what to request from Kubernetes together with the Nodes, as kube.Client.ReadAhead does.
	ReadAhead []string
	// Mask, if set, is told of each secret that is loaded on the way.
	Mask func(secrets ...string)
	// Judge, if set, is given the findings about which machines the cluster has, and may refuse them.
	Judge func(findings ...finding.Finding) error
}

// Cluster holds the two clients.
type Cluster struct {
	Talos *talos.Client

	opts Options
	// endpoints are the configured ones, without the fallbacks that are learned later.
	endpoints []string

	mu      sync.Mutex
	kube    *kube.Client
	reached bool
	kubeErr error

	joining sync.Mutex
	// nodeless is nil until it has been read.
	nodeless *[]nodeless
}

// Open loads the credentials. It dials nothing.
func Open(opts Options) (*Cluster, error) {
	opts.Talos.ConnectTimeout = cmp.Or(opts.Talos.ConnectTimeout, time.Minute)

	if opts.Mask == nil {
		opts.Mask = func(...string) {}
	}

	if opts.Judge == nil {
		opts.Judge = func(...finding.Finding) error { return nil }
	}

	client, err := talos.Connect(opts.Talos)
	if err != nil {
		return nil, err
	}

	opts.Mask(client.Secrets()...)

	c := &Cluster{Talos: client, opts: opts, endpoints: client.Endpoints()}

	if opts.Kube.Given() && !opts.KubeMayBeForeign {
		if c.kube, err = kube.Connect(opts.Kube); err != nil {
			return nil, err
		}
	}

	return c, nil
}

// KubeCertificate is the client certificate of the kubeconfig that was given, or nil.
func (c *Cluster) KubeCertificate() *x509.Certificate {
	if c.kube == nil || !c.opts.Kube.Given() {
		return nil
	}

	return c.kube.Certificate()
}

// Close drops the connections.
func (c *Cluster) Close() { c.Talos.Close() }

// Kube returns the Kubernetes client, once it has answered and proved to be the
// same cluster. A failure is remembered, so that it is waited for only once.
func (c *Cluster) Kube(ctx context.Context) (*kube.Client, error) {
	c.mu.Lock()
	defer c.mu.Unlock()

	if !c.reached && c.kubeErr == nil {
		c.kubeErr = c.reachKube(ctx)
		c.reached = c.kubeErr == nil
	}

	if c.kubeErr != nil {
		return nil, c.kubeErr
	}

	return c.kube, nil
}

// RetryKube is Kube for a caller that expects Kubernetes to have come back.
func (c *Cluster) RetryKube(ctx context.Context) (*kube.Client, error) {
	c.mu.Lock()
	c.kubeErr = nil
	c.mu.Unlock()

	return c.Kube(ctx)
}

// AwaitKube is Kube that waits for as long as Kubernetes is down.
func (c *Cluster) AwaitKube(ctx context.Context) error {
	return wait.Until(ctx, time.Second, 0, func(ctx context.Context) (bool, string, error) {
		_, err := c.RetryKube(ctx)

		return err == nil, "", err
	})
}

// ErrKubernetesDown marks the failures of Kube after which Talos alone can still be used.
var ErrKubernetesDown = errors.New("no access to Kubernetes")

func (c *Cluster) reachKube(ctx context.Context) error {
	discovered, err := c.discover(ctx)
	if err != nil {
		return err
	}

	if c.kube == nil {
		if c.kube, err = c.chooseKube(ctx, discovered); err != nil {
			return fmt.Errorf("%w: %w", ErrKubernetesDown, err)
		}
	}

	c.learnFallbacks(discovered)

	if len(c.opts.ReadAhead) > 0 {
		c.kube.ReadAhead(ctx, append([]string{kube.NodesURI}, c.opts.ReadAhead...)...)
	}

	nodes, err := c.kube.NodesWithin(ctx, c.opts.Talos.ConnectTimeout)
	if finding.Reason(err) == finding.Unreachable {
		return fmt.Errorf("%w: %w", ErrKubernetesDown, err)
	}

	if err != nil {
		return err
	}

	if c.opts.Kube.Given() {
		if err := c.checkSameCluster(ctx, nodes); err != nil {
			return err
		}
	}

	c.learnFallbacks(MembersOf(nodes))

	return nil
}

func (c *Cluster) fetchKube(ctx context.Context, discovered []Member) (*kube.Client, error) {
	kubeconfig, err := c.Talos.Node("").Kubeconfig(ctx)

	// The endpoint may be a worker, which issues none.
	for _, member := range ControlPlanes(discovered) {
		if err != nil && finding.Reason(err) != finding.Credentials {
			kubeconfig, err = c.Talos.Node(member.Address).Kubeconfig(ctx)
		}
	}

	if err != nil {
		return nil, fmt.Errorf("no kubeconfig was given, and none could be fetched from Talos: %w", err)
	}

	c.opts.Mask(string(kubeconfig))

	overrides := c.opts.Kube.Overrides
	if c.opts.Kube.Server.Server != "" {
		overrides.ClusterInfo = c.opts.Kube.Server
	}

	return kube.Connect(kube.Options{Content: string(kubeconfig), Overrides: overrides})
}

func (c *Cluster) learnFallbacks(members []Member) {
	c.learnTalosFallbacks(members)

	for _, member := range ControlPlanes(members) {
		c.kube.AddFallbacks(APIServer(member))
	}
}
