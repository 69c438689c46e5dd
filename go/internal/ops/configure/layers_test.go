package configure_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/config/configtest"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/patch"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/configure"
)

func member(name, address string) cluster.Member {
	return cluster.Member{Name: name, Address: address, Addresses: []string{address}, ControlPlane: name[0] == 'c'}
}

var members = []cluster.Member{member("cp1", "192.0.2.1"), member("w1", "192.0.2.11"), member("w2", "192.0.2.12")}

func TestEachNodeGetsItsOwnLayersInOrder(t *testing.T) {
	san := func(name string) []any { return []any{"machine: {certSANs: [" + name + "]}"} }
	file := func(name string) string {
		path := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(path, []byte(san(name)[0].(string)), 0o600))

		return path
	}

	all := configure.Sources{
		ControlPlane: file("cp"), Worker: file("worker"), NodeConfigs: map[string]string{"192.0.2.12": file("own")},
		Patches: san("all"), ControlPlanePatches: san("cps"), WorkerPatches: san("workers"),
		NodePatches: map[string][]any{"192.0.2.11": san("address"), "w1": san("name")},
	}

	for name, test := range map[string]struct {
		layers *configure.Layers
		// want has, for each member, the names in the order in which they were added.
		want [][]string
	}{
		"every layer": {
			&configure.Layers{Sources: all},
			[][]string{{"cp", "all", "cps"}, {"worker", "all", "workers", "name", "address"}, {"own", "all", "workers"}},
		},
		"a host's own values replace the common ones": {
			&configure.Layers{Sources: all, Hosts: map[string]configure.Sources{"cp1": {}, "w1": {Worker: file("host"), WorkerPatches: san("mine")}}},
			[][]string{nil, {"host", "mine"}, {"own", "all", "workers"}},
		},
		"without a base the patches go onto the live config": {
			&configure.Layers{Sources: configure.Sources{WorkerPatches: san("workers"), NodeConfigs: all.NodeConfigs}},
			[][]string{nil, {"live", "workers"}, {"own", "workers"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			require.NoError(t, test.layers.CheckNames(members))

			for i, member := range members {
				change, found, err := test.layers.For(member)
				require.NoError(t, err)
				require.Equal(t, test.want[i] != nil, found, member.Name)

				if found && change.Config == nil {
					patched, err := patch.Apply(configtest.Load(t, "machine: {certSANs: [live]}"), change.Patches)
					require.NoError(t, err)

					change.Config = patched.Config
				}

				var got []string
				if found {
					require.NoError(t, change.Config.Decode(document.V1Alpha1, "machine.certSANs", &got))
				}

				assert.Equal(t, test.want[i], got, member.Name)
			}
		})
	}
}

func TestEveryUnknownNodeIsNamed(t *testing.T) {
	layers := configure.Layers{
		Sources: configure.Sources{NodeConfigs: map[string]string{"w7": "a"}, NodePatches: map[string][]any{"w1": nil}},
		Hosts:   map[string]configure.Sources{"w8": {NodePatches: map[string][]any{"192.0.2.99": nil}}},
	}

	assert.ErrorContains(t, layers.CheckNames(members, "w9", ""), "The cluster has no node 192.0.2.99, w7, w8, w9.")
}

func TestAFaultInAPatchNamesItsLayer(t *testing.T) {
	layers := configure.Layers{Sources: configure.Sources{NodePatches: map[string][]any{"w1": {"machine: {"}}}}

	_, _, err := layers.For(members[1])
	assert.ErrorContains(t, err, "node_patches.w1[0]")
}

func TestTheCanaryIsAWorkerThatNeedsTheChange(t *testing.T) {
	subject := func(at int, zone string, held bool) maintenance.Subject {
		member := members[at]
		member.Object = &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{corev1.LabelTopologyZone: zone}}}

		return maintenance.Subject{Node: cluster.Node{Member: member}, Held: held}
	}

	cp1, w1, w2 := subject(0, "a", false), subject(1, "b", false), subject(2, "a", false)

	for name, test := range map[string]struct {
		pending     []maintenance.Subject
		named, want string
		off         bool
	}{
		"the first of the first zone":   {pending: []maintenance.Subject{cp1, w1, w2}, want: "w2"},
		"one that is cordoned already":  {pending: []maintenance.Subject{subject(1, "b", true), w2}, want: "w1"},
		"the named node, of any role":   {pending: []maintenance.Subject{cp1, w1}, named: "192.0.2.1", off: true, want: "cp1"},
		"unless that needs no change":   {pending: []maintenance.Subject{cp1, w1}, named: "w2", want: "w1"},
		"none among the control plane":  {pending: []maintenance.Subject{cp1}},
		"none if the operator has none": {pending: []maintenance.Subject{w1}, off: true},
	} {
		assert.Equal(t, test.want, configure.Canary(test.pending, test.named, !test.off), name)
	}
}

func TestABackupFolderIsCheckedWithoutBeingMade(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "file"), nil, 0o600))

	require.NoError(t, configure.CheckBackupDir(filepath.Join(dir, "new", "deeper")))
	assert.NoDirExists(t, filepath.Join(dir, "new"))
	assert.ErrorContains(t, configure.CheckBackupDir(filepath.Join(dir, "file", "deeper")), "not a directory")
}
