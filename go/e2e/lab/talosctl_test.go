package lab_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestTheRealTalosctl(t *testing.T) {
	lab := fleet.Get(t)
	cp1, w1, w3 := lab.Node(t, "cp1"), lab.Node(t, "w1"), lab.Node(t, "w3")

	t.Run("reads versions from several nodes at once", func(t *testing.T) {
		out := lab.Talosctl(t, "version", "-n", cp1+","+w1)
		assert.Regexp(t, cp1+`\s+Tag:\s+v1.12.6`, out)
		assert.Regexp(t, w1+`\s+Tag:\s+v1.8.3`, out)
	})
	t.Run("gets resources by their short names", func(t *testing.T) {
		assert.Regexp(t, `(?s)iscsi-tools.*schematic\s+[0-9a-f]{64}`, lab.Talosctl(t, "get", "extensions", "-n", w1))
		assert.Regexp(t, `running\s+true`, lab.Talosctl(t, "get", "machinestatus", "-n", w1))
		assert.Equal(t, 6, strings.Count(lab.Talosctl(t, "get", "members", "-n", w1), "Talos (v1."))
		assert.Contains(t, lab.Talosctl(t, "get", "securitystate", "-o", "yaml", "-n", lab.Node(t, "w2")), "secureBoot: true")
	})
	t.Run("lists etcd's members and status", func(t *testing.T) {
		assert.Equal(t, 3, strings.Count(lab.Talosctl(t, "etcd", "members", "-n", cp1), ":2380"))
		assert.Regexp(t, cp1+`\s+[0-9a-f]{16}\s+[\d.]+ [kM]B`, lab.Talosctl(t, "etcd", "status", "-n", cp1))
	})
	t.Run("fetches a kubeconfig that works", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "kubeconfig")
		lab.Talosctl(t, "kubeconfig", path, "-n", cp1)
		assert.Equal(t, "node/w3\n", lab.Kubectl(t, "--kubeconfig", path, "get", "nodes", "-l", "disk=slow,topology.kubernetes.io/zone=b", "-o", "name"))
	})
	t.Run("upgrades a node and waits for it", func(t *testing.T) {
		mark := lab.Mark(t)
		lab.Talosctl(t, "upgrade", "--wait", "--timeout", labtest.Patience.String(), "-n", w3, "--image", installer("v1.12.7").GetImage())
		assert.Equal(t, "Talos (v1.12.7)", lab.Kubectl(t, "get", "node", "w3", "-o", "jsonpath={.status.nodeInfo.osImage}"))
		assert.Equal(t, []string{"upgrade w3", "talos-cordon w3", "install w3", "boot w3", "talos-uncordon w3"},
			lab.Journal(t).Since(mark).Of(journal.Upgrade, journal.TalosCordon, journal.Install, journal.Boot, journal.TalosUncordon).Lines())
		rollback(t, lab, "w3")
		lab.WaitReady(t)
	})
	t.Run("rehearses a Kubernetes upgrade", func(t *testing.T) {
		out := lab.Run(t, "talosctl", "upgrade-k8s", "--dry-run", "--to", "1.31.1", "-n", cp1)
		assert.Zero(t, out.Code, out)
		assert.Contains(t, out.String(), "update kube-apiserver: v1.30.0 -> 1.31.1")
		assert.Contains(t, out.String(), "update kubelet: 1.30.0 -> 1.31.1")
		assert.Contains(t, out.String(), "DaemonSet/kube-system/kube-proxy")
	})
}
