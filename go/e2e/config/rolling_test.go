package config_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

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

func newest(t *testing.T, dir, pattern string) string {
	t.Helper()

	paths, err := filepath.Glob(filepath.Join(dir, pattern))
	require.NoError(t, err)
	require.NotEmpty(t, paths)

	return readFile(t, paths[len(paths)-1])
}

// startWithoutHome starts a roll as a container's user would, and returns the only folder that it can write to.
func (n *node) startWithoutHome(vars args) (labtest.PlaybookRun, string) {
	const nowhere = "/dev/null/home"

	disk := n.t.TempDir()
	env := append(labtest.AnsibleEnv(n.t), "HOME="+nowhere, "ANSIBLE_REMOTE_TEMP="+nowhere, "ANSIBLE_LOCAL_TEMP="+disk, "TMPDIR="+disk)

	return labtest.PlaybookRun{Process: labtest.StartProcess(n.t, env, "ansible-playbook", rollingConfig, "-i", n.Inventory, "-e", asJSON(n.t, vars), "-vvv")}, disk
}

func (n *node) token() string {
	return regexp.MustCompile(`token: (\S+)`).FindStringSubmatch(readFile(n.t, n.original))[1]
}

func (n *node) assertNoConfigIn(dir string) {
	n.t.Helper()

	require.NoError(n.t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		// A folder, or a file that the running playbook has just removed, holds nothing.
		text, _ := os.ReadFile(path)
		assert.NotContains(n.t, string(text), n.token(), path)

		return nil
	}))
}

func TestRollingConfigTakesACanaryAndThenTheRest(t *testing.T) {
	cp1, w2 := use(t, "cp1"), use(t, "w2")
	backups, reports := t.TempDir(), t.TempDir()
	hook := writeFile(t, `- ansible.builtin.debug: {msg: "hook saw {{ roll_wave.nodes | join }} canary={{ roll_wave.canary }}"}`)
	vars := quickly(args{
		"talos_nodes":                 []args{{"name": "cp1", "ip": cp1.ip}, {"name": "w2", "ip": w2.ip}},
		"rolling_config_controlplane": cp1.original,
		"rolling_config_node_configs": args{"w2": w2.original},
		"rolling_config_patches":      []string{san("all.example")},
		"rolling_config_node_patches": args{"w2": []string{needsReboot}, cp1.ip: san("cp1.example")},
		"rolling_config_backup_dir":   backups,
		"rolling_config_hooks":        args{"before_reboot": hook},
		"rolling_config_report":       filepath.Join(reports, "run"),
	})

	later := time.Now().UTC().Add(3 * time.Hour)
	vars["rolling_config_window"] = args{"start": later.Format("15:04"), "end": later.Add(time.Hour).Format("15:04")}

	paused := cp1.Playbook(t, rollingConfig, vars).OK(t).Stdout
	assert.Regexp(t, `(?s)1 +w2 +worker +configure and reboot.*2 +cp1 +controlplane +configure.*rolling_config paused`, paused)

	delete(vars, "rolling_config_window")
	assert.Contains(t, cp1.Playbook(t, rollingConfig, vars, "--check", "--diff").OK(t).Stdout, "+machine.certSANs[]: cp1.example")
	assert.Empty(t, appliedTo(t, cp1.Lab, cp1.startedAt))

	done := cp1.Playbook(t, rollingConfig, vars).OK(t).Stdout
	assert.Equal(t, []string{"hook saw w2 canary=True"}, regexp.MustCompile(`hook saw [\w =]+`).FindAllString(done, -1))
	assert.Contains(t, done, "Done: cp1, w2.")
	assert.Regexp(t, `"outcome": *"finished"`, newest(t, reports, "*.json"))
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

			roll, disk := n.startWithoutHome(quickly(args{
				"rolling_config_nodes": "cp1,w2", "rolling_config_worker": n.original, "rolling_config_patches": patches,
				"rolling_config_safety_net": false, "rolling_config_health_timeout": 8, "rolling_config_reboot_timeout": 20,
			}))
			assert.Contains(t, roll.Wait(t).Fails(t, "It has its previous config again.").Stdout, "rolled_back")
			n.assertNoConfigIn(disk)

			assert.Equal(t, []string{"w2"}, appliedTo(t, n.Lab, n.startedAt))
			assert.Equal(t, before, n.next())
			assert.False(t, n.cordoned())
			assert.NotContains(t, n.config(labtest.Check(args{"src": n.original, "patches": san("better.example")})).OK(t).Codes(), "config_drift")
		})
	}
}

func TestRollingConfigDoesNotRestoreOverSomeoneElsesChange(t *testing.T) {
	n := use(t, "w2")

	roll, disk := n.startWithoutHome(args{
		"rolling_config_nodes": n.name, "rolling_config_patches": san("a.example"), "rolling_config_try_timeout": "10m", "rolling_config_settle_time": "5m",
	})
	n.WaitJournalSince(t, n.startedAt, labtest.Is(journal.ApplyConfig, n.name))
	n.assertNoConfigIn(disk)
	n.applyByHand()

	assert.NotContains(t, roll.Wait(t).Fails(t, "w2 holds someone else's change").String(), n.token())
	requireOnce(t, n.active(), "by-hand")
}

func TestRollingConfigGivesEachHostItsOwnValuesAndRebootsABatchTogether(t *testing.T) {
	w2, w3 := use(t, "w2"), use(t, "w3")
	project := t.TempDir()

	for name, text := range map[string]string{
		"lab.talos.yml": fmt.Sprintf("plugin: daytwo.talos.talos\ntalosconfig: %s\nkubeconfig: %s\n", w2.Talosconfig, w2.Kubeconfig),
		"own.yml":       "all: {hosts: {w2: {rolling_config_worker_patches: ['" + san("only.example") + "']}}}",
		"name.yaml.j2":  san("{{ inventory_hostname }}.example"),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(project, name), []byte(text), 0o600))
	}

	vars := quickly(args{
		"rolling_config_patches": []string{needsReboot, filepath.Join(project, "name.yaml.j2")}, "rolling_config_batch_size": 2, "rolling_config_canary": false,
	})
	labtest.StartPlaybook(t, rollingConfig, vars, "-i", filepath.Join(project, "lab.talos.yml"), "-i", filepath.Join(project, "own.yml"), "--limit", "w2,w3").Wait(t).OK(t)

	requireOnce(t, w2.active(), "w2.example", "only.example")
	requireOnce(t, w3.active(), "w3.example")
	assert.NotContains(t, w3.active(), "only.example")

	var actions []string
	for _, entry := range w2.Journal(t).Since(w2.startedAt).Of(journal.Cordon, journal.Reboot) {
		actions = append(actions, entry.Action)
	}

	assert.Equal(t, []string{journal.Cordon, journal.Cordon, journal.Reboot, journal.Reboot}, actions)
}

func TestAConfigThatCannotBeRestoredIsKeptForAnsibleVault(t *testing.T) {
	n := use(t, "w2")
	before, patch := n.active(), san("a.example")
	previous := n.Module(t, "talos_config_info", args{"nodes": n.name, "show_secrets": true}).OK(t).Get("nodes")

	require.True(t, n.changes(args{"patches": patch}))

	token := n.Module(t, "k8s_maintenance_lock", args{}).OK(t).Get("lock_token")
	failed := n.Module(t, "talos_config_restore", args{"previous": previous, "patches": patch, "lock_token": "another"}).Fails(t, "config_not_restored")
	n.Module(t, "k8s_maintenance_lock", args{"state": "absent", "lock_token": token}).OK(t)

	kept := regexp.MustCompile(`kept in (\S+) .* with (\w+) as its password`).FindStringSubmatch(failed.Msg)
	require.NotNil(t, kept, failed.Msg)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(filepath.Dir(kept[1]))) })
	n.assertNoConfigIn(filepath.Dir(kept[1]))

	labtest.StartProcess(t, labtest.AnsibleEnv(t), "ansible-vault", "decrypt", "--vault-password-file", writeFile(t, kept[2]), kept[1]).Wait(t)
	assert.Equal(t, before, readFile(t, kept[1]))

	restore := args{"previous": previous, "patches": patch}
	assert.True(t, n.Module(t, "talos_config_restore", restore).OK(t).Changed)
	assert.False(t, n.Module(t, "talos_config_restore", restore).OK(t).Changed)
	assert.Equal(t, before, n.active())
}
