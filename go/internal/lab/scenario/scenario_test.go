package scenario_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/scenario"
)

func plan(text string) (*scenario.Plan, error) {
	parsed, err := scenario.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	return parsed.Plan()
}

func TestANodeOverridesTheDefaults(t *testing.T) {
	p, err := plan(`
format: 1
controlPlanes: 1
talos: v1.13.4
defaults: {extensions: [iscsi-tools], labels: {rack: a, disk: slow}}
nodes:
  w1: {extensions: [], labels: {disk: fast}}
  w2: {platform: aws, secureBoot: true, factory: "registry.example:5000", talos: v1.12.6}
`)
	require.NoError(t, err)
	cp1, w1, w2 := p.Machines[0], p.Machines[1], p.Machines[2]

	assert.Equal(t, []string{"iscsi-tools"}, p.Schematics[cp1.Image.Schematic])
	assert.Equal(t, "ghcr.io/siderolabs/installer:v1.13.4", w1.InstallImage)
	assert.Equal(t, map[string]string{"rack": "a", "disk": "fast"}, w1.Labels)
	assert.Equal(t, "registry.example:5000/aws-installer-secureboot/"+cp1.Image.Schematic+":v1.12.6", w2.InstallImage)
	assert.Equal(t, "v1.31.0", p.KubernetesVersion.String(), "the oldest that every node supports")
}

var refused = map[string]string{
	"workers: 1":                              "must say `format: 1`",
	"{format: 2, future: true}":               "has format 2",
	"{format: 1, wokers: 1}":                  `unknown field "wokers"`,
	"{format: 1, controlPlanes: 0}":           "1 to 9 control plane nodes",
	"{format: 1, talos: v1.7.0}":              "knows 1.8 and later",
	"{format: 1, kubernetes: latest}":         `kubernetes: "latest" is not a version`,
	"{format: 1, nodes: {w3: {}}}":            `has no "w3"`,
	"{format: 1, defaults: {schematic: abc}}": "not 64 hex digits",

	"{format: 1, nodes: {w1: {addresses: [192.0.2.1]}}}": "not a loopback address",
	"{format: 1, rebootTime: -2s}":                       "rebootTime: -2s is negative",
	"{format: 1, nodes: {w1: {installTime: -1s}}}":       "w1: installTime: -1s is negative",
}

func TestABadScenarioIsRefusedWithItsCause(t *testing.T) {
	for text, cause := range refused {
		_, err := plan(text)
		assert.ErrorContains(t, err, cause, text)
	}
}

func TestWorkloadsAreFoundBesideTheScenario(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "lab.yaml"), []byte("{format: 1, manifests: first, workloads: [app.yaml]}"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "app.yaml"), []byte("second"), 0o600))

	loaded, err := scenario.Load(filepath.Join(dir, "lab.yaml"))
	require.NoError(t, err)
	assert.Equal(t, "first\n---\nsecond", loaded.Manifests)
}

func FuzzPlan(f *testing.F) {
	f.Add("format: 1")
	for text := range refused {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := plan(text); err == nil {
			assert.Len(t, p.Machines, p.ControlPlanes+p.Workers)
		}
	})
}

func TestAScenarioSavedByPowerShellIsRead(t *testing.T) {
	saved := []byte{0xff, 0xfe}
	for _, char := range []byte("format: 1\r\nworkers: 7\r\n") {
		saved = append(saved, char, 0)
	}
	path := filepath.Join(t.TempDir(), "scenario.yml")
	require.NoError(t, os.WriteFile(path, saved, 0o600))

	loaded, err := scenario.Load(path)
	require.NoError(t, err)
	assert.Equal(t, 7, loaded.Workers)
}
