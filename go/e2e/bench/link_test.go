//go:build bench

package bench_test

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"daytwo.talos/internal/labtest"
)

// link is a way to a lab's API server over loopback that delays and counts what passes. The delay is put on the
// bytes, so that TLS handshakes pay it too. TCP's own handshake does not.
type link struct {
	kubeconfig string
	roundTrip  time.Duration

	mu        sync.Mutex
	exchanges []*exchange
	// received counts the bytes to the clients as they are on the wire: compressed, and with TLS.
	received int
}

// exchange is a request or a TLS handshake, as the client sees it. It ends with the head of the response.
type exchange struct {
	span

	what string
	size int
}

const handshake = "TLS handshake"

func newLink(t *testing.T, lab *labtest.Lab, roundTrip time.Duration) *link {
	t.Helper()

	l := &link{roundTrip: roundTrip, kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	server := l.serve(t, lab.RESTConfig(t))

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })

	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go l.relay(client, server.Listener.Addr().String())
		}
	}()

	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})

	require.NoError(t, clientcmd.WriteToFile(api.Config{
		CurrentContext: "link",
		Contexts:       map[string]*api.Context{"link": {Cluster: "link", AuthInfo: "link"}},
		Clusters:       map[string]*api.Cluster{"link": {Server: "https://" + listener.Addr().String(), CertificateAuthorityData: authority}},
		AuthInfos:      map[string]*api.AuthInfo{"link": {Token: "unused"}},
	}, l.kubeconfig))

	return l
}

// serve ends TLS, to see the requests, and passes them on with the lab's own credentials.
func (l *link) serve(t *testing.T, config *rest.Config) *httptest.Server {
	t.Helper()

	target, err := url.Parse(config.Host)
	require.NoError(t, err)

	// Compression stays a matter between the client and the API server.
	config.DisableCompression = true

	forward := httputil.NewSingleHostReverseProxy(target)
	forward.FlushInterval, forward.ErrorLog = -1, log.New(io.Discard, "", 0)
	forward.Transport, err = rest.TransportFor(config)
	require.NoError(t, err)

	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Authorization")
		forward.ServeHTTP(&countingWriter{ResponseWriter: w, link: l, exchange: l.begin(describe(r), time.Now().Add(-l.roundTrip/2))}, r)
	}))
	server.EnableHTTP2, server.Config.ErrorLog = true, forward.ErrorLog
	server.StartTLS()

	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})

	return server
}

func describe(r *http.Request) string {
	verb, query := r.Method, r.URL.Query()
	if query.Has("watch") {
		verb = "WATCH"
	}

	return strings.TrimSpace(fmt.Sprint(verb, " ", r.URL.Path, " ", query.Get("fieldSelector"), query.Get("labelSelector"), query.Get("dryRun")))
}

func (l *link) begin(what string, at time.Time) *exchange {
	l.mu.Lock()
	defer l.mu.Unlock()

	begun := &exchange{span: span{at, at.Add(l.roundTrip)}, what: what}
	l.exchanges = append(l.exchanges, begun)

	return begun
}

type countingWriter struct {
	http.ResponseWriter

	link     *link
	exchange *exchange
}

func (w *countingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *countingWriter) WriteHeader(code int) {
	w.link.mu.Lock()
	w.exchange.to = time.Now().Add(w.link.roundTrip / 2)
	w.link.mu.Unlock()

	w.ResponseWriter.WriteHeader(code)
}

func (w *countingWriter) Write(data []byte) (int, error) {
	w.link.mu.Lock()
	w.exchange.size += len(data)
	w.link.mu.Unlock()

	return w.ResponseWriter.Write(data)
}

func (l *link) relay(client net.Conn, address string) {
	defer client.Close()

	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}

	defer server.Close()

	l.begin(handshake, time.Now())

	go l.delay(server, client, func(int) {})

	l.delay(client, server, func(size int) {
		l.mu.Lock()
		defer l.mu.Unlock()

		l.received += size
	})
}

// delay copies each piece half a round trip after it arrived, so that it limits no bandwidth.
func (l *link) delay(to, from net.Conn, count func(size int)) {
	type piece struct {
		data []byte
		due  time.Time
	}

	pieces := make(chan piece, 4096)

	go func() {
		defer close(pieces)

		buffer := make([]byte, 64<<10)

		for size, err := from.Read(buffer); err == nil; size, err = from.Read(buffer) {
			count(size)

			pieces <- piece{slices.Clone(buffer[:size]), time.Now().Add(l.roundTrip / 2)}
		}
	}()

	for next := range pieces {
		time.Sleep(time.Until(next.due))

		// A side that has gone ends the reading of the other.
		_, _ = to.Write(next.data)
	}

	_ = to.Close()
}

// traffic is what passed a link.
type traffic struct {
	exchanges []exchange
	received  int
}

// take returns the traffic since the last call.
func (l *link) take() traffic {
	l.mu.Lock()
	defer l.mu.Unlock()

	taken := traffic{received: l.received}
	for _, e := range l.exchanges {
		taken.exchanges = append(taken.exchanges, *e)
	}

	l.exchanges, l.received = nil, 0

	return taken
}

func (tr traffic) requests() int {
	return len(slices.DeleteFunc(slices.Clone(tr.exchanges), func(e exchange) bool { return e.what == handshake }))
}

// inARow is the longest chain of exchanges in which each began after the one before it had ended.
// It bounds the round trips that were waited for, and hardly depends on the machine's load.
func (tr traffic) inARow() (chain []exchange) {
	// Timers fire late, so a request that follows a response can seem to begin just before its end.
	const slack = 20 * time.Millisecond

	for _, e := range slices.SortedFunc(slices.Values(tr.exchanges), func(a, b exchange) int { return a.to.Compare(b.to) }) {
		if len(chain) == 0 || e.from.Add(slack).After(chain[len(chain)-1].to) {
			chain = append(chain, e)
		}
	}

	return chain
}

// trace lists every exchange, and marks those of inARow.
func (tr traffic) trace() string {
	var text strings.Builder

	chain := tr.inARow()

	for _, e := range tr.exchanges {
		mark := " "
		if slices.Contains(chain, e) {
			mark = "*"
		}

		fmt.Fprintf(&text, "%s %8.3f s %5d ms %8d B  %s\n", mark, e.from.Sub(tr.exchanges[0].from).Seconds(), e.to.Sub(e.from).Milliseconds(), e.size, e.what)
	}

	return text.String()
}
