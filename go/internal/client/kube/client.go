// Package kube is the Kubernetes client: credentials, failover between API
// servers, and the one decision on what is retried.
package kube

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/wait"
)

// FieldManager names us in the managed fields of what we write.
const FieldManager = "daytwo-talos"

// Client reaches one cluster. It has no rate limit of its own.
type Client struct {
	kubernetes.Interface

	Dynamic dynamic.Interface
	// Config builds further clients that share the failover.
	Config *rest.Config

	dialer    *failoverDialer
	throttled *atomic.Bool
	ahead     *aheadTransport
}

// Protocol buffers make large lists several times cheaper to decode.
const typedAccept = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON

// Connect loads the credentials. It dials nothing.
func Connect(opts Options) (*Client, error) {
	config, err := opts.restConfig()
	if err != nil {
		return nil, err
	}

	return ForConfig(config)
}

// ForConfig is Connect for credentials that are loaded already.
func ForConfig(loaded *rest.Config) (*Client, error) {
	noticeSilenceSooner()

	config := rest.CopyConfig(loaded)
	config.QPS = -1
	config.UserAgent = FieldManager
	config.WarningHandlerWithContext = rest.NoWarnings{}

	dialer, err := newFailoverDialer(config)
	if err != nil {
		return nil, unusable(err)
	}

	throttled := &atomic.Bool{}

	config.Dial = dialer.dial
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return throttleWatcher{next: next, latest: throttled} })

	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, unusable(err)
	}

	if config.ExecProvider != nil {
		httpClient.Transport = loginDeadline{program: config.ExecProvider.Command, next: httpClient.Transport}
	}

	return newClient(config, httpClient, dialer, throttled)
}

func newClient(config *rest.Config, httpClient *http.Client, dialer *failoverDialer, throttled *atomic.Bool) (*Client, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, unusable(err)
	}

	ahead := &aheadTransport{next: httpClient.Transport, server: strings.TrimSuffix(server.String(), "/"), reads: map[string]*aheadRead{}}
	httpClient.Transport = ahead

	typedConfig := rest.CopyConfig(config)
	typedConfig.ContentType = runtime.ContentTypeProtobuf
	typedConfig.AcceptContentTypes = typedAccept

	typed, err := kubernetes.NewForConfigAndClient(typedConfig, httpClient)
	if err != nil {
		return nil, unusable(err)
	}

	untyped, err := dynamic.NewForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, unusable(err)
	}

	return &Client{Interface: typed, Dynamic: untyped, Config: config, dialer: dialer, throttled: throttled, ahead: ahead}, nil
}

func unusable(err error) error {
	return finding.Failf(finding.Credentials, "the kubeconfig cannot be used: %w", err)
}

// noticeSilenceSooner shortens client-go's 45 s for noticing a dead connection,
// which is what a moved VIP leaves behind. The environment is its only setting for that.
func noticeSilenceSooner() {
	for name, seconds := range map[string]string{"HTTP2_READ_IDLE_TIMEOUT_SECONDS": "3", "HTTP2_PING_TIMEOUT_SECONDS": "6"} {
		if os.Getenv(name) == "" {
			_ = os.Setenv(name, seconds)
		}
	}
}

// AddFallbacks names other API servers of the same cluster, as host:port, for when the configured one fails.
func (c *Client) AddFallbacks(addresses ...string) {
	c.dialer.add(addresses)
}

// Reach waits up to the timeout for the API server to answer. Bad credentials fail at once.
func (c *Client) Reach(ctx context.Context, timeout time.Duration) error {
	return c.within(ctx, timeout, func(ctx context.Context) error {
		return Retry(ctx, func(ctx context.Context) error {
			return c.Discovery().RESTClient().Get().AbsPath("/version").Do(ctx).Error()
		})
	})
}

// within runs a first call, and tells a server that is down from one that refuses.
func (c *Client) within(ctx context.Context, timeout time.Duration, call func(ctx context.Context) error) error {
	bounded, cancel := wait.WithTimeout(ctx, timeout)
	defer cancel()

	err := call(bounded)

	switch {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	case errors.Is(err, ErrThrottled):
		return finding.Failf(finding.Unreachable, "Kubernetes at %s cannot be used: %w", c.Config.Host, ErrThrottled)
	case bounded.Err() != nil:
		return finding.Failf(finding.Unreachable, "Kubernetes at %s did not answer: %w", c.Config.Host, err)
	default:
		return fmt.Errorf("the Kubernetes API at %s cannot be used: %w", c.Config.Host, err)
	}
}
