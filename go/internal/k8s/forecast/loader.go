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

// A loader is a set of requests that run at once.
type loader struct {
	start func(func(context.Context) error)
	wait  func() error

	mu      sync.Mutex
	objects *Objects
}

const maxConcurrent = 16

func newLoader(ctx context.Context, objects *Objects) *loader {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxConcurrent)

	return &loader{
		objects: objects, wait: group.Wait,
		start: func(read func(context.Context) error) {
			group.Go(func() error { return finding.Recover(func() error { return read(ctx) }) })
		},
	}
}

func (l *loader) require(what string, read func(context.Context) error) {
	l.start(func(ctx context.Context) error {
		if err := read(ctx); err != nil {
			return fmt.Errorf("cannot %s: %w", what, err)
		}

		return nil
	})
}

func (l *loader) try(what string, read func(context.Context) error) {
	l.require(what, func(ctx context.Context) error {
		err := read(ctx)

		if apierrors.IsForbidden(err) {
			l.mu.Lock()
			defer l.mu.Unlock()

			l.objects.Denied = append(l.objects.Denied, what)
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
