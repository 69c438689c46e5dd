// Package configtest builds machine configs for tests.
package configtest

import (
	"encoding/base64"
	"strconv"
	"sync"

	"github.com/siderolabs/talos/pkg/machinery/config"
	"github.com/siderolabs/talos/pkg/machinery/config/encoder"
	"github.com/siderolabs/talos/pkg/machinery/config/generate"
	"github.com/siderolabs/talos/pkg/machinery/config/machine"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/patch"
)

// Load reads a config from text.
func Load(t require.TestingT, text string) *document.Config {
	loaded, err := document.Load(document.Source{Name: "config.yaml", Data: []byte(text)})
	require.NoError(t, err)

	return loaded
}

// Text writes a config.
func Text(t require.TestingT, config *document.Config) string {
	text, err := config.Bytes()
	require.NoError(t, err)

	return string(text)
}

// Patches reads patches from text.
func Patches(t require.TestingT, texts ...string) []patch.Patch {
	patches := make([]patch.Patch, len(texts))

	for i, text := range texts {
		var err error

		patches[i], err = patch.Load(document.Source{Name: "patch.yaml", Data: []byte(text)})
		require.NoError(t, err)
	}

	return patches
}

// Patched applies patches that are given as text.
func Patched(t require.TestingT, config *document.Config, texts ...string) *document.Config {
	result, err := patch.Apply(config, Patches(t, texts...))
	require.NoError(t, err)

	return result.Config
}

// Generated is a control plane config as `talosctl gen config` makes it, with one document.
func Generated(t require.TestingT) string {
	text, err := generated()
	require.NoError(t, err)

	return text
}

var generated, stranger = sync.OnceValues(generateConfig), sync.OnceValues(generateConfig)

func generateConfig() (string, error) {
	input, err := generate.NewInput("demo", "https://192.0.2.1:6443", "1.33.0",
		generate.WithVersionContract(config.TalosVersion1_11), generate.WithInstallDisk("/dev/sda"))
	if err != nil {
		return "", err
	}

	made, err := input.Config(machine.TypeControlPlane)
	if err != nil {
		return "", err
	}

	return made.EncodeString(encoder.WithComments(encoder.CommentsDisabled))
}

// Split is a generated control plane config with its identity in the documents of Talos 1.14.
func Split(t require.TestingT) *document.Config {
	main := Load(t, Generated(t))
	get := func(path string) string { return strconv.Quote(main.Get(document.V1Alpha1, "cluster."+path)) }
	pem := func(path string) string {
		decoded, err := base64.StdEncoding.DecodeString(main.Get(document.V1Alpha1, "cluster."+path))
		require.NoError(t, err)

		return strconv.Quote(string(decoded))
	}

	patches := []string{
		Document("KubeClusterConfig", "clusterName: demo, endpoint: "+get("controlPlane.endpoint")),
		Document("DiscoveryIdentityConfig", "clusterID: "+get("id")+", clusterSecret: "+get("secret")),
		Document("KubeAPIServerCAConfig", "issuingCA: {cert: "+pem("ca.crt")+", key: "+pem("ca.key")+"}"),
		Document("KubeAggregatorCAConfig", "issuingCA: {cert: "+pem("aggregatorCA.crt")+", key: "+pem("aggregatorCA.key")+"}"),
		Document("KubeServiceAccountConfig", "issuer: {privateKey: "+pem("serviceAccount.key")+", issuerURL: "+get("controlPlane.endpoint")+"}"),
		Document("KubeNetworkConfig", "dnsDomain: cluster.local, podSubnets: [10.244.0.0/16], serviceSubnets: [10.96.0.0/12]"),
		Document("KubeEtcdEncryptionConfig",
			"config: {resources: [{resources: [secrets], providers: [{secretbox: {keys: [{name: key2, secret: "+get("secretboxEncryptionSecret")+"}]}}, {identity: {}}]}]}"),
	}

	for _, moved := range []string{"clusterName", "controlPlane", "id", "secret", "ca", "aggregatorCA", "serviceAccount", "network", "secretboxEncryptionSecret"} {
		patches = append(patches, "[{op: remove, path: /cluster/"+moved+"}]")
	}

	return Patched(t, main, patches...)
}

// Document is the text of a document of a kind, with fields in YAML's flow style.
func Document(kind, fields string) string {
	return "{apiVersion: v1alpha1, kind: " + kind + ", " + fields + "}"
}

// Stranger is a value from the config of another cluster.
func Stranger(t require.TestingT, path string) string {
	text, err := stranger()
	require.NoError(t, err)

	return Load(t, text).Get(document.V1Alpha1, path)
}
