package recovery

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/common"
	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"google.golang.org/grpc/codes"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/diagnose"
	"daytwo.talos/internal/cluster/snapshot"
	"daytwo.talos/internal/cluster/wipe"
)

const (
	uploadTimeout    = time.Hour
	uploadChunk      = 256 << 10
	bootstrapTimeout = time.Minute
	// A restore shows as a data folder within this, or it never began.
	restorePatience = 5 * time.Minute
)

// salvage saves each survivor's data as a snapshot that can itself be restored.
func (r *run) salvage(ctx context.Context, survivors []Node, folder string) error {
	var findings []finding.Finding

	for _, node := range survivors {
		path := filepath.Join(folder, "salvaged-"+snapshot.Name(r.identity.Name+"-"+node.Name, time.Now()))

		switch manifest, err := r.salvageOne(ctx, node, path); {
		case err != nil:
			findings = append(findings, finding.Finding{
				Code: NotSalvaged, Severity: finding.Blocker, Node: node.Name, Message: fmt.Sprintf("its etcd data could not be saved: %v.", err),
				Remedy: fmt.Sprintf("Set salvage_dir to a folder with room. If that data is beyond use, accept: [%s:%s].", NotSalvaged, node.Name),
			})
		case manifest.Revision > r.file.Revision:
			findings = append(findings, finding.Finding{
				Code: Outdated, Severity: finding.Warning, Node: node.Name,
				Message: fmt.Sprintf("it holds revision %d, and the snapshot %d. Its data is saved as %s.", manifest.Revision, r.file.Revision, path),
				Remedy:  "To keep those writes, restore that file instead.",
			})
		}
	}

	return cmp.Or(ctx.Err(), r.tracker.Judge(nothingWiped, findings...))
}

func (r *run) salvageOne(ctx context.Context, node Node, path string) (manifest snapshot.Manifest, err error) {
	defer r.tracker.Step(node.Name, "save its etcd data")()

	api := r.cluster.Talos.Node(node.Address)

	sources := []snapshot.Source{snapshot.FromDisk(api)}
	if node.Answers {
		sources = append([]snapshot.Source{snapshot.FromMember(api)}, sources...)
	}

	for _, source := range sources {
		if manifest, err = snapshot.Save(ctx, path, source, snapshot.Manifest{Cluster: r.identity, Node: node.Name}); err == nil {
			r.tracker.MarkChanged()
			r.result.Salvaged = append(r.result.Salvaged, path)

			break
		}
	}

	return manifest, err
}

// guardWipe refuses to wipe a member that has found a leader since the plan was made.
func (r *run) guardWipe(node Node) func(context.Context) error {
	return func(ctx context.Context) error {
		if read(ctx, r.cluster, node.Member).State == Serving {
			return r.tracker.Judge(node.Name+" was not wiped.", quorumExists(node.Name+" reaches a leader again"))
		}

		return ctx.Err()
	}
}

// wipeAll empties every survivor before anything is restored, so that the old cluster can never meet the new.
func (r *run) wipeAll(ctx context.Context, survivors []Node) error {
	request := wipe.Request{Scope: wipe.Ephemeral, Reboot: true, Graceful: false}

	// One at a time, since each may be the only way to the others.
	for _, node := range survivors {
		if err := request.Run(ctx, r.cluster, r.tracker, node.Node, r.guardWipe(node)); err != nil {
			return err
		}

		if now, err := r.await(ctx, node.Member, func(now Node) bool { return now.State != Unknown }); err != nil || now.State != Empty {
			return cmp.Or(err, finding.Failf(wipe.Failed, "%s still has etcd data after its reset", node.Name))
		}
	}

	return nil
}

func (r *run) await(ctx context.Context, member cluster.Member, reached func(now Node) bool) (Node, error) {
	for ; ctx.Err() == nil; wait.Pause(ctx, knock) {
		if now := read(ctx, r.cluster, member); ctx.Err() == nil && reached(now) {
			return now, nil
		}
	}

	return Node{}, fmt.Errorf("%s did not get there in time (%w).\n%s", member.Name, ctx.Err(), diagnose.Node(ctx, r.cluster.Talos.Node(member.Address)))
}

func (r *run) restore(ctx context.Context, node Node) error {
	defer r.tracker.Step(node.Name, "restore the snapshot")()

	api := r.cluster.Talos.Node(node.Address)

	if err := whenAble(ctx, func() error { return api.ReadWithin(ctx, uploadTimeout, r.upload) }); err != nil {
		return finding.Failf(Failed, "%s did not take the snapshot, so nothing was restored: %w", node.Name, err)
	}

	r.tracker.MarkChanged()

	// Repeating the call is safe: once it has taken effect, Talos refuses it.
	err := whenAble(ctx, func() error {
		return api.Write(ctx, bootstrapTimeout, func(ctx context.Context, api *client.Client) error {
			_, err := api.MachineClient.Bootstrap(ctx, &machine.BootstrapRequest{RecoverEtcd: true, RecoverSkipHashCheck: r.file.Bare})

			return err
		})
	})
	if err != nil && client.StatusCode(err) != codes.AlreadyExists {
		return finding.Failf(Failed, "%s did not start the restore: %w", node.Name, err)
	}

	began := time.Now()

	now, err := r.await(ctx, node.Member, func(now Node) bool {
		return now.State == Serving || now.State == Empty && time.Since(began) > restorePatience
	})
	if err == nil && now.State != Serving {
		return finding.Failf(Failed, "etcd did not start from the snapshot on %s.\n%s", node.Name, diagnose.Node(ctx, api))
	}

	return err
}

// whenAble repeats a call while a node that has just booted is not ready for it, or its reply is lost.
func whenAble(ctx context.Context, call func() error) error {
	for {
		err := call()
		if client.StatusCode(err) != codes.FailedPrecondition && !talos.Transient(err) || !wait.Pause(ctx, 4*knock) {
			return err
		}
	}
}

// upload fails unless it has sent the very file that was verified.
func (r *run) upload(ctx context.Context, api *client.Client) error {
	file, err := os.Open(r.file.Path)
	if err != nil {
		return err
	}

	defer file.Close()

	stream, err := api.MachineClient.EtcdRecover(ctx)
	if err != nil {
		return err
	}

	sum := sha256.New()

	for {
		chunk, err := io.ReadAll(io.LimitReader(io.TeeReader(file, sum), uploadChunk))
		if err != nil {
			return err
		}

		if len(chunk) == 0 && fmt.Sprintf("%x", sum.Sum(nil)) != r.file.SHA256 {
			return errors.New("the file has changed since it was verified")
		}

		// After a failed send, the close tells why.
		if len(chunk) == 0 || stream.Send(&common.Data{Bytes: chunk}) != nil {
			_, err := stream.CloseAndRecv()

			return err
		}
	}
}
