package identity_test

import (
	"cmp"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/siderolabs/crypto/x509"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/config/configtest"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/identity"
)

var doc = configtest.Document

var cp1 = identity.Node{Name: "cp1", Addresses: []string{"192.0.2.1"}, Cluster: []identity.Node{
	{Name: "cp1", Addresses: []string{"192.0.2.1"}}, {Name: "cp2", Addresses: []string{"192.0.2.2"}},
}}

// change is a patch on a live config, which is a generated one with a patch of its own.
type change struct {
	live, patch string
	split       bool
	node        *identity.Node
	// want has the severity, the code and a part of the text of each finding.
	want []string
}

func check(t *testing.T, changes map[string]change) {
	t.Helper()

	for name, test := range changes {
		t.Run(name, func(t *testing.T) {
			live := configtest.Load(t, configtest.Generated(t))
			if test.split {
				live = configtest.Split(t)
			}

			live = configtest.Patched(t, live, test.live)
			next := configtest.Patched(t, live, test.patch)

			found := identity.Compare(*cmp.Or(test.node, &cp1), live, next)
			require.Len(t, found, len(test.want), "%v", found)

			for i, want := range test.want {
				words := strings.SplitN(want+" ", " ", 3)
				assert.Equal(t, words[:2], []string{string(found[i].Severity), string(found[i].Code)})
				assert.Contains(t, found[i].String(), strings.TrimSpace(words[2]))

				text := found[i].String() + found[i].Remedy
				assert.Equal(t, text, document.Scrub(text, configtest.Load(t, configtest.Generated(t))), "it holds no secret")
			}
		})
	}
}

func remove(path string) string { return "[{op: remove, path: " + path + "}]" }

func TestMovingToTheDocumentsOfALaterTalosChangesNothing(t *testing.T) {
	main, split := configtest.Load(t, configtest.Generated(t)), configtest.Split(t)

	assert.Empty(t, identity.Compare(cp1, main, split))
	assert.Empty(t, identity.Compare(cp1, split, main))
}

func TestTheKeysOfStoredSecretsMustStay(t *testing.T) {
	own := configtest.Load(t, configtest.Generated(t)).Get(document.V1Alpha1, "cluster.secretboxEncryptionSecret")
	other := configtest.Stranger(t, "cluster.secretboxEncryptionSecret")
	keys := func(keys string) string {
		return doc("KubeEtcdEncryptionConfig", "config: {$patch: replace, resources: [{resources: [secrets], providers: [{secretbox: {keys: ["+keys+"]}}]}]}")
	}
	key := func(name, secret string) string { return fmt.Sprintf("{name: %s, secret: %q}", name, secret) }

	check(t, map[string]change{
		"dropped": {patch: remove("/cluster/secretboxEncryptionSecret"), want: []string{"blocker identity_change drops the secretbox key"}},
		"changed": {patch: "cluster: {secretboxEncryptionSecret: " + other + "}", want: []string{"blocker identity_change changes the secretbox key"}},
		"the older kind dropped": {
			live: "cluster: {aescbcEncryptionSecret: " + other + "}", patch: remove("/cluster/aescbcEncryptionSecret"), want: []string{"blocker identity_change aescbc"},
		},
		"a second kind added":     {patch: "cluster: {aescbcEncryptionSecret: " + other + "}"},
		"its document deleted":    {split: true, patch: doc("KubeEtcdEncryptionConfig", "$patch: delete"), want: []string{"blocker identity_change drops"}},
		"changed in its document": {split: true, patch: keys(key("key2", other)), want: []string{"blocker identity_change changes"}},
		"renamed in its document": {split: true, patch: keys(key("key1", own)), want: []string{"blocker identity_change drops the secretbox key key2"}},
		"a rotation begun":        {split: true, patch: keys(key("key3", other) + ", " + key("key2", own))},
		"a worker never used it":  {live: "machine: {type: worker}", patch: remove("/cluster/secretboxEncryptionSecret")},
	})
}

func TestWhatAllNodesShareMustStay(t *testing.T) {
	otherKey := configtest.Stranger(t, "cluster.serviceAccount.key")
	newIssuer := "issuer: {privateKey: " + strconv.Quote(identity.PEM(otherKey)) + "}"

	ownKey, err := (&x509.PEMEncodedKey{Key: []byte(identity.ServiceAccountKey.Get(configtest.Split(t)))}).GetKey()
	require.NoError(t, err)

	check(t, map[string]change{
		"the service account key": {patch: "cluster: {serviceAccount: {key: " + otherKey + "}}", want: []string{"blocker identity_change service account token"}},
		"also in its document":    {split: true, patch: doc("KubeServiceAccountConfig", newIssuer), want: []string{"blocker identity_change issuer.privateKey"}},
		"or is accepted under another label": {
			split: true,
			patch: doc("KubeServiceAccountConfig", newIssuer+", accepted: {publicKeys: ["+strconv.Quote(relabelled(ownKey.GetPublicKeyPEM()))+"]}"),
		},
		"unless the old one is accepted": {
			split: true, patch: doc("KubeServiceAccountConfig", newIssuer+", accepted: {publicKeys: ["+strconv.Quote(string(ownKey.GetPublicKeyPEM()))+"]}"),
		},
		"the aggregator CA": {
			patch: "cluster: {aggregatorCA: {crt: " + configtest.Stranger(t, "cluster.aggregatorCA.crt") + "}}", want: []string{"blocker identity_change aggregated"},
		},
		"the machine token":    {patch: "machine: {token: abcdef.0123456789abcdef}", want: []string{"blocker identity_change machine.token"}},
		"the bootstrap token":  {patch: "cluster: {token: abcdef.0123456789abcdef}", want: []string{"warning identity_change cluster.token"}},
		"the discovery secret": {split: true, patch: doc("DiscoveryIdentityConfig", "clusterSecret: b3RoZXI="), want: []string{"blocker identity_change discover"}},
		"the cluster's name":   {patch: "cluster: {clusterName: other}", want: []string{"warning identity_change clusterName"}},
		"the pod subnet":       {patch: "cluster: {network: {podSubnets: [10.1.0.0/16]}}", want: []string{"blocker identity_change from 10.244.0.0/16 to 10.1.0.0/16"}},
		"the service subnet":   {split: true, patch: doc("KubeNetworkConfig", "serviceSubnets: [10.2.0.0/16]"), want: []string{"blocker identity_change serviceSubnets"}},
		"the DNS domain":       {patch: "cluster: {network: {dnsDomain: example.test}}", want: []string{"blocker identity_change dnsDomain"}},
		"a default left out":   {patch: remove("/cluster/network")},
		"a second family":      {patch: "cluster: {network: {podSubnets: [10.244.0.0/16, 'fd00::/56']}}"},
	})
}

func TestAConfigMustBeOfTheClusterAndTheRole(t *testing.T) {
	own, other := configtest.Load(t, configtest.Generated(t)).Get(document.V1Alpha1, "machine.ca.crt"), configtest.Stranger(t, "machine.ca.crt")
	announced := "machine: {acceptedCAs: [{crt: " + other + "}]}"

	check(t, map[string]change{
		"another role":                  {patch: "machine: {type: worker}", want: []string{"blocker config_wrong_role"}},
		"another ID":                    {patch: "cluster: {id: theirs}", want: []string{"blocker config_foreign the cluster ID"}},
		"another ID in its document":    {split: true, patch: doc("DiscoveryIdentityConfig", "clusterID: theirs"), want: []string{"blocker config_foreign"}},
		"another CA":                    {patch: "machine: {ca: {crt: " + other + "}}", want: []string{"blocker config_foreign the Talos CA"}},
		"an announced CA may take over": {live: announced, patch: "machine: {ca: {crt: " + other + "}, acceptedCAs: [{crt: " + own + "}]}"},
		"but not shut the old one out at once": {
			live: announced, patch: "machine: {ca: {crt: " + other + "}}", want: []string{"blocker identity_change no longer accepts the old one"},
		},
		"the same CA with other line ends": {
			patch: "machine: {ca: {crt: " + base64.StdEncoding.EncodeToString([]byte(strings.ReplaceAll(identity.PEM(own), "\n", "\r\n"))) + "}}",
		},
		"a document that only accepts another CA": {
			split: true, patch: doc("KubeAPIServerCAConfig", "issuingCA: {$patch: delete}, acceptedCAs: ["+strconv.Quote(identity.PEM(other))+"]"),
			want: []string{"blocker config_foreign the Kubernetes CA"},
		},
	})
}

func TestANewEndpointIsANewIssuerOfTokens(t *testing.T) {
	const moved = "cluster: {controlPlane: {endpoint: 'https://api.example:6443'}"

	check(t, map[string]change{
		"on the control plane": {patch: moved + "}", want: []string{"warning endpoint_change also the issuer of service account tokens"}},
		"on a worker":          {live: "machine: {type: worker}", patch: moved + "}", want: []string{"warning endpoint_change also the issuer"}},
		"unless two flags keep the old": {
			patch: moved + ", apiServer: {extraArgs: {service-account-issuer: 'https://192.0.2.1:6443', api-audiences: 'a,https://192.0.2.1:6443'}}}",
			want:  []string{"info endpoint_change still accepted"},
		},
		"the issuer's flag is not enough": {
			patch: moved + ", apiServer: {extraArgs: {service-account-issuer: 'https://192.0.2.1:6443'}}}", want: []string{"warning endpoint_change as the audience"},
		},
		"or a document does": {split: true, patch: doc("KubeClusterConfig", "endpoint: 'https://api.example:6443'"), want: []string{"info endpoint_change still accepted"}},
		"the issuer alone": {
			split: true, patch: doc("KubeServiceAccountConfig", "issuer: {issuerURL: 'https://a.example'}"), want: []string{"warning endpoint_change no longer https://192.0.2.1:6443"},
		},
		"with the old one accepted": {
			split: true, patch: doc("KubeServiceAccountConfig", "issuer: {issuerURL: 'https://a.example'}, accepted: {issuers: ['https://192.0.2.1:6443'], audiences: ['https://192.0.2.1:6443']}"),
		},
		"but not as the audience": {
			split: true, patch: doc("KubeServiceAccountConfig", "issuer: {issuerURL: 'https://a.example'}, accepted: {issuers: ['https://192.0.2.1:6443']}"),
			want: []string{"warning endpoint_change as the audience"},
		},
	})
}

func TestANodeKeepsItsNameAndAddress(t *testing.T) {
	named := func(name string) string { return "machine: {network: {hostname: " + name + "}}" }
	inDocument := func(name string) string { return doc("HostnameConfig", "hostname: "+name) }

	check(t, map[string]change{
		"a dropped hostname":        {live: named("cp1"), patch: remove("/machine/network/hostname"), want: []string{"blocker node_renamed drops"}},
		"a dropped document":        {live: inDocument("cp1"), patch: doc("HostnameConfig", "$patch: delete"), want: []string{"blocker node_renamed drops"}},
		"a new name":                {live: named("cp1"), patch: named("cp9"), want: []string{"blocker node_renamed to cp9"}},
		"another node's name":       {live: inDocument("cp1"), patch: inDocument("CP2.example.com"), want: []string{"blocker config_wrong_node cp2"}},
		"the kubelet's own name":    {patch: "machine: {kubelet: {extraArgs: {hostname-override: cp9}}}", want: []string{"blocker node_renamed to cp9"}},
		"the name with its domain":  {live: named("cp1.example"), patch: doc("KubeNodeConfig", "registerWithFQDN: true"), want: []string{"blocker node_renamed to cp1.example"}},
		"the name that it has":      {patch: named("cp1.example.com")},
		"the name in the new form":  {live: named("cp1"), patch: remove("/machine/network/hostname") + "\n---\n" + inDocument("cp1")},
		"a name from DHCP is safe":  {patch: "machine: {features: {stableHostname: false}}"},
		"a name of Talos's is not":  {node: &identity.Node{Name: "talos-abc-def"}, patch: "machine: {features: {stableHostname: false}}", want: []string{"blocker node_renamed makes up"}},
		"a rename with no cluster":  {node: &identity.Node{}, live: named("cp1"), patch: named("cp2"), want: []string{"blocker node_renamed to cp2"}},
		"another node's address":    {patch: "machine: {network: {interfaces: [{interface: eth0, addresses: [192.0.2.2/24]}]}}", want: []string{"blocker config_wrong_node of cp2"}},
		"also in a link's document": {patch: doc("LinkConfig", "name: eth0, addresses: [{address: 192.0.2.2/24}]"), want: []string{"blocker config_wrong_node of cp2"}},
		"its own address":           {patch: doc("LinkConfig", "name: eth0, addresses: [{address: 192.0.2.1/24}]")},
	})
}

func TestAnotherNodesNameCannotBeAccepted(t *testing.T) {
	live := configtest.Load(t, configtest.Generated(t))
	found := identity.Compare(cp1, live, configtest.Patched(t, live, doc("HostnameConfig", "hostname: cp2")))

	assert.True(t, finding.Policy{Accept: []string{string(identity.OtherNode)}}.Blocks(found...))
}

func TestAVolumeMustStillOpen(t *testing.T) {
	const (
		first  = "{slot: 0, static: {passphrase: first-passphrase}}"
		second = "{slot: 1, tpm: {}}"
	)

	encryption := func(keys string) string { return "{$patch: replace, provider: luks2, keys: [" + keys + "]}" }
	legacy := func(keys string) string {
		return "machine: {systemDiskEncryption: {ephemeral: " + encryption(keys) + "}}"
	}
	volume := func(kind, name, keys string) string {
		return doc(kind, "name: "+name+", encryption: "+encryption(keys))
	}

	check(t, map[string]change{
		"encrypting in place": {patch: legacy(first), want: []string{"blocker volume_unreadable is not encrypted"}},
		"dropping encryption": {live: legacy(first), patch: remove("/machine/systemDiskEncryption"), want: []string{"blocker volume_unreadable drops"}},
		"a new passphrase": {
			live: volume("VolumeConfig", "STATE", first), patch: volume("VolumeConfig", "STATE", "{slot: 0, static: {passphrase: second-passphrase}}"),
			want: []string{"blocker volume_unreadable STATE"},
		},
		"another key for a user volume": {
			live: volume("UserVolumeConfig", "data", first), patch: volume("UserVolumeConfig", "data", second), want: []string{"blocker volume_unreadable keeps none"},
		},
		"a second key":             {live: legacy(first), patch: legacy(first + ", " + second)},
		"the first key removed":    {live: legacy(first + ", " + second), patch: legacy(second)},
		"a new encrypted volume":   {patch: volume("UserVolumeConfig", "data", first)},
		"the keys in the new form": {live: legacy(first), patch: remove("/machine/systemDiskEncryption") + "\n---\n" + volume("VolumeConfig", "EPHEMERAL", first)},
	})
}

func relabelled(key []byte) string {
	block, _ := pem.Decode(key)
	block.Type = map[bool]string{true: "RSA PUBLIC KEY", false: "PUBLIC KEY"}[block.Type == "PUBLIC KEY"]

	return string(pem.EncodeToMemory(block))
}

func TestSubnetsAreComparedAsTalosReadsThem(t *testing.T) {
	const dual = "cluster: {network: {podSubnets: [10.244.0.0/16, 'fd00:10::/56']}}"

	check(t, map[string]change{
		"spelt otherwise":  {live: dual, patch: "cluster: {network: {podSubnets: [10.244.0.0/16, 'FD00:0010:0::/56']}}"},
		"of another width": {live: dual, patch: "cluster: {network: {podSubnets: [10.244.0.0/16, 'fd00:10::/60']}}", want: []string{"blocker identity_change /60"}},
	})
}
