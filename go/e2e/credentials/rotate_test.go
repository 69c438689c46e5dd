package credentials_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestRotationUnderSOPS(t *testing.T) {
	s := start(t, "v1.12.6", 3, 2)
	key := filepath.Join(t.TempDir(), "key")
	require.Zero(t, s.Run(t, "age-keygen", "-o", key).Code)
	t.Setenv("SOPS_AGE_KEY_FILE", key)

	rule := `creation_rules: [{path_regex: '(^|/)secrets\.yaml$', age: ` + strings.TrimSpace(s.Run(t, "age-keygen", "-y", key).Stdout) + "}]\n"
	write(t, s.path(".sops.yaml"), rule)
	s.adopt(t, "sops")

	decrypt := func() string { return s.Run(t, "sops", "decrypt", s.path("secrets.yaml")).Stdout }
	files, old, mark := s.files(t), decrypt(), s.Mark(t)
	begin := args{"cluster_dir": s.dir, "step": "accept", "begin": []string{"talos_ca", "kubernetes_ca"}}
	requireUntouched := func(t *testing.T) {
		t.Helper()
		require.Empty(t, s.Journal(t).Since(mark).Where(func(e labtest.Entry) bool { return e.Change }).Lines())
		require.Equal(t, files, s.files(t))
	}

	t.Run("check mode lists the pods and makes no key", func(t *testing.T) {
		assert.Positive(t, s.rotate(t, nil, "--check").OK(t).Recap.Changed)

		pods := fmt.Sprint(s.Module(t, "talos_rotate_plan", args{"cluster_dir": s.dir}).OK(t).Get("pods"))
		assert.Equal(t, 3, strings.Count(pods, "default/app-"))
		assert.NotContains(t, pods, "offline")
		requireUntouched(t)
	})

	t.Run("a failing sops changes no node", func(t *testing.T) {
		write(t, s.path(".sops.yaml"), "creation_rules: [{age: age1notakey}]\n")
		s.Module(t, "talos_rotate", begin).Fails(t, "encryption_failed")
		write(t, s.path(".sops.yaml"), rule)
		requireUntouched(t)
	})

	t.Run("a full disk changes no node", func(t *testing.T) {
		t.Setenv("DAYTWO_TALOS_BINARY", write(t, filepath.Join(t.TempDir(), "limited"), fmt.Sprintf("#!/bin/sh\nulimit -f 4\nexec '%s' \"$@\"\n", labtest.ModuleBinary())))
		assert.Contains(t, s.Module(t, "talos_rotate", begin).String(), "next.secrets.yaml was not written")
		requireUntouched(t)
	})

	t.Run("what cannot be done safely is refused", func(t *testing.T) {
		for _, secret := range []string{"etcd_ca", "service_account_key", "encryption_key"} {
			s.Module(t, "talos_rotate_plan", args{"cluster_dir": s.dir, "secrets": secret}).Fails(t, "rotation_impossible")
		}

		s.Module(t, "talos_rotate_plan", nil).Fails(t, "invalid_argument")

		s.Fault(t, "w2", "talos-refused")
		assert.Contains(t, s.Module(t, "talos_rotate_plan", args{"cluster_dir": s.dir, "accept": []string{"unreachable"}}).Fails(t, "unreachable").String(), "locked out")
		s.Module(t, "talos_rotate", begin).Fails(t, "unreachable")
		s.ClearFault(t, "w2", "talos-refused")

		t.Setenv("AWX_ISOLATED_DATA_DIR", "/runner")
		s.Module(t, "talos_rotate_plan", args{"cluster_dir": s.dir}).Fails(t, "secrets_not_kept")
		requireUntouched(t)
	})

	s.Module(t, "talos_rotate", begin).OK(t)
	next := read(t, s.path("next.secrets.yaml"))
	require.Contains(t, next, "ENC[AES256_GCM")
	s.Module(t, "talos_cluster_plan", args{"cluster_dir": s.dir}).Fails(t, "ca_rotation_unfinished")
	s.Module(t, "talos_rotate", args{"cluster_dir": s.dir, "step": "drop"}).Fails(t, "rotation_out_of_order")

	reports := site{dir: t.TempDir()}
	// The inventory's credentials are refused by the time that this hook runs.
	hook := write(t, filepath.Join(t.TempDir(), "hook.yml"), "- daytwo.talos.talos_health: {timeout: 1m}\n")
	play := s.rotate(t, args{"rotate_ca_report": reports.dir, "rotate_ca_hooks": args{"after_run": hook}}, "-vvv").OK(t)
	assert.Contains(t, play.String(), "credentials_to_reissue")
	assert.Equal(t, next, read(t, s.path("secrets.yaml")), "the rerun goes on with the same CAs")

	s.RequireRotated(t, s.dir, s.Talosconfig, s.Kubeconfig)
	s.requireConverged(t)

	// A worker is done with the Kubernetes CA in two passes, and with the Talos CA in three.
	var order []string
	for _, entry := range s.Journal(t).Since(mark).Of(journal.ApplyConfig) {
		order = append(order, entry.Node)
	}

	assert.Equal(t, strings.Repeat("cp1 cp2 cp3 w1 w2 ", 3), strings.Join(order, " ")+" ")

	var evicted string
	for _, entry := range s.Journal(t).Since(mark).Of(journal.Evict) {
		evicted += entry.Object + "\n"
	}

	assert.Equal(t, 3, strings.Count(evicted, "default/app-"), evicted)
	assert.NotContains(t, evicted, "offline")
	assert.Equal(t, 5, strings.Count(evicted, "kube-proxy"))
	assert.Less(t, strings.LastIndex(evicted, "kube-proxy"), strings.Index(evicted, "default/app-"), "DaemonSets go first")
	s.RequireCleanAudit(t)

	stored := s.direct(t, "get", "configmaps,leases,nodes,events", "-A", "-o", "yaml") + s.direct(t, "get", "secrets", "-A", "--field-selector", "type!=bootstrap.kubernetes.io/token", "-o", "yaml")
	require.NotEmpty(t, reports.files(t))

	for _, bundle := range []string{old, decrypt()} {
		requireNoKey(t, bundle, play.String()+stored+fmt.Sprint(reports.files(t)))
	}
}
