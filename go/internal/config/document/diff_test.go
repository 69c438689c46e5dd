package document_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/siderolabs/talos/pkg/machinery/config/configloader"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/config/configtest"
	"daytwo.talos/internal/config/document"
)

func TestDiffComparesByMeaning(t *testing.T) {
	const future = "apiVersion: v1alpha1\nkind: FutureConfig\n"

	for name, test := range map[string]struct {
		before, after string
		want          []string
	}{
		"quotes on a string field say nothing": {"machine: {sysctls: {a: 1}}", `machine: {sysctls: {a: "1"}}`, nil},
		"spellings of a number say nothing":    {"machine: {files: [{path: a, permissions: 0o644}]}", "machine: {files: [{path: a, permissions: 420}]}", nil},
		"spellings of a boolean say nothing":   {"debug: yes", "debug: true", nil},
		"spellings of a duration say nothing":  {"machine: {time: {bootTimeout: 2m}}", "machine: {time: {bootTimeout: 2m0s}}", nil},
		"empty sections say nothing":           {"machine: {type: a}", `machine: {type: a, certSANs: [], network: {}, env: {}, token: "", ca: {key: ""}, kubelet: null}`, nil},
		"a string keeps its trailing zero":     {"machine: {nodeLabels: {v: 1.1}}", "machine: {nodeLabels: {v: 1.10}}", []string{"changes machine.nodeLabels.v from 1.1 to 1.10"}},
		"an empty label is a label":            {"machine: {type: a}", `machine: {type: a, nodeLabels: {a.b/c: ""}}`, []string{`adds machine.nodeLabels["a.b/c"]: ""`}},
		"false is not unset":                   {"machine: {type: a}", "machine: {type: a, features: {rbac: false}}", []string{"adds machine.features.rbac: false"}},
		"types count in free-form sections": {
			`machine: {kubelet: {extraConfig: {a: "1"}}}`, "machine: {kubelet: {extraConfig: {a: 1}}}",
			[]string{"changes machine.kubelet.extraConfig.a from 1 to 1 (changed)"},
		},
		"an empty choice in a list counts": {
			"machine: {systemDiskEncryption: {state: {keys: [{slot: 1, tpm: {}}]}}}", "machine: {systemDiskEncryption: {state: {keys: [{slot: 1}]}}}",
			[]string{"removes machine.systemDiskEncryption.state.keys[1].tpm: {}"},
		},
		"an item put first moves no other": {"machine: {certSANs: [a, b]}", "machine: {certSANs: [c, a, b]}", []string{"adds machine.certSANs[]: c"}},
		"a second copy is a change":        {"machine: {certSANs: [a]}", "machine: {certSANs: [a, a]}", []string{"adds machine.certSANs[]: a"}},
		"order counts":                     {"machine: {certSANs: [a, b]}", "machine: {certSANs: [b, a]}", []string{"reorders machine.certSANs"}},
		"a named item is looked into": {
			"machine: {network: {interfaces: [{interface: eth0, mtu: 1500}]}}", "machine: {network: {interfaces: [{interface: eth0, mtu: 9000}]}}",
			[]string{"changes machine.network.interfaces[eth0].mtu from 1500 to 9000"},
		},
		"an unknown kind is compared, not shown": {future + "name: x\na: 1", future + "name: x\na: 2", []string{"changes FutureConfig/x:a from (masked) to (masked) (changed)"}},
		"a bare document counts":                 {"debug: true", "debug: true\n---\n" + future, []string{"adds FutureConfig:apiVersion: v1alpha1"}},
		"a harmless newer kind is shown": {
			"apiVersion: v1alpha1\nkind: KubeletConfig\nimage: a", "apiVersion: v1alpha1\nkind: KubeletConfig\nimage: b",
			[]string{"changes KubeletConfig:image from a to b"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := configtest.Load(t, test.before), configtest.Load(t, test.after)

			var got []string
			for _, change := range document.Diff(before, after) {
				got = append(got, change.String())
			}

			assert.Equal(t, test.want, got)
			assert.Equal(t, test.want == nil, document.Equal(before, after))
		})
	}
}

func kind(name, body string) string {
	return "{apiVersion: v1alpha1, kind: " + name + ", " + body + "}"
}

func TestSecretsChangeWithoutBeingShown(t *testing.T) {
	for _, template := range []string{
		"machine: {token: @}",
		"machine: {ca: {crt: abcd, key: @}}",
		"machine: {env: {anything: @}}",
		"machine: {files: [{path: /var/a, content: @}]}",
		"machine: {pods: [{spec: {containers: [{args: [@]}]}}]}",
		"machine: {registries: {config: {r: {auth: {password: @}}}}}",
		"machine: {registries: {config: {r: {tls: {clientIdentity: {key: @}}}}}}",
		"machine: {registries: {mirrors: {r: {endpoints: ['https://u:@@r.example']}}}}",
		"machine: {network: {interfaces: [{interface: wg0, wireguard: {privateKey: @}}]}}",
		"machine: {network: {interfaces: [{interface: eth0, vip: {hcloud: {apiToken: @}}}]}}",
		"machine: {systemDiskEncryption: {state: {keys: [{static: {passphrase: @}}]}}}",
		"machine: {install: {extraKernelArgs: ['siderolink.api=grpc://o.example?jointoken=@']}}",
		"machine: {kubelet: {credentialProviderConfig: {providers: [{name: a, env: [{name: b, value: @}]}]}}}",
		"machine: {futureField: @}",
		"cluster: {secret: @, secretboxEncryptionSecret: @, aescbcEncryptionSecret: @, serviceAccount: {key: @}}",
		"cluster: {apiServer: {extraArgs: {oidc-client-secret: @}}}",
		"cluster: {inlineManifests: [{name: a, contents: 'kind: Secret @'}]}",
		"cluster: {extraManifestHeaders: {X-Anything: @}}",
		kind("WireguardConfig", "name: wg0, privateKey: @, peers: [{publicKey: a, presharedKey: @}]"),
		kind("RegistryAuthConfig", "name: r, auth: @"),
		kind("ExtensionServiceConfig", "name: a, environment: [A=@], configFiles: [{mountPath: /a, content: @}]"),
		kind("SideroLinkConfig", "apiUrl: 'https://o.example?jointoken=@'"),
		kind("KubeAPIServerConfig", "env: {A: @}"),
		kind("KubeEtcdEncryptionConfig", "config: {resources: [{providers: [{secretbox: {keys: [{name: a, secret: @}]}}]}]}"),
		kind("EtcFileConfig", "name: a, contents: @"),
		kind("FutureConfig", "items: [{name: @}, [@]]"),
	} {
		t.Run(template, func(t *testing.T) {
			fill := func(secret string) *document.Config {
				return configtest.Load(t, strings.NewReplacer("@@", secret+"@", "@", secret).Replace(template))
			}

			before, after := fill("MARKERone"), fill("MARKERtwo")
			changes := document.Diff(before, after)
			old, updated := document.Sides(changes)

			assert.NotEqual(t, old, updated)
			assert.NotContains(t, fmt.Sprint(changes, old, updated, configtest.Text(t, before.Masked())), "MARKER")
			assert.Positive(t, configtest.Load(t, configtest.Text(t, before.Masked())).MaskedLine())
		})
	}
}

func TestMaskingHidesAllThatMachineryDoesAndKeepsTheRest(t *testing.T) {
	text := configtest.Generated(t)
	typed, err := configloader.NewFromBytes([]byte(text))
	require.NoError(t, err)

	redacted, err := typed.RedactSecrets("x").Bytes()
	require.NoError(t, err)

	paths := func(other *document.Config) (paths []string) {
		for _, change := range document.Diff(configtest.Load(t, text), other) {
			paths = append(paths, change.Path)
		}

		return paths
	}

	assert.Equal(t, paths(configtest.Load(t, string(redacted))), paths(configtest.Load(t, text).Masked()))
}

func TestScrubTakesTheConfigOutOfMessages(t *testing.T) {
	encoded := base64.StdEncoding.EncodeToString([]byte("MARKER-key"))
	config := configtest.Load(t, "machine: {token: MARKER-token, ca: {key: "+encoded+"}, env: {a: pin}, files: [{content: \"x\\nMARKER-line\"}]}")

	for message, want := range map[string]string{
		"can't be applied in immediate mode\ndiff:\n--- a\n+++ b\n key: other":          "can't be applied in immediate mode",
		"(line 1): unknown keys found during decoding:\nmachine:\n    nope: MARKER-x\n": "(line 1): unknown keys: machine.nope",
		"line 3: cannot unmarshal !!str `MARKER-...` into int":                          "line 3: cannot unmarshal !!str into int",
		"1 error occurred:\n\t* bad token \"MARKER-token\"\n\n":                         `1 error occurred: * bad token "(masked)"`,
		"bad key " + encoded + " or MARKER-key near MARKER-line":                        "bad key (masked) or (masked) near (masked)",
		`mapping "pin" is bad`: "mapping (masked) is bad",
	} {
		assert.Equal(t, want, document.Scrub(message, config))
	}
}
