package kube_test

import (
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
)

func TestAFallbackServesOnlyIfItsCertificateHasTheConfiguredName(t *testing.T) {
	fallback := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("{}")) }))
	defer fallback.Close()

	closed, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, closed.Close())

	reach := func(serverName string, timeout time.Duration) error {
		client, err := kube.ForConfig(&rest.Config{Host: "https://" + closed.Addr().String(), TLSClientConfig: rest.TLSClientConfig{
			ServerName: serverName, CAData: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: fallback.Certificate().Raw}),
		}})
		require.NoError(t, err)

		client.AddFallbacks(fallback.Listener.Addr().String())

		return client.Reach(t.Context(), timeout)
	}

	require.NoError(t, reach("", time.Minute))
	assert.Equal(t, finding.Unreachable, finding.Reason(reach("another.test", time.Second)), "the configured server is waited for, and the credentials are not blamed")
}
