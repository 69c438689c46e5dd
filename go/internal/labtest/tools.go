package labtest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Run runs a program, with TALOSCONFIG and KUBECONFIG naming the lab, and returns its output however it ends.
func (l *Lab) Run(t testing.TB, name string, args ...string) Output {
	t.Helper()
	env := []string{"TALOSCONFIG=" + l.Talosconfig, "KUBECONFIG=" + l.Kubeconfig, "KUBECACHEDIR=" + l.files.Path("kubectl-cache")}
	return StartProcess(t, env, name, args...).Wait(t)
}

// Talosctl runs the real talosctl, which must succeed, and returns its standard output.
func (l *Lab) Talosctl(t testing.TB, args ...string) string {
	t.Helper()
	return l.mustRun(t, "talosctl", args)
}

// Kubectl runs the real kubectl, which must succeed, and returns its standard output.
func (l *Lab) Kubectl(t testing.TB, args ...string) string {
	t.Helper()
	return l.mustRun(t, "kubectl", args)
}

func (l *Lab) mustRun(t testing.TB, name string, args []string) string {
	t.Helper()
	out := l.Run(t, name, args...)
	require.Zero(t, out.Code, "%s %v\n%s", name, args, out)
	return out.Stdout
}

// Apply applies manifests on the server side, in order, and makes each new namespace ready for pods.
func (l *Lab) Apply(t testing.TB, manifests string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "manifests.yaml")
	require.NoError(t, os.WriteFile(path, []byte(manifests), 0o600))
	l.mustCommand(t, "apply", path)
}

// RESTConfig reaches the API server as an administrator, by an address that no node's fault takes away.
func (l *Lab) RESTConfig(t testing.TB) *rest.Config {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", l.files.Path("kubernetes", "direct.kubeconfig"))
	require.NoError(t, err)
	config.QPS, config.UserAgent = -1, "labtest"
	return config
}

// Kube returns a client made from RESTConfig.
func (l *Lab) Kube(t testing.TB) *kubernetes.Clientset {
	t.Helper()
	client, err := kubernetes.NewForConfig(l.RESTConfig(t))
	require.NoError(t, err)
	return client
}
