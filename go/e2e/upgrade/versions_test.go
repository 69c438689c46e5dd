package upgrade_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/config/configloader"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/pki"
	"daytwo.talos/internal/labtest"
)

func TestAcrossAnEtcdMinor(t *testing.T) {
	s := start(t, labtest.Options{Workers: 1, Talos: "v1.10.3"})
	rollback := args{"nodes": "cp1", "from_version": "v1.11.6"}

	s.step(t, "a certificate that ends soon is a warning with the date", func(t *testing.T) {
		talosconfig, kubeconfig := s.shortLivedCredentials(t)

		for module, given := range map[string]args{
			"talos_health": {"talosconfig": talosconfig}, "talos_info": {"kubeconfig": kubeconfig}, "k8s_drain_forecast": {"kubeconfig": kubeconfig},
		} {
			assert.Regexp(t, `expires on \d{4}-\d\d-\d\d`, s.Module(t, module, given).OK(t).Finding(t, "certificate_expiring").Message, module)
		}

		play := s.Playbook(t, upgradePlaybook, args{"talos_version": "v1.10.3", "talosconfig": talosconfig}).OK(t)
		assert.Contains(t, play.String(), "certificate_expiring")
		assert.NotContains(t, s.Module(t, "talos_health", nil).OK(t).Codes(), "certificate_expiring")
	})

	s.step(t, "the control plane passes through the last patch of its minor", func(t *testing.T) {
		plan := s.Module(t, "talos_upgrade_plan", args{"version": "v1.11.6"}).OK(t)
		assert.Equal(t, []any{"v1.10.9", []any{"cp1"}, "v1.11.6", []any{"cp1", "w1"}},
			[]any{plan.Get("hops.0.version"), plan.Get("hops.0.order"), plan.Get("hops.1.version"), plan.Get("hops.1.order")})

		named := s.Module(t, "talos_upgrade_plan", args{"version": "v1.11.6", "via": []string{"v1.10.9"}}).OK(t)
		assert.Equal(t, []any{[]any{"cp1", "w1"}, "v1.11.6"}, []any{named.Get("hops.0.order"), named.Get("hops.1.version")})

		accepted := s.Module(t, "talos_upgrade_plan", args{"version": "v1.11.6", "accept": "etcd_patch_needed"}).OK(t)
		assert.Equal(t, "v1.11.6", accepted.Get("hops.0.version"))

		direct := s.Module(t, "talos_upgrade", args{"nodes": "cp1", "version": "v1.11.6"}).Fails(t, "etcd_patch_needed")
		assert.Contains(t, direct.Msg, "cp1 runs v3.5.21")
		s.requireUntouched(t)
	})

	s.step(t, "it does not go back once etcd has moved on", func(t *testing.T) {
		for _, version := range []string{"v1.10.9", "v1.11.6"} {
			s.Module(t, "talos_upgrade", args{"nodes": "cp1", "version": version}).OK(t)
		}

		s.mark = s.Mark(t)

		for _, refused := range []labtest.Result{
			s.Module(t, "talos_rollback", rollback),
			s.Module(t, "talos_upgrade", args{"nodes": "cp1", "version": "v1.10.9", "accept": "downgrade"}),
		} {
			assert.Contains(t, refused.Fails(t, "etcd_downgrade").Msg, "from etcd v3.6.5 back to v3.5.26")
		}

		s.requireUntouched(t)
	})

	s.step(t, "a patch release can be rolled back", func(t *testing.T) {
		s.Module(t, "talos_upgrade", args{"nodes": "cp1", "version": "v1.11.7"}).OK(t)
		s.Module(t, "talos_rollback", args{"nodes": "cp1", "from_version": "v1.11.7"}).OK(t)
		s.requireRunning(t, "v1.11.6", "cp1")
	})
}

func TestAnAcceptedRollbackAcrossAnEtcdMinorLeavesTheMemberDown(t *testing.T) {
	s := start(t, labtest.Options{Talos: "v1.10.9"})
	s.Module(t, "talos_upgrade", args{"nodes": "cp1", "version": "v1.11.6"}).OK(t)

	s.mark = s.Mark(t)
	run := s.StartModule(t, "talos_rollback", args{"nodes": "cp1", "from_version": "v1.11.6", "accept": "etcd_downgrade"})

	defer run.Kill()

	s.await(t, journal.Rollback, "cp1")
	labtest.Eventually(t, "etcd to refuse its data", func() bool {
		return strings.Contains(s.Run(t, "talosctl", "logs", "etcd", "-n", s.Node(t, "cp1")).Stdout, "invalid downgrade")
	})
}

func TestOnTheNewestTalos(t *testing.T) {
	s := start(t, labtest.Options{Talos: "v1.14.0", Kubernetes: "v1.34.3"})
	upgrade := args{"nodes": "cp1", "version": "v1.14.1"}

	s.step(t, "staging is refused where Talos would install nothing", func(t *testing.T) {
		s.Module(t, "talos_upgrade", args{"nodes": "cp1", "version": "v1.14.1", "stage": true}).Fails(t, "stage_unsupported")
		s.requireUntouched(t)
	})

	s.step(t, "the only node is not staged either, and a registry's hiccup is passed over", func(t *testing.T) {
		s.deploy(t, "solo", 1, "", "")
		s.budget(t, "solo", "minAvailable: 1")
		assert.NotContains(t, s.Module(t, "talos_upgrade", labtest.Check(upgrade)).OK(t).Codes(), "upgrade_staged")

		s.undeploy(t, "solo")
		s.Fault(t, "cp1", "registry-error")
		s.Module(t, "talos_upgrade", upgrade).OK(t)
		s.requireRunning(t, "v1.14.1", "cp1")
	})
}

// shortLivedCredentials writes a talosconfig and a kubeconfig whose certificates last two days.
func (s *site) shortLivedCredentials(t *testing.T) (talosconfig, kubeconfig string) {
	t.Helper()

	const life = 48 * time.Hour

	talosconfig, kubeconfig = filepath.Join(t.TempDir(), "talosconfig"), filepath.Join(t.TempDir(), "kubeconfig")

	config, err := configloader.NewFromFile(s.MachineConfig("cp1"))
	require.NoError(t, err)

	text, err := pki.Talosconfig(config.Machine().Security().IssuingCA(), "lab", []string{s.Node(t, "cp1")}, "os:admin", life)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(talosconfig, text, 0o600))

	admin, err := pki.Client(config.Cluster().IssuingCA(), "admin", "system:masters", life)
	require.NoError(t, err)

	loaded, err := clientcmd.Load([]byte(s.Kubectl(t, "config", "view", "--raw")))
	require.NoError(t, err)

	for _, user := range loaded.AuthInfos {
		user.ClientCertificateData, user.ClientKeyData = admin.Crt, admin.Key
	}

	require.NoError(t, clientcmd.WriteToFile(*loaded, kubeconfig))

	return talosconfig, kubeconfig
}
