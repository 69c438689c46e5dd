package drain

import (
	"context"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"daytwo.talos/internal/client/kube"
)

// followFiltered is kube.Follow for only the objects that keep accepts, so that memory does not grow with the cluster.
// An object that keep has accepted must stay acceptable.
func followFiltered[T metav1.Object, L runtime.Object](
	ctx context.Context, source kube.Source[L], opts metav1.ListOptions, wake chan<- struct{}, refused *atomic.Pointer[error], keep func(T) bool,
) (*kube.Mirror[T], error) {
	return kube.Follow[T](ctx, filteredSource[T, L]{source, keep, refused}, opts, wake)
}

type filteredSource[T metav1.Object, L runtime.Object] struct {
	source kube.Source[L]
	keep   func(T) bool
	// refused, if set, receives the error of a watch that is not allowed. Follow alone would list again each second.
	refused *atomic.Pointer[error]
}

func (s filteredSource[T, L]) List(ctx context.Context, opts metav1.ListOptions) (*metav1.List, error) {
	items, resourceVersion, err := kube.List(ctx, s.source.List, opts, s.keep)
	if err != nil {
		return nil, err
	}

	objects := make([]runtime.Object, len(items))
	for i, item := range items {
		objects[i], _ = any(item).(runtime.Object)
	}

	list := &metav1.List{ListMeta: metav1.ListMeta{ResourceVersion: resourceVersion}}

	return list, meta.SetList(list, objects)
}

func (s filteredSource[T, L]) Watch(ctx context.Context, opts metav1.ListOptions) (watch.Interface, error) {
	watcher, err := s.source.Watch(ctx, opts)
	if apierrors.IsForbidden(err) && s.refused != nil {
		s.refused.Store(&err)
	}

	if err != nil {
		return nil, err
	}

	return watch.Filter(watcher, func(event watch.Event) (watch.Event, bool) {
		object, ok := event.Object.(T)

		return event, !ok || s.keep(object)
	}), nil
}
