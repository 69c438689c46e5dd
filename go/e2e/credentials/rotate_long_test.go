//go:build long

package credentials_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func (s site) bootstrapTokens(t *testing.T) string {
	t.Helper()

	return s.direct(t, "get", "secrets", "-n", "kube-system", "--field-selector", "type=bootstrap.kubernetes.io/token", "-o", "name")
}

func TestTokensAndCAsWithoutAFolderUnderVault(t *testing.T) {
	s := start(t, "v1.8.3", 1, 2)
	passwords := t.TempDir()
	flags := []string{"--vault-id", "dev@" + write(t, filepath.Join(passwords, "dev"), "#!/bin/sh\necho a\n"), "--vault-id", "prod@" + write(t, filepath.Join(passwords, "prod"), "#!/bin/sh\necho b\n")}
	token, mark := s.bootstrapTokens(t), s.Mark(t)

	// The process that renews the lock during a hook was started with the old credentials.
	renewed := "kubectl --kubeconfig " + s.DirectKubeconfig() + " get lease -n kube-system daytwo-talos-maintenance -o jsonpath={.spec.renewTime}"
	hook := write(t, filepath.Join(passwords, "hook.yml"), `- ansible.builtin.shell: sleep 3; before=$(`+renewed+`); sleep 3; test "$before" != "$(`+renewed+`)"`)

	s.rotate(t, args{
		"rotate_ca_secrets": []string{"talos_ca", "kubernetes_ca", "bootstrap_token", "machine_token"}, "rotate_ca_vault_id": "prod",
		"rotate_ca_hooks": args{"after_run": hook}, "rotate_ca_lock_duration": "4s",
	}, flags...).OK(t)
	s.RequireRotated(t, s.dir, s.Talosconfig, s.Kubeconfig)
	s.RequireCleanAudit(t)
	assert.Equal(t, []string{"reboot cp1", "reboot w1", "reboot w2"}, s.Journal(t).Since(mark).Of(journal.Reboot).Lines())
	assert.NotContains(t, s.bootstrapTokens(t), strings.TrimSpace(token))
	assert.Equal(t, 1, strings.Count(s.bootstrapTokens(t), "secret/"))

	// The next rotation names no vault ID, and has credentials from the folder alone.
	before := read(t, s.path("secrets.yaml"))
	labtest.StartPlaybook(t, "daytwo.talos.rotate_ca", args{"talos_cluster_dir": s.dir, "rotate_ca_secrets": "talos_ca"}, flags...).Wait(t).OK(t)
	assert.NotEqual(t, before, read(t, s.path("secrets.yaml")))
	assert.Contains(t, read(t, s.path("secrets.yaml")), "AES256;prod\n")
}

func TestEverythingThatTalos114Rotates(t *testing.T) {
	s := start(t, "v1.14.0", 3, 2)
	s.adopt(t, "plain")
	s.direct(t, "create", "secret", "generic", "kept", "--from-literal", "word=plum")

	old, token := read(t, s.path("secrets.yaml")), strings.TrimSpace(s.direct(t, "create", "token", "default"))
	authenticates := func() bool {
		review, err := kubernetes.NewForConfigOrDie(directConfig(t, s)).AuthenticationV1().TokenReviews().
			Create(t.Context(), &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}, metav1.CreateOptions{})
		require.NoError(t, err)

		return review.Status.Authenticated
	}
	require.True(t, authenticates())

	play := s.rotate(t, args{"rotate_ca_secrets": "talos_ca,kubernetes_ca,bootstrap_token,machine_token,service_account_key,encryption_key"}, "-vvv").OK(t)
	s.RequireRotated(t, s.dir, s.Talosconfig, s.Kubeconfig)
	s.requireConverged(t)
	assert.Len(t, s.Journal(t).Of(journal.Reboot), 5)
	assert.False(t, authenticates())
	assert.Equal(t, "cGx1bQ==", s.direct(t, "get", "secret", "kept", "-o", "jsonpath={.data.word}"))
	requireNoKey(t, old, play.String())
	requireNoKey(t, read(t, s.path("secrets.yaml")), play.String())

	kept, err := filepath.Glob(s.path("until-*.secrets.yaml"))
	require.NoError(t, err)
	require.Len(t, kept, 1)
	assert.Equal(t, old, read(t, kept[0]), "older snapshots need the old key")
}

func directConfig(t *testing.T, s site) *rest.Config {
	t.Helper()

	config, err := clientcmd.BuildConfigFromFlags("", s.DirectKubeconfig())
	require.NoError(t, err)

	return config
}
