package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

func TestTheInstallImageFollowsAnUpgradeOnRequest(t *testing.T) {
	t.Run("with the module, in a 1.14 document and a staged config", func(t *testing.T) {
		n := use(t, "w3")
		upgrade := args{"nodes": n.name, "version": "v1.14.1", "accept": "kubernetes_incompatible"}

		n.Module(t, "talos_upgrade", upgrade).OK(t)
		require.NotContains(t, n.active(), ":v1.14.1")
		require.True(t, n.changes(args{"patches": byHand, "mode": "staged"}))

		upgrade["update_install_image"] = true

		for i, run := range []args{labtest.Check(upgrade), upgrade, upgrade} {
			assert.Equal(t, i < 2, n.Module(t, "talos_upgrade", run).OK(t).Changed, "run %d", i)
		}

		requireOnce(t, n.active(), ":v1.14.1")
		requireOnce(t, n.next(), ":v1.14.1", "by-hand")
		assert.NotContains(t, n.active(), "by-hand")
		assert.Equal(t, 1, n.reboots())
	})

	t.Run("with the role, after which the old manifest is drift", func(t *testing.T) {
		n := use(t, "w1")

		n.Playbook(t, "daytwo.talos.rolling_upgrade", args{
			"talos_version": "v1.9.6", "rolling_upgrade_nodes": n.name, "rolling_upgrade_update_install_image": true,
			"rolling_upgrade_accept": "kubernetes_incompatible",
		}).OK(t)

		requireOnce(t, n.active(), ":v1.9.6")
		assert.Equal(t, "machine.install.image", n.config(args{"src": n.original}).Fails(t, "config_drift").Finding(t, "config_drift").Object)
	})
}
