package upgrade_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

var five = []string{"cp1", "cp2", "cp3", "w1", "w2"}

func startFive(t *testing.T) *site {
	t.Helper()

	s := start(t, labtest.Options{Scenario: `{format: 1, controlPlanes: 3, workers: 2, talos: v1.8.3, rebootTime: 500ms, vip: true}`})
	s.deploy(t, "shop", 3, "", "")
	s.budget(t, "shop", "minAvailable: 2")

	return s
}

func (s *site) requireOneBootEach(t *testing.T, nodes ...string) {
	t.Helper()

	var want []string
	for _, node := range nodes {
		want = append(want, "boot "+node)
	}

	require.ElementsMatch(t, want, s.did(t, journal.Boot))
}

func TestRollingUpgrade(t *testing.T) {
	s := startFive(t)

	s.step(t, "check mode prints the plan, with the etcd leader last, and changes nothing", func(t *testing.T) {
		s.Fault(t, "cp1", "take-leadership")
		play := s.Playbook(t, upgradePlaybook, args{"talos_version": "v1.9.6"}, "--check").OK(t)

		assert.Regexp(t, `(?s)3 +cp1 +controlplane +upgrade +v1.8.3 +v1.9.6\n.*Images +ghcr.io/siderolabs/installer:v1.9.6`, play.Stdout)
		assert.Regexp(t, `5 +w2 +worker +upgrade`, play.Stdout)
		assert.Empty(t, s.did(t, journal.Write))
		s.requireUntouched(t)
	})

	s.step(t, "a run killed while the third node reboots is finished by the next, and the one after changes nothing", func(t *testing.T) {
		s.deploy(t, "broken", 1, `lab.talos.daytwo.dev/ready: "false"`, "")

		vars := args{"talos_version": "v1.9.6", "rolling_upgrade_lock_duration": 3}
		run := s.StartPlaybook(t, upgradePlaybook, vars)
		s.await(t, journal.Down, "cp1")
		run.Kill()

		assert.Contains(t, s.Playbook(t, upgradePlaybook, vars).OK(t).String(), "broken/app", "what was already broken is a warning")

		mark := s.Mark(t)
		assert.Zero(t, s.Playbook(t, upgradePlaybook, vars).OK(t).Recap.Changed)
		assert.Empty(t, s.Journal(t).Since(mark).Of(journal.Write, journal.ImagePull))

		assert.Equal(t, []string{"boot cp2", "boot cp3", "boot cp1", "boot w1", "boot w2"}, s.did(t, journal.Boot))
		s.requireRunning(t, "v1.9.6", five...)
		s.requireNothingLeft(t)
		s.undeploy(t, "broken")
	})

	s.step(t, "ten forks on all nodes at once upgrade each of them, one control plane node at a time", func(t *testing.T) {
		version, inventory := s.next(), filepath.Join(t.TempDir(), "hosts")
		require.NoError(t, os.WriteFile(inventory, []byte("[nodes]\n"+strings.Join(five, "\n")), 0o600))

		output := s.Ansible(t, "nodes", "-i", inventory, "-f", "10", "-m", "daytwo.talos.talos_upgrade",
			"-a", fmt.Sprintf("nodes={{inventory_hostname}} version=%s talosconfig=%s", version, s.Talosconfig))
		require.Zero(t, output.Code, output.String())

		s.requireOneBootEach(t, five...)
		s.requireRunning(t, version, five...)
		s.requireNothingLeft(t)
	})

	s.step(t, "of two playbooks started together, one waits", func(t *testing.T) {
		vars := args{"talos_version": s.next(), "talos_nodes": "w1,w2"}
		first, second := s.StartPlaybook(t, upgradePlaybook, vars), s.StartPlaybook(t, upgradePlaybook, vars)

		first.Wait(t).OK(t)
		second.Wait(t).OK(t)
		s.requireOneBootEach(t, "w1", "w2")
		s.requireNothingLeft(t)
	})

	s.step(t, "a killed rolling reboot leaves out the nodes that it had done", func(t *testing.T) {
		vars := args{"talos_nodes": "w1,w2", "rolling_reboot_lock_duration": 3}
		run := s.StartPlaybook(t, rebootPlaybook, vars)
		s.await(t, journal.Reboot, "w2")
		run.Kill()

		s.Playbook(t, rebootPlaybook, vars).OK(t)
		s.requireOneBootEach(t, "w1", "w2")
		s.requireNothingLeft(t)
	})

	for _, fault := range []string{"endpoint-reset", "endpoint-silent"} {
		s.step(t, "with a VIP as the only endpoint, an "+fault+" after the reboot is bridged by another node", func(t *testing.T) {
			run := s.StartModule(t, "talos_reboot", args{"nodes": "cp2", "endpoints": s.VIP(t), "kubeconfig": s.Kubeconfig})
			s.await(t, journal.Reboot, "cp2")
			s.Fault(t, "vip", fault)

			run.Wait(t).OK(t)
			s.ClearFault(t, "vip", fault)
			s.requireOneBootEach(t, "cp2")
			s.requireNothingLeft(t)
		})
	}

	s.step(t, "with one of three members down, no other control plane node is touched", func(t *testing.T) {
		s.Fault(t, "cp3", "etcd-down")

		result := s.Module(t, "talos_reboot", args{"nodes": "cp1"}).Fails(t, "quorum_at_risk")
		assert.Contains(t, result.Msg, "1 of 3 etcd voters would be healthy, and quorum needs 2")
		s.requireUntouched(t)
	})

	s.step(t, "and that node's own upgrade, which Talos would refuse, is refused before its drain", func(t *testing.T) {
		result := s.Module(t, "talos_upgrade", args{"nodes": "cp3", "version": s.next()}).Fails(t, "quorum_at_risk")
		assert.Contains(t, result.Msg, "every etcd member is a healthy voter")
		s.requireUntouched(t)
	})
}

func TestSingleNodeCluster(t *testing.T) {
	s := start(t, labtest.Options{Talos: "v1.13.9", Kubernetes: "v1.34.3"})

	s.step(t, "it upgrades through its own API outage, evicts nothing, and moves from the generic installer to the factory's", func(t *testing.T) {
		s.Kubectl(t, "create", "poddisruptionbudget", "dns", "-n", "kube-system", "--selector", "k8s-app=kube-dns", "--min-available", "1")
		s.Kubectl(t, "wait", "-n", "kube-system", "pdb/dns", "--for=jsonpath={.status.currentHealthy}=2")

		play := s.Playbook(t, upgradePlaybook, args{"talos_version": "v1.14.0"}).OK(t)

		assert.Contains(t, play.String(), "the only control plane node")
		assert.Equal(t, "factory.talos.dev/metal-installer/"+emptySchematic+":v1.14.0", s.installed(t, "cp1"))
		assert.Empty(t, s.did(t, journal.Evict, journal.TalosEvict))
		s.requireOneBootEach(t, "cp1")
		s.requireRunning(t, "v1.14.0", "cp1")
		s.requireNothingLeft(t)
	})

	s.step(t, "if no endpoint ever answers again, the failure says that the node is still cordoned", func(t *testing.T) {
		s.Fault(t, "cp1", "never-returns")

		result := s.Module(t, "talos_reboot", args{"nodes": "cp1", "reboot_timeout": "4s", "lock_duration": 3}).Fails(t, "timeout")
		assert.Contains(t, result.Msg, "cp1 is still cordoned")
	})
}

func TestTwoMemberEtcdIsRefused(t *testing.T) {
	s := start(t, labtest.Options{ControlPlanes: 2, Workers: 1})

	s.step(t, "before anything is touched", func(t *testing.T) {
		s.Playbook(t, upgradePlaybook, args{"talos_version": "v1.9.6"}).Fails(t, "etcd has 2 voters and needs 2 for quorum")
		assert.Empty(t, s.did(t, journal.Write))
		s.requireUntouched(t)
	})
}
