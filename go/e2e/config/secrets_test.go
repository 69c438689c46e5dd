package config_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

const (
	wireguardKey = "TUFSS0VSLXdpcmVndWFyZC1rZXktMzItYnl0ZXMteHg="
	markers      = `machine:
  files: [{path: /var/a, op: create, permissions: 0o600, content: MARKER-file}]
  registries: {config: {r.example: {auth: {username: u, password: MARKER-password}}}}
  network:
    interfaces: [{interface: wg0, addresses: [192.0.2.9/24], wireguard: {privateKey: ` + wireguardKey + `}}]
cluster:
  extraManifestHeaders: {Authorization: MARKER-header}
`
	inlineSecret = `cluster: {inlineManifests: [{name: s, contents: "{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: default}, stringData: {a: MARKER-inline}}"}]}`
)

var generatedSecret = regexp.MustCompile(`(?m)^ *(?:key|token|secret|clusterSecret|secretboxEncryptionSecret): (\S{12,})$`)

func requireNoSecret(t *testing.T, output, config string) {
	t.Helper()

	secrets := []string{"MARKER", wireguardKey, "PRIVATE KEY"}

	for _, match := range generatedSecret.FindAllStringSubmatch(config, -1) {
		secrets = append(secrets, match[1])
	}

	require.Greater(t, len(secrets), 4)

	for _, secret := range secrets {
		require.NotContains(t, output, secret)
		require.NotContains(t, output, strings.TrimRight(base64.StdEncoding.EncodeToString([]byte(secret)), "="))
	}
}

func TestNoSecretShowsAtAnyVerbosity(t *testing.T) {
	lab := shared.Get(t)

	var cases []args

	// The secrets are staged, since some of them would need a reboot.
	for _, name := range []string{"cp1", "w1", "w3"} {
		n := use(t, name)
		patches := []string{markers}

		if name == "cp1" {
			patches = append(patches, inlineSecret)
		}

		require.True(t, n.changes(args{"patches": patches, "mode": "staged"}))
		cases = append(cases, args{"node": name, "manifest": writeFile(t, n.next())})
	}

	play := lab.Playbook(t, "tests/integration/config/secrets.yml", args{"cases": cases}, "--check", "--diff", "-vvv").OK(t)

	for _, name := range []string{"cp1", "w1", "w3"} {
		requireNoSecret(t, play.String(), readFile(t, lab.MachineConfig(name)))
	}

	assert.Equal(t, 3, strings.Count(play.Stdout, "\n+machine.registries.config[\"r.example\"].auth.password: (masked) (changed)\n"))
}

func TestConfigInfoMasksWhatItReturnsAndSavesTheExactBytes(t *testing.T) {
	lab := shared.Get(t)
	folder := filepath.Join(t.TempDir(), "backups") + "/"
	backUp := args{"dest": folder}

	assert.True(t, lab.Module(t, "talos_config_info", labtest.Check(backUp)).OK(t).Changed)
	assert.NoDirExists(t, folder)

	result := lab.Module(t, "talos_config_info", backUp).OK(t)
	assert.True(t, result.Changed)
	assert.False(t, lab.Module(t, "talos_config_info", backUp).OK(t).Changed)

	for _, member := range lab.Nodes(t) {
		requirePrivate(t, folder+member.Name+".yaml")
		requireNoSecret(t, result.String(), readFile(t, folder+member.Name+".yaml"))
		labtest.Module(t, "talos_config_validate", args{"src": folder + member.Name + ".yaml", "platform": "cloud"}).OK(t)
	}

	assert.Contains(t, result.Get("nodes.0.config"), "type: controlplane")
	assert.Equal(t, readFile(t, folder+"cp1.yaml"), lab.Module(t, "talos_config_info", args{"nodes": "cp1", "show_secrets": true}).OK(t).Get("nodes.0.config"))

	lab.Module(t, "talos_config", args{"nodes": "cp1", "content": result.Get("nodes.0.config")}).Fails(t, "invalid_argument")
	lab.Module(t, "talos_config_info", args{"talosconfig": lab.TalosconfigFor("reader")}).Fails(t, "credentials")

	newer := labtest.Module(t, "talos_config_validate", args{"src": folder + "w3.yaml"}).OK(t)
	assert.Contains(t, newer.Get("not_validated"), "KubeletConfig")
	labtest.Module(t, "talos_config_validate", args{"src": folder + "w2.yaml", "patches": "machine: {type: bogus}"}).Fails(t, "config_invalid")
}

func TestKubeconfigWorksAndIsWrittenOnce(t *testing.T) {
	lab := shared.Get(t)
	dest := filepath.Join(t.TempDir(), ".kube", "config")
	write := args{"dest": dest, "context_name": "lab"}

	assert.True(t, lab.Module(t, "talos_kubeconfig", labtest.Check(write)).OK(t).Changed)
	assert.NoFileExists(t, dest)

	result := lab.Module(t, "talos_kubeconfig", write).OK(t)
	assert.True(t, result.Changed)
	assert.NotContains(t, result.String(), "LS0tLS1CRUdJTi", "no PEM block in base64")
	requirePrivate(t, dest)
	assert.Contains(t, lab.Kubectl(t, "--kubeconfig", dest, "--context", "lab", "get", "nodes"), "w3")

	write["nodes"] = "cp1"
	assert.False(t, lab.Module(t, "talos_kubeconfig", write).OK(t).Changed)
}

func requirePrivate(t *testing.T, path string) {
	t.Helper()

	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
}
