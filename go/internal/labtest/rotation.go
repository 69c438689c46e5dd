package labtest

import (
	"path/filepath"
	"strings"
	"testing"

	clientconfig "github.com/siderolabs/talos/pkg/machinery/client/config"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"daytwo.talos/internal/lab/layout"
)

// DirectKubeconfig reaches the API server behind the nodes, and outlasts any rotation.
func (l *Lab) DirectKubeconfig() string { return l.files.Path("kubernetes", "direct.kubeconfig") }

// RequireRotated judges the end of a rotation of both CAs with the real clients. Old has the credentials from before.
func (l *Lab) RequireRotated(t testing.TB, dir, oldTalosconfig, oldKubeconfig string) {
	t.Helper()

	talosconfig, kubeconfig := filepath.Join(dir, "access", "talosconfig"), filepath.Join(dir, "access", "kubeconfig")
	fresh, stale := contextOf(t, talosconfig), contextOf(t, oldTalosconfig)

	// Someone with a leaked key can learn the new CA's certificate, which is no secret.
	leaked := filepath.Join(t.TempDir(), "talosconfig")
	stale.CA = fresh.CA
	require.NoError(t, (&clientconfig.Config{Context: "old", Contexts: map[string]*clientconfig.Context{"old": stale}}).Save(leaked))

	for _, node := range l.Nodes(t) {
		version := func(talosconfig string) Output {
			return l.Run(t, "talosctl", "--talosconfig", talosconfig, "-e", node.IP, "-n", node.IP, "version", "--short")
		}

		require.Zero(t, version(talosconfig).Code, node.Name)
		require.Contains(t, version(oldTalosconfig).String(), "unknown authority", node.Name)
		require.NotZero(t, version(leaked).Code, node.Name)

		config := l.Talosctl(t, "--talosconfig", talosconfig, "-n", node.IP, "get", "machineconfig", "v1alpha1", "-o", "jsonpath={.spec}")
		require.Contains(t, config, fresh.CA, node.Name)
		// A worker of Talos 1.14 has its only Kubernetes CA in such a list.
		require.Equal(t, strings.Contains(config, "KubeAPIServerCAConfig") && node.Role == layout.Worker, strings.Contains(config, "acceptedCAs"), node.Name)
		require.LessOrEqual(t, strings.Count(config, "BEGIN CERTIFICATE"), map[bool]int{true: 1, false: 2}[node.Role == layout.Worker], node.Name)
	}

	require.NotContains(t, l.Kubectl(t, "--kubeconfig", kubeconfig, "get", "nodes"), "NotReady")
	require.Contains(t, l.Run(t, "kubectl", "--kubeconfig", oldKubeconfig, "get", "nodes").String(), "unknown authority")

	config, err := clientcmd.BuildConfigFromFlags("", oldKubeconfig)
	require.NoError(t, err)

	config.Insecure, config.CAData = true, nil
	_, err = kubernetes.NewForConfigOrDie(config).CoreV1().Nodes().List(t.Context(), metav1.ListOptions{})
	require.True(t, apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err), "the old client certificate: %v", err)

	for _, prefix := range []string{"next.", "previous."} {
		require.NoFileExists(t, filepath.Join(dir, prefix+"secrets.yaml"))
	}
}

func contextOf(t testing.TB, talosconfig string) *clientconfig.Context {
	t.Helper()

	config, err := clientconfig.Open(talosconfig)
	require.NoError(t, err)

	return config.Contexts[config.Context]
}
