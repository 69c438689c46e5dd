package kube

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

const pageSize = 500

// List reads objects a page at a time, so that keep can shrink or drop each before the next page arrives.
func List[T metav1.Object, L runtime.Object](
	ctx context.Context, list func(context.Context, metav1.ListOptions) (L, error), opts metav1.ListOptions, keep func(T) bool,
) (items []T, resourceVersion string, err error) {
	for opts.Limit = pageSize; ; {
		page, err := list(ctx, opts)
		if err != nil {
			return nil, "", err
		}

		err = meta.EachListItemWithAlloc(page, func(object runtime.Object) error {
			if item, ok := object.(T); ok && keep(item) {
				items = append(items, item)
			}

			return nil
		})
		if err != nil {
			return nil, "", err
		}

		position, err := meta.ListAccessor(page)
		if err != nil {
			return nil, "", err
		}

		if opts.Continue = position.GetContinue(); opts.Continue == "" {
			return items, position.GetResourceVersion(), nil
		}
	}
}
