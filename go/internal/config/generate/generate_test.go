package generate_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/generate"
	"daytwo.talos/internal/config/secrets"
)

const description = `name: prod
endpoint: https://192.0.2.5:6443
talos: v1.14.0
kubernetes: v1.34.3
contract: v1.12
defaults: {disk: /dev/vda, image: registry.example/installer}
pools: {gpu: {}}
nodes:
  cp1: {address: 192.0.2.10, role: controlplane, hostname: auto}
  w1: {address: 192.0.2.20, pool: gpu, hostname: auto}
`

func described(edits ...string) string {
	return strings.NewReplacer(edits...).Replace(description)
}

func newBundle(t *testing.T) *secrets.Bundle {
	t.Helper()

	bundle, err := secrets.StandIn()
	require.NoError(t, err)

	return bundle
}

// render gives each node's config as text.
func render(t *testing.T, bundle *secrets.Bundle, files map[string]string) map[string]string {
	t.Helper()

	memory := fstest.MapFS{}
	for path, text := range files {
		memory["prod/"+path] = &fstest.MapFile{Data: []byte(text)}
	}

	loaded, err := folder.Load(folder.Source{Dir: "prod", FS: memory})
	require.NoError(t, err)

	generator, err := generate.New(loaded, bundle)
	require.NoError(t, err)

	configs := map[string]string{}

	for _, node := range loaded.Present() {
		rendered, err := generator.Render(node)
		require.NoError(t, err)

		text, err := rendered.Config.Bytes()
		require.NoError(t, err)

		configs[node.Name] = string(text)
	}

	return configs
}

func parse(t *testing.T, text string) *document.Config {
	t.Helper()

	config, err := document.Load(document.Source{Name: "config", Data: []byte(text)})
	require.NoError(t, err)

	return config
}

var patches = map[string]string{
	"patches/all/10-first.yaml":      "machine: {sysctls: {vm.swappiness: '10'}, certSANs: [a.example], time: {servers: [a.example]}}",
	"patches/all/20-second.yaml":     "machine: {sysctls: {vm.swappiness: '20'}, certSANs: [b.example], features: {kubePrism: {$patch: delete}}}\n---\napiVersion: v1alpha1\nkind: KmsgLogConfig\nname: remote\nurl: tcp://192.0.2.9:6050/\n",
	"patches/control-plane/api.yaml": "cluster: {apiServer: {extraArgs: {v: '2'}}, network: {podSubnets: [10.128.0.0/16]}, proxy: {disabled: true}}",
	"patches/worker/kubelet.yaml":    "machine: {kubelet: {extraArgs: {v: '3'}}, network: {interfaces: [{interface: eth0, dhcp: true}]}}",
	"patches/pool/gpu/modules.yaml":  "machine: {kernel: {modules: [{name: nvidia}]}, network: {interfaces: [{interface: eth0, mtu: 9000}]}}",
	"patches/node/w1/own.yaml":       "machine: {sysctls: {vm.swappiness: '30'}}",
}

func withPatches(description string) map[string]string {
	files := map[string]string{"cluster.yaml": description}
	for path, text := range patches {
		files[path] = text
	}

	return files
}

func TestRenderingMeansTheSameAsTalosctl(t *testing.T) {
	bundle, dir := newBundle(t), t.TempDir()

	text, err := bundle.Encode()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "secrets.yaml"), text, 0o600))

	for _, contract := range []string{"v1.8", "v1.9", "v1.10", "v1.11", "v1.12"} {
		ours := render(t, bundle, withPatches(described("contract: v1.12", "contract: "+contract)))

		for node, c := range map[string]struct {
			role  string
			paths []string
		}{
			"cp1": {"controlplane", []string{"all/10-first", "all/20-second", "control-plane/api"}},
			"w1":  {"worker", []string{"all/10-first", "all/20-second", "worker/kubelet", "pool/gpu/modules", "node/w1/own"}},
		} {
			arguments := []string{
				"gen", "config", "prod", "https://192.0.2.5:6443", "--with-secrets", filepath.Join(dir, "secrets.yaml"), "--talos-version", contract,
				"--kubernetes-version", "1.34.3", "--install-disk", "/dev/vda", "--install-image", "registry.example/installer:v1.14.0", "-t", c.role, "-o", "-",
			}
			for _, path := range c.paths {
				arguments = append(arguments, "--config-patch", patches["patches/"+path+".yaml"])
			}

			theirs, err := exec.CommandContext(t.Context(), "talosctl", arguments...).Output()
			require.NoError(t, err)
			assert.Empty(t, document.Diff(parse(t, string(theirs)), parse(t, ours[node])), "%s under %s", node, contract)
		}
	}
}

func TestEachFormIsValidAndStable(t *testing.T) {
	bundle := newBundle(t)

	for minor := 8; minor <= folder.NewestContract; minor++ {
		text := strings.ReplaceAll(described("contract: v1.12", fmt.Sprint("contract: v1.", minor)), ", hostname: auto", ", labels: {b: '1', a: '2'}, taints: {c: NoSchedule}")
		configs := render(t, bundle, map[string]string{"cluster.yaml": text})
		require.Equal(t, configs, render(t, bundle, map[string]string{"cluster.yaml": text}))

		loaded, err := folder.Load(folder.Source{Data: []folder.Data{{Name: "data", Value: text}}})
		require.NoError(t, err)

		for _, node := range loaded.Nodes {
			assert.Contains(t, configs[node.Name], "hostname: "+node.Name)
			assert.Empty(t, generate.Validate(node, parse(t, configs[node.Name])), "%s under 1.%d", node.Name, minor)
		}
	}
}

func TestRaisingTalosChangesOnlyTheInstaller(t *testing.T) {
	bundle := newBundle(t)

	for _, contract := range []string{"contract: v1.8", "contract: v1.12", ""} {
		before := render(t, bundle, withPatches(described("contract: v1.12", contract, "v1.14.0", "v1.12.6")))
		after := render(t, bundle, withPatches(described("contract: v1.12", contract)))

		for node := range before {
			assert.Equal(t, before[node], strings.Replace(after[node], "installer:v1.14.0", "installer:v1.12.6", 1), contract)
		}
	}
}

func TestFilesAsPeopleSaveThemGiveTheSameBytes(t *testing.T) {
	bundle := newBundle(t)
	want := render(t, bundle, withPatches(described()))

	for name, save := range map[string]func(path, text string) (string, string){
		"BOM":  func(path, text string) (string, string) { return path, "\ufeff" + text },
		"CRLF": func(path, text string) (string, string) { return path, strings.ReplaceAll(text, "\n", "\r\n") },
		".yml": func(path, text string) (string, string) {
			return strings.Replace(path, ".yaml", ".yml", 1), "---\n" + text
		},
		"UTF-16": func(path, text string) (string, string) {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)

			return path, encoded
		},
		"topf's layout": func(path, text string) (string, string) { return strings.TrimPrefix(path, "patches/"), text },
	} {
		files := map[string]string{}

		extra := withPatches(described())
		for path, text := range map[string]string{"empty.yaml": "", "comment.yaml": "# later\n---\n", "README.md": "notes", ".hidden.yaml": "x: ["} {
			extra["patches/all/"+path] = text
		}

		for path, text := range extra {
			path, text = save(path, text)
			files[path] = text
		}

		assert.Equal(t, want, render(t, bundle, files), name)
	}
}

func TestATemplateOfTopfIsReadAsItIs(t *testing.T) {
	configs := render(t, newBundle(t), map[string]string{
		"cluster.yaml":      described() + "data: {site: berlin}\n",
		"all/name.yaml.tpl": "machine: {nodeLabels: {who: '{{ .Node.Host }}-{{ .Node.Role }}-{{ .ClusterName }}-{{ .Data.site | upper }}'}}",
	})

	assert.Contains(t, configs["w1"], "w1-worker-prod-BERLIN")
}

func TestAnOldEncryptionKeyIsKept(t *testing.T) {
	bundle := newBundle(t)
	bundle.Secrets.AESCBCEncryptionSecret = bundle.Cluster.Secret

	for _, contract := range []string{"contract: v1.12", "contract: v1.14"} {
		recovered, err := secrets.FromConfig(parse(t, render(t, bundle, map[string]string{"cluster.yaml": described("contract: v1.12", contract)})["cp1"]))
		require.NoError(t, err)
		assert.Empty(t, recovered.Differences(bundle), contract)
	}
}
