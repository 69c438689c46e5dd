package nodeconfig_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/nodeconfig"
	"daytwo.talos/internal/lab/pki"
	"daytwo.talos/internal/lab/release"
	"daytwo.talos/internal/lab/scenario"
)

// generate returns the configs of a control plane node and a worker. extra holds further keys of the scenario.
func generate(t *testing.T, version release.Version, extra string) (controlPlane, worker *nodeconfig.Config) {
	t.Helper()
	parsed, err := scenario.Parse(fmt.Appendf(nil, "{format: 1, controlPlanes: 1, workers: 1, talos: %s, %s}", version, extra))
	require.NoError(t, err)
	plan, err := parsed.Plan()
	require.NoError(t, err)
	secrets, err := pki.NewSecrets()
	require.NoError(t, err)
	configs := make([]*nodeconfig.Config, 2)
	for i := range configs {
		configs[i], err = nodeconfig.Generate(plan, plan.Machines[i], secrets, "https://127.0.0.2:6443")
		require.NoError(t, err)
	}
	return configs[0], configs[1]
}

func TestEveryVersionReadsItsOwnConfigAndItsPredecessors(t *testing.T) {
	for minor := release.OldestMinor; minor <= release.NewestMinor; minor++ {
		version := release.At(minor, 0)
		t.Run(version.String(), func(t *testing.T) {
			controlPlane, worker := generate(t, version, "addons: false, defaults: {patches: [{machine: {nodeLabels: {rack: a}}}]}")
			for _, cfg := range []*nodeconfig.Config{controlPlane, worker} {
				upgraded, err := nodeconfig.Parse(cfg.Raw, release.At(minor+1, 0))
				require.NoError(t, err)
				assert.Equal(t, "a", upgraded.Machine().NodeLabels()["rack"])
				assert.Equal(t, "https://127.0.0.2:6443", upgraded.Cluster().Endpoint().String())
				assert.NoError(t, nodeconfig.CheckImmediate(cfg, cfg, version))
			}
			assert.False(t, controlPlane.Cluster().Proxy().Enabled())
		})
	}
}

func TestTheNewestFormKeepsKubernetesInDocumentsOfItsOwn(t *testing.T) {
	version := release.At(14, 0)
	cfg, _ := generate(t, version, `defaults: {patches: ["{apiVersion: v1alpha1, kind: KubeInlineManifestConfig, name: cni, manifest: text}"]}`)
	first, _, _ := strings.Cut(string(cfg.Raw), "\n---\n")

	assert.NotContains(t, first, "image:")
	assert.Equal(t, "registry.k8s.io/kube-apiserver:v1.32.0", cfg.Image(nodeconfig.APIServer, version))
	assert.Equal(t, "cni", cfg.Cluster().InlineManifests()[0].Name())
	assert.Contains(t, cfg.Machine().NodeTaints(), "node-role.kubernetes.io/control-plane")
	_, err := nodeconfig.Parse(cfg.Raw, release.At(13, 0))
	assert.ErrorContains(t, err, "not registered")
}

func TestAnImageThatIsLeftOutFollowsTalos(t *testing.T) {
	cfg, err := nodeconfig.Parse([]byte("{version: v1alpha1, machine: {type: worker}}"), release.At(8, 0))
	require.NoError(t, err)
	assert.Equal(t, "ghcr.io/siderolabs/kubelet:v1.31.4", cfg.Image(nodeconfig.Kubelet, release.At(8, 0)))
	assert.Equal(t, "ghcr.io/siderolabs/kubelet:v1.32.4", cfg.Image(nodeconfig.Kubelet, release.At(9, 0)))
}

func TestWhichChangesNeedAReboot(t *testing.T) {
	for _, c := range []struct {
		change string
		minor  int
		reboot bool
	}{
		{"nodeLabels: {a: b}", 8, false},
		{"env: {A: b}", 13, true},
		{"env: {A: b}", 14, false},
		{"features: {rbac: true, hostDNS: {enabled: true}}", 8, false},
		{"features: {rbac: true, diskQuotaSupport: true}", 12, true},
		{"features: {rbac: true, nodeAddressSortAlgorithm: v2}", 9, false},
	} {
		version := release.At(c.minor, 0)
		if !strings.HasPrefix(c.change, "features") {
			c.change += ", features: {rbac: true}"
		}
		from, err := nodeconfig.Parse([]byte("{version: v1alpha1, machine: {features: {rbac: true}}}"), version)
		require.NoError(t, err)
		to, err := nodeconfig.Parse([]byte("{version: v1alpha1, machine: {"+c.change+"}}"), version)
		require.NoError(t, err)
		assert.Equal(t, c.reboot, nodeconfig.CheckImmediate(from, to, version) != nil, "%s on %s", c.change, version)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("version: v1alpha1\nmachine: {}\n---\napiVersion: v1alpha1\nkind: KubeletConfig\nextraArgs: {a: [b, c]}\n")
	f.Add("kind: KubeNodeConfig\n---\n[]")
	f.Fuzz(func(t *testing.T, text string) {
		if cfg, err := nodeconfig.Parse([]byte(text), release.At(14, 0)); err == nil {
			assert.Equal(t, text, string(cfg.Raw))
		}
	})
}

func TestTextThatBeginsWithWhiteSpaceSurvivesTheNextChange(t *testing.T) {
	for _, text := range []string{"\nfirst\n", "\n  first\nsecond", " first\nsecond\n", "\tfirst\nsecond\n", "\n"} {
		for _, version := range []release.Version{release.At(12, 0), release.At(14, 0)} {
			raw := fmt.Sprintf("{version: v1alpha1, machine: {files: [{path: /var/a, op: create, content: %q}]}}", text)
			if version.Minor == 14 {
				raw += fmt.Sprintf("\n---\n{apiVersion: v1alpha1, kind: KubeInlineManifestConfig, name: cni, manifest: %q}", text)
			}
			cfg, err := nodeconfig.Parse([]byte(raw), version)
			require.NoError(t, err, "%q on %s", text, version)
			assert.Equal(t, text, cfg.RawV1Alpha1().MachineConfig.MachineFiles[0].FileContent)
			assert.NoError(t, nodeconfig.CheckImmediate(cfg, cfg, version), "%q on %s", text, version)
		}
	}
}

func TestOnlyNodesFrom113ReadWhatThatReleaseAdded(t *testing.T) {
	for _, text := range []string{
		"{version: v1alpha1, cluster: {apiServer: {extraArgs: {service-account-issuer: [a, b]}}}}",
		"{version: v1alpha1, cluster: {network: {cni: {name: flannel, flannel: {kubeNetworkPoliciesEnabled: true}}}}}",
		"{version: v1alpha1, machine: {}}\n---\napiVersion: v1alpha1\nkind: KubeSpanConfig\nenabled: true",
	} {
		_, err := nodeconfig.Parse([]byte(text), release.At(12, 6))
		require.Error(t, err, text)
		_, err = nodeconfig.Parse([]byte(text), release.At(13, 0))
		require.NoError(t, err, text)
	}
}
