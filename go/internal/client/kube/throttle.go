package kube

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
)

// ErrThrottled marks a call that ran out of time while the API server was turning it away.
var ErrThrottled = errors.New("the API server is throttling requests (429 Too Many Requests). " +
	"Find what loads it, or give this user a higher priority with a FlowSchema")

// throttleWatcher notes whether the latest response was a 429. client-go sleeps on those
// and retries by itself, so a call that runs out of time meanwhile shows no trace of them.
type throttleWatcher struct {
	next http.RoundTripper
	// latest is for the whole client. A call's own flag is in its context.
	latest *atomic.Bool
}

type throttledKey struct{}

func watchThrottling(ctx context.Context) (context.Context, *atomic.Bool) {
	var throttled atomic.Bool

	return context.WithValue(ctx, throttledKey{}, &throttled), &throttled
}

func (w throttleWatcher) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := w.next.RoundTrip(request)
	if err != nil && request.Context().Err() != nil {
		return nil, err
	}

	throttled := err == nil && response.StatusCode == http.StatusTooManyRequests
	w.latest.Store(throttled)

	if own, watched := request.Context().Value(throttledKey{}).(*atomic.Bool); watched {
		own.Store(throttled)
	}

	return response, err
}

// Throttled reports whether the API server's latest response was a 429.
func (c *Client) Throttled() bool { return c.throttled.Load() }
