package support_test

import (
	"archive/zip"
	"encoding/base64"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

type args = labtest.Args

const scenario = `
format: 1
controlPlanes: 1
workers: 2
talos: v1.12.6
nodes:
  w1:
    talos: v1.14.0
    patches: [{machine: {env: {DATABASE: only-on-this-worker}}}]
  w2: {talos: v1.11.6}
`

var shared = labtest.Shared{Options: labtest.Options{Scenario: scenario}}

func TestMain(m *testing.M) {
	code := m.Run()

	shared.Down()
	os.Exit(code)
}

func get(t *testing.T, lab *labtest.Lab, node, kind string) []any {
	t.Helper()

	resources, decoder := []any{}, json.NewDecoder(strings.NewReader(lab.Talosctl(t, "-e", node, "-n", node, "get", kind, "-o", "json")))

	for decoder.More() {
		var resource any

		require.NoError(t, decoder.Decode(&resource))
		resources = append(resources, resource)
	}

	return resources
}

func TestEveryKindAgreesWithTalosctl(t *testing.T) {
	lab := shared.Get(t)

	for _, name := range []string{"cp1", "w1"} {
		node := lab.Node(t, name)
		kinds := get(t, lab, node, "rd")
		require.Greater(t, len(kinds), 30)

		for _, kind := range kinds {
			id := kind.(map[string]any)["metadata"].(map[string]any)["id"].(string)
			assert.Equal(t, get(t, lab, node, id), lab.Module(t, "talos_resource_info", args{"kind": id, "nodes": name, "show_secrets": true}).OK(t).Get("resources"), "%s of %s", id, name)
		}
	}

	t.Run("aliases, newer kinds and masks", func(t *testing.T) {
		assert.Len(t, lab.Module(t, "talos_resource_info", args{"kind": "svc", "id": "kubelet"}).OK(t).Get("resources"), 3)
		assert.Contains(t, lab.Module(t, "talos_resource_info", args{"kind": "bootid"}).OK(t).String(), "bootID")
		lab.Module(t, "talos_resource_info", args{"kind": "memebrs"}).Fails(t, "resource_kind_unknown")
		lab.Module(t, "talos_resource_info", args{"kind": "mc", "talosconfig": lab.TalosconfigFor("reader"), "nodes": lab.Node(t, "cp1")}).Fails(t, "credentials")

		configs := lab.Module(t, "talos_resource_info", args{"kind": "mc", "id": "v1alpha1"}).OK(t)
		assert.Len(t, configs.Get("resources"), 3)
		assert.NotContains(t, configs.String(), "token")

		old := lab.Module(t, "talos_resource_info", args{"kind": "mc", "id": "v1alpha1", "nodes": "w2", "show_secrets": true}).OK(t)
		assert.Equal(t, get(t, lab, lab.Node(t, "w2"), "mc"), old.Get("resources"))
	})
}

func unzip(t *testing.T, path string) map[string]string {
	t.Helper()

	archive, err := zip.OpenReader(path)
	require.NoError(t, err)

	defer archive.Close()

	files := map[string]string{}

	for _, file := range archive.File {
		text, err := fs.ReadFile(archive, file.Name)
		require.NoError(t, err)

		files[file.Name] = string(text)
	}

	return files
}

var secretValue = regexp.MustCompile(`(?m)^\s*(?:key|secret|clusterSecret|token|secretboxEncryptionSecret|DATABASE): (\S{8,})$`)

func TestABundleWithADeadNode(t *testing.T) {
	lab, dir := shared.Get(t), t.TempDir()
	cp1 := lab.Node(t, "cp1")

	lab.Talosctl(t, "-n", cp1, "support", "-O", dir+"/theirs.zip")

	for _, node := range []string{"cp1", "w1"} {
		lab.Fault(t, node, "logs-config")
	}

	require.Contains(t, lab.Talosctl(t, "-n", lab.Node(t, "w1"), "logs", "machined"), "only-on-this-worker")
	lab.Fault(t, "w2", "power-off")

	given := args{"dest": dir + "/ours.zip", "plan": args{"wave_count": 7}}
	assert.True(t, lab.Module(t, "talos_support_bundle", labtest.Check(given)).OK(t).Changed)
	require.NoFileExists(t, dir+"/ours.zip")

	result := lab.Module(t, "talos_support_bundle", given).OK(t)
	assert.Equal(t, []any{"cp1", "w1"}, result.Get("collected"))
	assert.Equal(t, "w2", result.Finding(t, "support_bundle_incomplete").Node)

	files := unzip(t, dir+"/ours.zip")
	assert.Contains(t, files["w1/service-logs/machined.log"], "DATABASE: ")
	assert.Contains(t, files["daytwo/plan.json"], "7")
	assert.Contains(t, files["daytwo/record.json"], `"version": 1`)
	assert.Contains(t, files["w2/errors.txt"], "does not answer")
	assert.NotContains(t, files, "cp1/errors.txt")

	theirs := unzip(t, dir+"/theirs.zip")
	require.Greater(t, len(theirs), 40)

	for name := range theirs {
		_, has := files[strings.Replace(name, cp1, "cp1", 1)]
		assert.True(t, has, "talosctl has %s", name)
	}

	// The lab logs each line in base64 too.
	whole := strings.Join(slices.Collect(maps.Values(files)), "\n")
	for line := range strings.Lines(whole) {
		decoded, _ := base64.StdEncoding.DecodeString(strings.TrimSpace(line))
		whole += string(decoded)
	}

	for _, node := range []string{"cp1", "w1", "w2"} {
		config, err := os.ReadFile(lab.MachineConfig(node))
		require.NoError(t, err)

		values := secretValue.FindAllStringSubmatch(string(config), -1)
		require.GreaterOrEqual(t, len(values), 3)

		for _, value := range values {
			for _, form := range []string{value[1], base64.StdEncoding.EncodeToString([]byte(value[1]))} {
				assert.False(t, strings.Contains(whole, form), "%s of %s", strings.Fields(value[0])[0], node)
			}
		}
	}
}
