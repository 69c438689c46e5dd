package roles_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestOnlyRollHasALockALoopOrAPrompt(t *testing.T) {
	roles, read := os.DirFS(labtest.Path("roles")), 0

	require.NoError(t, fs.WalkDir(roles, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.Contains(path, "/tasks/") || strings.HasPrefix(path, "roll/") {
			return err
		}

		text, err := fs.ReadFile(roles, path)
		read++

		for _, word := range []string{"k8s_maintenance_lock", "loop:", "builtin.pause", "maintenance_window"} {
			assert.NotContains(t, string(text), word, path)
		}

		return err
	}))
	assert.NotZero(t, read)
}

func onLocalhost(role string) string {
	return "- {hosts: localhost, gather_facts: false, roles: [daytwo.talos." + role + "]}"
}

func TestTheDriver(t *testing.T) {
	s := start(t, labtest.Options{ControlPlanes: 1, Workers: 2, Talos: "v1.9.5", Kubernetes: "v1.30.0"})
	play := func(t *testing.T, role string, vars args, flags ...string) labtest.Play {
		t.Helper()

		return s.play(t, onLocalhost(role), vars, append(flags, "-i", s.Inventory)...)
	}

	s.step(t, "every mistake in the variables is named before the lock is taken", func(t *testing.T) {
		refused := play(t, "rolling_reboot", args{"rolling_reboot_soak": "a while", "rolling_reboot_accept": "downtme"}).Fails(t, "rolling_reboot_soak")
		assert.Contains(t, refused.Stdout, "Did you mean downtime?")

		play(t, "rolling_reboot", args{"rolling_reboot_report": filepath.Join(s.Inventory, "report")}).Fails(t, "rolling_reboot_report")
		play(t, "rolling_reboot", args{"talos_hooks": args{"after_run": "gone.yml"}}).Fails(t, s.path("tasks/gone.yml"))
		play(t, "rolling_reboot", args{"rolling_reboot_skp": "w1", "talos_refuse": "unknown_variable"}).Fails(t, "Did you mean rolling_reboot_skip?")
		s.requireNeverLocked(t)
	})

	s.step(t, "the check and the run both fall back on the cluster's variables", func(t *testing.T) {
		wrong := args{"talos_accept": "downtme", "talos_rules": []args{{"no_such_key": 1}}}

		for _, role := range []string{"maintenance_check", "rolling_reboot"} {
			play(t, role, args{"talos_surge": "perhaps"}).Fails(t, role+"_surge")
			play(t, role, args{"talos_gates": []string{"no-such-gate"}}).Fails(t, "no-such-gate")

			refused := play(t, role, wrong).Fails(t, "invalid_argument")

			for _, name := range []string{"accept", "rules"} {
				assert.Contains(t, refused.Stdout, role+"_"+name)
			}
		}

		s.requireNeverLocked(t)
	})

	s.step(t, "the tag plan shows the plan, and prepull pulls, with no lock", func(t *testing.T) {
		vars := args{"talos_version": "v1.9.6"}

		assert.Contains(t, play(t, "rolling_upgrade", vars, "--tags", "plan").OK(t).Stdout, "3 waves")
		s.requireUntouched(t)

		play(t, "rolling_upgrade", vars, "--tags", "prepull").OK(t)
		assert.Len(t, s.Journal(t).Since(s.mark).Of(journal.ImagePull), 3)
		assert.Empty(t, s.booted(t))
		s.requireNeverLocked(t)
	})

	s.step(t, "a closed window pauses each upgrade, and its report says so", func(t *testing.T) {
		for _, role := range []string{"rolling_upgrade", "upgrade_kubernetes", "upgrade_cluster"} {
			play(t, role, args{
				"talos_version": "v1.9.6", "kubernetes_version": "v1.31.0", role + "_window": closedWindow(), role + "_report": s.path(role),
			}).OK(t)
			assert.Equal(t, "paused", s.report(t, role).Outcome, role)
		}

		s.requireUntouched(t)
	})

	s.step(t, "a hook may call another role, a snapshot comes first, and on_failure is told why", func(t *testing.T) {
		s.write(t, "tasks/backup.yml", "- {include_role: {name: daytwo.talos.etcd_backup}, vars: {etcd_backup_dest: "+s.path("hooked")+"}}")
		s.write(t, "tasks/refuse.yml", "- fail: {msg: not today}")
		s.write(t, "tasks/tell.yml", `- copy: {dest: `+s.path("told")+`, content: "{{ roll_failure.message }} {{ roll_failure.report is file }}"}`)

		play(t, "rolling_reboot", args{
			"talos_nodes": "w1", "rolling_reboot_snapshot_dest": s.path("snapshots"), "rolling_reboot_report": s.path("failed"),
			"talos_hooks": args{"before_run": "backup.yml", "before_wave": "refuse.yml", "on_failure": "tell.yml", "after_run": "note.yml"},
		}, "--skip-tags", "prepull").Fails(t, "not today")

		for _, folder := range []string{"snapshots", "hooked"} {
			saved, err := filepath.Glob(s.path(folder + "/*.snapshot"))
			require.NoError(t, err)
			assert.Len(t, saved, 1, folder)
		}

		assert.Equal(t, "not today True", s.read(t, "told"))
		assert.Equal(t, "run \n", s.read(t, "log"))
		assert.Equal(t, "failed", s.report(t, "failed").Outcome)
		assert.NotContains(t, s.Kubectl(t, "get", "leases", "-n", "kube-system", "-o", "name"), "daytwo-talos-")
	})

	s.step(t, "a run that waited while another did its work is finished, with today's versions", func(t *testing.T) {
		held := s.Module(t, "k8s_maintenance_lock", nil).OK(t).Get("lock_token")

		run := s.startPlay(t, onLocalhost("rolling_upgrade"),
			args{"talos_version": "v1.9.6", "talos_nodes": "cp1", "rolling_upgrade_report": s.path("waited")}, "-i", s.Inventory)
		run.WaitOutput(t, "wait for the lock")

		s.Module(t, "talos_upgrade", args{"nodes": "cp1", "version": "v1.9.6", "lock_token": held}).OK(t)
		s.Module(t, "k8s_maintenance_lock", args{"state": "absent", "lock_token": held}).OK(t)
		run.Wait(t).OK(t)

		assert.Equal(t, "finished", s.report(t, "waited").Outcome)
		assert.Equal(t, "v1.9.6", s.report(t, "waited").Nodes[0].Version)
		assert.Equal(t, []string{"cp1"}, s.booted(t))
	})

	s.step(t, "an upgrade of both skips what either role is told to, also by an extra variable", func(t *testing.T) {
		s.play(t, `
- hosts: localhost
  gather_facts: false
  vars: {upgrade_cluster_skip: [w2], upgrade_cluster_hooks: {before_wave: note.yml}, rolling_upgrade_hooks: {after_run: note.yml}}
  roles: [daytwo.talos.upgrade_cluster]
`, args{
			"talos_version": "v1.9.7", "kubernetes_version": "v1.30.1", "rolling_upgrade_skip": []string{"w1"}, "upgrade_cluster_report": s.path("both"),
		}, "-i", s.Inventory).OK(t)

		assert.Equal(t, []string{"cp1"}, s.booted(t))
		assert.Empty(t, append(s.Changes(t).Since(s.mark).On("w1").Of(journal.ApplyConfig), s.Changes(t).Since(s.mark).On("w2").Of(journal.ApplyConfig)...))
		assert.Equal(t, "upgrade cp1\nkubernetes cp1\nrun \n", s.read(t, "log"))
		assert.Equal(t, report{Outcome: "finished", Nodes: []struct{ Name, Status, Version string }{{"cp1", "done", "v1.9.7"}}}, s.report(t, "both"))
	})

	s.step(t, "a Kubernetes upgrade has hooks and a report, and keeps its statistics", func(t *testing.T) {
		t.Setenv("ANSIBLE_SHOW_CUSTOM_STATS", "true")

		output := play(t, "upgrade_kubernetes", args{
			"kubernetes_version": "v1.30.1", "upgrade_kubernetes_hooks": args{"after_wave": "note.yml"}, "upgrade_kubernetes_report": s.path("k8s"),
		}).OK(t).Stdout

		assert.Equal(t, "kubernetes w1,w2\n", s.read(t, "log"))
		assert.Equal(t, "finished", s.report(t, "k8s").Outcome)
		assert.Regexp(t, `"changed": true.*"from_version": "v1.30.0".*"version": "v1.30.1"`, output)
	})
}
