//go:build soak

package soak_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/breakpoint"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestRandomConvergesFinishOrStopSafely(t *testing.T) {
	t.Parallel()
	runSeeds(t, func(seed int) plan { return drawPlan(seed, true) })
}

func startBlank(t *testing.T) (*site, string) {
	t.Helper()

	s := &site{Lab: labtest.Start(t, labtest.Options{ControlPlanes: 3, Workers: 1, Talos: "v1.12.6", Blank: true}), blank: true}
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "cluster.yaml"), []byte(s.Describe(t, "v1.12.6")), 0o600))

	s.Kubeconfig = filepath.Join(dir, "access", "kubeconfig")

	return s, dir
}

func TestKilledCreation(t *testing.T) {
	t.Parallel()

	s, dir := startBlank(t)
	s.killAfterEachChange(t, ordeal{
		role: "converge", vars: args{"cluster_dir": dir}, boots: map[string]int{"cp1": 1, "cp2": 1, "cp3": 1, "w1": 1}, steps: []string{journal.ApplyConfig, journal.Bootstrap},
	})
	assert.Equal(t, []string{"bootstrap cp1"}, s.since(t, 0).Of(journal.Bootstrap).Lines())
	s.requireTalos(t, "v1.12.6", "cp1", "cp2", "cp3", "w1")
}

// Only a creation that is resumed after its bootstrap has a Lease and a record to write.
func TestKilledCreationOnceKubernetesIsUp(t *testing.T) {
	t.Parallel()

	s, dir := startBlank(t)
	vars := args{"cluster_dir": dir}
	mark := s.breakAt(t, breakpoint.Request{At: []string{journal.Bootstrap}})
	run := s.startRole(t, "converge", vars)

	require.True(t, s.awaitBreak(t, mark, run.Process))
	s.kill(t, run.Process)
	s.breakAt(t, breakpoint.Request{})
	require.Eventually(t, func() bool { return len(s.since(t, 0).Of(journal.Ready)) == 3 }, 2*time.Minute, time.Second)

	s.killAfterEachWrite(t, ordeal{role: "converge", vars: vars, everyWrite: true, boots: map[string]int{"w1": 1}, steps: []string{journal.ApplyConfig}})
	assert.Len(t, s.since(t, 0).Of(journal.Bootstrap), 1)
	s.requireTalos(t, "v1.12.6", "cp1", "cp2", "cp3", "w1")
}

func adopt(t *testing.T, s *site) string {
	t.Helper()

	dir := t.TempDir()
	s.Module(t, "talos_adopt", args{"cluster_dir": dir}).OK(t)

	return dir
}

func TestKilledAddition(t *testing.T) {
	t.Parallel()

	s := startSite(t, "controlPlanes: 3", "workers: 1", "talos: v1.12.6", "addons: false")
	dir := adopt(t, s)

	s.Wipe(t, "cp3")
	s.killAfterEachWrite(t, ordeal{
		role: "converge", vars: args{"cluster_dir": dir, "cluster_data": args{"nodes": args{"w2": s.Add(t, "w2")}}}, everyWrite: true,
		boots: map[string]int{"cp3": 1, "w2": 1}, steps: []string{journal.RemoveMember, journal.DeleteNode, journal.ApplyConfig},
	})
	assert.Empty(t, s.since(t, 0).Of(journal.Bootstrap))
	s.requireTalos(t, "v1.12.6", "cp3", "w2")
}

func TestKilledCombinedChange(t *testing.T) {
	t.Parallel()

	s := startSite(t, "controlPlanes: 1", "workers: 1", "talos: v1.11.6", "kubernetes: v1.33.0", "addons: false", "scheduleOnControlPlanes: true")
	wanted := args{
		"talos": "v1.12.6", "kubernetes": "v1.34.3", "factory": s.Factory(t),
		"defaults": args{"extensions": []string{"zfs"}, "patches": []args{{"machine": args{"env": args{"EXAMPLE": secret}}}}},
	}

	s.killAfterEachWrite(t, ordeal{
		role: "converge", vars: args{"cluster_dir": adopt(t, s), "cluster_data": wanted, "canary_soak": 0}, everyWrite: true,
		boots: map[string]int{"cp1": 1, "w1": 1}, steps: []string{journal.Cordon, journal.ApplyConfig, journal.Upgrade, journal.Uncordon},
	})
	s.requireTalos(t, "v1.12.6", "cp1", "w1")

	for _, node := range []string{"cp1", "w1"} {
		assert.Contains(t, s.config(t, node), secret)
		assert.Contains(t, s.config(t, node), "kubelet:v1.34.3")
	}
}
