package manifests

import (
	"cmp"
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/restmapper"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
)

// server is the API with its kinds known.
type server struct {
	*kube.Client

	mapper meta.RESTMapper
}

func discover(ctx context.Context, client *kube.Client) (server, error) {
	groups, err := kube.Call(ctx, func(ctx context.Context) ([]*restmapper.APIGroupResources, error) {
		return restmapper.GetAPIGroupResourcesWithContext(ctx, client.Discovery())
	})

	return server{Client: client, mapper: restmapper.NewDiscoveryRESTMapper(groups)}, err
}

func (s server) mapping(object *unstructured.Unstructured) (*meta.RESTMapping, error) {
	kind := object.GroupVersionKind()

	return s.mapper.RESTMapping(kind.GroupKind(), kind.Version)
}

// placed is a copy of the object in the namespace where Talos would put it.
func (s server) placed(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	delete(object.Object, "status")
	unstructured.RemoveNestedField(object.Object, "metadata", "creationTimestamp")

	if mapping, err := s.mapping(object); err == nil && mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		object.SetNamespace(cmp.Or(object.GetNamespace(), metav1.NamespaceDefault))
	} else if err == nil {
		object.SetNamespace("")
	}

	return object
}

func (s server) resource(object *unstructured.Unstructured) (dynamic.ResourceInterface, error) {
	mapping, err := s.mapping(object)
	if err != nil {
		return nil, err
	}

	return s.Dynamic.Resource(mapping.Resource).Namespace(object.GetNamespace()), nil
}

// live is nil for an object that does not exist.
func (s server) live(ctx context.Context, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	resource, err := s.resource(object)
	if err != nil {
		return nil, err
	}

	found, err := kube.Call(ctx, func(ctx context.Context) (*unstructured.Unstructured, error) {
		return resource.Get(ctx, object.GetName(), metav1.GetOptions{})
	})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}

	return found, err
}

func (s server) apply(ctx context.Context, object *unstructured.Unstructured, force bool, dryRun ...string) (*unstructured.Unstructured, error) {
	resource, err := s.resource(object)
	if err != nil {
		return nil, err
	}

	began := time.Now()

	return kube.Call(ctx, func(ctx context.Context) (*unstructured.Unstructured, error) {
		applied, err := resource.Apply(ctx, object.GetName(), object, metav1.ApplyOptions{FieldManager: fieldManager, Force: force, DryRun: dryRun})
		if reason := Rejection(object, err, time.Since(began)); reason != "" {
			return nil, finding.Failf(Rejected, "%s", reason)
		}

		return applied, err
	})
}
