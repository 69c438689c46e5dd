package folder_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestExtensionsByName(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{Scenario: `
format: 1
controlPlanes: 1
workers: 2
talos: v1.10.9
rebootTime: 500ms
defaults: {extensions: [util-linux-tools, iscsi-tools]}
nodes: {w2: {labels: {pool: storage}}}
`})
	factory := lab.Factory(t)

	t.Run("a schematic is checked, and posted once", func(t *testing.T) {
		wanted := args{"factory": factory, "extensions": []string{"zfs", "siderolabs/btrfs"}, "version": "v1.10.9"}

		assert.True(t, labtest.Module(t, "talos_schematic", labtest.Check(wanted)).OK(t).Changed)

		posted := labtest.Module(t, "talos_schematic", wanted).OK(t)
		assert.True(t, posted.Changed, "check mode posted nothing")
		assert.False(t, labtest.Module(t, "talos_schematic", wanted).OK(t).Changed)
		assert.Equal(t, posted.Get("id"), labtest.Module(t, "talos_schematic", args{"extensions": "btrfs,zfs", "offline": true}).OK(t).Get("id"))

		misspelt := labtest.Module(t, "talos_schematic", args{"factory": factory, "extensions": "iscsi-tool", "version": "v1.10.9"}).Fails(t, "extension_unavailable")
		assert.Contains(t, misspelt.Msg, "Did you mean siderolabs/iscsi-tools?")
	})

	t.Run("another order causes no reboot", func(t *testing.T) {
		assert.False(t, lab.Module(t, "talos_upgrade", args{"nodes": "w1", "version": "v1.10.9", "factory": factory, "extensions": "iscsi-tools,util-linux-tools"}).OK(t).Changed)
	})

	t.Run("each version on the way must have each extension", func(t *testing.T) {
		plan := lab.Module(t, "talos_upgrade_plan", args{"version": "v1.12.6", "factory": factory, "extensions": "iscsi-tools,util-linux-tools,netbird"})
		assert.Contains(t, plan.Fails(t, "extension_unavailable").Msg, "v1.11.")
	})

	t.Run("none is lost by accident", func(t *testing.T) {
		lab.Module(t, "talos_upgrade", args{"nodes": "w1", "version": "v1.10.9", "factory": factory, "extensions": "zfs"}).Fails(t, "extensions_lost")

		vars := args{"talos_version": "v1.10.9", "rolling_upgrade_factory": factory, "rolling_upgrade_nodes": "w1"}
		assert.NotContains(t, lab.Playbook(t, "daytwo.talos.rolling_upgrade", vars, "--check").OK(t).Stdout, "extensions_lost", "left out, they are kept")

		vars["rolling_upgrade_extensions"] = []string{}
		assert.Contains(t, lab.Playbook(t, "daytwo.talos.rolling_upgrade", vars, "--check").Stdout, "extensions_lost", "an empty list means none")
	})

	require.Empty(t, lab.Changes(t).Lines())

	t.Run("a pool gets its own", func(t *testing.T) {
		vars := args{
			"talos_version": "v1.10.9", "rolling_upgrade_factory": factory, "rolling_upgrade_extensions": []string{"iscsi-tools", "util-linux-tools"},
			"rolling_upgrade_pool_extensions": args{"pool=storage": []string{"iscsi-tools", "util-linux-tools", "zfs"}},
		}
		mark := lab.Mark(t)

		lab.Playbook(t, "daytwo.talos.rolling_upgrade", vars).OK(t)
		assert.Equal(t, []string{"boot w2"}, lab.Journal(t).Since(mark).Of(journal.Boot).Lines())
		assert.Equal(t, "zfs", lab.Module(t, "talos_info", args{"nodes": "w2"}).OK(t).Get("nodes.0.extensions.2.name"))
		assert.Zero(t, lab.Playbook(t, "daytwo.talos.rolling_upgrade", vars).OK(t).Recap.Changed)
	})

	lab.RequireCleanAudit(t)
}
