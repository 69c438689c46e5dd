//go:build soak

package soak_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func threeAndOne(t *testing.T) *site {
	t.Helper()

	return startSite(t, "controlPlanes: 3", "workers: 1", "talos: v1.9.0", "addons: false", "scheduleOnControlPlanes: true")
}

// inTurn runs a subtest on a lab that the next needs sound.
func inTurn(t *testing.T, name string, test func(t *testing.T)) {
	t.Helper()

	if !t.Run(name, test) {
		t.FailNow()
	}
}

func TestRolesThatReboot(t *testing.T) {
	t.Parallel()

	s := threeAndOne(t)
	drained := []string{journal.Cordon, journal.Evict, journal.ForfeitLeadership, journal.Uncordon}

	inTurn(t, "rolling_upgrade", func(t *testing.T) {
		version := s.nextVersion()

		s.endure(t, ordeal{
			role: "rolling_upgrade", vars: args{"version": version}, boots: map[string]int{"cp1": 1, "cp2": 1, "cp3": 1, "w1": 1},
			steps: append(drained, journal.ImagePull, journal.Upgrade),
		})
		s.requireTalos(t, version, "cp1", "cp2", "cp3", "w1")
	})

	inTurn(t, "rolling_reboot", func(t *testing.T) {
		s.endure(t, ordeal{
			role: "rolling_reboot", boots: map[string]int{"cp1": 1, "cp2": 1, "cp3": 1, "w1": 1}, steps: append(drained, journal.Reboot),
		})
	})
}

func TestRolesThatConfigure(t *testing.T) {
	t.Parallel()

	s := threeAndOne(t)
	s.inject(t, fault.Fault{Node: "cp1", Kind: fault.TakeLeadership})

	const live, afterReboot = "machine: {certSANs: [soak.example]}", "machine: {env: {SOAK: after-reboot}}"

	s.endure(t, ordeal{
		role: "rolling_config", boots: map[string]int{"cp1": 1, "w1": 1},
		vars: args{
			"nodes": "cp1,cp2,w1", "patches": []string{live}, "node_patches": args{"cp1": []string{afterReboot}, "w1": []string{afterReboot}},
			"settle_time": 0, "canary_soak": 0, "try_timeout": "15s",
		},
		steps: []string{journal.ApplyConfig, journal.Cordon, journal.ForfeitLeadership, journal.Uncordon},
	})

	for node, rebooted := range map[string]bool{"cp1": true, "cp2": false, "w1": true} {
		config := s.config(t, node)
		assert.Equal(t, 1, strings.Count(config, "soak.example"), node)
		assert.Equal(t, rebooted, strings.Contains(config, "after-reboot"), node)
		assert.False(t, isTrial(last(s.entries, node, journal.ApplyConfig)), "%s is still on trial", node)
	}
}

func (s *site) requireKubernetes(t *testing.T, version string) {
	t.Helper()

	for _, node := range s.Nodes(t) {
		for component, running := range last(s.since(t, 0), node.Name, journal.Versions).Details {
			if component != "talos" {
				require.Equal(t, version, running, "%s on %s", component, node.Name)
			}
		}
	}
}

func TestRolesThatUpgradeKubernetes(t *testing.T) {
	t.Parallel()

	s := startSite(t, "controlPlanes: 1", "workers: 1", "talos: v1.9.0", "kubernetes: v1.31.0")

	s.endure(t, ordeal{
		role: "upgrade_kubernetes", vars: args{"version": "v1.32.1"}, also: []string{journal.Write + ":daemonsets/"},
		steps: []string{journal.ImagePull, journal.ApplyConfig, journal.Write},
	})
	s.requireKubernetes(t, "v1.32.1")
	assert.Contains(t, s.Kubectl(t, "get", "-n", "kube-system", "daemonset/kube-proxy", "-o", "jsonpath={..image}"), ":v1.32.1")
}

func TestRolesThatUpgradeBoth(t *testing.T) {
	t.Parallel()

	s := startSite(t, "controlPlanes: 1", "workers: 1", "talos: v1.9.6", "kubernetes: v1.32.0", "addons: false", "scheduleOnControlPlanes: true")

	s.endure(t, ordeal{
		role: "upgrade_cluster", vars: args{"talos_version": "v1.10.9", "kubernetes_version": "v1.33.1"}, boots: map[string]int{"cp1": 1, "w1": 1},
		steps: []string{journal.ImagePull, journal.Cordon, journal.Evict, journal.Upgrade, journal.Uncordon, journal.ApplyConfig},
	})
	s.requireTalos(t, "v1.10.9", "cp1", "w1")
	s.requireKubernetes(t, "v1.33.1")
}

// members are etcd's voters by name, as the real talosctl lists them.
func (s *site) members(t *testing.T) []string {
	t.Helper()

	var names []string

	for line := range strings.Lines(s.Talosctl(t, "etcd", "members", "-n", s.Node(t, "cp1"))) {
		if fields := strings.Fields(line); fields[0] != "NODE" {
			require.Equal(t, "false", fields[len(fields)-1], "a learner: %s", line)

			names = append(names, fields[2])
		}
	}

	return names
}

func (s *site) nodeNames(t *testing.T) []string {
	t.Helper()

	return strings.Fields(s.Kubectl(t, "get", "nodes", "-o", "jsonpath={.items[*].metadata.name}"))
}

// moveWorkloadTo puts a pod on the node, so that its drain has something to evict.
func (s *site) moveWorkloadTo(t *testing.T, node string) {
	t.Helper()
	s.Kubectl(t, "cordon", "-l", "kubernetes.io/hostname!="+node)
	s.Kubectl(t, "delete", "pod", s.Kubectl(t, "get", "pods", "-o", "jsonpath={.items[0].metadata.name}"))
	labtest.Eventually(t, "a pod on "+node, func() bool {
		return s.Kubectl(t, "get", "pods", "--field-selector", "status.phase=Running,spec.nodeName="+node, "-o", "name") != ""
	})
	s.Kubectl(t, "uncordon", "-l", "kubernetes.io/hostname!="+node)
	s.awaitSound(t)
}

func TestRolesThatReplaceAndRemove(t *testing.T) {
	t.Parallel()

	s := threeAndOne(t)
	takenOut := []string{journal.Cordon, journal.Evict, journal.Reset, journal.DeleteNode}

	replace := func(node string, vars args, steps ...string) func(t *testing.T) {
		return func(t *testing.T) {
			identity := func() string { return s.Kubectl(t, "get", "node", node, "-o", "jsonpath={.status.nodeInfo.machineID}") }
			old, reports := identity(), t.TempDir()

			s.moveWorkloadTo(t, node)
			s.endure(t, ordeal{
				role: "replace_node", boots: map[string]int{node: 1}, steps: append(steps, takenOut...),
				vars: merged(vars, args{
					"name": node, "tasks": labtest.Path("tests/integration/soak/recreate.yml"), "min_age": 0, "snapshot_dest": t.TempDir(), "report": reports + "/",
				}),
			})

			assert.NotEqual(t, old, identity())
			assert.ElementsMatch(t, controlPlanes, s.members(t))

			written, _ := filepath.Glob(filepath.Join(reports, "*.json"))
			assert.Len(t, written, 1)
		}
	}

	remove := func(node string, stay ...string) func(t *testing.T) {
		return func(t *testing.T) {
			s.moveWorkloadTo(t, node)
			s.endure(t, ordeal{role: "remove_node", vars: args{"name": node, "snapshot_dest": t.TempDir()}, steps: takenOut})
			assert.Equal(t, stay, s.nodeNames(t))
			assert.ElementsMatch(t, stay, s.members(t))
			assert.Equal(t, journal.Down, last(s.entries, node, journal.Boot, journal.Down).Action)
		}
	}

	inTurn(t, "replace_node on a worker", replace("w1", args{}, journal.Replace))

	s.inject(t, fault.Fault{Node: "cp2", Kind: fault.TakeLeadership})
	inTurn(t, "replace_node on the etcd leader, whose successor needs a config",
		replace("cp2", args{"config": s.MachineConfig("cp2")}, journal.ForfeitLeadership, journal.Replace, journal.ApplyConfig))

	inTurn(t, "remove_node on a worker", remove("w1", "cp1", "cp2", "cp3"))

	s.inject(t, fault.Fault{Node: "cp3", Kind: fault.TakeLeadership})
	inTurn(t, "remove_node on the etcd leader", remove("cp3", "cp1", "cp2"))
}

func TestRolesThatBackUpAndRecover(t *testing.T) {
	t.Parallel()

	s, backups := threeAndOne(t), t.TempDir()
	s.Kubectl(t, "create", "configmap", "before")

	var snapshot string

	inTurn(t, "etcd_backup", func(t *testing.T) {
		// It changes nothing in the cluster, so it is killed in the middle of the stream.
		s.endure(t, ordeal{role: "etcd_backup", vars: args{"dest": backups}, also: []string{journal.Snapshot}, steps: []string{journal.Snapshot}})

		files, err := os.ReadDir(backups)
		require.NoError(t, err)
		require.Len(t, files, 2, "one snapshot and its manifest, and no part of another: %v", files)

		snapshot = filepath.Join(backups, files[0].Name())
	})

	inTurn(t, "etcd_recover", func(t *testing.T) {
		s.Kubectl(t, "create", "configmap", "after")
		s.inject(t, fault.Fault{Node: "cp2", Kind: fault.EtcdDown})
		s.inject(t, fault.Fault{Node: "cp3", Kind: fault.EtcdDown})

		s.endure(t, ordeal{
			role: "etcd_recover", vars: args{"src": snapshot, "confirm": "lab", "accept": []string{"node_state_unknown:etcd"}},
			boots: map[string]int{"cp1": 1, "cp2": 1, "cp3": 1},
			steps: []string{journal.Reset, journal.UploadSnapshot, journal.Bootstrap},
		})

		assert.ElementsMatch(t, controlPlanes, s.members(t))
		assert.Equal(t, "configmap/before\n", s.Kubectl(t, "get", "configmaps", "before", "after", "--ignore-not-found", "-o", "name"))
	})
}
