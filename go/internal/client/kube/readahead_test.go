package kube_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"daytwo.talos/internal/client/kube"
)

// slowServer answers each request after a second, with a list whose resourceVersion counts the requests for that URI.
type slowServer struct {
	mu     sync.Mutex
	asked  map[string]int
	status int
}

func (s *slowServer) RoundTrip(request *http.Request) (*http.Response, error) {
	time.Sleep(time.Second)

	s.mu.Lock()
	defer s.mu.Unlock()

	s.asked[request.URL.RequestURI()]++
	body := fmt.Sprintf(`{"metadata": {"resourceVersion": "%d"}}`, s.asked[request.URL.RequestURI()])

	return &http.Response{StatusCode: s.status, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(strings.NewReader(body))}, nil
}

func TestReadAhead(t *testing.T) {
	selected := metav1.ListOptions{LabelSelector: "app in (a,b)", FieldSelector: "spec.nodeName=w1"}
	create := func(t *testing.T, client *kube.Client, opts metav1.CreateOptions) {
		t.Helper()

		_, err := client.CoreV1().Pods("shop").Create(t.Context(), &corev1.Pod{}, opts)
		require.NoError(t, err)
	}

	for name, c := range map[string]struct {
		between func(t *testing.T, client *kube.Client, server *slowServer)
		// answer is which of the server's answers the caller gets.
		answer string
	}{
		"an answer serves the request for its URI": {func(*testing.T, *kube.Client, *slowServer) {}, "1"},
		"a dry run leaves it": {
			func(t *testing.T, client *kube.Client, _ *slowServer) {
				create(t, client, metav1.CreateOptions{DryRun: []string{"All"}})
			}, "1",
		},
		"a write drops it": {func(t *testing.T, client *kube.Client, _ *slowServer) { create(t, client, metav1.CreateOptions{}) }, "2"},
		"so does Forget":   {func(_ *testing.T, client *kube.Client, _ *slowServer) { client.Forget(); time.Sleep(time.Millisecond) }, "2"},
		"and so does time": {func(*testing.T, *kube.Client, *slowServer) { time.Sleep(4 * time.Second) }, "2"},
		"a failure is not passed on": {
			func(_ *testing.T, _ *kube.Client, server *slowServer) {
				server.answerWith(http.StatusServiceUnavailable)
				time.Sleep(1500 * time.Millisecond)
				server.answerWith(http.StatusOK)
			}, "2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server := &slowServer{asked: map[string]int{}, status: http.StatusOK}

				client, err := kube.ForConfig(&rest.Config{Host: "http://127.0.0.1/k8s/prod", WrapTransport: func(http.RoundTripper) http.RoundTripper { return server }})
				require.NoError(t, err)

				client.ReadAhead(t.Context(), kube.PageURI("/api/v1/pods", selected))
				c.between(t, client, server)

				_, answer, err := kube.List(t.Context(), client.CoreV1().Pods("").List, selected, func(*corev1.Pod) bool { return true })
				require.NoError(t, err)
				assert.Equal(t, c.answer, answer)
			})
		})
	}
}

func (s *slowServer) answerWith(status int) {
	s.mu.Lock()
	defer s.mu.Unlock()

	s.status = status
}
