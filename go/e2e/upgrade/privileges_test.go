package upgrade_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func checkPrivileges(t *testing.T, s *site) {
	t.Helper()

	s.step(t, "the roles in the manual are enough for a roll", func(t *testing.T) {
		for _, page := range []string{"drains.md", "privileges.md"} {
			text, err := os.ReadFile(labtest.Path("docs", page))
			require.NoError(t, err)

			for _, block := range regexp.MustCompile("(?s)```yaml\n(apiVersion: rbac.*?)```").FindAllSubmatch(text, -1) {
				s.Apply(t, string(block[1]))
			}
		}

		config, err := clientcmd.LoadFromFile(s.Kubeconfig)
		require.NoError(t, err)

		for _, user := range config.AuthInfos {
			user.Impersonate = "roller"
		}

		kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
		require.NoError(t, clientcmd.WriteToFile(*config, kubeconfig))

		s.Kubectl(t, "create", "clusterrolebinding", "drain", "--clusterrole", "daytwo-talos-drain", "--user", "roller")
		s.Kubectl(t, "create", "clusterrolebinding", "health", "--clusterrole", "daytwo-talos-health", "--user", "roller")
		s.Module(t, "talos_reboot", args{"nodes": "w3", "kubeconfig": kubeconfig}).Fails(t, "credentials")
		s.requireUntouched(t)

		s.Kubectl(t, "create", "rolebinding", "lock", "-n", "kube-system", "--role", "daytwo-talos-lock", "--user", "roller")
		s.Playbook(t, upgradePlaybook, args{"talos_version": s.next(), "talos_nodes": "w3", "kubeconfig": kubeconfig}).OK(t)
		assert.Equal(t, []string{"boot w3"}, s.did(t, journal.Boot))

		s.Module(t, "talos_health", args{"talosconfig": s.TalosconfigFor("operator"), "kubeconfig": kubeconfig}).OK(t)
	})
}
