//go:build long

package install_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestInstallsUpgradeAndConvergeAClusterOnTheOtherCore(t *testing.T) {
	lab := shared.Get(t)

	for source, u := range map[string]user{
		"tarball": install(t, newest, tarball(t, "-"+platform)),
		"git":     install(t, oldest, repository(t)).withGo(t).with("DAYTWO_TALOS_CACHE=" + t.TempDir()),
	} {
		upgradeLab(t, u)

		dir := t.TempDir()
		u.mustRun(t, "ansible-playbook", "-e", "talos_cluster_dir="+dir, "-e", "talosconfig="+lab.Talosconfig, "daytwo.talos.adopt")
		write(t, dir+"/patches/all/installed.yaml", "machine: {nodeLabels: {"+source+": installed}}\n")
		u.mustRun(t, "ansible-playbook", "-e", "talos_cluster_dir="+dir, "-e", "converge_canary_soak=0 converge_settle_time=0", "daytwo.talos.converge")
		assert.Len(t, strings.Fields(lab.Kubectl(t, "get", "nodes", "-l", source+"=installed", "-o", "name")), len(lab.Nodes(t)))
	}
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
