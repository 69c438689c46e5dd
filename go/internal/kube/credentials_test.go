package kube_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"daytwo.talos/internal/finding"
	"daytwo.talos/internal/kube"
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
