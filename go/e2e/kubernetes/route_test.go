package kubernetes_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

const together = "playbooks/upgrade_cluster.yml"

// Talos 1.12 does not support Kubernetes 1.29, so Kubernetes has to go first, and last.
func TestTalosAndKubernetesTakeTurnsUnderOneLock(t *testing.T) {
	const installer = "registry.example/siderolabs/installer:v1.12.6"

	lab := labtest.Start(t, labtest.Options{Talos: "v1.11.6", Kubernetes: "v1.29.0"})
	mark, vars := lab.Mark(t), args{"talos_version": "v1.12.6", "kubernetes_version": "v1.31.0", "installer_image": installer}

	lab.Module(t, "talos_upgrade_route", args{"talos_version": "v1.12.6", "kubernetes_version": "v1.36.0"}).Fails(t, "kubernetes_incompatible")

	candidate := lab.Module(t, "talos_upgrade_route", args{
		"talos_version": "v1.13.0-rc.1", "kubernetes_version": "v1.31.0", "talos_via": []string{"v1.12.6"},
		"image": "registry.example/installer:v1.13.0-rc.1",
	}).OK(t)
	assert.Equal(t, "registry.example/installer:v1.12.6", candidate.Get("legs.1.image"))

	rehearsal := lab.Playbook(t, together, vars, "--check").OK(t)
	assert.Regexp(t, `(?s)1 +kubernetes +v1.11.6 +v1.30.5.*2 +talos +v1.12.6 +v1.30.5.*3 +kubernetes +v1.12.6 +v1.31.0`, rehearsal.Stdout)
	assert.Positive(t, rehearsal.Recap.Changed)
	assert.Empty(t, writes(t, lab, mark))

	lab.Playbook(t, together, vars).OK(t)

	assertRuns(t, lab, "v1.31.0")
	assert.Contains(t, lab.Talosctl(t, "-n", lab.Node(t, "cp1"), "version", "--short"), "v1.12.6")
	assert.Equal(t, 1, lab.Boots(t, "cp1"))
	assert.Len(t, lab.Journal(t).Of(journal.Upgrade).Where(func(e labtest.Entry) bool { return e.Object == installer }), 1)
	assert.Len(t, lab.Journal(t).Of(journal.Write).Where(func(e labtest.Entry) bool {
		return e.Object == "leases/kube-system/daytwo-talos-maintenance" && e.Details["verb"] == "delete"
	}), 1, "the lock is released once")
	lab.RequireCleanAudit(t)

	mark = lab.Mark(t)
	assert.Zero(t, lab.Playbook(t, together, vars).OK(t).Recap.Changed)
	assert.Empty(t, writes(t, lab, mark))
}
