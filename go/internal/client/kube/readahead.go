package kube

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/base/parallel"
)

// aheadLifetime is how long after it was asked for an answer still stands in for a request.
const aheadLifetime = 3 * time.Second

// NodesURI is what Client.Nodes requests.
const NodesURI = "/api/v1/nodes"

// URI is what a list of this path requests.
func URI(path string, opts metav1.ListOptions) string {
	query := url.Values{}

	for name, value := range map[string]string{"fieldSelector": opts.FieldSelector, "labelSelector": opts.LabelSelector} {
		if value != "" {
			query.Set(name, value)
		}
	}

	if opts.Limit > 0 {
		query.Set("limit", strconv.FormatInt(opts.Limit, 10))
	}

	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

// PageURI is what List requests first.
func PageURI(path string, opts metav1.ListOptions) string {
	opts.Limit = pageSize

	return URI(path, opts)
}

// ReadAhead starts at once the requests that the next steps would make one after another, each at the cost of a round trip.
// Their answers serve the typed client's requests for the same URIs, for three seconds at most, and only until
// this client writes anything or Forget is called. A request that fails here is simply made again when it is needed.
func (c *Client) ReadAhead(ctx context.Context, uris ...string) {
	if c == nil || c.ahead == nil {
		return
	}

	connected := make(chan struct{})
	release := sync.OnceFunc(func() { close(connected) })

	for i, uri := range uris {
		if slices.Index(uris, uri) < i {
			continue
		}

		read := c.ahead.begin(uri)

		parallel.Go(ctx, func() {
			defer close(read.done)

			ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
			defer cancel()

			// Without a connection to share, each request would dial its own.
			if i == 0 {
				ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { release() }})

				defer release()
			} else {
				<-connected
			}

			c.ahead.fetch(ctx, uri, read)
		})
	}
}

// HasReadAhead reports whether a request for the URI would be answered from what was read ahead.
func (c *Client) HasReadAhead(uri string) bool {
	return c.ahead != nil && c.ahead.find(c.ahead.server+uri) != nil
}

// Forget drops what was read ahead. Call it after any wait, and before a read that has to be later than something else.
func (c *Client) Forget() {
	if c != nil && c.ahead != nil {
		c.ahead.forget()
	}
}

type aheadTransport struct {
	next http.RoundTripper
	// server is the URL that each URI is added to.
	server string

	mu    sync.Mutex
	reads map[string]*aheadRead
}

type aheadRead struct {
	asked time.Time
	done  chan struct{}
	// response is nil unless the server gave an answer that holds for a second request too.
	response *http.Response
	body     []byte
}

func (t *aheadTransport) begin(uri string) *aheadRead {
	t.mu.Lock()
	defer t.mu.Unlock()

	read := &aheadRead{asked: time.Now(), done: make(chan struct{})}
	t.reads[t.server+uri] = read

	return read
}

func (t *aheadTransport) forget() {
	t.mu.Lock()
	defer t.mu.Unlock()

	clear(t.reads)
}

func (t *aheadTransport) fetch(ctx context.Context, uri string, into *aheadRead) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, t.server+uri, nil)
	if err != nil {
		return
	}

	request.Header.Set("Accept", typedAccept)

	response, err := t.next.RoundTrip(request)
	if err != nil {
		return
	}

	defer response.Body.Close()

	if into.body, err = io.ReadAll(response.Body); err == nil && (response.StatusCode == http.StatusOK || response.StatusCode == http.StatusNotFound) {
		into.response = response
	}
}

func (t *aheadTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet && !request.URL.Query().Has("dryRun") {
		// What is read while the write is under way may be from before it.
		t.forget()
		defer t.forget()

		return t.next.RoundTrip(request)
	}

	read := t.find(request.URL.String())
	if read == nil || request.Method != http.MethodGet || request.Header.Get("Accept") != typedAccept {
		return t.next.RoundTrip(request)
	}

	select {
	case <-request.Context().Done():
		return nil, request.Context().Err()
	case <-read.done:
	}

	if read.response == nil {
		return t.next.RoundTrip(request)
	}

	response := *read.response
	response.Request, response.Header, response.Body = request, response.Header.Clone(), io.NopCloser(bytes.NewReader(read.body))

	return &response, nil
}

func (t *aheadTransport) find(url string) *aheadRead {
	t.mu.Lock()
	defer t.mu.Unlock()

	read := t.reads[url]

	// The monotonic clock stands still while the computer sleeps, and Round selects the other.
	if read == nil || max(time.Since(read.asked), time.Since(read.asked.Round(0))) > aheadLifetime {
		return nil
	}

	return read
}
