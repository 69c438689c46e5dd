// Package manifest renders Talos's bootstrap manifests, and puts manifests into a lab's cluster.
package manifest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
)

// Parse reads a stream of YAML or JSON objects.
func Parse(text string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096); ; {
		var raw runtime.RawExtension
		err := decoder.Decode(&raw)
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err == nil && len(raw.Raw) == 0 {
			continue
		}
		object := &unstructured.Unstructured{}
		if err == nil {
			err = object.UnmarshalJSON(raw.Raw)
		}
		if err != nil {
			return nil, fmt.Errorf("manifest %d: %w", len(objects)+1, err)
		}
		objects = append(objects, object)
	}
}

// Client writes objects of any kind.
type Client struct {
	objects dynamic.Interface
	mapper  *restmapper.DeferredDiscoveryRESTMapper
}

// NewClient connects on first use.
func NewClient(config *rest.Config) (*Client, error) {
	objects, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	kinds, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	return &Client{objects: objects, mapper: restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(kinds))}, nil
}

// CreateMissing does as Talos does with its manifests: it never updates an object.
func (c *Client) CreateMissing(ctx context.Context, objects []*unstructured.Unstructured) error {
	return c.each(ctx, objects, func(resource dynamic.ResourceInterface, object *unstructured.Unstructured) error {
		_, err := resource.Get(ctx, object.GetName(), metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			_, err = resource.Create(ctx, object, metav1.CreateOptions{FieldManager: "talos"})
		}
		if apierrors.IsAlreadyExists(err) {
			return nil
		}
		return err
	})
}

// Apply applies objects in order, with their status if they have one. A namespace can take pods at once.
func (c *Client) Apply(ctx context.Context, objects []*unstructured.Unstructured) error {
	options := metav1.ApplyOptions{FieldManager: "talos-lab", Force: true}
	return c.each(ctx, objects, func(resource dynamic.ResourceInterface, object *unstructured.Unstructured) error {
		if _, err := resource.Apply(ctx, object.GetName(), object, options); err != nil {
			return err
		}
		if object.GetKind() == "Namespace" {
			return c.CreateMissing(ctx, []*unstructured.Unstructured{DefaultAccount(object.GetName())})
		}
		if status, _ := object.Object["status"].(map[string]any); len(status) > 0 {
			// Not found means that the kind has no such subresource, and took the status with the rest.
			if _, err := resource.ApplyStatus(ctx, object.GetName(), object, options); !apierrors.IsNotFound(err) {
				return err
			}
		}
		return nil
	})
}

// DefaultAccount is the ServiceAccount without which a namespace refuses pods.
func DefaultAccount(namespace string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "ServiceAccount", "metadata": map[string]any{"name": "default", "namespace": namespace},
	}}
}

func (c *Client) each(ctx context.Context, objects []*unstructured.Unstructured, write func(dynamic.ResourceInterface, *unstructured.Unstructured) error) error {
	for _, object := range objects {
		resource, err := c.resourceOf(ctx, object)
		if err == nil {
			err = write(resource, object)
		}
		if err != nil {
			return fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}

// resourceOf allows for a kind whose definition has only just been applied.
func (c *Client) resourceOf(ctx context.Context, object *unstructured.Unstructured) (dynamic.ResourceInterface, error) {
	kind := object.GroupVersionKind()
	var mapping *meta.RESTMapping
	var err error
	waitErr := wait.PollUntilContextTimeout(ctx, 250*time.Millisecond, 30*time.Second, true, func(context.Context) (bool, error) {
		if mapping, err = c.mapper.RESTMapping(kind.GroupKind(), kind.Version); meta.IsNoMatchError(err) {
			c.mapper.Reset()
			return false, nil
		}
		return true, nil
	})
	if err != nil || waitErr != nil {
		return nil, errors.Join(err, waitErr)
	}
	resource := c.objects.Resource(mapping.Resource)
	switch {
	case mapping.Scope.Name() == meta.RESTScopeNameRoot:
		return resource, nil
	case object.GetNamespace() == "":
		return resource.Namespace(metav1.NamespaceDefault), nil
	}
	return resource.Namespace(object.GetNamespace()), nil
}
