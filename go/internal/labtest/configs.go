package labtest

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/layout"
)

// ConfigOptions describe a cluster for blank machines.
type ConfigOptions struct {
	// Talos is the version that is installed. Its minor gives the configs their form.
	Talos      string
	Kubernetes string
	// Patches apply to every node.
	Patches []string
}

// Configs makes machine configs with the real talosctl, all from one set of new secrets.
type Configs struct {
	// Secrets is the bundle's file. Talosconfig has the lab's control plane machines as its endpoints.
	Secrets, Talosconfig string

	args []string
}

// NewConfigs makes the secrets of a cluster whose endpoint is cp1.
func (l *Lab) NewConfigs(t testing.TB, opts ConfigOptions) *Configs {
	t.Helper()
	dir := t.TempDir()
	c := &Configs{Secrets: filepath.Join(dir, "secrets.yaml"), Talosconfig: filepath.Join(dir, "talosconfig")}
	// That version's service account key is ECDSA. An RSA one takes seconds to find.
	l.Talosctl(t, "gen", "secrets", "--talos-version", "v1.6", "-o", c.Secrets)
	c.args = []string{
		"gen", "config", "lab", "https://" + l.Node(t, "cp1") + ":6443", "--with-secrets", c.Secrets, "--force", "--with-docs=false", "--with-examples=false",
		"--talos-version", opts.Talos, "--kubernetes-version", opts.Kubernetes, "--install-image", "ghcr.io/siderolabs/installer:" + opts.Talos,
	}
	for _, patch := range opts.Patches {
		c.args = append(c.args, "--config-patch", patch)
	}
	l.Talosctl(t, append(c.args, "-t", "talosconfig", "-o", c.Talosconfig)...)
	endpoints := []string{"--talosconfig", c.Talosconfig, "config", "endpoint"}
	for _, node := range l.Nodes(t) {
		if node.Role == layout.ControlPlane {
			endpoints = append(endpoints, node.IP)
		}
	}
	l.Talosctl(t, endpoints...)
	return c
}

// Write makes a config for a role, controlplane or worker, with further patches, and returns its file.
func (c *Configs) Write(t testing.TB, role string, patches ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), role+".yaml")
	args := append([]string{}, c.args...)
	for _, patch := range patches {
		args = append(args, "--config-patch", patch)
	}
	out := StartProcess(t, nil, "talosctl", append(args, "-t", role, "-o", path)...).Wait(t)
	require.Zero(t, out.Code, out.String())
	return path
}

// Describe is a cluster.yaml for the lab's machines, with cp1 as the endpoint and the lab's own Image Factory.
func (l *Lab) Describe(t testing.TB, talos string) string {
	t.Helper()
	text := fmt.Sprintf("format: 1\nname: lab\nendpoint: https://%s:6443\ntalos: %s\nkubernetes: v1.32.0\nfactory: %s\ndefaults: {disk: /dev/sda}\nnodes:\n",
		l.Node(t, "cp1"), talos, l.Factory(t))
	for _, node := range l.Nodes(t) {
		text += fmt.Sprintf("  %s: {address: %s, role: %s}\n", node.Name, node.IP, node.Role)
	}
	return text
}
