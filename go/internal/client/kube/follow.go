package kube

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"daytwo.talos/internal/base/parallel"
	"daytwo.talos/internal/base/wait"
)

// Source is any typed or dynamic client of one resource.
type Source[L runtime.Object] interface {
	List(ctx context.Context, opts metav1.ListOptions) (L, error)
	Watch(ctx context.Context, opts metav1.ListOptions) (watch.Interface, error)
}

// Mirror is a live copy of some objects. Callers must not modify them.
type Mirror[T metav1.Object] struct {
	mu      sync.RWMutex
	objects map[string]T
	stale   bool
	err     error
}

// Named selects the one object of a name.
func Named(name string) metav1.ListOptions {
	return metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", name).String()}
}

// Follow lists the objects, then keeps the copy current until ctx ends. After
// each change it signals wake without blocking, so give that a buffer of one.
// Unlike an informer, it is back within a second of the end of an outage.
func Follow[T metav1.Object, L runtime.Object](
	ctx context.Context, source Source[L], opts metav1.ListOptions, wake chan<- struct{},
) (*Mirror[T], error) {
	f := &follower[T, L]{source: source, opts: opts, wake: wake, mirror: &Mirror[T]{}}

	since, err := f.list(ctx)
	if err != nil {
		return nil, err
	}

	parallel.Go(ctx, func() { f.run(ctx, since) })

	return f.mirror, nil
}

// Until follows the objects until done accepts them, or ctx ends.
func Until[T metav1.Object, L runtime.Object](
	ctx context.Context, source Source[L], opts metav1.ListOptions, done func(objects []T) bool,
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	wake := make(chan struct{}, 1)

	mirror, err := Follow[T](ctx, source, opts, wake)
	if err != nil {
		return err
	}

	for mirror.Stale() || !done(mirror.Items()) {
		if err := mirror.Err(); err != nil {
			return err
		}

		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-wake:
		}
	}

	return nil
}

// Items returns the objects, ordered by namespace and name.
func (m *Mirror[T]) Items() []T {
	m.mu.RLock()
	defer m.mu.RUnlock()

	items := make([]T, 0, len(m.objects))
	for _, key := range slices.Sorted(maps.Keys(m.objects)) {
		items = append(items, m.objects[key])
	}

	return items
}

// Get returns one object.
func (m *Mirror[T]) Get(namespace, name string) (T, bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()

	object, found := m.objects[namespace+"/"+name]

	return object, found
}

// Stale reports whether the watch has broken and the objects have not been listed again yet.
func (m *Mirror[T]) Stale() bool {
	m.mu.RLock()
	defer m.mu.RUnlock()

	return m.stale
}

// Err is why the copy will stay stale: a refusal that no wait mends, such as of credentials that were revoked.
func (m *Mirror[T]) Err() error {
	m.mu.RLock()
	defer m.mu.RUnlock()

	return m.err
}

// maxRefusals rides out an API server that has just started, and has yet to load who may do what.
const maxRefusals = 5

type follower[T metav1.Object, L runtime.Object] struct {
	source Source[L]
	opts   metav1.ListOptions
	wake   chan<- struct{}
	mirror *Mirror[T]
}

func (f *follower[T, L]) run(ctx context.Context, since string) {
	var (
		err      error
		refusals int
	)

	for {
		began := time.Now()

		if err == nil {
			f.watch(ctx, since)
		}

		f.update(func() { f.mirror.stale = true })

		// A watch that is refused at once must not turn into a busy loop.
		if !wait.Pause(ctx, longestPause-time.Since(began)) || ctx.Err() != nil {
			return
		}

		// The list itself waits out an outage, so any error is a refusal.
		since, err = f.list(ctx)

		switch {
		case err == nil || ctx.Err() != nil:
			refusals = 0
		case refusals < maxRefusals:
			refusals++
		default:
			f.update(func() { f.mirror.err = err })
		}
	}
}

func (f *follower[T, L]) list(ctx context.Context) (resourceVersion string, err error) {
	list, err := Call(ctx, func(ctx context.Context) (L, error) { return f.source.List(ctx, f.opts) })
	if err != nil {
		return "", err
	}

	objects := map[string]T{}

	err = meta.EachListItemWithAlloc(list, func(item runtime.Object) error {
		object, ok := item.(T)
		if !ok {
			return fmt.Errorf("listed a %T, not a %T", item, object)
		}

		object.SetManagedFields(nil)
		objects[keyOf(object)] = object

		return nil
	})
	if err != nil {
		return "", err
	}

	f.update(func() { f.mirror.objects, f.mirror.stale, f.mirror.err = objects, false, nil })

	return meta.NewAccessor().ResourceVersion(list)
}

func (f *follower[T, L]) watch(ctx context.Context, since string) {
	opts := f.opts
	opts.ResourceVersion = since

	watcher, err := f.source.Watch(ctx, opts)
	if err != nil {
		return
	}

	defer watcher.Stop()

	for event := range watcher.ResultChan() {
		object, ok := event.Object.(T)
		if !ok || event.Type == watch.Error {
			return
		}

		object.SetManagedFields(nil)

		if event.Type == watch.Deleted {
			f.update(func() { delete(f.mirror.objects, keyOf(object)) })
		} else {
			f.update(func() { f.mirror.objects[keyOf(object)] = object })
		}
	}
}

func (f *follower[T, L]) update(change func()) {
	f.mirror.mu.Lock()
	change()
	f.mirror.mu.Unlock()

	select {
	case f.wake <- struct{}{}:
	default:
	}
}

func keyOf(object metav1.Object) string {
	return object.GetNamespace() + "/" + object.GetName()
}
