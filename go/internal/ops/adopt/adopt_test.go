package adopt_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/generate"
	"daytwo.talos/internal/config/secrets"
	"daytwo.talos/internal/ops/adopt"
)

// anyForm and olderForms are patches in which %d is a small number, so that levels both agree and differ.
var (
	anyForm = []string{
		"machine: {sysctls: {vm.swappiness: '%d'}}",
		"machine: {sysctls: {net.core.option%d: '1'}}",
		"machine: {certSANs: [name%d.example]}",
		"machine: {env: {OPTION%d: value}}",
		"machine: {kernel: {modules: [{name: module%d}]}}",
		"machine: {files: [{path: /var/etc/file%d, op: create, permissions: 0o644, content: \"one\\n  two\\n\"}]}",
		"machine: {registries: {config: {registry.example: {auth: {username: robot, password: hunter%d-secret}}}}}",
		"machine: {network: {interfaces: [{interface: eth%d, dhcp: true}]}}",
		"machine: {network: {interfaces: [{interface: eth0, mtu: 900%d}]}}",
		"machine: {features: {diskQuotaSupport: false}, time: {servers: [ntp%d.example]}}",
		"apiVersion: v1alpha1\nkind: KmsgLogConfig\nname: log%d\nurl: tcp://192.0.2.9:6050/",
		"apiVersion: v1alpha1\nkind: ExtensionServiceConfig\nname: agent\nenvironment: [LEVEL=%d]",
	}
	olderForms = []string{
		"machine: {kubelet: {extraArgs: {v: '%d'}}}",
		"machine: {kubelet: {image: mirror%d.example/kubelet}}",
		"machine: {nodeLabels: {rack: r%d}}",
		"machine: {nodeTaints: {special%d: NoSchedule}}",
		"machine: {features: {kubePrism: {port: 744%d}}}",
		"machine: {install: {wipe: true}, sysfs: {option%d: '1'}}",
		"cluster: {network: {podSubnets: [10.12%d.0.0/16]}}",
	}
)

func randomFolder(random *rand.Rand) []adopt.File {
	minor := 8 + random.IntN(7)
	text := fmt.Sprintf("name: prod\nendpoint: https://192.0.2.5:6443\ntalos: v1.%d.0\nkubernetes: v1.32.0\ncontract: v1.%[1]d\n", minor) +
		"defaults: {disk: /dev/sda}\npools: {gpu: {labels: {gpu: 'true'}, disk: {serial: 'S*'}}}\nnodes:\n"
	levels, patches := []string{"all", "control-plane", "worker", "pool/gpu"}, anyForm

	if minor < 14 {
		patches = append(patches[:len(patches):len(patches)], olderForms...)
	}

	for i := range 1 + random.IntN(7) {
		keys := []string{"role: controlplane", "pool: gpu", "hostname: auto", "taints: {dedicated: 'db:NoSchedule'}", ""}[min(i, 1)*random.IntN(5)]
		text, levels = text+fmt.Sprintf("  n%d: {address: 192.0.2.1%[1]d, %s}\n", i, keys), append(levels, fmt.Sprint("node/n", i))
	}

	files := []adopt.File{{Path: "cluster.yaml", Text: []byte(text)}}

	for i := range random.IntN(12) {
		patch := fmt.Sprintf(patches[random.IntN(len(patches))], random.IntN(3))
		files = append(files, adopt.File{Path: fmt.Sprintf("patches/%s/%02d.yaml", levels[random.IntN(len(levels))], i), Text: []byte(patch)})
	}

	return files
}

func render(t *testing.T, files []adopt.File, bundle *secrets.Bundle) (*folder.Folder, []adopt.Node) {
	t.Helper()

	described, err := adopt.Load("prod", files)
	require.NoError(t, err)

	generator, err := generate.New(described, bundle)
	require.NoError(t, err)

	var nodes []adopt.Node

	for _, node := range described.Nodes {
		rendered, err := generator.Render(node)
		require.NoError(t, err)

		running := cluster.Node{Member: cluster.Member{Name: node.Name, Address: node.Address, ControlPlane: node.ControlPlane}}
		running.Version = node.Talos
		nodes = append(nodes, adopt.Node{Node: running, Config: rendered.Config})
	}

	return described, nodes
}

func TestWhatIsAdoptedRendersAsItWas(t *testing.T) {
	bundle, err := secrets.StandIn()
	require.NoError(t, err)

	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			described, nodes := render(t, randomFolder(rand.New(rand.NewPCG(seed, 0))), bundle)

			files, err := adopt.Describe(nodes, bundle, described.Kubernetes)
			require.NoError(t, err)

			_, again := render(t, files, bundle)
			require.Len(t, again, len(nodes))

			for i, node := range nodes {
				assert.Empty(t, document.Diff(node.Config, again[i].Config), node.Name)
			}

			for _, file := range files {
				for _, secret := range bundle.Values() {
					assert.NotContains(t, string(file.Text), secret, file.Path)
				}

				assert.True(t, file.Secret || !strings.Contains(string(file.Text), "hunter"), file.Path)
			}
		})
	}
}

func TestADefaultClusterNeedsNoPatch(t *testing.T) {
	bundle, err := secrets.StandIn()
	require.NoError(t, err)

	for minor := 8; minor <= folder.NewestContract; minor++ {
		text := fmt.Sprintf("{name: prod, endpoint: 'https://192.0.2.5:6443', talos: v1.14.0, kubernetes: v1.34.0, contract: v1.%d, defaults: {disk: /dev/sda},"+
			"nodes: {cp1: {address: 192.0.2.10, role: controlplane}, w1: 192.0.2.20}}", minor)
		described, nodes := render(t, []adopt.File{{Path: "cluster.yaml", Text: []byte(text)}}, bundle)

		files, err := adopt.Describe(nodes, bundle, described.Kubernetes)
		require.NoError(t, err)
		assert.Len(t, files, 1, "1.%d", minor)
	}
}
