package upgrade_test

import (
	"fmt"
	"testing"

	"github.com/siderolabs/talos/pkg/machinery/platforms"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/config/configtest"
	"daytwo.talos/internal/config/hazard"
	"daytwo.talos/internal/ops/upgrade"
)

func TestAViaInTheStartingMinorIsAHop(t *testing.T) {
	goal, err := upgrade.Request{Version: v("1.12.6"), Via: []version.Version{v("1.10.7")}}.Goal()
	require.NoError(t, err)

	for from, want := range map[string]string{"1.10.3": "[v1.10.7 v1.11.6 v1.12.6]", "1.10.7": "[v1.11.6 v1.12.6]", "1.10.9": "[v1.11.6 v1.12.6]"} {
		hops, _ := goal.Hops(v(from))
		assert.Equal(t, want, fmt.Sprint(hops), from)
	}

	assert.True(t, goal.Passes(v("1.10.3"), v("1.10.7")))
	assert.False(t, goal.Passes(v("1.10.9"), v("1.10.7")), "no node is sent back")
	assert.False(t, goal.Passes(v("1.11.2"), v("1.11.6")), "a hop that nobody named is only for reaching its minor")
}

func TestEveryPlatformGetsAnInstallerThatCanBePulled(t *testing.T) {
	for _, platform := range platforms.CloudPlatforms() {
		machine := upgrade.Machine{Platform: platform.Name, Schematic: mine}
		derived := upgrade.Derive(machine, v("1.13.9"), "", "")

		assert.Equal(t, derived, installer(derived.String()), platform.Name)
		assert.Empty(t, upgrade.CheckInstaller(machine, derived, v("1.13.9")), platform.Name)
	}
}

func TestThePreviousVersionCountsOnlyWhileTheUpgradeStands(t *testing.T) {
	for annotation, known := range map[string]bool{
		`{"format":1,"from":"v1.11.5","to":"v1.11.6","schematic":"b"}`: true,
		`{"format":1,"from":"v1.11.6","to":"v1.11.6","schematic":"a"}`: true,
		`{"format":1,"from":"v1.11.6","to":"v1.11.6","schematic":"b"}`: false,
		`{"format":1,"from":"v1.11.6","to":"v1.12.6"}`:                 false,
		`{"format":2,"from":"v1.11.5","to":"v1.11.6"}`:                 false,
		``: false,
	} {
		node := cluster.Node{Schematic: "a"}
		node.Version = v("1.11.6")
		node.Object = &corev1.Node{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{"talos.daytwo.dev/previous-version": annotation}}}

		_, got := upgrade.Previous(node)
		assert.Equal(t, known, got, annotation)
	}
}

func TestARollbackToAnUnknownVersionAssumesTheMinorBefore(t *testing.T) {
	config := configtest.Load(t, "{apiVersion: v1alpha1, kind: ZswapConfig}")

	found := upgrade.CheckUnknownRollback(hazard.Node{Name: "cp1", ControlPlane: true, Talos: v("1.11.6"), Config: config})
	require.Equal(t, "warning config_incompatible, blocker etcd_downgrade", verdicts(found))
	assert.Contains(t, found[1].Message, "If that is 1.10, it would go from etcd v3.6.5 back to v3.5.26")

	for _, release := range []string{"1.8.3", "1.10.9", "1.12.6", "1.13.9"} {
		assert.Empty(t, upgrade.CheckUnknownRollback(hazard.Node{Name: "cp1", ControlPlane: true, Talos: v(release)}), release)
	}
}

func TestOnlyALiveMemberShowsThatEtcdHasNotMovedOn(t *testing.T) {
	upgraded := etcd.Member{Node: "cp1", Alive: true, Version: "3.6.5", StorageVersion: "3.6.0"}

	for want, other := range map[string]etcd.Member{
		"v3.5.26": {Node: "cp2", Alive: true, Version: "3.5.26"},
		"v3.5.0":  {Node: "cp2", Alive: true, Version: "3.6.5", StorageVersion: "3.5.0"},
		"v3.6.0":  {Node: "cp2", Version: "3.5.26"},
	} {
		assert.Equal(t, want, upgrade.EtcdVersions(etcd.State{Members: []etcd.Member{upgraded, other}}).Oldest.String())
	}
}
