package power_test

import (
	"encoding/hex"
	"encoding/json"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

type args = labtest.Args

// The budget of the database never lets a pod go.
const scenario = `
format: 1
talos: v1.12.6
rebootTime: 500ms
manifests: |
  apiVersion: v1
  kind: Pod
  metadata: {name: osd, labels: {app: rook-ceph-osd}}
  spec: {nodeName: w1, containers: [{name: osd, image: ceph}]}
  ---
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: never}
  spec: {maxUnavailable: 0, selector: {matchLabels: {app: rook-ceph-osd}}}
`

const hook = `
- name: Press the buttons
  ansible.builtin.command: "{{ lab_binary }} fault {{ names[item.address] }} power-on --dir {{ lab_dir }}"
  loop: "{{ start_cluster_machines }}"
`

func cordoned(t *testing.T, lab *labtest.Lab) string {
	t.Helper()

	return lab.Kubectl(t, "get", "nodes", "--field-selector", "spec.unschedulable=true", "-o", "jsonpath={.items[*].metadata.name}")
}

func nodesOf(entries labtest.Entries) (nodes []string) {
	for _, entry := range entries {
		nodes = append(nodes, entry.Node)
	}

	return nodes
}

// wakeOnLAN switches on the machine whose address a packet has, as its network card would.
func wakeOnLAN(t *testing.T, lab *labtest.Lab, record string) string {
	t.Helper()

	var listed struct {
		Nodes []struct {
			Name string
			MACs []string
		}
	}

	text, err := os.ReadFile(record)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &listed))

	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })

	go func() {
		packet := make([]byte, 200)

		for size, _, err := conn.ReadFrom(packet); err == nil; size, _, err = conn.ReadFrom(packet) {
			for _, node := range listed.Nodes {
				if len(node.MACs) > 0 && hex.EncodeToString(packet[:size]) == "ffffffffffff"+strings.Repeat(strings.ReplaceAll(node.MACs[0], ":", ""), 16) {
					_ = exec.Command(labtest.LabBinary(), "fault", node.Name, "power-on", "--dir", lab.Dir).Run()
				}
			}
		}
	}()

	return conn.LocalAddr().String()
}

func TestOffAndOn(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{ControlPlanes: 3, Workers: 2, Scenario: scenario})
	records, snapshots, hookFile := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "hook.yml")
	require.NoError(t, os.WriteFile(hookFile, []byte(hook), 0o600))

	names := args{}
	for _, node := range lab.Nodes(t) {
		names[node.IP] = node.Name
	}

	vars := args{"names": names, "talos_record_dir": records, "talos_cluster_name": "lab", "shutdown_cluster_snapshot_dest": snapshots, "lab_binary": labtest.LabBinary(), "lab_dir": lab.Dir}
	with := func(more args) args {
		maps.Copy(more, vars)

		return more
	}

	lab.Kubectl(t, "create", "configmap", "kept", "--from-literal", "word=plum")
	lab.Kubectl(t, "cordon", "cp3")

	t.Run("some nodes", func(t *testing.T) {
		lab.Module(t, "talos_shutdown", nil).Fails(t, "invalid_argument")
		lab.Module(t, "talos_shutdown", args{"nodes": "cp1,cp2", "record_dir": records}).Fails(t, "invalid_argument")

		mark := lab.Mark(t)
		assert.True(t, lab.Module(t, "talos_shutdown", args{"nodes": "w2", "record_dir": records}).OK(t).Changed)
		assert.NotEmpty(t, lab.Journal(t).Since(mark).Of(journal.Cordon))
		assert.False(t, lab.Module(t, "talos_shutdown", args{"nodes": "w2", "record_dir": records}).OK(t).Changed)
		lab.Fault(t, "w2", "power-on")
		lab.Module(t, "talos_start", args{"nodes": "w2", "record_dir": records}).OK(t)
		assert.Equal(t, "cp3", cordoned(t, lab))
		lab.RequireCleanAuditSince(t, mark)
	})

	t.Run("five nodes, through a hook", func(t *testing.T) {
		mark := lab.Mark(t)
		assert.Positive(t, lab.Playbook(t, "daytwo.talos.shutdown_cluster", vars, "--check").OK(t).Recap.Changed)
		require.Empty(t, lab.Journal(t).Since(mark).Of(journal.Shutdown, journal.Cordon, journal.Write))

		lab.Playbook(t, "daytwo.talos.shutdown_cluster", vars).OK(t)

		off := lab.Journal(t).Since(mark)
		order := off.Of(journal.Shutdown, journal.Down).Lines()
		require.Len(t, order, 10)
		assert.Equal(t, []string{"shutdown w2", "down w2", "shutdown w1", "down w1"}, order[:4], "the storage node is the last worker")
		assert.Empty(t, off.Of(journal.Evict))

		saved, _ := filepath.Glob(filepath.Join(snapshots, "*.snapshot"))
		assert.Len(t, saved, 1)
		assert.False(t, lab.Module(t, "talos_shutdown", args{"whole_cluster": true, "record_dir": records, "connect_timeout": "1s"}).OK(t).Changed, "a rerun")

		// This controller has no record, and finds the nodes through the endpoints and the cluster.
		mark = lab.Mark(t)
		lab.Playbook(t, "daytwo.talos.start_cluster", with(args{"start_cluster_power_on": hookFile, "start_cluster_record_dir": t.TempDir()})).OK(t)

		on := lab.Journal(t).Since(mark)
		assert.Equal(t, []string{"w1", "w2"}, nodesOf(on.Of(journal.Boot))[3:])
		assert.Empty(t, on.Of(journal.Bootstrap))
		assert.Greater(t, on.Of(journal.Uncordon)[0].Seq, on.Of(journal.Ready)[4].Seq, "no cordon is lifted before all are back")
		assert.Equal(t, "cp3", cordoned(t, lab), "a person's cordon is kept")
		assert.Equal(t, "plum", lab.Kubectl(t, "get", "configmap", "kept", "-o", "jsonpath={.data.word}"))
		assert.NotContains(t, lab.Kubectl(t, "get", "configmaps", "-n", "kube-system"), "daytwo")
	})

	t.Run("a deadline, a dead node and a held lock", func(t *testing.T) {
		lab.Fault(t, "w2", "talos-silent")
		lab.Fault(t, "w2", "power-off")
		lab.Module(t, "talos_shutdown", args{"whole_cluster": true, "record_dir": records}).Fails(t, "unreachable")
		token := lab.Module(t, "k8s_maintenance_lock", args{"lock_duration": "1h"}).OK(t).Get("lock_token")

		operator := args{"shutdown_cluster_deadline": "60s", "talosconfig": lab.TalosconfigFor("operator")}
		mark, began := lab.Mark(t), time.Now()
		play := lab.Playbook(t, "daytwo.talos.shutdown_cluster", with(operator)).OK(t)
		assert.Contains(t, play.String(), "shutdown_step_skipped")

		down := lab.Journal(t).Since(mark).Of(journal.Down)
		require.ElementsMatch(t, []string{"w1", "cp1", "cp2", "cp3"}, nodesOf(down))
		assert.Less(t, down[3].Time.Sub(began), time.Minute)
		t.Logf("the last node was off after %s", down[3].Time.Sub(began))

		record, _ := filepath.Glob(filepath.Join(records, "*.json"))
		require.Len(t, record, 1)

		start := args{
			"talosconfig": lab.TalosconfigFor("operator"), "kubeconfig": lab.Kubeconfig, "record_dir": records,
			"wake_on_lan": wakeOnLAN(t, lab, record[0]), "lock_wait": "1s",
		}
		lab.Module(t, "talos_start", start).Fails(t, "locked")
		assert.Empty(t, lab.Journal(t).Since(mark).Of(journal.Uncordon), "the machines come on, but the cordons wait for the lock")

		lab.Module(t, "k8s_maintenance_lock", args{"state": "absent", "lock_token": token}).OK(t)

		started := lab.Module(t, "talos_start", start).OK(t)
		assert.Equal(t, []any{"w2"}, started.Get("exclude"))
		assert.Equal(t, "cp3", cordoned(t, lab))

		for _, node := range []string{"w1", "cp1", "cp2", "cp3"} {
			lab.Fault(t, node, "talos-refused")
		}

		// A cluster that was started since its record is not off for being out of reach.
		lab.Module(t, "talos_shutdown", args{"whole_cluster": true, "record_dir": records, "deadline": "60s"}).Fails(t, "unreachable")
	})
}

func TestANodeThatWasRemovedIsNotStarted(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "cluster.yaml"), []byte(`{format: 1, name: lab, endpoint: "https://127.0.0.1:6443", talos: v1.12.6, kubernetes: v1.34.3,
  defaults: {disk: /dev/sda}, nodes: {cp1: {address: 127.0.0.1, role: controlplane}, cp2: {address: 127.0.0.2, role: controlplane, state: absent}}}`), 0o600))
	labtest.Module(t, "talos_secrets", args{"cluster_dir": dir, "encryption": "plain"}).OK(t)

	listed := labtest.Module(t, "talos_start", args{"cluster_dir": dir, "record_dir": dir, "groups": "controlplane", "list_only": true}).OK(t)
	assert.Contains(t, listed.String(), "cp1")
	assert.NotContains(t, listed.String(), "cp2")
}
