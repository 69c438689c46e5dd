package talos

import (
	"context"
	"slices"
	"strings"

	"github.com/cosi-project/runtime/pkg/controller/generic"
	"github.com/cosi-project/runtime/pkg/resource"
	"github.com/cosi-project/runtime/pkg/safe"
	"github.com/cosi-project/runtime/pkg/state"
	"github.com/siderolabs/talos/pkg/machinery/client"
)

// Get reads one resource. If the node has no such resource, or is too old to
// know its type, found is false and there is no error.
func Get[T generic.ResourceWithRD](ctx context.Context, node Node, id resource.ID) (value T, found bool, err error) {
	err = node.Read(ctx, func(ctx context.Context, api *client.Client) (err error) {
		value, err = safe.StateGetByID[T](ctx, api.COSI, id)
		if found = err == nil; absent(err) {
			return nil
		}

		return err
	})

	return value, found, err
}

// List reads every resource of a type. A type that the node does not know gives none.
func List[T generic.ResourceWithRD](ctx context.Context, node Node) (values []T, err error) {
	err = node.Read(ctx, func(ctx context.Context, api *client.Client) error {
		list, err := safe.StateListAll[T](ctx, api.COSI)
		if absent(err) {
			return nil
		}

		values = slices.Collect(list.All())

		return err
	})

	return values, err
}

// absent knows that Talos refuses an unknown type as PermissionDenied.
func absent(err error) bool {
	return err != nil && (state.IsNotFoundError(err) || strings.Contains(err.Error(), `" is not supported`))
}
