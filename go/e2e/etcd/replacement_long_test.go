//go:build long

package etcd_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func (e *estate) byTasks(node string) args {
	return with(e.common(node), args{
		"replace_node_tasks": labtest.Path("tests", "integration", "etcd", "recreate.yml"), "lab_binary": labtest.LabBinary(), "lab_dir": e.Dir,
	})
}

const cilium = `
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: cilium, namespace: kube-system}
spec:
  selector: {matchLabels: {k8s-app: cilium}}
  template:
    metadata: {labels: {k8s-app: cilium}}
    spec: {tolerations: [{operator: Exists}], containers: [{name: agent, image: cilium}]}
`

var takenOut = []string{"etcd-snapshot", "cordon", "reset", "node-delete"}

func TestStopConditions(t *testing.T) {
	e := newEstate(t, 3, 2)

	e.step(t, "check mode checks the plan and changes nothing", func(t *testing.T) {
		play := e.Playbook(t, replacePlaybook, e.byTerraform("w1"), "--check").OK(t)
		assert.Contains(t, play.Stdout, "check that the plan touches nothing else")
		assert.NotZero(t, play.Recap.Changed)
		assert.Empty(t, e.steps(t))
		assert.Empty(t, files(t, e.output, "*"))
	})

	e.step(t, "a plan that replaces the machine secrets stops it before the drain", func(t *testing.T) {
		e.Playbook(t, replacePlaybook, with(e.byTerraform("w1"), args{"replace_node_terraform_args": []string{"-var=secrets_generation=2"}})).
			Fails(t, "would replace the machine secrets")
		assert.Empty(t, e.steps(t))
	})

	e.step(t, "local data with no restore source stops it before the drain", func(t *testing.T) {
		e.localVolume(t, "w1")
		e.Playbook(t, replacePlaybook, e.byTerraform("w1")).Fails(t, "volume_pinned:default/ledger")
		assert.Empty(t, e.steps(t))
		e.Module(t, "talos_replace_node", args{"node": "w1", "accept": "volume_pinned:default/ledger"}).OK(t)
	})

	e.step(t, "a second control plane node that is down stops it before the drain", func(t *testing.T) {
		e.Fault(t, "cp2", "power-off")
		e.Playbook(t, replacePlaybook, e.byTerraform("w1")).Fails(t, "other_node_down:cp2")
		assert.Empty(t, e.steps(t))
		e.Fault(t, "cp2", "power-on")
		e.WaitReady(t)
	})

	e.step(t, "a storage node that fails midway stops it before the machine is destroyed", func(t *testing.T) {
		e.localVolume(t, "w2")

		run := e.StartPlaybook(t, replacePlaybook, e.byTerraform("w1"))
		e.WaitJournalSince(t, e.mark, labtest.Is(journal.Reset, "w1"))
		e.Fault(t, "w2", "power-off")
		run.Wait(t).Fails(t, "other_node_down:w2")
		assert.Equal(t, takenOut, e.steps(t))
		e.Fault(t, "w2", "power-on")
		e.WaitReady(t)
	})

	e.step(t, "a lost majority stops the rerun before the machine is destroyed", func(t *testing.T) {
		e.Fault(t, "cp2", "etcd-down")
		e.Fault(t, "cp3", "etcd-down")
		e.Playbook(t, replacePlaybook, e.byTerraform("w1")).Fails(t, "quorum_lost")
		assert.Empty(t, e.steps(t))
		e.ClearFault(t, "cp2", "etcd-down")
		e.ClearFault(t, "cp3", "etcd-down")
		e.WaitReady(t)
	})

	e.step(t, "a network plugin that stays unready stops it before the report", func(t *testing.T) {
		e.Apply(t, cilium)
		e.Fault(t, "w1", "pods-unready")
		e.Playbook(t, replacePlaybook, with(e.byTerraform("w1"), args{"replace_node_health_timeout": "10s"})).Fails(t, "kube-system/cilium")
		assert.Equal(t, []string{"replace"}, e.steps(t))
		assert.Empty(t, files(t, e.output, "w1.*"))
	})

	e.step(t, "once that is mended, a rerun only finishes", func(t *testing.T) {
		e.Fault(t, "w1", "power-cycle")
		e.Playbook(t, replacePlaybook, e.byTerraform("w1")).OK(t)
		assert.Empty(t, e.steps(t))
		assert.NotNil(t, e.report(t, "w1").Get("evidence.snapshot.sha256"), "the evidence of the first run is kept")
	})

	e.step(t, "an unexpected address stops it at the join", func(t *testing.T) {
		e.Fault(t, "w2", "new-address")
		e.Playbook(t, replacePlaybook, e.byTerraform("w2")).Fails(t, "it joined with the address")
		assert.Equal(t, append(takenOut[:4:4], "replace"), e.steps(t))
		assert.Empty(t, files(t, e.output, "w2.*"))
	})
}

func TestResumingAReplacement(t *testing.T) {
	e := newEstate(t, 3, 1)

	e.step(t, "a run killed at each step in turn makes one new machine", func(t *testing.T) {
		oldID := e.members(t)["cp2"].ID
		vars := with(e.byTerraform("cp2"), args{"replace_node_lock_duration": "4s"})

		for _, action := range []string{journal.Cordon, journal.Reset, journal.DeleteNode, journal.Replace} {
			run := e.StartPlaybook(t, replacePlaybook, vars)
			labtest.Eventually(t, action, func() bool { return len(e.did(t, action)) > 0 || !run.Running() })
			require.NotEmpty(t, e.did(t, action), run.Output())
			run.Kill()

			if action == journal.Reset {
				e.WaitJournalSince(t, e.mark, labtest.Is(journal.Down, "cp2"))
				e.shortenLease(t, "cp2")
			}
		}

		e.Playbook(t, replacePlaybook, vars).OK(t)
		assert.Equal(t, []string{"reset cp2", "replace cp2"}, e.did(t, journal.Reset, journal.Replace, journal.Bootstrap))
		e.requireNewVoter(t, "cp2", oldID)
	})

	e.step(t, "a recreation that made no machine is made again, and one that waits for its config is not", func(t *testing.T) {
		vars := with(e.byTasks("w1"), args{"replace_node_boot_wait": "2s", "lab_flags": []string{"--maintenance"}, "replace_node_config": e.MachineConfig("w1")})

		e.Playbook(t, replacePlaybook, with(vars, args{"stop_before_recreating": true})).Fails(t, "cut off")
		e.Playbook(t, replacePlaybook, with(vars, args{"stop_after_recreating": true})).Fails(t, "cut off")
		e.Playbook(t, replacePlaybook, with(vars, args{"replace_node_boot_wait": "3m"})).OK(t)

		assert.Equal(t, []string{"reset w1", "replace w1", "apply-config w1"}, e.did(t, journal.Reset, journal.Replace, journal.ApplyConfig))
	})

	e.step(t, "an old machine that comes back is a duplicate, and starting over replaces it", func(t *testing.T) {
		e.kill(t, "w1")

		lock := e.Module(t, "k8s_maintenance_lock", args{"operation": "replace_node", "target": "w1"}).OK(t)
		held := args{"node": "w1", "lock_token": lock.Get("lock_token")}

		e.Module(t, "talos_replace_node", with(held, args{"step": "recreate"})).Fails(t, "step_out_of_order")
		e.cycle(t, "talos_replace_node", with(held, args{"step": "take_out"}))
		e.Module(t, "talos_replace_node", with(held, args{"step": "recreate"})).OK(t)
		e.Fault(t, "w1", "power-on")
		e.Module(t, "talos_replace_node", with(held, args{"step": "boot"}))
		e.Module(t, "talos_replace_node", with(held, args{"step": "join"})).Fails(t, "duplicate_identity")
		e.Module(t, "k8s_maintenance_lock", args{"state": "absent", "outcome": "failed", "lock_token": held["lock_token"]}).OK(t)

		e.Playbook(t, replacePlaybook, with(e.byTasks("w1"), args{"replace_node_start_over": true})).OK(t)
		assert.Equal(t, []string{"reset w1", "replace w1"}, e.did(t, journal.Reset, journal.Replace))
	})
}
