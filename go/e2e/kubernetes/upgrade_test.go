package kubernetes_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

const playbook = "playbooks/upgrade_kubernetes.yml"

func TestAThreePlusTwoCluster(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{ControlPlanes: 3, Workers: 2, Talos: "v1.9.6", Kubernetes: "v1.30.0", Scenario: "format: 1\nvip: true"})

	t.Run("an unsupported target is refused with nothing touched", func(t *testing.T) {
		mark := lab.Mark(t)

		assert.Contains(t, lab.Module(t, module, args{"version": "v1.33.0"}).Fails(t, "kubernetes_incompatible").Msg, "1.27 to 1.32")
		lab.Module(t, module, args{"version": "v1.29.0"}).Fails(t, "unsupported_path")
		lab.Module(t, module, args{"version": "v1.31.0", "skip": "cp2"}).Fails(t, "invalid_argument")
		lab.Module(t, module, args{"version": 1.31}).Fails(t, "invalid_argument")
		lab.Module(t, module, args{"version": "v1.31.0", "talosconfig": lab.TalosconfigFor("operator")}).Fails(t, "credentials")
		assert.Empty(t, writes(t, lab, mark))
	})

	t.Run("the real talosctl can rehearse the same upgrade", func(t *testing.T) {
		out := lab.Run(t, "talosctl", "-n", lab.Node(t, "cp1"), "upgrade-k8s", "--to", "1.31.0", "--dry-run", "--pre-pull-images=false")

		require.Zero(t, out.Code, out.String())
		assert.Contains(t, out.String(), "update kube-apiserver: v1.30.0 -> 1.31.0")
	})

	t.Run("check mode shows every hop and writes nothing", func(t *testing.T) {
		mark := lab.Mark(t)
		play := lab.Playbook(t, playbook, args{"kubernetes_version": "v1.32.1"}, "--check", "--diff").OK(t)

		assert.Equal(t, 1, play.Recap.Changed)
		assert.Regexp(t, `v1.31.4 +cp1 +kube-apiserver +v1.30.0`, play.Stdout)
		assert.Regexp(t, `v1.32.1 +w2 +kubelet +v1.31.4`, play.Stdout)
		assert.Regexp(t, `\+ +- image: registry.k8s.io/kube-proxy:v1.32.1`, play.Stdout)
		assert.Empty(t, writes(t, lab, mark))
	})

	t.Run("two minors are killed midway and finished by a rerun, through a VIP that goes away", func(t *testing.T) {
		mark, vars := lab.Mark(t), args{"kubernetes_version": "v1.32.1", "upgrade_kubernetes_lock_duration": "4s"}

		first := lab.StartPlaybook(t, playbook, vars)
		lab.WaitJournalSince(t, mark, moved("cp1", "kube-apiserver", "1.31"))
		lab.Fault(t, "vip", "kubernetes-refused", "--for", "5s")
		lab.WaitJournalSince(t, mark, moved("cp2", "kube-scheduler", "1.31"))
		first.Kill()

		second := lab.StartPlaybook(t, playbook, vars)
		lab.WaitJournalSince(t, mark, moved("cp1", "kube-apiserver", "1.32"))
		lab.Fault(t, "vip", "kubernetes-silent")
		second.Wait(t).OK(t)
		lab.ClearFault(t, "vip", "kubernetes-silent")

		assertRuns(t, lab, "v1.32.1")
		assert.Len(t, applied(t, lab, mark), 2*(3*5+2), "each image is set once in each hop")
		assert.Zero(t, lab.Boots(t, "cp1")+lab.Boots(t, "w1"))
		lab.RequireCleanAudit(t)

		mark = lab.Mark(t)
		assert.Zero(t, lab.Playbook(t, playbook, vars).OK(t).Recap.Changed)
		assert.Empty(t, writes(t, lab, mark))
	})
}
