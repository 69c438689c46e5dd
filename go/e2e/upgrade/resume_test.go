package upgrade_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestARollResumesThoughItsOwnCordonsFailItsGates(t *testing.T) {
	s := start(t, labtest.Options{ControlPlanes: 1, Workers: 2})
	workers := []string{"w1", "w2"}

	for _, node := range workers {
		s.deploy(t, "disk-"+node, 1, "", "nodeSelector: {kubernetes.io/hostname: "+node+"}")
	}

	gates := []args{{
		"name": "disks", "api_version": "apps/v1", "kind": "Deployment", "object_name": "app",
		"condition": "self.status.?readyReplicas.orValue(0) == 1",
	}}

	// This is what a run leaves that is killed after the drain of a batch.
	token := s.Module(t, "k8s_maintenance_lock", args{"operation": "rolling_reboot"}).OK(t).Get("lock_token")
	s.Module(t, "talos_health", args{"baseline": "record", "gates": gates, "lock_token": token}).OK(t)

	for _, node := range workers {
		s.Module(t, "talos_reboot", args{"nodes": node, "drain_only": true, "lock_token": token}).OK(t)
	}

	s.Module(t, "talos_health", args{"baseline": "compare", "gates": gates, "timeout": "1s"}).Fails(t, "gate_failed")

	vars := args{"rolling_reboot_nodes": workers, "rolling_reboot_gates": gates, "rolling_reboot_lock_token": token, "rolling_reboot_health_timeout": "1m"}

	s.step(t, "check mode does not wait for them either", func(t *testing.T) {
		s.Playbook(t, rebootPlaybook, vars, "--check").OK(t)
		s.requireUntouched(t)
	})

	s.step(t, "the rerun finishes both nodes", func(t *testing.T) {
		play := s.Playbook(t, rebootPlaybook, vars).OK(t)

		assert.Contains(t, play.String(), "gate_failed")
		assert.Empty(t, s.cordoned(t))
		s.requireOneBootEach(t, workers...)
	})
}

// seal gives a Deployment one pod on each worker, and makes every later pod stay unready, as a sealed vault's does.
func (s *site) seal(t *testing.T, name, spec string) {
	t.Helper()

	s.deploy(t, name, 3, "", spec)
	s.Kubectl(t, "rollout", "pause", "-n", name, "deployment/app")

	set := s.Kubectl(t, "get", "replicasets", "-n", name, "-o", "name")
	s.Kubectl(t, "patch", "-n", name, strings.TrimSpace(set), "-p", `{"spec": {"template": {"metadata": {"annotations": {"lab.talos.daytwo.dev/ready": "false"}}}}}`)
}

func TestARerunWaitsForTheWorkloadsThatAnEarlierRunTookDown(t *testing.T) {
	s := start(t, labtest.Options{ControlPlanes: 1, Workers: 3})
	briefly := args{"wait_timeout": "3s"}

	const (
		apart  = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: app}}}]}}"
		spread = "topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor, labelSelector: {matchLabels: {app: app}}}]"
	)

	// stopped runs a module until it waits for the named workload's unready pod, and interrupts it there.
	stopped := func(t *testing.T, namespace, node string) {
		t.Helper()

		run := s.StartModule(t, "talos_reboot", args{"nodes": node})

		labtest.Eventually(t, "an unready pod to run", func() bool {
			require.True(t, run.Running(), run.Output())

			return strings.Contains(s.Kubectl(t, "get", "pods", "-n", namespace, "--field-selector", "status.phase=Running", "-o", "yaml"), "dev/ready")
		})

		run.Signal(t, os.Interrupt)
		run.Wait(t).Fails(t, "interrupted")
	}

	s.seal(t, "movable", spread)
	s.step(t, "a drain stops at a replacement that stays unready", func(t *testing.T) { stopped(t, "movable", "w1") })

	s.step(t, "no module goes on to that node or another", func(t *testing.T) {
		for module, options := range map[string]args{
			"talos_upgrade":  {"nodes": "w1", "version": s.next(), "delete_options": briefly},
			"talos_reboot":   {"nodes": "w2", "drain": false, "delete_options": briefly},
			"k8s_safe_drain": {"name": "w3", "delete_options": briefly},
		} {
			refused := s.Module(t, module, options).Fails(t, "workload_not_recovered")
			assert.Contains(t, refused.Msg, "2 of 3 pods are Ready", module)
			assert.False(t, refused.Changed, module)
		}

		assert.Contains(t, s.Module(t, "talos_reboot", labtest.Check(args{"nodes": "w2"})).OK(t).Codes(), "workload_not_recovered")
		assert.Empty(t, s.did(t, journal.Reboot, journal.Upgrade))
		assert.Empty(t, s.cordoned(t))
	})

	s.step(t, "a workload that is accepted or gone holds nothing up", func(t *testing.T) {
		s.Module(t, "talos_reboot", args{"nodes": "w2", "drain_only": true, "drain": false, "accept": "workload_not_recovered:movable/app"}).OK(t)
		s.undeploy(t, "movable")
	})

	s.seal(t, "pinned", apart)

	s.step(t, "a pod that waited for its node stays unready", func(t *testing.T) {
		stopped(t, "pinned", "w1")
		assert.Equal(t, []string{"reboot w1"}, s.did(t, journal.Reboot))
	})

	s.step(t, "the rerun fails though it has no node left to do, and another role touches none", func(t *testing.T) {
		running := s.Module(t, "talos_info", args{"nodes": "w1"}).OK(t).Get("nodes.0.version")

		assert.Contains(t, s.Module(t, "talos_upgrade", args{"nodes": "w1", "version": running, "delete_options": briefly}).Msg, "2 of 3 pods are Ready")
		s.Playbook(t, rebootPlaybook, args{"rolling_reboot_nodes": "w2,w3", "rolling_reboot_delete_options": briefly}).Fails(t, "pinned/app")
		assert.Empty(t, s.did(t, journal.Reboot, journal.Upgrade))
	})

	s.step(t, "once it is Ready the work goes on", func(t *testing.T) {
		s.Kubectl(t, "annotate", "pods", "-n", "pinned", "--all", "lab.talos.daytwo.dev/ready-")
		s.Module(t, "talos_reboot", args{"nodes": "w2", "drain_only": true}).OK(t)
		assert.NotContains(t, s.Kubectl(t, "get", "node", "w1", "-o", "yaml"), "talos.daytwo.dev/awaited")
	})
}
