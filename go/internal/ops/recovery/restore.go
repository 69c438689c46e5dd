package recovery

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/client"
	"google.golang.org/grpc/codes"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster/diagnose"
)

const (
	// A restore shows as a data folder within restoreTimeout, or it never began.
	restoreTimeout = 5 * time.Minute
	// After a lost reply the call is made again sooner, which is safe: once it has taken effect, Talos refuses it.
	lostReplyTimeout = 10 * time.Second
	retryInterval    = 2 * time.Second
)

func (r *run) restore(ctx context.Context, node Node) error {
	defer r.tracker.Milestone(node.Name, "restore the snapshot")()

	api := r.cluster.Talos.Node(node.Address)
	guard := func(ctx context.Context) error { return r.guardRestore(ctx, node) }

	err := whenAble(ctx, talos.GuardedWrite{
		Guard: guard,
		Send:  func(ctx context.Context) error { return r.upload(ctx, api) },
		// Talos cannot be asked for the file, and a second upload only replaces it.
		Observe: func(_ context.Context, reply talos.Reply) error {
			r.tracker.MarkChanged()

			if reply != talos.Accepted {
				return talos.ErrNoEffect
			}

			return nil
		},
	})
	if err != nil {
		return finding.Failf(Failed, "%s did not take the snapshot, so nothing was restored: %w", node.Name, err)
	}

	err = whenAble(ctx, talos.GuardedWrite{
		Guard:   guard,
		Send:    func(ctx context.Context) error { return api.EtcdRestore(ctx, r.file.Bare) },
		Observe: func(ctx context.Context, reply talos.Reply) error { return r.awaitRestore(ctx, node, reply) },
	})

	switch _, notStarted := errors.AsType[*talos.NotStartedError](err); {
	case errors.Is(err, talos.ErrNoEffect):
		return finding.Failf(Failed, "etcd did not start from the snapshot on %s.\n%s", node.Name, diagnose.Node(ctx, api))
	case notStarted:
		return finding.Failf(Failed, "%s did not start the restore: %w", node.Name, err)
	default:
		return err
	}
}

// guardRestore refuses while another node holds etcd data, as one does that has come back since the wipes.
func (r *run) guardRestore(ctx context.Context, on Node) error {
	holders := slices.DeleteFunc(inState(r.observe(ctx), Stranded, Serving), func(node Node) bool { return node.Name == on.Name })
	if len(holders) > 0 {
		return fmt.Errorf("%s has come back with etcd data, so there could be two clusters. Run again", finding.Names(names(holders)))
	}

	return ctx.Err()
}

func (r *run) awaitRestore(ctx context.Context, node Node, reply talos.Reply) error {
	began, timeout := time.Now(), restoreTimeout
	if reply == talos.Lost {
		timeout = lostReplyTimeout
	}

	now, err := r.await(ctx, node.Member, func(now Node) bool {
		return now.State == Serving || now.State == Empty && time.Since(began) > timeout
	})
	if err == nil && now.State != Serving {
		return talos.ErrNoEffect
	}

	return err
}

// whenAble runs a write again while a node that has just booted is not ready for it.
func whenAble(ctx context.Context, write talos.GuardedWrite) error {
	for {
		err := write.Run(ctx)

		refusal, refused := errors.AsType[*talos.NotStartedError](err)
		if !refused || refusal.Guarded || !passing(refusal.Cause) || !wait.Pause(ctx, retryInterval) {
			return err
		}
	}
}

// passing knows that each of Talos's preconditions which time mends, such as "bootstrap is not available yet", ends alike.
func passing(refusal error) bool {
	return talos.Transient(refusal) || client.StatusCode(refusal) == codes.FailedPrecondition && strings.HasSuffix(refusal.Error(), " yet")
}

func (r *run) upload(ctx context.Context, api talos.Node) error {
	file, err := os.Open(r.file.Path)
	if err != nil {
		return err
	}

	defer file.Close()

	return api.EtcdUpload(ctx, &verifiedReader{source: file, sum: sha256.New(), want: r.file.SHA256})
}

// verifiedReader fails at the end unless it has read the very file that was verified.
type verifiedReader struct {
	source io.Reader
	sum    hash.Hash
	want   string
}

func (v *verifiedReader) Read(buffer []byte) (int, error) {
	n, err := v.source.Read(buffer)
	v.sum.Write(buffer[:n])

	if errors.Is(err, io.EOF) && fmt.Sprintf("%x", v.sum.Sum(nil)) != v.want {
		return n, errors.New("the file has changed since it was verified")
	}

	return n, err
}
