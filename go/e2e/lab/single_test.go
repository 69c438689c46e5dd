package lab_test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/config/configloader"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	"daytwo.talos/internal/lab/control"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/layout"
	"daytwo.talos/internal/labtest"
)

func TestALoneNodeOfTheNewestTalos(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{Talos: "v1.14.0"})
	base := original(t, lab, "cp1")

	t.Run("has a config that machinery cannot load", func(t *testing.T) {
		assert.ErrorContains(t, errorOf(configloader.NewFromBytes([]byte(base))), "unknown keys found during decoding:\nhostDNS")
		assert.Contains(t, lab.Talosctl(t, "get", "imagefactoryschematics", "-o", "yaml", "-n", "cp1"), "schematicId: 376567988ad3")
	})
	t.Run("never asks for a reboot, and refuses a setting in both forms", func(t *testing.T) {
		n := dial(t, lab, "cp1")
		reply, err := n.dryRun(auto, underMachine(base, "env: {A: b}"))
		require.NoError(t, err)
		assert.Equal(t, noReboot, reply.GetMode())
		assertStatus(t, errorOf(n.dryRun(withReboot, base)), codes.Unimplemented, "the REBOOT mode is not supported")
		assertStatus(t, errorOf(n.dryRun(auto, underMachine(base, "kubelet: {image: 'kubelet:v1.32.0'}"))), codes.InvalidArgument, "kubelet config is already set")
	})
	t.Run("follows the images in its documents, and leaves kube-proxy as it was", func(t *testing.T) {
		dial(t, lab, "cp1").apply(auto, strings.ReplaceAll(base, ":v1.32.0", ":v1.33.0"))
		lab.WaitReady(t)
		labtest.Eventually(t, "the new kubelet", func() bool { return kubeNode(t, lab, "cp1").Status.NodeInfo.KubeletVersion == "v1.33.0" })
		images := lab.Kubectl(t, "get", "pods", "-n", "kube-system", "-o", "jsonpath={..spec.containers[0].image}")
		assert.Equal(t, 3, strings.Count(images, ":v1.33.0"), images)
		assert.Contains(t, images, "kube-proxy:v1.32.0")
	})
	t.Run("cannot give up its etcd", func(t *testing.T) {
		n := dial(t, lab, "cp1")
		assertStatus(t, errorOf(n.EtcdForfeitLeadership(n.ctx, &machineapi.EtcdForfeitLeadershipRequest{})), codes.Unknown, "cannot forfeit leadership, only one member")
		assertStatus(t, errorOf(n.EtcdLeaveCluster(n.ctx, &machineapi.EtcdLeaveClusterRequest{})), codes.Unknown, "not enough started members")
	})
	t.Run("brings Kubernetes back after a reboot", func(t *testing.T) {
		restart(t, lab, "cp1", reboot)
		lab.WaitReady(t)
		lab.Kubectl(t, "wait", "--for=condition=Ready", "pods", "--all", "-n", "kube-system", "--timeout", labtest.Patience.String())
		lab.RequireCleanAudit(t, "lock")
	})
	t.Run("is erased by a reset of zero values", func(t *testing.T) {
		n, mark := dial(t, lab, "cp1"), lab.Mark(t)
		require.NoError(t, errorOf(n.Reset(n.ctx, &machineapi.ResetRequest{})))
		lab.WaitReady(t)
		lab.Fault(t, "cp1", "power-on")
		assert.Equal(t, []string{"down cp1"}, lab.Journal(t).Since(mark).Of(journal.Down, journal.Boot).Lines())
	})
}

func TestALabEndsWithItsOwner(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a lab")
	owner := labtest.StartProcess(t, nil, "sh", "-c", "echo $$; exec sleep 600")
	owner.WaitOutput(t, "\n")
	pid, err := strconv.Atoi(strings.TrimSpace(owner.Output()))
	require.NoError(t, err)
	up := labtest.StartProcess(t, nil, labtest.LabBinary(), "up", "--dir", dir, "--control-planes", "1", "--workers", "0", "--owner-pid", strconv.Itoa(pid))
	running := func() bool {
		return !errors.Is(control.Send(layout.Dir(dir), control.Command{}), control.ErrNotRunning)
	}
	labtest.Eventually(t, "the lab to take commands", running)
	assert.Contains(t, labtest.StartProcess(t, nil, labtest.LabBinary(), "up", "--dir", dir).Wait(t).Stderr, "already running")

	owner.Kill()
	labtest.Eventually(t, "the lab to end", func() bool { return !running() })
	up.Wait(t)
}

func TestUpLeavesSomebodyElsesFilesAlone(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "talosconfig")
	require.NoError(t, os.WriteFile(path, []byte("precious"), 0o600))
	assert.Contains(t, labtest.StartProcess(t, nil, labtest.LabBinary(), "up", "--dir", dir).Wait(t).Stderr, "is not a lab's")
	assert.FileExists(t, path)
}
