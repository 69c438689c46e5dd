package talos

import (
	"context"
	"slices"
	"strings"

	"github.com/cosi-project/runtime/pkg/controller/generic"
	"github.com/cosi-project/runtime/pkg/resource"
	"github.com/cosi-project/runtime/pkg/resource/meta"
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

// Kind finds a type of resource by its name or an alias, as talosctl does.
func (n Node) Kind(ctx context.Context, name string) (kind meta.ResourceDefinitionSpec, err error) {
	err = n.Read(ctx, func(ctx context.Context, api *client.Client) error {
		definition, err := api.ResolveResourceKind(ctx, new(string), name)
		if err == nil {
			kind = *definition.TypedSpec()
		}

		return err
	})

	return kind, err
}

// ListRaw reads resources as the node prints them, so that a type which is newer than our library comes whole.
func (n Node) ListRaw(ctx context.Context, namespace resource.Namespace, kind resource.Type) (items []resource.Resource, err error) {
	err = n.Read(ctx, func(ctx context.Context, api *client.Client) error {
		list, err := api.COSI.List(ctx, resource.NewMetadata(namespace, kind, "", resource.VersionUndefined), state.WithListUnmarshalOptions(state.WithSkipProtobufUnmarshal()))
		items = list.Items

		return err
	})

	return items, err
}
