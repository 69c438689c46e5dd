package lab_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

const blankMachines = `
format: 1
blank: true
controlPlanes: 2
workers: 1
talos: v1.11.5
rebootTime: 200ms
nodes:
  w1:
    disks: [{name: sda, transport: usb, size: 16GB}, {name: sdb, size: 2TB, data: xfs, partitioned: true}]
`

const networkPlugin = `
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: plugin, namespace: kube-system}
spec:
  selector: {matchLabels: {app: plugin}}
  template:
    metadata: {labels: {app: plugin}}
    spec:
      hostNetwork: true
      tolerations: [{operator: Exists}]
      containers: [{name: agent, image: example.com/plugin}]
      volumes: [{name: config, hostPath: {path: /etc/cni/net.d}}]
`

func TestTalosctlMakesAClusterOfBlankMachines(t *testing.T) {
	t.Parallel()
	lab := labtest.Start(t, labtest.Options{Scenario: blankMachines})
	require.NoFileExists(t, lab.Talosconfig)
	configs := lab.NewConfigs(t, labtest.ConfigOptions{Talos: "v1.11.6", Kubernetes: "1.33.1", Patches: []string{"cluster: {network: {cni: {name: none}}}"}})
	lab.Talosconfig, lab.Kubeconfig = configs.Talosconfig, filepath.Join(t.TempDir(), "kubeconfig")
	apply := func(name, file string) labtest.Output {
		return lab.Run(t, "talosctl", "apply-config", "--insecure", "-n", lab.Node(t, name), "-f", file)
	}
	install := func(name, file string) labtest.Entry {
		mark := lab.Mark(t)
		require.Zero(t, apply(name, file).Code)
		lab.WaitJournalSince(t, mark, labtest.Is(journal.Boot, name))
		return lab.WaitJournalSince(t, mark, labtest.Is(journal.Install, name))
	}
	ask := func(name string, args ...string) labtest.Output {
		return lab.Run(t, "talosctl", append([]string{"-e", lab.Node(t, name), "-n", lab.Node(t, name)}, args...)...)
	}
	readiness := func() string {
		return lab.Run(t, "kubectl", "get", "nodes", "-o", `jsonpath={.items[*].status.conditions[?(@.type=="Ready")].status}`).Stdout
	}

	assert.Contains(t, ask("w1", "get", "disks", "--insecure").Stdout, "usb")
	assert.Contains(t, ask("w1", "get", "discoveredvolumes", "--insecure").Stdout, "sdb1")
	assert.Contains(t, ask("w1", "get", "links", "--insecure").Stdout, "52:54:00")
	assert.Contains(t, apply("w1", configs.Write(t, "worker", "machine: {install: {diskSelector: {type: nvme}}}")).Stderr, "no disks matched")
	installed := install("w1", configs.Write(t, "worker", `machine: {install: {diskSelector: {size: "> 1TB"}}}`))
	assert.Equal(t, map[string]string{"disk": "/dev/sdb", "overwrote": "xfs"}, installed.Details)
	assert.Contains(t, ask("w1", "version").Stderr, "connection refused", "no trustd has given the worker a certificate")

	controlPlane := configs.Write(t, "controlplane")
	lab.Fault(t, "cp2", "slow-etcd", "1h")
	install("cp1", controlPlane)
	install("cp2", controlPlane)
	assert.Contains(t, ask("w1", "version").Stdout, "v1.11.6")
	require.Zero(t, ask("cp1", "bootstrap").Code)
	require.Zero(t, ask("cp1", "kubeconfig", lab.Kubeconfig).Code)
	labtest.Eventually(t, "Nodes without a network", func() bool { return readiness() == "False False False" })
	lab.Apply(t, networkPlugin)
	labtest.Eventually(t, "Nodes with a network", func() bool { return readiness() == "True True True" })

	require.Zero(t, ask("cp2", "bootstrap").Code, "Talos looks only at the node's own disk")
	audit := lab.Run(t, labtest.LabBinary(), "audit", "--dir", lab.Dir).Stdout
	assert.Contains(t, audit, "install-disk: install on w1")
	assert.Contains(t, audit, "split-brain: bootstrap on cp2")

	lab.Add(t, "clone", "--with", "{diskImage: true}")
	require.Zero(t, apply("clone", configs.Write(t, "worker")).Code)
	lab.WaitJournal(t, labtest.Is(journal.Ready, "clone"))
	assert.Contains(t, ask("clone", "version", "--short").Stdout, "v1.11.5", "Talos skips the install")

	lab.Add(t, "cp3")
	install("cp3", lab.NewConfigs(t, labtest.ConfigOptions{Talos: "v1.11.6", Kubernetes: "1.33.1"}).Write(t, "controlplane"))
	assert.Contains(t, ask("cp3", "version").Stderr, "unknown authority")
	assert.NotContains(t, ask("cp1", "get", "members").Stdout, "cp3")
	assert.NotContains(t, lab.Kubectl(t, "get", "nodes"), "cp3")

	lab.Wipe(t, "w1")
	assert.Contains(t, ask("w1", "get", "machinestatus", "--insecure").Stdout, "maintenance")
	lab.Destroy(t, "clone")
	listed, err := os.ReadFile(filepath.Join(lab.Dir, "nodes.json"))
	require.NoError(t, err)
	assert.Equal(t, 4, strings.Count(string(listed), `"name"`))
}
