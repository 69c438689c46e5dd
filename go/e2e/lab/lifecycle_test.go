package lab_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/common"
	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

var systemImages = &common.ContainerdInstance{Driver: common.ContainerDriver_CRI, Namespace: common.ContainerdNamespace_NS_SYSTEM}

// last returns the last message of a stream.
func last[T any](stream grpc.ServerStreamingClient[T], err error) (message *T, _ error) {
	for err == nil {
		var next *T
		if next, err = stream.Recv(); err == nil {
			message = next
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return message, err
}

func (n *node) pull(image string) (string, error) {
	reply, err := last(machineapi.NewImageServiceClient(n.conn).Pull(n.ctx, &machineapi.ImageServicePullRequest{Containerd: systemImages, ImageRef: image}))
	return reply.GetName(), err
}

func (n *node) install(ctx context.Context, image string) (int32, error) {
	reply, err := last(machineapi.NewLifecycleServiceClient(n.conn).Upgrade(ctx,
		&machineapi.LifecycleServiceUpgradeRequest{Containerd: systemImages, Source: &machineapi.InstallArtifactsSource{ImageName: image}}))
	return reply.GetProgress().GetExitCode(), err
}

func TestLifecycleServiceOnlyRunsTheInstaller(t *testing.T) {
	t.Parallel()
	lab := hazards.Get(t)
	n, image := dial(t, lab, "w8"), factoryInstaller("v1.14.0")

	assertStatus(t, errorOf(dial(t, lab, "w1").pull(image)), codes.Unimplemented, "unknown service")
	assertStatus(t, errorOf(n.install(n.ctx, image)), codes.Internal, "not found in containerd store")
	pinned, err := n.pull(image)
	require.NoError(t, err)
	assert.Contains(t, pinned, "3b4ba@sha256:")

	t.Run("an image is stored under its digest too, and never under both tag and digest", func(t *testing.T) {
		images, digest := machineapi.NewImageServiceClient(n.conn), "@sha256:"+strings.Repeat("a", 64)
		remove := func(name string) error {
			return errorOf(images.Remove(n.ctx, &machineapi.ImageServiceRemoveRequest{Containerd: systemImages, ImageRef: name}))
		}

		stored, err := n.pull("busybox:1" + digest)
		require.NoError(t, err)
		assert.Equal(t, "docker.io/library/busybox"+digest, stored)
		assertStatus(t, errorOf(n.install(n.ctx, "docker.io/library/busybox:1"+digest)), codes.Internal, "not found in containerd store")

		stored, err = n.pull("registry.example/tool:1")
		require.NoError(t, err)
		require.NoError(t, remove("registry.example/tool:1"))
		require.NoError(t, remove(stored), "the other name stays")
		assertStatus(t, remove(stored), codes.NotFound, "image "+stored+" not found")
		assertStatus(t, errorOf(n.pull("registry.example/Tool")), codes.Unknown, "failed to parse image reference")
	})
	t.Run("a failure is an exit code on an OK stream", func(t *testing.T) {
		lab.Fault(t, "w8", "install-fails")
		code, err := n.install(n.ctx, pinned)
		require.NoError(t, err)
		assert.EqualValues(t, 1, code)
		lab.ClearFault(t, "w8", "install-fails")
	})
	t.Run("the installer outlives its client, and the next reboot boots its image", func(t *testing.T) {
		lab.Fault(t, "w8", "slow-install", "1s")
		ctx, cancel := context.WithCancel(n.ctx)
		mark := lab.Mark(t)
		go func() { _, _ = n.install(ctx, image) }()
		lab.WaitJournalSince(t, mark, labtest.Is(journal.Upgrade, "w8"))
		cancel()
		waitForService(t, lab, "w8", "machined", "upgrade completed successfully")
		assert.Equal(t, "v1.13.9", version(t, lab, "w8"))
		assert.Contains(t, n.status(), "stage: running")
		lab.ClearFault(t, "w8", "slow-install")
		restart(t, lab, "w8", reboot)
		assert.Equal(t, "v1.14.0", version(t, lab, "w8"))
	})
	t.Run("from 1.14 a pull fails on a passing error", func(t *testing.T) {
		lab.Fault(t, "w8", "registry-error")
		assertStatus(t, errorOf(dial(t, lab, "w8").pull(factoryInstaller("v1.14.1"))), codes.Unknown, "502 Bad Gateway")
	})
	t.Run("a pull takes time", func(t *testing.T) {
		lab.Fault(t, "w8", "slow-pull", "1h")
		slow := dial(t, lab, "w8")
		ctx, cancel := context.WithTimeout(slow.ctx, 300*time.Millisecond)
		defer cancel()
		slow.ctx = ctx
		assertStatus(t, errorOf(slow.pull(factoryInstaller("v1.14.1"))), codes.DeadlineExceeded, "")
		lab.ClearFault(t, "w8", "slow-pull")
	})
	t.Run("a second install overwrites the system to roll back to", func(t *testing.T) {
		n, next := dial(t, lab, "w8"), factoryInstaller("v1.14.1")
		require.NoError(t, errorOf(n.pull(next)))
		for range 2 {
			require.NoError(t, errorOf(n.install(n.ctx, next)))
		}
		rollback(t, lab, "w8")
		assert.Equal(t, "v1.14.1", version(t, lab, "w8"))
	})
}
