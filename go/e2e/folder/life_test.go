package folder_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestTheLifeOfACluster(t *testing.T) {
	s := describeBlank(t, labtest.Start(t, labtest.Options{ControlPlanes: 3, Workers: 1, Talos: "v1.12.5", Blank: true}), "v1.12.5")

	made := s.step(t, nil)
	require.Equal(t, []string{"bootstrap cp1"}, made.Of(journal.Bootstrap).Lines())
	require.Equal(t, "cp1 Talos (v1.12.5);cp2 Talos (v1.12.5);cp3 Talos (v1.12.5);w1 Talos (v1.12.5);", s.nodes(t))
	assert.Contains(t, s.Talosctl(t, "--talosconfig", filepath.Join(s.dir, "access", "talosconfig"), "-n", s.Node(t, "cp1"), "etcd", "members"), "cp3")
	assert.Equal(t, "*\n", s.read(t, "access/.gitignore"))
	assert.NoFileExists(t, filepath.Join(s.dir, "access", "creation.json"))

	for _, secret := range []string{"secrets.yaml", "access/talosconfig", "access/kubeconfig"} {
		info, err := os.Stat(filepath.Join(s.dir, secret))
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode(), secret)
	}

	s.addNode(t, "w2", s.Add(t, "w2"), "extensions: [iscsi-tools]")
	assert.Equal(t, []string{"apply-config w2"}, s.step(t, nil).Of(journal.ApplyConfig).Lines())
	require.Contains(t, s.nodes(t), "w2 Talos (v1.12.5)")

	s.Wipe(t, "cp1")

	rebuilt := s.step(t, nil)
	assert.Equal(t, []string{"apply-config cp1"}, rebuilt.Of(journal.ApplyConfig, journal.Bootstrap).Lines())
	assert.Len(t, rebuilt.Of(journal.RemoveMember), 1)

	s.edit(t, "talos: v1.12.5", "talos: v1.12.6")
	s.write(t, "patches/all/env.yaml", "machine: {env: {EXAMPLE: changed}}\n")
	assert.ElementsMatch(t, []string{"boot cp1", "boot cp2", "boot cp3", "boot w1", "boot w2"}, s.step(t, nil).Of(journal.Boot).Lines())
	assert.NotContains(t, s.nodes(t), "v1.12.5")

	s.edit(t, "extensions: [iscsi-tools]", "state: absent")
	assert.Equal(t, []string{"reset w2"}, s.step(t, nil).Of(journal.Reset).Lines())
	assert.NotContains(t, s.nodes(t), "w2")

	assert.Len(t, s.Journal(t).Of(journal.Bootstrap), 1)
	s.RequireCleanAudit(t)
}
