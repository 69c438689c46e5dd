package folder_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

const offline = `
name: prod
endpoint: https://192.0.2.5:6443
talos: v1.12.6
kubernetes: v1.34.3
defaults: {disk: /dev/sda}
nodes:
  cp1: {address: 192.0.2.10, role: controlplane}
`

func tool(t *testing.T, name string, arguments ...string) string {
	t.Helper()

	out := labtest.StartProcess(t, labtest.AnsibleEnv(t), name, arguments...).Wait(t)
	require.Zero(t, out.Code, out.String())

	return out.Stdout
}

// withAge has sops encrypt the folder's secrets for a new key, and gives that key to every program that the test starts.
func (s site) withAge(t *testing.T) {
	t.Helper()

	key := filepath.Join(t.TempDir(), "key")
	tool(t, "age-keygen", "-o", key)
	t.Setenv("SOPS_AGE_KEY_FILE", key)
	s.write(t, ".sops.yaml", "creation_rules: [{path_regex: 'secrets?(\\.sops)?\\.yaml$', age: "+strings.TrimSpace(tool(t, "age-keygen", "-y", key))+"}]\n")
}

func (s site) rendered(t *testing.T) map[string]string {
	t.Helper()

	dest := site{dir: t.TempDir()}
	labtest.Module(t, "talos_config_render", args{"cluster_dir": s.dir, "dest": dest.dir}).OK(t)

	return dest.files(t)
}

func TestSecretsUnderSOPS(t *testing.T) {
	s := site{dir: t.TempDir()}
	s.write(t, "cluster.yaml", offline)
	s.withAge(t)

	before := s.files(t)
	assert.True(t, labtest.Module(t, "talos_secrets", labtest.Check(args{"cluster_dir": s.dir})).OK(t).Changed)
	require.Equal(t, before, s.files(t))

	t.Run("a failed encryption leaves nothing", func(t *testing.T) {
		s.write(t, ".sops.yaml", "creation_rules: [{age: age1notakey}]\n")
		labtest.Module(t, "talos_secrets", args{"cluster_dir": s.dir}).Fails(t, "encryption_failed")
		s.write(t, ".sops.yaml", before[".sops.yaml"])
		assert.Equal(t, before, s.files(t))
	})

	made := labtest.Module(t, "talos_secrets", args{"cluster_dir": s.dir}).OK(t)
	assert.Equal(t, "sops", made.Get("encryption"))

	saved := s.files(t)
	assert.False(t, labtest.Module(t, "talos_secrets", args{"cluster_dir": s.dir}).OK(t).Changed)
	assert.Equal(t, saved, s.files(t))

	plain := site{dir: t.TempDir()}
	plain.write(t, "cluster.yaml", offline)
	plain.write(t, "secrets.yaml", tool(t, "sops", "decrypt", filepath.Join(s.dir, "secrets.yaml")))
	plain.requireNoSecret(t, saved["secrets.yaml"]+made.String())
	assert.Equal(t, plain.rendered(t), s.rendered(t))

	t.Run("under talhelper's name", func(t *testing.T) {
		require.NoError(t, os.Rename(filepath.Join(s.dir, "secrets.yaml"), filepath.Join(s.dir, "talsecret.sops.yaml")))
		assert.Equal(t, plain.rendered(t), s.rendered(t))
	})

	t.Run("without the key", func(t *testing.T) {
		t.Setenv("SOPS_AGE_KEY_FILE", filepath.Join(t.TempDir(), "none"))
		labtest.Module(t, "talos_config_render", args{"cluster_dir": s.dir}).Fails(t, "decryption_failed")
	})

	t.Run("another bundle never replaces it", func(t *testing.T) {
		other := filepath.Join(t.TempDir(), "other.yaml")
		tool(t, "talosctl", "gen", "secrets", "--talos-version", "v1.6", "-o", other)
		labtest.Module(t, "talos_secrets", args{"cluster_dir": s.dir, "src": other}).Fails(t, "identity_change")
	})
}

func TestAUsersSecretIsKeptAsTheBundleIs(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{Scenario: strings.Replace(patched, "%s", "v1.12.6", 1)})
	password := site{dir: t.TempDir()}
	password.write(t, "vault", "a vault password\n")

	for encryption, marker := range map[string]string{"sops": "ENC[AES256_GCM", "vault": "$ANSIBLE_VAULT;"} {
		t.Run(encryption, func(t *testing.T) {
			s, flags := site{lab, t.TempDir()}, []string{"--vault-password-file", filepath.Join(password.dir, "vault"), "-vvvv"}
			reader := []string{"ansible-vault", "view", flags[0], flags[1]}

			if encryption == "sops" {
				s.withAge(t)

				flags, reader = flags[2:], []string{"sops", "decrypt"}
			}

			output := lab.Playbook(t, "daytwo.talos.adopt", args{"talos_cluster_dir": s.dir}, flags...).OK(t).String()
			output += s.run(t, "converge", nil, append(flags, "--check", "--diff")...).OK(t).String()
			assert.Contains(t, output, "Nothing to do on 3 nodes")

			plain := site{dir: t.TempDir()}
			plain.write(t, "secrets.yaml", tool(t, reader[0], append(reader[1:], filepath.Join(s.dir, "secrets.yaml"))...))
			plain.requireNoSecret(t, output)

			for path, text := range s.files(t) {
				plain.requireNoSecret(t, text)
				assert.Equal(t, regexp.MustCompile(`secrets\.yaml$`).MatchString(path), strings.Contains(text, marker), path)
			}

			assert.Contains(t, tool(t, reader[0], append(reader[1:], filepath.Join(s.dir, "patches", "all", "secrets.yaml"))...), registryPassword)
		})
	}

	t.Run("the bundle alone can be recovered", func(t *testing.T) {
		s := site{lab, t.TempDir()}
		lab.Module(t, "talos_secrets", args{"dest": s.dir, "recover": true}).OK(t)
		lab.Module(t, "talos_adopt", args{"cluster_dir": s.dir}).OK(t)
		assert.InDelta(t, 0, s.plan(t, nil).OK(t).Get("wave_count"), 0)
	})
}
