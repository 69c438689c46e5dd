package credentials_test

import (
	"bytes"
	"encoding/base64"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

type args = labtest.Args

const workloads = `
format: 1
podStartTime: 100ms
rebootTime: 500ms
manifests: |
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: app}
  spec:
    replicas: 3
    selector: {matchLabels: {app: app}}
    template:
      metadata: {labels: {app: app}}
      spec: {containers: [{name: app, image: app}]}
  ---
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: app}
  spec: {maxUnavailable: 1, selector: {matchLabels: {app: app}}}
  ---
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: offline}
  spec:
    selector: {matchLabels: {app: offline}}
    template:
      metadata: {labels: {app: offline}}
      spec: {automountServiceAccountToken: false, containers: [{name: app, image: app}]}
`

// site is a lab and a folder for its secrets.
type site struct {
	*labtest.Lab
	dir string
}

func start(t *testing.T, talos string, controlPlanes, workers int) site {
	t.Helper()

	return site{labtest.Start(t, labtest.Options{ControlPlanes: controlPlanes, Workers: workers, Talos: talos, Scenario: workloads}), t.TempDir()}
}

func (s site) path(names ...string) string {
	return filepath.Join(append([]string{s.dir}, names...)...)
}

func read(t *testing.T, path string) string {
	t.Helper()

	text, err := os.ReadFile(path)
	require.NoError(t, err)

	return string(text)
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	require.NoError(t, os.WriteFile(path, []byte(text), 0o700)) //nolint:gosec // Some are scripts.

	return path
}

func (s site) files(t *testing.T) map[string]string {
	t.Helper()

	files := map[string]string{}

	require.NoError(t, filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = read(t, path)
		}

		return err
	}))

	return files
}

func (s site) adopt(t *testing.T, encryption string) {
	t.Helper()
	s.Module(t, "talos_adopt", args{"cluster_dir": s.dir, "encryption": encryption}).OK(t)
}

// rotate runs with the lab's inventory, whose credentials stop working on the way.
func (s site) rotate(t *testing.T, vars args, flags ...string) labtest.Play {
	t.Helper()

	all := args{"talos_cluster_dir": s.dir}
	maps.Copy(all, vars)

	return s.Playbook(t, "daytwo.talos.rotate_ca", all, flags...)
}

func (s site) requireConverged(t *testing.T) {
	t.Helper()
	require.Zero(t, labtest.StartPlaybook(t, "daytwo.talos.converge", args{"talos_cluster_dir": s.dir}, "--check").Wait(t).OK(t).Recap.Changed)
}

func (s site) direct(t *testing.T, arguments ...string) string {
	t.Helper()

	return s.Kubectl(t, append([]string{"--kubeconfig", s.DirectKubeconfig()}, arguments...)...)
}

var secretValue = regexp.MustCompile(`(?m)^\s*(?:key|secret|token|bootstraptoken|secretboxencryptionsecret): (\S+)$`)

// requireNoKey looks for a bundle's secrets as they are, and for a line of each key as PEM has it.
func requireNoKey(t *testing.T, bundle, output string) {
	t.Helper()

	values := secretValue.FindAllStringSubmatch(bundle, -1)
	require.Len(t, values, 9)

	for _, value := range values {
		require.NotContains(t, output, value[1])

		if decoded, _ := base64.StdEncoding.DecodeString(value[1]); bytes.HasPrefix(decoded, []byte("-----BEGIN")) {
			require.NotContains(t, output, strings.Split(string(decoded), "\n")[1])
		}
	}
}
