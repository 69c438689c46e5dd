package released_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/fake"
	"sigs.k8s.io/yaml"

	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster/snapshot"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/drift"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/k8s/forecast/workload"
	"daytwo.talos/internal/lab/audit"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/layout"
	"daytwo.talos/internal/lab/scenario"
	"daytwo.talos/internal/labtest"
	"daytwo.talos/internal/maintenance/lock"
	"daytwo.talos/internal/maintenance/operation"
	"daytwo.talos/internal/ops/replacement"
)

// The formats whose readers are not exported are tested by a released_test.go in their own package.

func sample(t *testing.T, name string) []byte {
	t.Helper()

	text, err := os.ReadFile(labtest.ReleasedPath(name))
	require.NoError(t, err)

	return text
}

// requireWhole writes out what was read, which must still have every stored value. It may have more.
func requireWhole(t *testing.T, stored []byte, read any) {
	t.Helper()

	written, err := json.Marshal(read)
	require.NoError(t, err)

	var before, after any

	require.NoError(t, yaml.Unmarshal(stored, &before))
	require.NoError(t, json.Unmarshal(written, &after))
	require.NotEmpty(t, before)
	require.Equal(t, before, withKeysOf(before, after))
}

// withKeysOf drops from a JSON value the keys that the model lacks.
func withKeysOf(model, value any) any {
	switch node := value.(type) {
	case map[string]any:
		known, _ := model.(map[string]any)
		for key, inner := range node {
			if _, found := known[key]; found {
				node[key] = withKeysOf(known[key], inner)
			} else {
				delete(node, key)
			}
		}
	case []any:
		known, _ := model.([]any)
		for i := range min(len(node), len(known)) {
			node[i] = withKeysOf(known[i], node[i])
		}
	}

	return value
}

func TestAReleasedCordonKeepsItsOwner(t *testing.T) {
	holder := cordon.Of(labtest.Released[corev1.Node](t, "0.1.0/node-cordoned.json"))

	assert.True(t, holder.Is("talos_maintenance"))
	assert.Equal(t, "2026-12-26T08:53:24Z", holder.Since.Format(time.RFC3339))
}

func TestAReleasedSurgeCanBeFinishedOrUndone(t *testing.T) {
	pod := labtest.Released[corev1.Pod](t, "0.1.0/pod-surge.json")

	patch, err := workload.RestorePatch(pod)
	require.NoError(t, err)
	assert.Contains(t, string(patch), `"pod-template-hash":"7764b4dc9d"`)

	workload.Trim(pod)
	assert.Equal(t, workload.Ref{Kind: "Deployment", Namespace: "default", Name: "api"}, workload.Of(pod))
}

func TestAReleasedLeaseExcludesUs(t *testing.T) {
	lease := labtest.Released[coordinationv1.Lease](t, "0.1.0/lease.json")

	holder, err := lock.Peek(t.Context(), &kube.Client{Interface: fake.NewClientset(lease)})
	require.NoError(t, err)
	assert.Equal(t, *lease.Spec.HolderIdentity, holder.Token)
	assert.Equal(t, lease.Annotations["talos.daytwo.dev/holder"], holder.Name)
	assert.WithinDuration(t, lease.Spec.AcquireTime.Time, holder.Since, 0)
	assert.WithinDuration(t, lease.Spec.RenewTime.Add(2*time.Minute), holder.Expires, 0)
}

func TestAReleasedOperationRecordIsReadWhole(t *testing.T) {
	var record operation.Record

	for _, name := range []string{"0.1.0/record-upgrade.json", "0.1.0/record-replacement.json"} {
		stored := labtest.Released[corev1.ConfigMap](t, name)

		var err error

		record, err = operation.Read(t.Context(), &kube.Client{Interface: fake.NewClientset(stored)})
		require.NoError(t, err)
		requireWhole(t, []byte(stored.Data["record.json"]), record)
	}

	var progress replacement.Journal

	notes := []byte(record.Operation.Notes["replacement"])
	require.NoError(t, json.Unmarshal(notes, &progress))
	requireWhole(t, notes, progress)

	stored := sample(t, "0.1.0/record-expected-images.json")
	record, err := operation.Decode(string(stored))
	require.NoError(t, err)
	requireWhole(t, stored, record)
}

func TestAReleasedDriftBaselineStillMatchesItsConfig(t *testing.T) {
	stored := sample(t, "0.1.0/baseline.json")
	baseline, err := drift.Decode(stored)
	require.NoError(t, err)
	requireWhole(t, stored, baseline)

	config, err := document.FromNode(document.Source{Name: "w1", Data: sample(t, "0.1.0/baseline-config.yml")})
	require.NoError(t, err)
	assert.True(t, baseline.Matches(config), "the paths or the values are hashed differently")
}

func TestAReleasedSnapshotIsFoundByItsManifest(t *testing.T) {
	stored, path := sample(t, "0.1.0/snapshot-manifest.json"), filepath.Join(t.TempDir(), "etcd-lab-20261226T085332.476Z.snapshot")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	require.NoError(t, os.WriteFile(path+".json", stored, 0o600))

	found, err := snapshot.List(filepath.Dir(path), labtest.Released[snapshot.Manifest](t, "0.1.0/snapshot-manifest.json").Cluster)
	require.NoError(t, err)
	require.Len(t, found, 1)
	requireWhole(t, stored, found[0].Manifest)
}

func TestAReleasedLabsFilesAreReadWhole(t *testing.T) {
	stored := sample(t, "0.1.0/lab-scenario.yml")
	read, err := scenario.Parse(stored)
	require.NoError(t, err)
	requireWhole(t, stored, read)

	_, err = scenario.Parse(sample(t, "0.1.0/lab-scenario-mixed-fleet.yml"))
	require.NoError(t, err)

	requireWhole(t, sample(t, "0.1.0/lab-nodes.json"), labtest.Released[[]layout.Node](t, "0.1.0/lab-nodes.json"))

	stored = sample(t, "0.1.0/lab-journal.jsonl")
	entries, err := journal.Parse(stored)
	require.NoError(t, err)
	requireWhole(t, []byte("["+string(bytes.ReplaceAll(bytes.TrimSpace(stored), []byte("\n"), []byte(",")))+"]"), entries)

	violations, err := audit.Judge(entries, audit.Options{})
	require.NoError(t, err)
	assert.Empty(t, violations)
}
