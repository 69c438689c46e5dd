package config_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

const rollingConfig = "daytwo.talos.rolling_config"

func quickly(vars args) args {
	vars["rolling_config_settle_time"], vars["rolling_config_canary_soak"] = 0, 0

	return vars
}

func appliedTo(t *testing.T, lab *labtest.Lab, mark int) (nodes []string) {
	for _, entry := range lab.Journal(t).Since(mark).Of(journal.ApplyConfig) {
		if len(nodes) == 0 || nodes[len(nodes)-1] != entry.Node {
			nodes = append(nodes, entry.Node)
		}
	}

	return nodes
}

func TestRollingConfigTakesACanaryAndThenTheRest(t *testing.T) {
	cp1, w2 := use(t, "cp1"), use(t, "w2")
	backups := t.TempDir()
	vars := quickly(args{
		"talos_nodes":                 []args{{"name": "cp1", "ip": cp1.ip}, {"name": "w2", "ip": w2.ip}},
		"rolling_config_controlplane": cp1.original,
		"rolling_config_node_configs": args{"w2": w2.original},
		"rolling_config_patches":      []string{san("all.example")},
		"rolling_config_node_patches": args{"w2": []string{needsReboot}, cp1.ip: san("cp1.example")},
		"rolling_config_backup_dir":   backups,
	})

	cp1.Playbook(t, rollingConfig, vars).OK(t)
	assert.Equal(t, []string{"w2", "cp1"}, appliedTo(t, cp1.Lab, cp1.startedAt))
	assert.Equal(t, []int{0, 1}, []int{cp1.reboots(), w2.reboots()})
	requireOnce(t, cp1.active(), "all.example", "cp1.example")
	requireOnce(t, w2.active(), "all.example", "A: b")
	cp1.RequireCleanAuditSince(t, cp1.startedAt)

	kept, err := os.ReadDir(backups)
	require.NoError(t, err)
	assert.Len(t, kept, 2)

	mark := cp1.Mark(t)
	assert.Zero(t, cp1.Playbook(t, rollingConfig, vars).OK(t).Recap.Changed)
	assert.Empty(t, cp1.Journal(t).Since(mark).Where(byUs).Lines(), "with nothing to do it takes no lock")
}

func TestRollingConfigResumesThoughItsOwnCordonFailsAGate(t *testing.T) {
	w2, w3 := use(t, "w2"), use(t, "w3")
	gates := []args{{"name": "in-service", "api_version": "v1", "kind": "Node", "condition": "!self.?spec.?unschedulable.orValue(false)"}}

	// This is what a run leaves that is killed after the drain of w3.
	token := w2.Module(t, "k8s_maintenance_lock", args{"operation": "rolling_config"}).OK(t).Get("lock_token")
	w2.Module(t, "talos_health", args{"baseline": "record", "gates": gates, "lock_token": token}).OK(t)
	w2.Module(t, "talos_reboot", args{"nodes": "w3", "drain_only": true, "lock_token": token}).OK(t)

	w2.Playbook(t, rollingConfig, quickly(args{
		"talos_nodes": "w2,w3", "rolling_config_patches": []string{needsReboot},
		"rolling_config_gates": gates, "rolling_config_health_timeout": "20s", "rolling_config_lock_token": token,
	})).OK(t)
	w2.Module(t, "k8s_maintenance_lock", args{"state": "absent", "lock_token": token}).OK(t)

	assert.Equal(t, []string{"w3", "w2"}, appliedTo(t, w2.Lab, w2.startedAt))
	assert.Equal(t, []int{1, 1}, []int{w2.reboots(), w3.reboots()})
	assert.False(t, w3.cordoned())
}

func TestRollingConfigChangesNothingIfOneConfigIsBad(t *testing.T) {
	lab := shared.Get(t)
	mark := lab.Mark(t)

	lab.Playbook(t, rollingConfig, quickly(args{
		"rolling_config_patches": san("all.example"), "rolling_config_node_patches": args{"w3": "machine: {nope: 1}"},
	})).Fails(t, "machine.nope")
	lab.Playbook(t, rollingConfig, args{"rolling_config_node_patches": args{"w9": san("a.example")}}).Fails(t, "The cluster has no node w9")
	assert.Empty(t, appliedTo(t, lab, mark))
}

func TestRollingConfigRestoresTheNodeThatFailedAndStops(t *testing.T) {
	for name, patches := range map[string][]string{
		"at the gates":   {san("harmful.example")},
		"after a reboot": {san("harmful.example"), needsReboot},
	} {
		t.Run(name, func(t *testing.T) {
			n := use(t, "w2")
			n.fault("config-breaks-node", "harmful.example")
			before := n.active()

			n.Playbook(t, rollingConfig, quickly(args{
				"rolling_config_nodes": "cp1,w2", "rolling_config_worker": n.original, "rolling_config_patches": patches,
				"rolling_config_safety_net": false, "rolling_config_health_timeout": 8, "rolling_config_reboot_timeout": 20,
			})).Fails(t, "The roll stopped at w2, and no later node was touched. It has its previous config again.")

			assert.Equal(t, []string{"w2"}, appliedTo(t, n.Lab, n.startedAt))
			assert.Equal(t, before, n.next())
			assert.False(t, n.cordoned())
			assert.NotContains(t, n.config(labtest.Check(args{"src": n.original, "patches": san("better.example")})).OK(t).Codes(), "config_drift")
		})
	}
}

func TestRollingConfigDoesNotRestoreOverSomeoneElsesChange(t *testing.T) {
	n := use(t, "w2")

	roll := n.StartPlaybook(t, rollingConfig, args{
		"rolling_config_nodes": n.name, "rolling_config_patches": san("a.example"), "rolling_config_try_timeout": "10m", "rolling_config_settle_time": "5m",
	})
	n.WaitJournalSince(t, n.startedAt, labtest.Is(journal.ApplyConfig, n.name))
	n.applyByHand()

	roll.Wait(t).Fails(t, "It was not restored.")
	requireOnce(t, n.active(), "by-hand")
}
