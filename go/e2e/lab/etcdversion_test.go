//go:build long

package lab_test

import (
	"strings"
	"testing"

	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

// etcdVersions gives the member's version and its storage version.
func etcdVersions(t *testing.T, lab *labtest.Lab, name string) []string {
	t.Helper()
	n := dial(t, lab, name)
	reply, err := n.EtcdStatus(n.ctx, empty)
	require.NoError(t, err)
	status := reply.GetMessages()[0].GetMemberStatus()
	return []string{status.GetProtocolVersion(), status.GetStorageVersion()}
}

func TestEtcdHasTheVersionOfItsTalos(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{ControlPlanes: 3, Talos: "v1.10.3"})
	const healthy = "Health check successful"
	// A staged upgrade has no drain to wait for, and a forced one does not ask etcd.
	moveTo := func(t *testing.T, name, version, logged string) {
		t.Helper()
		upgrade(t, lab, name, &machineapi.UpgradeRequest{Image: installer(version).GetImage(), Force: true, Stage: true})
		waitForService(t, lab, name, "etcd", logged)
	}
	assert.Equal(t, []string{"3.5.21", ""}, etcdVersions(t, lab, "cp3"))

	t.Run("zombie members stop 3.6 until 3.5.26 has run", func(t *testing.T) {
		lab.Fault(t, "cp3", "etcd-zombie-members")
		moveTo(t, "cp3", "v1.11.6", "members that were removed")
		moveTo(t, "cp3", "v1.10.9", healthy)
		moveTo(t, "cp3", "v1.11.6", healthy)
		assert.Equal(t, []string{"3.6.5", "3.5.0"}, etcdVersions(t, lab, "cp3"))
	})
	t.Run("a member can go back while another is behind", func(t *testing.T) {
		for range 2 {
			rollback(t, lab, "cp3")
			waitForService(t, lab, "cp3", "etcd", healthy)
		}
	})
	t.Run("a member stays down after a rollback once all have run the newer etcd", func(t *testing.T) {
		moveTo(t, "cp2", "v1.11.6", healthy)
		moveTo(t, "cp1", "v1.11.6", healthy)
		assert.Equal(t, []string{"3.6.5", "3.6.0"}, etcdVersions(t, lab, "cp3"))
		rollback(t, lab, "cp3")
		waitForService(t, lab, "cp3", "etcd", "invalid downgrade")
		rollback(t, lab, "cp3")
		waitForService(t, lab, "cp3", "etcd", healthy)
	})
	t.Run("flags and images count from the next boot", func(t *testing.T) {
		base := original(t, lab, "cp3")
		for setting, logged := range map[string]string{
			"extraArgs: {enable-v2: 'true'}":        "flag provided but not defined: -enable-v2",
			"extraArgs: {data-dir: /var/other}":     `extra arg "data-dir" is not allowed`,
			"image: 'registry.k8s.io/etcd:v3.7.1'":  "flag provided but not defined: -experimental-",
			"image: 'registry.k8s.io/etcd:v3.5.26'": "invalid downgrade",
		} {
			dial(t, lab, "cp3").apply(noReboot, strings.Replace(base, "    etcd:\n", "    etcd:\n        "+setting+"\n", 1))
			restart(t, lab, "cp3", reboot)
			waitForService(t, lab, "cp3", "etcd", logged)
		}
	})
	t.Run("a replacement with an older etcd cannot join", func(t *testing.T) {
		lab.Replace(t, "cp3")
		waitForService(t, lab, "cp3", "etcd", "incompatible with current running cluster")
	})
}
