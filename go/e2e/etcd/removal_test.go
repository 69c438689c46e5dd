package etcd_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

const stuckBudget = `
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: api, namespace: default}
spec: {minAvailable: 1, selector: {matchLabels: {app: api}}}
`

func (s *site) baselines(t *testing.T) string {
	t.Helper()

	return s.Kubectl(t, "get", "secrets", "-n", "kube-system", "--field-selector", "type=talos.daytwo.dev/config-baseline", "-o", "jsonpath={.items[*].metadata.name}")
}

const longhornKind = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: nodes.longhorn.io}
spec:
  group: longhorn.io
  scope: Namespaced
  names: {kind: Node, plural: nodes}
  versions: [{name: v1beta2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`

const longhornNode = `
apiVersion: longhorn.io/v1beta2
kind: Node
metadata: {name: %s, namespace: default}
status: {conditions: [{type: Ready, status: "%s"}]}
`

func removeByRole(t *testing.T, s *site) {
	t.Helper()

	s.Apply(t, longhornKind)
	labtest.Eventually(t, "the kind to be served", func() bool {
		return s.Run(t, "kubectl", "--kubeconfig", s.Kubeconfig, "get", "nodes.longhorn.io").Code == 0
	})
	s.Apply(t, fmt.Sprintf(longhornNode, "w1", "True")+"---"+fmt.Sprintf(longhornNode, "w6", "False"))

	folder := t.TempDir()
	hookLog, report, resultFile := filepath.Join(folder, "hooks"), filepath.Join(folder, "report"), filepath.Join(folder, "result")
	vars := with(drainHook("remove_node", hookLog), args{
		"remove_node_name": "w6,w9,w5", "remove_node_report": report, "remove_node_gates": []string{"longhorn"},
		"remove_node_snapshot_dest": folder, "result_file": resultFile,
	})

	s.Playbook(t, "playbooks/remove_node.yml", with(vars, args{"remove_node_window": closedWindow()})).OK(t)
	assert.Empty(t, s.did(t, journal.Cordon))
	assert.Equal(t, "paused", readJSON(t, report+".json").Get("outcome"))

	s.Playbook(t, "tests/integration/etcd/remove.yml", vars).OK(t)
	assert.Equal(t, []string{"cordon w6", "reset w6", "node-delete w6", "cordon w5", "reset w5", "node-delete w5"},
		s.did(t, journal.Snapshot, journal.Cordon, journal.Reset, journal.DeleteNode))
	assert.Equal(t, "w6 cordoned=true\nw5 cordoned=true\n", string(read(t, hookLog)))
	assert.Equal(t, "finished", readJSON(t, report+".json").Get("outcome"))
	assert.Contains(t, string(read(t, report+".json")), "kubectl -n default delete nodes.longhorn.io w6")

	var result struct {
		Nodes []struct{ Name, Status string }
	}

	readJSON(t, resultFile).Decode(t, &result)
	assert.Equal(t, "[{w9 unchanged} {w6 done} {w5 done}]", fmt.Sprint(result.Nodes))
}

func TestRemoval(t *testing.T) {
	s := start(t, 1, 6)

	s.step(t, "the role removes nodes in its window, with a hook and a report, though Longhorn keeps their objects", func(t *testing.T) { removeByRole(t, s) })

	s.step(t, "a live Node is ready, and is not deleted", func(t *testing.T) {
		deleting := s.StartModule(t, "k8s_node", args{"name": "w1", "state": "absent"})
		ready := s.Module(t, "k8s_node", args{"name": s.Node(t, "w1")}).OK(t)

		assert.Equal(t, []any{"w1", true, false}, []any{ready.Get("name"), ready.Get("ready"), ready.Changed})
		deleting.Wait(t).Fails(t, "node_alive")
		s.requireUntouched(t)
	})

	s.step(t, "a dead node's stale status is not ready, and its Node can be deleted", func(t *testing.T) {
		s.Fault(t, "w4", "power-off")
		assert.Contains(t, s.Module(t, "k8s_node", args{"name": "w4", "timeout": "6s"}).Fails(t, "timeout").Msg, "w4 did not become ready")

		s.shortenLease(t, "w4")
		s.cycle(t, "k8s_node", args{"name": "w4", "state": "absent"})
		assert.NotContains(t, s.nodeNames(t), "w4")
	})

	s.step(t, "a reset has no defaults, and spares the last control plane node and local data", func(t *testing.T) {
		assert.Regexp(t, `(?s)wipe is required.*reboot is required`, s.Module(t, "talos_reset", args{"node": "w3"}).Fails(t, "invalid_argument").Msg)
		assert.Contains(t, s.Module(t, "talos_reset", args{"node": "cp1", "wipe": "ephemeral", "reboot": true}).Codes(), "last_member")

		s.localVolume(t, "w3")

		refused := s.Module(t, "talos_reset", args{"nodes": "w2,w3", "wipe": "ephemeral", "reboot": true, "drain": false}).Fails(t, "volume_pinned")
		assert.Equal(t, "default/ledger", refused.Finding(t, "volume_pinned").Object)
		s.requireUntouched(t)
	})

	s.step(t, "a node that keeps its config comes back uncordoned", func(t *testing.T) {
		s.Module(t, "talos_reset", args{"node": "w3", "wipe": "ephemeral", "reboot": true}).OK(t)
		assert.Equal(t, []string{"cordon w3", "reset w3", "boot w3", "uncordon w3"}, s.did(t, journal.Cordon, journal.Reset, journal.Boot, journal.Uncordon))
	})

	s.step(t, "a node is reset to maintenance mode once, though the reply is lost", func(t *testing.T) {
		s.Module(t, "talos_config", args{"nodes": "w1,w3", "patches": []string{"machine: {nodeLabels: {rack: a}}"}, "safety_net": false}).OK(t)
		require.Equal(t, "daytwo-talos-config-w1 daytwo-talos-config-w3", s.baselines(t))

		s.Fault(t, "w3", "drop-reply", "Reset")
		s.cycle(t, "talos_reset", args{"node": "w3", "wipe": "state_and_ephemeral", "reboot": true})
		assert.Equal(t, []string{"reset w3"}, s.did(t, journal.Reset))
		assert.Contains(t, s.Talosctl(t, "get", "machinestatus", "--insecure", "-n", s.Node(t, "w3"), "-e", s.Node(t, "w3")), "maintenance")

		s.cycle(t, "talos_remove_node", args{"node": "w3"})
		assert.Equal(t, "daytwo-talos-config-w1", s.baselines(t), "a removed node's drift baseline goes with it")
	})

	s.step(t, "a Ready node whose drain cannot finish is left intact", func(t *testing.T) {
		s.deploy(t, "api", "w2")
		s.Apply(t, stuckBudget)
		s.Kubectl(t, "wait", "--for=jsonpath={.status.currentHealthy}=1", "--timeout=3m", "pdb/api")

		s.Module(t, "talos_remove_node", args{"node": "w2"}).Fails(t, "pdb_never_allows")
		s.requireUntouched(t)

		failed := s.Module(t, "talos_remove_node", args{"node": "w2", "accept": "pdb_never_allows", "delete_options": args{"wait_timeout": "2s"}}).Fails(t, "timeout")
		assert.Contains(t, failed.Msg, "left intact")
		assert.Empty(t, s.did(t, journal.Reset, journal.DeleteNode))
		assert.NotContains(t, s.Kubectl(t, "get", "node", "w2"), "SchedulingDisabled")
	})

	s.step(t, "a failed drain of a dead node is a warning", func(t *testing.T) {
		s.kill(t, "w2")

		result := s.Module(t, "talos_remove_node", args{"node": "w2", "delete_options": args{"wait_timeout": "1ms"}}).OK(t)
		assert.Equal(t, "warning", result.Finding(t, "pdb_never_allows").Severity)
		assert.Equal(t, "warning", result.Finding(t, "not_wiped").Severity)
		assert.Equal(t, "warning", result.Finding(t, "drain_failed").Severity)
		require.Equal(t, []string{"cp1", "w1"}, s.nodeNames(t))
	})
}
