package kube

import (
	"context"
	"math"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
)

// conflictBackoff is bounded, since NotFound is also the answer for a namespace that does not exist.
var conflictBackoff = wait.Backoff{Steps: 20, Duration: 5 * time.Millisecond, Factor: math.Cbrt(2), Jitter: 1}

// Update is Call for an attempt that reads an object and then writes, makes or deletes it.
// If someone else got there first, the attempt is made again, so it must read afresh each time.
func Update[T any](ctx context.Context, attempt func(ctx context.Context) (T, error)) (value T, err error) {
	// OnError would report an earlier conflict in place of the context's end.
	_ = retry.OnError(conflictBackoff, Raced, func() error {
		value, err = Call(ctx, attempt)

		return err
	})

	return value, err
}
