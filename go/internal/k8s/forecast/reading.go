package forecast

import (
	"context"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
)

// A reading is a set of requests that run at once.
type reading struct {
	start func(func(context.Context) error)
	wait  func() error

	mu      sync.Mutex
	objects *Objects
}

const mostAtOnce = 16

func newReading(ctx context.Context, objects *Objects) *reading {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(mostAtOnce)

	return &reading{
		objects: objects, wait: group.Wait,
		start: func(read func(context.Context) error) {
			group.Go(func() error { return finding.Recover(func() error { return read(ctx) }) })
		},
	}
}

func (r *reading) require(what string, read func(context.Context) error) {
	r.start(func(ctx context.Context) error {
		if err := read(ctx); err != nil {
			return fmt.Errorf("cannot %s: %w", what, err)
		}

		return nil
	})
}

func (r *reading) try(what string, read func(context.Context) error) {
	r.require(what, func(ctx context.Context) error {
		err := read(ctx)

		if apierrors.IsForbidden(err) {
			r.mu.Lock()
			defer r.mu.Unlock()

			r.objects.Denied = append(r.objects.Denied, what)
		} else if !apierrors.IsNotFound(err) {
			return err
		}

		return nil
	})
}

func into[T metav1.Object, L runtime.Object](
	items *[]T, list func(context.Context, metav1.ListOptions) (L, error), keep func(T) bool,
) func(context.Context) error {
	return func(ctx context.Context) (err error) {
		retrying := func(ctx context.Context, opts metav1.ListOptions) (L, error) {
			return kube.Call(ctx, func(ctx context.Context) (L, error) { return list(ctx, opts) })
		}
		*items, _, err = kube.List(ctx, retrying, metav1.ListOptions{}, keep)

		return err
	}
}
