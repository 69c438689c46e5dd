package folder_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

const severalDisks = `
format: 1
blank: true
controlPlanes: 1
workers: 0
talos: v1.12.6
defaults:
  disks:
    - {name: sda, transport: usb, size: 16GB}
    - {name: sdb, data: xfs, partitioned: true, serial: DATA1}
    - {name: sdc, serial: FREE1}
    - {name: sdd, serial: FREE2}
`

func TestNoDiskIsOverwrittenOnAGuess(t *testing.T) {
	s := describeBlank(t, labtest.Start(t, labtest.Options{Scenario: severalDisks}), "v1.12.6")
	original := s.read(t, "cluster.yaml")

	info := labtest.Module(t, "talos_machine_info", args{"nodes": s.Node(t, "cp1")}).OK(t)
	assert.Equal(t, "v1.12.6", info.Get("machines.0.version"))
	assert.Len(t, info.Get("machines.0.disks"), 4)
	assert.Equal(t, []any{"xfs"}, info.Get("machines.0.disks.1.contents"))
	assert.Equal(t, "eth0", info.Get("machines.0.links.0.name"))

	for disk, cause := range map[string]string{
		"/dev/nvme0n1": "matches none", "{serial: OTHER}": "matches none", "{serial: 'FREE*'}": "matches 2 of its disks",
		"/dev/sda": "removable", "{serial: DATA1}": "has data",
	} {
		s.write(t, "cluster.yaml", original)
		s.edit(t, "disk: /dev/sda", "disk: "+disk)

		found := labtest.Module(t, "talos_cluster_plan", args{"cluster_dir": s.dir}).Fails(t, "install_disk_unsafe").Finding(t, "install_disk_unsafe")
		assert.Contains(t, found.Message, cause, disk)
		assert.Contains(t, found.Message, "FREE2", "the table of disks")
	}

	s.run(t, "converge", nil).Fails(t, "install_disk_unsafe")
	assert.Empty(t, s.Changes(t).Lines())
	assert.NoFileExists(t, filepath.Join(s.dir, "secrets.yaml"))

	s.write(t, "cluster.yaml", original)
	s.edit(t, "disk: /dev/sda", "disk: {serial: FREE2}")
	s.run(t, "converge", nil).OK(t)
	assert.Equal(t, "/dev/sdd", s.Journal(t).Of(journal.Install)[0].Details["disk"])
	s.RequireCleanAudit(t)
}

func TestOneBootstrapEver(t *testing.T) {
	s := adopted(t, labtest.Options{ControlPlanes: 3, Workers: 1, Talos: "v1.12.6"})
	quick := args{"cluster_dir": s.dir, "connect_timeout": "1s"}

	unsafeOn := func(node, cause string) {
		t.Helper()

		mark := s.Mark(t)
		found := labtest.Module(t, "talos_cluster_plan", quick).Fails(t, "bootstrap_unsafe").Finding(t, "bootstrap_unsafe")
		assert.Equal(t, node, found.Node)
		assert.Contains(t, found.Message, cause)

		labtest.Module(t, "talos_bootstrap", quick).Fails(t, "bootstrap_unsafe")
		s.run(t, "converge", args{"converge_connect_timeout": "1s"}).Fails(t, "bootstrap_unsafe")
		assert.Empty(t, s.written(t, mark).Lines())
	}

	assert.False(t, labtest.Module(t, "talos_bootstrap", quick).OK(t).Changed, "the cluster exists")

	s.Wipe(t, "cp1")
	s.Wipe(t, "cp2")
	labtest.Eventually(t, "the loss of quorum", func() bool { return labtest.Module(t, "talos_bootstrap", labtest.Check(quick)).Failed })
	unsafeOn("cp3", "etcd data")

	s.Fault(t, "cp3", "power-off")
	unsafeOn("cp3", "does not answer")

	s.Wipe(t, "cp3")
	unsafeOn("w1", "has been part of a cluster")

	require.NoError(t, os.Remove(filepath.Join(s.dir, "secrets.yaml")))
	s.plan(t, nil).Fails(t, "bootstrap_unsafe")
}

func TestAMachineOfAnotherClusterIsNeverWrittenTo(t *testing.T) {
	s, other := adopted(t, labtest.Options{Talos: "v1.12.6"}), labtest.Start(t, labtest.Options{ControlPlanes: 1, Workers: 1, Talos: "v1.12.6"})
	original := s.read(t, "cluster.yaml")

	s.addNode(t, "w1", other.Node(t, "w1"), "")
	s.run(t, "converge", args{"talos_accept": []string{"machine_foreign"}}).Fails(t, "machine_foreign")
	assert.Empty(t, other.Changes(t).Lines())

	s.write(t, "cluster.yaml", original)
	s.addNode(t, "w1", s.Add(t, "w1"), "")
	s.Fault(t, "w1", "power-off")
	s.plan(t, nil).Fails(t, "machine_silent")
}

func TestBootstrapByTheModule(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{Talos: "v1.12.6", Blank: true})
	configs := lab.NewConfigs(t, labtest.ConfigOptions{Talos: "v1.12.6", Kubernetes: "v1.34.3"})
	access := args{"talosconfig": configs.Talosconfig}

	labtest.Module(t, "talos_bootstrap", access).Fails(t, "bootstrap_unsafe")
	labtest.Module(t, "talos_config", args{"talosconfig": configs.Talosconfig, "nodes": lab.Node(t, "cp1"), "maintenance": true, "src": configs.Write(t, "controlplane")}).OK(t)

	assert.True(t, labtest.Module(t, "talos_bootstrap", labtest.Check(access)).OK(t).Changed)
	assert.Empty(t, lab.Journal(t).Of(journal.Bootstrap))

	lab.Fault(t, "cp1", "drop-reply", "Bootstrap")
	assert.True(t, labtest.Module(t, "talos_bootstrap", access).OK(t).Changed)
	assert.False(t, labtest.Module(t, "talos_bootstrap", access).OK(t).Changed)
	assert.Len(t, lab.Journal(t).Of(journal.Bootstrap), 1)
}
