package upgrade_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestWhenThingsGoWrong(t *testing.T) {
	s := start(t, labtest.Options{Scenario: `{format: 1, controlPlanes: 1, workers: 3, talos: v1.9.0, rebootTime: 300ms, nodes: {w3: {addresses: ["::1"]}}}`})

	checkInput(t, s)
	checkPrivileges(t, s)
	checkBadBoots(t, s)
	checkStuckDrains(t, s)
	checkLock(t, s)
	checkRoleFailures(t, s)
}

func checkBadBoots(t *testing.T, s *site) {
	t.Helper()

	for _, fault := range []string{"boot-fallback", "late-fallback"} {
		s.step(t, "after a "+fault+" the task fails with both versions, does not retry, and keeps the cordon", func(t *testing.T) {
			version := s.next()

			s.Fault(t, "w1", fault)
			result := s.Module(t, "talos_upgrade", args{"nodes": "w1,w2", "version": version, "batch_size": 1}).Fails(t, "version_mismatch")

			assert.Contains(t, result.Msg, "wanted "+version+", but it is running v1.9.0")
			assert.True(t, result.Changed)
			assert.Equal(t, []string{"upgrade w1"}, s.did(t, journal.Upgrade))
			assert.Equal(t, []string{"w1"}, s.cordoned(t))

			assert.Equal(t, "released", s.Module(t, "talos_upgrade", args{"nodes": "w1", "version": "v1.9.0"}).OK(t).Get("nodes.0.status"))
			s.requireNothingLeft(t)
		})
	}

	s.step(t, "a node that never gets ready is diagnosed, blocks other work, and is rolled back once by two runs", func(t *testing.T) {
		version := s.next()

		s.Fault(t, "w1", "never-ready")
		result := s.Module(t, "talos_upgrade", args{"nodes": "w1", "version": version, "reboot_timeout": "6s"}).Fails(t, "timeout")

		assert.Contains(t, result.Msg, "w1 is still cordoned")
		assert.NotEmpty(t, result.Get("nodes.0.diagnosis.unmet_conditions"))
		s.Module(t, "talos_reboot", args{"nodes": "w2", "reboot_timeout": "1s"}).Fails(t, "node_not_back")

		assert.True(t, s.Module(t, "talos_rollback", args{"nodes": "w1", "from_version": version}).OK(t).Changed)
		assert.False(t, s.Module(t, "talos_rollback", args{"nodes": "w1", "from_version": version}).OK(t).Changed)
		assert.Equal(t, []string{"upgrade w1", "rollback w1"}, s.did(t, journal.Upgrade, journal.Rollback, journal.Reboot))
		s.requireRunning(t, "v1.9.0", "w1")
		s.requireNothingLeft(t)
	})

	for _, fault := range []string{"drop-reply", "drop-request"} {
		s.step(t, "after a "+fault+" the node boots exactly once", func(t *testing.T) {
			s.Fault(t, "w1", fault, "Reboot")
			assert.Contains(t, s.Module(t, "talos_reboot", args{"nodes": "w1", "_daytwo_progress": true}).OK(t).Stderr, "the reply was lost")
			assert.Equal(t, []string{"boot w1"}, s.did(t, journal.Boot))
		})
	}

	s.step(t, "a rerun that starts while the node is installing waits for it", func(t *testing.T) {
		request := args{"nodes": "w2", "version": s.next(), "lock_duration": 1}

		s.Fault(t, "w2", "slow-install", "5s")
		run := s.StartModule(t, "talos_upgrade", request)
		s.await(t, journal.Upgrade, "w2")
		run.Kill()

		assert.Contains(t, s.Module(t, "talos_upgrade", request).OK(t).Stdout, "wait for the upgrade that an earlier run began")
		assert.Equal(t, []string{"upgrade w2", "boot w2"}, s.did(t, journal.Upgrade, journal.Boot))
		s.ClearFault(t, "w2", "slow-install")
		s.requireNothingLeft(t)
	})
}

func checkStuckDrains(t *testing.T, s *site) {
	t.Helper()

	// The first pod may go. Its replacement is never Ready, so the budget holds the second for good.
	stuck := func(t *testing.T, name string) {
		t.Helper()

		s.Kubectl(t, "cordon", "w2", "w3")
		s.deploy(t, name, 2, "", "")
		s.Kubectl(t, "uncordon", "w2", "w3")
		s.budget(t, name, "maxUnavailable: 1")
		s.Kubectl(t, "rollout", "pause", "-n", name, "deployment/app")
		s.Kubectl(t, "patch", "-n", name, strings.TrimSpace(s.Kubectl(t, "get", "-n", name, "replicasets", "-o", "name")),
			"-p", `{"spec": {"template": {"metadata": {"annotations": {"lab.talos.daytwo.dev/ready": "false"}}}}}`)

		t.Cleanup(func() { s.undeploy(t, name) })
	}

	requireGivenBack := func(t *testing.T, result labtest.Result, name string) {
		t.Helper()

		assert.True(t, result.Changed)
		assert.Regexp(t, "Already evicted: .*"+name+"/app-", result.Msg)
		assert.Empty(t, s.did(t, journal.Upgrade))
		s.requireNothingLeft(t)
	}

	s.step(t, "a budget that refuses until the timeout leaves nothing installed and no cordon", func(t *testing.T) {
		stuck(t, "held")
		result := s.Module(t, "talos_upgrade", args{"nodes": "w1", "version": s.next(), "delete_options": args{"wait_timeout": 6}})
		requireGivenBack(t, result.Fails(t, "timeout"), "held")
	})

	s.step(t, "so does SIGTERM during the drain", func(t *testing.T) {
		stuck(t, "ended")
		run := s.StartModule(t, "talos_upgrade", args{"nodes": "w1", "version": s.next()})

		labtest.Eventually(t, "a replacement pod", func() bool {
			return s.Kubectl(t, "get", "pods", "-n", "ended", "--field-selector", "spec.nodeName!=w1", "-o", "name") != ""
		})
		run.Signal(t, syscall.SIGTERM)
		requireGivenBack(t, run.Wait(t).Fails(t, "interrupted"), "ended")
	})
}

func checkRoleFailures(t *testing.T, s *site) {
	t.Helper()

	s.step(t, "a person's cordon stays, and a killed run's is lifted", func(t *testing.T) {
		version := s.next()

		s.Module(t, "talos_upgrade", args{"nodes": "w2", "version": version, "uncordon": false}).OK(t)
		s.Kubectl(t, "cordon", "w1")
		s.Playbook(t, upgradePlaybook, args{"talos_version": version, "talos_nodes": []args{
			{"name": "w1", "ip": s.Node(t, "w1")}, {"name": "w2", "ip": s.Node(t, "w2")},
		}}).OK(t)

		s.requireRunning(t, version, "w1", "w2")
		assert.Equal(t, []string{"upgrade w2", "upgrade w1"}, s.did(t, journal.Upgrade))
		assert.Equal(t, []string{"w1"}, s.cordoned(t))
		s.Kubectl(t, "uncordon", "w1")
	})

	s.step(t, "a canary that fails its gates is rolled back, the other workers are untouched, and the clean-up hooks run", func(t *testing.T) {
		version, report := s.next(), filepath.Join(t.TempDir(), "report")

		vars, log := hooks(t, "rolling_upgrade", "before_run", "before_wave", "before_reboot", "after_wave", "on_failure", "after_run")
		vars["talos_version"], vars["rolling_upgrade_skip"], vars["rolling_upgrade_batch_size"] = version, "cp1", "100%"
		vars["rolling_upgrade_rollback"], vars["rolling_upgrade_health_timeout"], vars["rolling_upgrade_report"] = true, "5s", report
		vars["rolling_upgrade_gates"] = []args{{
			"name": "old", "api_version": "v1", "kind": "Node", "condition": `!self.status.nodeInfo.osImage.contains("` + version + `")`,
		}}

		s.Playbook(t, upgradePlaybook, vars).Fails(t, "rolled_back")

		assert.Equal(t, []string{"upgrade w1", "rollback w1"}, s.did(t, journal.Upgrade, journal.Rollback))
		assert.NotContains(t, s.did(t, journal.Cordon), "cordon w2")
		assert.Equal(t, []string{
			"before_run  failed=False", "before_wave w1 failed=False", "before_reboot w1 failed=False",
			"after_wave w1 failed=True", "on_failure  failed=True", "after_run  failed=True",
		}, log())
		assert.Empty(t, s.cordoned(t))

		var written struct{ Outcome string }

		text, err := os.ReadFile(report + ".json")
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, &written))
		assert.Equal(t, "failed", written.Outcome)
		assert.FileExists(t, report+".html")
	})
}
