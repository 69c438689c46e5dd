package folder_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/config/folder"
)

const description = `format: 1
name: prod
endpoint: https://192.0.2.5:6443
talos: v1.12.6
kubernetes: v1.34.3
defaults:
  disk: /dev/sda
  extensions: [siderolabs/iscsi-tools]
pools:
  gpu:
    extensions: [zfs, iscsi-tools]
    labels: {workload: gpu}
nodes:
  w1: {address: 192.0.2.20, pool: gpu, talos: v1.12.1}
  w2: {address: 192.0.2.21, state: absent}
  cp1: {address: 192.0.2.10, role: controlplane, disk: {serial: S4}}
`

func load(files map[string]string, data ...any) (*folder.Folder, error) {
	source := folder.Source{Dir: "prod", FS: fstest.MapFS{}}

	for path, text := range files {
		source.FS.(fstest.MapFS)["prod/"+path] = &fstest.MapFile{Data: []byte(text)} //nolint:forcetypeassert // It was just made.
	}

	for _, value := range data {
		source.Data = append(source.Data, folder.Data{Name: "cluster_data", Value: value})
	}

	return folder.Load(source)
}

func TestANodeTakesEachKeyFromItselfItsPoolOrTheDefaults(t *testing.T) {
	described, err := load(map[string]string{"cluster.yaml": description})
	require.NoError(t, err)

	var lines []string
	for _, n := range described.Nodes {
		lines = append(lines, fmt.Sprint(n.Name, " ", n.Role(), " ", n.Talos, " ", n.Disk, n.Extensions, n.Labels, n.Absent))
	}

	assert.Equal(t, []string{
		"cp1 controlplane v1.12.6 { map[serial:S4]} [siderolabs/iscsi-tools] map[] false",
		"w1 worker v1.12.1 {/dev/sda map[]} [siderolabs/iscsi-tools siderolabs/zfs] map[workload:gpu] false",
		"w2 worker v1.12.6 {/dev/sda map[]} [siderolabs/iscsi-tools] map[] true",
	}, lines)
}

func TestDataOutranksTheFile(t *testing.T) {
	described, err := load(map[string]string{"cluster.yaml": description}, map[string]any{
		"talos": "v1.12.7", "nodes": map[string]any{"w3": "192.0.2.22/24", "cp1": map[string]any{"address": "192.0.2.11"}},
	})
	require.NoError(t, err)

	assert.Equal(t, "v1.12.7", described.Talos.String())
	assert.Equal(t, []string{"192.0.2.11"}, described.Endpoints())
	assert.Equal(t, "192.0.2.22", described.Nodes[3].Address)
}

func TestAMistakeIsNamedWithItsFileAndLine(t *testing.T) {
	for want, edit := range map[string][2]string{
		`cluster.yaml.*\b4\b.*taloss.*talos`:            {"talos: v1.12.6", "taloss: v1.12.6"},
		`cluster.yaml.*\b14\b.*addr.*address`:           {"w1: {address", "w1: {addr"},
		`cluster.yaml.*\b15\b.*(?i)w1`:                  {"w2:", "W1:"},
		`cluster.yaml.*\b16\b.*address of w1 too`:       {"192.0.2.10", "192.0.2.20"},
		`cluster.yaml.*\b14\b.*no such pool.*gpu`:       {"pool: gpu", "pool: gpus"},
		`cluster.yaml.*\b1\b.*reads format 1`:           {"format: 1", "format: 2"},
		`cluster.yaml.*\b3\b.*not a URL`:                {"https://192", "192"},
		`cluster.yaml.*can only hold a node back`:       {"v1.12.1", "v1.13.0"},
		`cluster.yaml.*\b6\b.*number 1\.10`:             {"defaults:", "contract: 1.1\ndefaults:"},
		`cluster.yaml.*cannot read configs of the form`: {"v1.12.1", "v1.11.6"},
		`cluster.yaml.*no node that is present`:         {"role: controlplane", "role: worker"},
		`cluster.yaml.*\b9\b.*excludes extensions`:      {"pools:", "  image: registry.example/own\npools:"},
	} {
		_, err := load(map[string]string{"cluster.yaml": strings.Replace(description, edit[0], edit[1], 1)})
		require.Error(t, err, want)
		assert.Regexp(t, want, err.Error())
	}
}

func TestNoPatchIsPassedOverInSilence(t *testing.T) {
	for path, want := range map[string]string{
		"patches/node/w11/a.yaml":  `cluster.yaml.*\b13\b.*no node w11.*Did you mean w1`,
		"patches/pool/web/a.yaml":  `cluster.yaml.*\b9\b.*no pool web`,
		"patches/workers/a.yaml":   "no level of patches.*worker",
		"patches/a.yaml":           "Move it into all/",
		"patches/all/a.yaml.j2":    "would not be applied",
		"patches/all/env.yaml.tpl": "Rendering is pure",
	} {
		_, err := load(map[string]string{"cluster.yaml": description, path: `machine: {env: {A: '{{ env "HOME" }}'}}`})
		require.Error(t, err, path)
		assert.Regexp(t, want, err.Error())
	}
}

func TestTooManyNodesAreRefused(t *testing.T) {
	nodes := map[string]any{}
	for i := range folder.MostNodes + 1 {
		nodes[fmt.Sprint("n", i)] = fmt.Sprint("n", i, ".example")
	}

	_, err := load(map[string]string{"cluster.yaml": description}, map[string]any{"nodes": nodes})
	assert.ErrorContains(t, err, "limit of 5000")
}

func TestTheDigestFollowsEveryFile(t *testing.T) {
	digest := func(patch string) string {
		described, err := load(map[string]string{"cluster.yaml": description, "patches/all/a.yaml": patch})
		require.NoError(t, err)

		return described.Digest
	}

	first := digest("debug: true")
	assert.Equal(t, first, digest("debug: true"))
	assert.NotEqual(t, first, digest("debug: false"))
}

func TestTheSchemaHasTheKeysAndNoOthers(t *testing.T) {
	var schema struct {
		Properties           map[string]any `json:"properties"`
		AdditionalProperties *bool          `json:"additionalProperties"`
	}

	require.NoError(t, json.Unmarshal(folder.Schema(), &schema))
	assert.Equal(t, new(false), schema.AdditionalProperties)

	for _, key := range []string{"format", "name", "endpoint", "talos", "kubernetes", "contract", "defaults", "pools", "nodes"} {
		assert.Contains(t, schema.Properties, key)
	}
}
