package etcd

import (
	"context"
	"errors"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/client"
	"google.golang.org/grpc/codes"

	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
)

// Talos has no way to watch etcd's membership or health.
const pollInterval = time.Second

// errDone is how a guard or an observer says that the write's goal is reached, whoever brought that about.
var errDone = errors.New("there is nothing left to do")

// repeat runs a write again while etcd refuses it, as it does for a few seconds after any member has connected.
// A refusal that no wait mends, or a guard's, ends it at once.
func repeat(ctx context.Context, write talos.GuardedWrite, tries int) (gaveUp bool, err error) {
	for try := 1; ; try++ {
		err := write.Run(ctx)
		refusal, refused := errors.AsType[*talos.NotStartedError](err)

		switch {
		case errors.Is(err, errDone):
			return false, nil
		case !refused, refusal.Guarded, wait.Permanent(err), client.StatusCode(refusal.Cause) == codes.Unimplemented:
			return false, err
		case try == tries:
			return true, err
		case !wait.Pause(ctx, pollInterval):
			return false, errors.Join(ctx.Err(), err)
		}
	}
}
