package kube_test

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
)

func kubeconfigWith(t *testing.T, proxy string, user api.AuthInfo) kube.Options {
	t.Helper()

	content, err := clientcmd.Write(api.Config{
		CurrentContext: "lab",
		Contexts:       map[string]*api.Context{"lab": {Cluster: "lab", AuthInfo: "lab"}},
		Clusters:       map[string]*api.Cluster{"lab": {Server: "https://127.0.0.1:1", ProxyURL: proxy}},
		AuthInfos:      map[string]*api.AuthInfo{"lab": &user},
	})
	require.NoError(t, err)

	return kube.Options{Content: string(content)}
}

func TestAWrongProxyIsNamedWithoutItsPassword(t *testing.T) {
	for _, proxy := range []string{"ftp://ops:hunter2@127.0.0.1:1", "http://ops:hunter2%@127.0.0.1:1"} {
		_, err := kube.Connect(kubeconfigWith(t, proxy, api.AuthInfo{}))

		require.ErrorContains(t, err, "proxy")
		assert.NotContains(t, err.Error(), "hunter2")
		assert.Equal(t, finding.Credentials, finding.Reason(err))
	}
}

func TestAFailedExecPluginSaysHowToSeeItsCause(t *testing.T) {
	client, err := kube.Connect(kubeconfigWith(t, "", api.AuthInfo{Exec: &api.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: api.NeverExecInteractiveMode,
		Command: "sh", Args: []string{"-c", "exit 3"},
	}}))
	require.NoError(t, err)

	err = client.Reach(t.Context(), time.Minute)

	require.ErrorContains(t, err, "sh failed with exit code 3")
	assert.Contains(t, err.Error(), "kubectl version")
	assert.Equal(t, finding.Credentials, finding.Reason(err))
}

func TestAnExecPluginThatHangsIsGivenUpOn(t *testing.T) {
	// The plugin runs for as long as the test's folder exists.
	waiting := filepath.Join(t.TempDir(), "waiting")
	require.NoError(t, os.WriteFile(waiting, nil, 0o600))

	client, err := kube.Connect(kubeconfigWith(t, "", api.AuthInfo{Exec: &api.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: api.NeverExecInteractiveMode,
		Command: "sh", Args: []string{"-c", `while [ -e "$0" ]; do sleep 0.1; done`, waiting},
	}}))
	require.NoError(t, err)

	err = client.Reach(t.Context(), 200*time.Millisecond)

	require.ErrorContains(t, err, "login program sh has not finished")
	assert.Equal(t, finding.Unreachable, finding.Reason(err))
}

func TestAnExecPluginsTokenReachesTheServer(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer issued" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()

	opts := kubeconfigWith(t, "", api.AuthInfo{Exec: &api.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: api.NeverExecInteractiveMode, Command: "echo",
		Args: []string{`{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "issued"}}`},
	}})
	opts.Overrides.ClusterInfo = api.Cluster{
		Server: server.URL, CertificateAuthorityData: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
	}

	client, err := kube.Connect(opts)
	require.NoError(t, err)
	assert.NoError(t, client.Reach(t.Context(), time.Minute))
}
