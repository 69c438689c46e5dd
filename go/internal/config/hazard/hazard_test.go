package hazard_test

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"strings"
	"testing"
	"time"

	talosconfig "github.com/siderolabs/talos/pkg/machinery/config"
	"github.com/siderolabs/talos/pkg/machinery/config/encoder"
	"github.com/siderolabs/talos/pkg/machinery/config/generate"
	"github.com/siderolabs/talos/pkg/machinery/config/generate/secrets"
	"github.com/siderolabs/talos/pkg/machinery/config/machine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/configtest"
	"daytwo.talos/internal/config/hazard"
)

var v = version.MustParse

// verdicts leaves out what is only information.
func verdicts(findings []finding.Finding) string {
	var words []string

	for _, found := range finding.Sorted(findings) {
		if found.Severity != finding.Info {
			words = append(words, fmt.Sprintf("%s %s:%s", found.Severity, found.Code, found.Object))
		}
	}

	return strings.Join(words, ", ")
}

func controlPlane(t *testing.T, talos, config string) hazard.Node {
	t.Helper()

	return hazard.Node{Name: "cp1", ControlPlane: true, Talos: v(talos), Config: configtest.Load(t, config)}
}

func doc(kind, fields string) string {
	return fmt.Sprintf("{apiVersion: v1alpha1, kind: %s, %s}", kind, fields)
}

func TestATalosStepIsJudgedByTheConfig(t *testing.T) {
	etcd := func(fields string) string { return "cluster: {etcd: {" + fields + "}}" }
	checked := "rbac: true, apidCheckExtKeyUsage: true"

	for name, c := range map[string]struct{ from, to, config, want string }{
		"a forbidden authorization flag":        {"1.8.4", "1.9.6", "cluster: {apiServer: {extraArgs: {authorization-config: /a}}}", "blocker removed_flag:authorization-config"},
		"an interface that may be renamed":      {"1.8.4", "1.9.6", "machine: {network: {interfaces: [{interface: enp0s3}, {interface: eth1}]}}", "warning upgrade_note:enp0s3"},
		"a driver that moves out":               {"1.8.4", "1.9.6", "machine: {kernel: {modules: [{name: i915}]}}", "warning upgrade_note:i915"},
		"extensions in the config":              {"1.9.6", "1.10.9", "machine: {install: {extensions: [{image: a}]}}", "warning upgrade_note:machine.install.extensions"},
		"etcd's v2 API":                         {"1.10.9", "1.11.6", etcd("extraArgs: {enable-v2: 'false'}"), "blocker removed_flag:enable-v2"},
		"which a pinned etcd keeps":             {"1.10.3", "1.11.6", etcd("image: 'etcd:v3.5.21', extraArgs: {enable-v2: 'true'}"), ""},
		"an image by digest alone":              {"1.10.9", "1.11.6", "machine: {kubelet: {image: 'kubelet@sha256:ab'}}", "warning config_incompatible:kubelet"},
		"unchecked client certificates":         {"1.11.6", "1.12.11", "machine: {features: {rbac: true}}", "warning upgrade_note:machine.features"},
		"a mirror of etcd's old registry alone": {"1.11.6", "1.12.11", "machine: {features: {" + checked + "}, registries: {mirrors: {gcr.io: {}}}}", "warning upgrade_note:registry.k8s.io"},
		"forwarding without host DNS":           {"1.12.11", "1.13.9", "machine: {features: {hostDNS: {enabled: no, forwardKubeDNSToHost: yes}}}", "blocker config_incompatible:machine.features.hostDNS"},
		"a field that the target patch lacks":   {"1.12.11", "1.13.3", doc("OOMConfig", "strictCgroupClassOrdering: true"), "blocker config_incompatible:OOMConfig:strictCgroupClassOrdering"},
		"the first patch that has it":           {"1.12.11", "1.13.4", doc("OOMConfig", "strictCgroupClassOrdering: true"), ""},
		"back to a patch without a field":       {"1.12.11", "1.12.3", "machine: {network: {kubespan: {filters: {excludeAdvertisedNetworks: [a]}}}}", "blocker config_incompatible:machine.network.kubespan.filters.excludeAdvertisedNetworks"},
		"etcd pinned to 3.5":                    {"1.13.9", "1.14.0", etcd("image: 'r.example:5000/etcd:3.5.21-0'"), "blocker config_incompatible:cluster.etcd.image"},
		"etcd pinned to 3.6":                    {"1.13.0", "1.14.0", etcd("image: 'etcd:v3.6.4', extraArgs: {experimental-memory-mlock: 'true'}"), ""},
		"etcd pinned by digest":                 {"1.13.9", "1.14.0", etcd("image: 'etcd@sha256:ab'"), "warning upgrade_note:cluster.etcd.image"},
		"an experimental etcd flag":             {"1.13.9", "1.14.0", etcd("extraArgs: {experimental-memory-mlock: 'true'}"), "blocker removed_flag:experimental-memory-mlock"},
		"etcd's feature gates":                  {"1.13.9", "1.14.0-rc.1", etcd("extraArgs: {feature-gates: [A=true]}"), "blocker removed_flag:feature-gates"},
		"etcd's ciphers":                        {"1.13.9", "1.14.0", etcd("extraArgs: {cipher-suites: a}"), "blocker removed_flag:cipher-suites"},
		"the API server's TLS version":          {"1.12.11", "1.14.0", "cluster: {apiServer: {extraArgs: {tls-min-version: VersionTLS13}}}", "blocker removed_flag:tls-min-version"},
		"Secrets without encryption":            {"1.13.9", "1.14.0", "cluster: {ca: {crt: a}, secretboxEncryptionSecret: ''}", "blocker config_incompatible:cluster.secretboxEncryptionSecret"},
		"IPVS":                                  {"1.13.9", "1.14.0", "cluster: {proxy: {mode: ipvs}}", "warning upgrade_note:ip_vs"},
		"a patch release crosses nothing":       {"1.13.0", "1.13.9", etcd("image: 'etcd:v3.5.21', extraArgs: {feature-gates: A=true}"), ""},
		"a kubelet that follows Talos":          {"1.11.6", "1.12.11", "machine: {features: {" + checked + "}, kubelet: {extraArgs: {pod-infra-container-image: a}}}", "blocker removed_flag:pod-infra-container-image"},
		"and one that is pinned":                {"1.10.9", "1.11.6", "machine: {kubelet: {image: 'k:v1.33.0', extraArgs: {cloud-config: a}}}", ""},
		"back with a newer document":            {"1.12.6", "1.11.6", doc("HostnameConfig", "auto: stable"), "blocker config_incompatible:HostnameConfig"},
		"back with a newer field":               {"1.9.6", "1.8.4", "machine: {registries: {mirrors: {docker.io: {skipFallback: true}}}}", "blocker config_incompatible:machine.registries.mirrors.*.skipFallback"},
		"back with a document's newer field":    {"1.13.9", "1.12.11", doc("VolumeConfig", "name: EPHEMERAL, mount: {secure: false}"), "blocker config_incompatible:VolumeConfig:mount"},
		"back with a newer field in a list":     {"1.12.6", "1.11.6", doc("VolumeConfig", "name: STATE, encryption: {keys: [{tpm: {options: {}}}]}"), "blocker config_incompatible:VolumeConfig:encryption.keys.tpm.options"},
		"back with a list as an argument":       {"1.13.9", "1.12.11", "cluster: {apiServer: {extraArgs: {a: [b, c]}}}", "blocker config_incompatible:a"},
		"back with etcd pinned to 3.7":          {"1.14.0", "1.13.9", etcd("image: 'etcd:v3.7.1'"), "blocker config_incompatible:cluster.etcd.image"},
		"back with etcd pinned to 3.6":          {"1.14.0", "1.13.9", etcd("image: 'etcd:v3.6.12'"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, verdicts(hazard.CheckTalos(controlPlane(t, c.from, c.config), v(c.to))))
		})
	}
}

func TestAWorkerIsNotJudgedByTheControlPlanesSettings(t *testing.T) {
	worker := controlPlane(t, "1.13.0", `cluster:
  ca: {crt: a}
  etcd: {image: 'etcd:v3.5.21', extraArgs: {feature-gates: A=true}}
  apiServer: {extraArgs: {tls-min-version: a, feature-gates: SidecarContainers=true}}`)
	worker.ControlPlane = false

	assert.Empty(t, hazard.CheckTalos(worker, v("1.14.0")))
	assert.Empty(t, hazard.CheckKubernetes(worker, v("1.36.0"), v("1.37.0")))
}

func TestARemovedSettingIsFoundWhereverTheConfigHasIt(t *testing.T) {
	const (
		gate = "UserNamespacesPodSecurityStandards"
		args = "extraArgs: {feature-gates: 'NodeSwap=true, " + gate + "=true'}"
		file = "{featureGates: {" + gate + ": false}}"
	)

	for _, config := range []string{
		"cluster: {apiServer: {" + args + "}}", "cluster: {controllerManager: {" + args + "}}", "cluster: {scheduler: {" + args + "}}",
		"cluster: {proxy: {" + args + "}}", "machine: {kubelet: {" + args + "}}", "machine: {kubelet: {extraConfig: " + file + "}}",
		doc("KubeAPIServerConfig", args), doc("KubeControllerManagerConfig", args), doc("KubeSchedulerConfig", args), doc("KubeProxyConfig", args),
		doc("KubeletConfig", args), doc("KubeletConfig", "config: "+file), doc("KubeProxyConfig", "config: "+file),
		"cluster: {apiServer: {extraArgs: {feature_gates: [NodeSwap=true, 'kube:" + gate + "=true']}}}",
	} {
		node := controlPlane(t, "1.14.0", config)

		assert.Equal(t, "blocker removed_flag:"+gate, verdicts(hazard.CheckKubernetes(node, v("1.32.0"), v("1.37.0"))), config)
		assert.Empty(t, hazard.CheckKubernetes(node, v("1.32.0"), v("1.34.9")), config)
	}
}

func TestEachKindOfKubernetesRemoval(t *testing.T) {
	api := func(args string) string { return "cluster: {apiServer: {extraArgs: {" + args + "}}}" }

	for name, c := range map[string]struct{ to, config, want string }{
		"a gate of the newest minor":     {"1.37.0", api("feature-gates: SidecarContainers=true"), "SidecarContainers"},
		"a gate against its lock":        {"1.36.0", "machine: {kubelet: {extraConfig: {featureGates: {UserNamespacesSupport: false}}}}", "UserNamespacesSupport"},
		"a gate that agrees with it":     {"1.36.0", api("feature-gates: UserNamespacesSupport=true"), ""},
		"a gate that is locked off":      {"1.36.0", api("feature-gates: GitRepoVolumeDriver=True"), "GitRepoVolumeDriver"},
		"a flag":                         {"1.33.0", api("cloud-provider: external"), "cloud-provider"},
		"that flag on another component": {"1.37.0", "machine: {kubelet: {extraArgs: {cloud-provider: external}}}", ""},
		"a flag with underscores":        {"1.37.0", doc("KubeletConfig", "extraArgs: {storage_driver_db: a}"), "storage-driver-db"},
		"an admission plugin":            {"1.31.0", api("disable-admission-plugins: 'A,PersistentVolumeLabel'"), "PersistentVolumeLabel"},
		"an API version":                 {"1.34.0", api("runtime-config: networking.k8s.io/v1alpha1/ipaddresses=true"), "networking.k8s.io/v1alpha1"},
		"a component that is off":        {"1.31.0", "cluster: {proxy: {disabled: true, extraArgs: {proxy-port-range: 1-2}}}", ""},
	} {
		t.Run(name, func(t *testing.T) {
			found := verdicts(hazard.CheckKubernetes(controlPlane(t, "1.14.0", c.config), v("1.30.0"), v(c.to)))
			assert.Equal(t, c.want, strings.TrimPrefix(found, "blocker removed_flag:"))
		})
	}
}

func TestEtcdGoesBackOnlyBeforeTheClusterHasMovedOn(t *testing.T) {
	for _, c := range []struct{ from, to, older, says string }{
		{"1.11.6", "1.10.9", "3.5.0", "from etcd v3.6.5 back to v3.5.26"},
		{"1.14.0", "1.13.9", "3.6.12", "from etcd v3.7.1 back to v3.6.12"},
	} {
		node := hazard.Node{Name: "cp1", ControlPlane: true, Talos: v(c.from)}
		found := hazard.CheckTalos(node, v(c.to))

		require.Equal(t, "blocker etcd_downgrade:etcd", verdicts(found))
		assert.Contains(t, found[0].Message, c.says)
		assert.Empty(t, finding.Blockers(finding.Policy{Accept: []string{"etcd_downgrade"}}.Apply(found)))

		node.Etcd.Oldest = v(c.older)
		assert.Empty(t, hazard.CheckTalos(node, v(c.to)))
		assert.Empty(t, hazard.CheckTalos(hazard.Node{Name: "w1", Talos: v(c.from)}, v(c.to)))
	}
}

func TestEtcdNeedsALatePatchOnEveryMember(t *testing.T) {
	for _, c := range []struct{ from, to, first string }{
		{"1.10.3", "1.11.6", "v1.10.9"}, {"1.10.9", "1.11.6", ""}, {"1.10.3", "1.10.8", ""}, {"1.9.0", "1.10.9", ""},
		{"1.13.0", "1.14.0", "v1.13.9"}, {"1.13.1", "1.14.0", ""}, {"1.11.0", "1.12.11", ""},
	} {
		node := hazard.Node{Name: "cp1", ControlPlane: true, Talos: v(c.from)}
		patch, needed := hazard.PatchFirst(node, v(c.to))

		require.Equal(t, c.first != "", needed, c)
		assert.Equal(t, needed, verdicts(hazard.CheckTalos(node, v(c.to))) == "blocker etcd_patch_needed:etcd", c)

		if needed {
			assert.Equal(t, c.first, patch.String())
		}
	}

	node := hazard.Node{Name: "cp1", ControlPlane: true, Talos: v("1.10.9"), Etcd: hazard.EtcdCluster{Members: map[string]version.Version{"cp2": v("3.5.21")}}}
	said := finding.Describe(hazard.CheckTalos(node, v("1.11.6")))

	assert.Contains(t, said, "needs v3.5.26 or later on every member, and cp2 runs v3.5.21")
	assert.Contains(t, said, "Talos v1.10.9")
}

func TestACertificateThatTalosWouldStopTakingIsABlocker(t *testing.T) {
	admin, client := pkix.Name{Organization: []string{"os:admin"}}, []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}

	for want, certificate := range map[string]*x509.Certificate{
		"":                                      {Subject: admin, ExtKeyUsage: client},
		"blocker credentials_incompatible:role": {ExtKeyUsage: client},
		"blocker credentials_incompatible:key-usage": {Subject: admin, ExtKeyUsage: append(client, x509.ExtKeyUsageServerAuth)},
	} {
		assert.Equal(t, want, verdicts(hazard.CheckTalos(hazard.Node{Talos: v("1.11.6"), Certificate: certificate}, v("1.12.11"))))
	}
}

func TestAnUnattendedInstallCannotBeStaged(t *testing.T) {
	node := controlPlane(t, "1.14.0", doc("UnattendedInstallConfig", "installer: {image: a}"))
	assert.Empty(t, hazard.CheckTalos(node, v("1.14.1")))

	node.Staged = true
	found := finding.Policy{Accept: []string{"stage_unsupported"}}.Apply(hazard.CheckTalos(node, v("1.14.1")))
	assert.Equal(t, "blocker stage_unsupported:stage", verdicts(found))
}

func TestACertificateThatEndsSoonIsAWarningWithTheDate(t *testing.T) {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	in := func(days int) *x509.Certificate { return &x509.Certificate{NotAfter: now.AddDate(0, 0, days)} }

	assert.Empty(t, hazard.CheckExpiry(in(31), nil, now))

	found := hazard.CheckExpiry(in(2), in(-1), now)
	require.Equal(t, "warning certificate_expiring:kubeconfig, warning certificate_expiring:talosconfig", verdicts(found))
	assert.Contains(t, found[0].Message, "expires on 2030-01-03 at 12:00 UTC")
	assert.Contains(t, found[1].Message, "expired on 2029-12-31")
}

func TestNoRuleStopsADefaultConfig(t *testing.T) {
	bundle, err := secrets.NewBundle(secrets.NewClock(), talosconfig.TalosVersion1_6)
	require.NoError(t, err)

	for born := version.OldestTalosMinor; born <= version.NewestTalosMinor; born++ {
		oldest, _ := version.KubernetesMinors(version.Version{Major: 1, Minor: born})
		kubernetes := version.Version{Major: 1, Minor: oldest}

		input, err := generate.NewInput("demo", "https://192.0.2.1:6443", kubernetes.String()[1:],
			generate.WithVersionContract(&talosconfig.VersionContract{Major: 1, Minor: born}), generate.WithSecretsBundle(bundle), generate.WithInstallDisk("/dev/sda"))
		require.NoError(t, err)

		for _, role := range []machine.Type{machine.TypeControlPlane, machine.TypeWorker} {
			made, err := input.Config(role)
			require.NoError(t, err)

			text, err := made.EncodeString(encoder.WithComments(encoder.CommentsDisabled))
			require.NoError(t, err)

			node := hazard.Node{Name: "n", ControlPlane: role.IsControlPlane(), Config: configtest.Load(t, text)}
			assert.Empty(t, hazard.CheckKubernetes(node, kubernetes, v("1.37.0")))

			for minor := born; minor < version.NewestTalosMinor; minor++ {
				node.Talos, _ = version.LastTalosPatch(minor)
				assert.Empty(t, verdicts(hazard.CheckTalos(node, version.Version{Major: 1, Minor: minor + 1})), "a %s of 1.%d, from 1.%d", role, born, minor)
			}
		}
	}
}

func TestTheTableIsCompleteAndInOrder(t *testing.T) {
	lines := map[string]bool{}

	for _, rule := range hazard.Rules() {
		lines[rule.Line()] = true

		for _, text := range []string{rule.Trigger.Text, rule.Effect, rule.Remedy, rule.Source.URL, rule.Code.Meaning(), string(rule.Severity)} {
			assert.NotEmpty(t, text, rule.Line())
		}
	}

	for minor := version.OldestTalosMinor + 1; minor <= version.NewestTalosMinor; minor++ {
		_, kubernetes := version.KubernetesMinors(version.Version{Major: 1, Minor: minor})

		assert.Contains(t, lines, fmt.Sprint("Talos 1.", minor))
		assert.Contains(t, lines, fmt.Sprint("Kubernetes 1.", kubernetes))
	}

	for minor := range hazard.NewestKubernetesMinor + 1 {
		for _, resource := range hazard.RemovedResources(minor) {
			parsed, _ := schema.ParseResourceArg(resource)
			assert.NotNil(t, parsed, resource)
		}
	}

	assert.Len(t, lines, strings.Count(hazard.Page(), "| Step |"), "each minor has one section")
}
