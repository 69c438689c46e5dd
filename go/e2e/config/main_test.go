// Package config_test runs the machine config modules and rolling_config against the lab.
package config_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

// Each worker runs a Talos that keeps or judges configs in its own way.
var shared = labtest.Shared{Options: labtest.Options{Scenario: `
format: 1
controlPlanes: 1
workers: 3
talos: v1.12.6
kubernetes: v1.32.0
rebootTime: 500ms
addons: false
nodes:
  w1:
    talos: v1.8.4
    patches:
      - machine: {kubelet: {image: "ghcr.io/siderolabs/kubelet:v1.31.0"}}
  w3: {talos: v1.14.0}
`}}

func TestMain(m *testing.M) {
	defer shared.Down()

	m.Run()
}

type args = labtest.Args

// node is a lab node that gets its first config back when the test ends.
type node struct {
	*labtest.Lab

	t          *testing.T
	name, ip   string
	original   string
	startedAt  int
	bootsAtUse int
}

func use(t *testing.T, name string) *node {
	t.Helper()

	lab := shared.Get(t)
	n := &node{Lab: lab, t: t, name: name, ip: lab.Node(t, name), original: lab.MachineConfig(name), startedAt: lab.Mark(t), bootsAtUse: lab.Boots(t, name)}

	t.Cleanup(func() {
		for _, mode := range []string{"auto", "staged"} {
			n.config(args{
				"src": n.original, "mode": mode, "safety_net": false, "accept": []string{"config_drift", "staged_config_lost", "config_on_trial", "node_renamed"},
			}).OK(t)
		}
	})

	return n
}

func onEachVersion(t *testing.T, test func(t *testing.T, n *node)) {
	t.Helper()

	for talos, name := range map[string]string{"1.8": "w1", "1.12": "w2", "1.14": "w3"} {
		t.Run("on "+talos, func(t *testing.T) {
			t.Parallel()
			test(t, use(t, name))
		})
	}
}

func (n *node) start(given args) labtest.ModuleRun {
	all := args{"nodes": n.name, "settle_time": 0}
	maps.Copy(all, given)

	return n.StartModule(n.t, "talos_config", all)
}

func (n *node) config(given args) labtest.Result {
	return n.start(given).Wait(n.t)
}

// changes runs the module, which must succeed, and tells whether it changed anything.
func (n *node) changes(given args) bool {
	n.t.Helper()

	return n.config(given).OK(n.t).Changed
}

// active and next are the exact text of the node's configs.
func (n *node) active() string { return n.read(false) }
func (n *node) next() string   { return n.read(true) }

func (n *node) read(staged bool) string {
	n.t.Helper()

	dest := filepath.Join(n.t.TempDir(), "config.yaml")
	n.Module(n.t, "talos_config_info", args{"nodes": n.name, "dest": dest, "staged": staged}).OK(n.t)

	return readFile(n.t, dest)
}

func (n *node) talosctl(arguments ...string) string {
	n.t.Helper()

	return n.Talosctl(n.t, append(arguments, "--nodes", n.ip)...)
}

// applyByHand applies the original config with one more document, as a person with talosctl would.
func (n *node) applyByHand(flags ...string) {
	n.t.Helper()
	n.talosctl(append([]string{"apply-config", "--file", writeFile(n.t, readFile(n.t, n.original)+"\n---\n"+byHand)}, flags...)...)
}

const byHand = "apiVersion: v1alpha1\nkind: KmsgLogConfig\nname: by-hand\nurl: tcp://127.0.0.1:5140\n"

func (n *node) history() labtest.Entries {
	return n.Journal(n.t).Since(n.startedAt).On(n.name)
}

func (n *node) applies() int {
	return len(n.history().Of(journal.ApplyConfig))
}

func (n *node) reboots() int {
	return n.Boots(n.t, n.name) - n.bootsAtUse
}

func (n *node) cordoned() bool {
	return n.Kubectl(n.t, "get", "node", n.name, "-o", "jsonpath={.spec.unschedulable}") == "true"
}

func (n *node) forgetBaseline() {
	n.Kubectl(n.t, "delete", "secret", "-n", "kube-system", "daytwo-talos-config-"+n.name, "--ignore-not-found")
}

func san(name string) string { return fmt.Sprintf("machine: {certSANs: [%s]}", name) }

func readFile(t *testing.T, path string) string {
	t.Helper()

	data, err := os.ReadFile(path)
	require.NoError(t, err)

	return string(data)
}

func writeFile(t *testing.T, text string) string {
	t.Helper()

	path := filepath.Join(t.TempDir(), "file.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))

	return path
}

func requireOnce(t *testing.T, text string, parts ...string) {
	t.Helper()

	for _, part := range parts {
		require.Equal(t, 1, strings.Count(text, part), "copies of %s", part)
	}
}

func asJSON(t *testing.T, value any) string {
	t.Helper()

	data, err := json.Marshal(value)
	require.NoError(t, err)

	return string(data)
}

// byUs matches every change to the cluster, and our own bookkeeping too.
func byUs(entry labtest.Entry) bool {
	return entry.Change || strings.HasPrefix(entry.Client, "daytwo-talos")
}
