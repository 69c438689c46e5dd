package kube

import (
	"fmt"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"

	"daytwo.talos/internal/base/parallel"
)

// loginDeadline holds a kubeconfig's login program to the deadline of the request, which client-go
// does not. The program runs on: a later attempt gets its answer, and a slow sign-in can still end.
type loginDeadline struct {
	program string
	next    http.RoundTripper
}

func (l loginDeadline) RoundTrip(request *http.Request) (*http.Response, error) {
	type reply struct {
		response *http.Response
		err      error
	}

	var loggedIn atomic.Bool

	ctx, replies := request.Context(), make(chan reply)
	// A copy, since client-go writes the token into the request, perhaps after we have returned.
	traced := request.Clone(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GetConn: func(string) { loggedIn.Store(true) }}))

	parallel.Go(ctx, func() {
		response, err := l.next.RoundTrip(traced)

		select {
		case replies <- reply{response, err}:
		case <-ctx.Done():
			if err == nil {
				_ = response.Body.Close()
			}
		}
	})

	select {
	case got := <-replies:
		return got.response, got.err
	case <-ctx.Done():
		if loggedIn.Load() {
			return nil, ctx.Err()
		}

		return nil, fmt.Errorf("the kubeconfig's login program %s has not finished. "+
			"Sign in first by running kubectl version with the same kubeconfig, or raise connect_timeout: %w", l.program, ctx.Err())
	}
}
