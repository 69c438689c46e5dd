package machine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/siderolabs/talos/pkg/machinery/api/common"
	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/journal"
)

const (
	snapshotChunk = 1024
	// A truncated snapshot has the size of a whole one: some pages, and 32 bytes for the digest.
	truncatedSize = 16*4096 + 32
	corruptChunk  = 40
)

// EtcdSnapshot ends with OK even when it could not read everything.
func (b *boot) EtcdSnapshot(_ *machineapi.EtcdSnapshotRequest, stream grpc.ServerStreamingServer[common.Data]) error {
	var truncated, corrupt bool
	b.locked(func() {
		truncated, corrupt = b.faults.Has(fault.TruncatedSnapshot), b.faults.Has(fault.CorruptSnapshot)
	})
	return b.localEtcd("etcd snapshot", func(client *clientv3.Client) error {
		response, err := client.SnapshotWithVersion(stream.Context())
		if err != nil {
			return fmt.Errorf("failed reading etcd snapshot: %w", err)
		}
		defer func() { _ = response.Snapshot.Close() }()
		var source io.Reader = response.Snapshot
		if truncated {
			source = io.LimitReader(source, truncatedSize)
		}
		for count := 0; ; count++ {
			chunk := make([]byte, snapshotChunk)
			n, _ := io.ReadFull(source, chunk) // an error leaves nothing to read next time
			if n == 0 {
				return nil
			}
			if err := b.world.Gate.Pass(stream.Context()); err != nil {
				return err
			}
			if corrupt && count == corruptChunk {
				chunk[0]++
			}
			if err := stream.Send(&common.Data{Bytes: chunk[:n]}); err != nil {
				return err
			}
			if count == 0 {
				b.note(journal.Snapshot, "")
			}
		}
	})
}

// EtcdRecover only stores what it is sent.
func (b *boot) EtcdRecover(stream grpc.ClientStreamingServer[common.Data, machineapi.EtcdRecoverResponse]) error {
	if err := b.onControlPlane("etcd recover"); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(b.snapshotPath()), 0o700); err != nil {
		return err
	}
	file, err := os.Create(b.snapshotPath())
	if err != nil {
		return err
	}
	if err := errors.Join(receive(stream, file), file.Close()); err != nil {
		return errors.Join(err, os.Remove(b.snapshotPath()))
	}
	b.noteChange(journal.UploadSnapshot, "", nil)
	return stream.SendAndClose(&machineapi.EtcdRecoverResponse{Messages: []*machineapi.EtcdRecover{{}}})
}

func receive(stream interface{ Recv() (*common.Data, error) }, into io.Writer) error {
	for {
		data, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			_, err = into.Write(data.GetBytes())
		}
		if err != nil {
			return err
		}
	}
}

// Bootstrap does not ask whether a cluster exists elsewhere, and returns before anything has happened.
func (b *boot) Bootstrap(_ context.Context, req *machineapi.BootstrapRequest) (_ *machineapi.BootstrapResponse, err error) {
	if !b.ControlPlane && b.system.Version.Minor <= 12 {
		return nil, status.Error(codes.FailedPrecondition, "bootstrap can only be performed on a control plane node")
	}
	if err := b.onControlPlane("bootstrap"); err != nil {
		return nil, err
	}
	b.update(func() {
		switch {
		case b.stopping, !b.started:
			err = status.Error(codes.FailedPrecondition, "bootstrap is not available yet")
		case b.etcdSpec().HasData():
			err = status.Error(codes.AlreadyExists, "etcd data directory is not empty")
		default:
			b.bootstrap = req
			b.startEtcd()
			b.noteChange(journal.Bootstrap, "", nil,
				"recover", strconv.FormatBool(req.GetRecoverEtcd()), "cluster", fmt.Sprintf("%.4x", sha256.Sum256(talosCA(b.config))),
				"founded", strconv.FormatBool(b.sharesEtcdCA()), "cluster_exists", strconv.FormatBool(b.sharesEtcdCA() && b.world.kubernetesServes()))
		}
	})
	return &machineapi.BootstrapResponse{Messages: []*machineapi.Bootstrap{{}}}, err
}
