//go:build long

package install_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestInstallsUpgradeAClusterOnTheOtherCore(t *testing.T) {
	upgradeLab(t, install(t, newest, tarball(t, "-"+platform)))
	upgradeLab(t, install(t, oldest, repository(t)).withGo(t).with("DAYTWO_TALOS_CACHE="+t.TempDir()))
}

func TestRoleUpgradesAClusterFromABastion(t *testing.T) {
	lab, b := shared.Get(t), startBastion(t, t.TempDir())
	target := nextVersion(t, lab)

	// Only the bastion has a talosconfig, so a module that ran on the controller would fail.
	write(t, b.home+"/.talos/config", read(t, lab.Talosconfig))

	out := inCheckout(newest).mustRun(t, "ansible-playbook", "-i", b.inventory, "-e", "talos_version="+target, playbook("bastion_role.yml"))

	requireVersion(t, lab, target)
	assert.Equal(t, 1, count(out, "Copying the daytwo-talos binary"))
}

func TestClustersOfAGroupAreUpgradedInTurn(t *testing.T) {
	east, west := shared.Get(t), second.Get(t)
	eastMark, westMark := east.Mark(t), west.Mark(t)
	eastTarget, westTarget := nextVersion(t, east), nextVersion(t, west)
	inventory := writeTemp(t, "fleet.ini", "[fleet]\neast talosconfig=%s talos_version=%s\nwest talosconfig=%s talos_version=%s\n",
		east.Talosconfig, eastTarget, west.Talosconfig, westTarget)

	inCheckout(newest).mustRun(t, "ansible-playbook", "-i", inventory, "-e", "talos_clusters=fleet", "daytwo.talos.rolling_upgrade")

	requireVersion(t, east, eastTarget)
	requireVersion(t, west, westTarget)

	first, next := east.Changes(t).Since(eastMark), west.Changes(t).Since(westMark)
	assert.True(t, first[len(first)-1].Time.Before(next[0].Time), "west was touched before east was done")
}
