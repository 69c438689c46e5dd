package gate

import (
	"context"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"daytwo.talos/internal/client/kube"
)

// rediscover is how often a kind that is not served is asked for again.
const rediscover = 2 * time.Second

// Watch keeps one check's verdict current.
type Watch struct {
	check  *Check
	client *kube.Client
	since  time.Time
	wake   chan<- struct{}

	mirror *kube.Mirror[*unstructured.Unstructured]
	asked  time.Time
	// verdicts caches the results for the objects that have not changed. The mirror replaces those that have.
	verdicts      map[*unstructured.Unstructured][]Failure
	replenishWait *time.Duration
}

// Watch prepares to follow the check's objects. It signals wake when one changes.
func (c *Check) Watch(client *kube.Client, since time.Time, wake chan<- struct{}) *Watch {
	return &Watch{check: c, client: client, since: since, wake: wake}
}

// Failures judges the objects as they are now. They are followed until the first call's ctx ends.
func (w *Watch) Failures(ctx context.Context) ([]Failure, error) {
	if w.mirror == nil && time.Since(w.asked) > rediscover {
		w.asked = time.Now()

		if err := w.follow(ctx); err != nil {
			return nil, fmt.Errorf("gate %s cannot read its objects: %w", w.check.Name, err)
		}
	}

	if w.mirror == nil {
		return w.check.absent(fmt.Sprintf("the cluster serves no kind %s in %s", w.check.Kind, w.check.APIVersion)), nil
	}

	if err := w.mirror.Err(); err != nil {
		return nil, fmt.Errorf("gate %s can no longer read its objects: %w", w.check.Name, err)
	}

	if w.mirror.Stale() {
		return []Failure{{Gate: w.check.Name, Message: "the objects of kind " + w.check.Kind + " cannot be read at the moment", Stale: true}}, nil
	}

	objects := w.mirror.Items()
	if len(objects) == 0 {
		return w.check.absent("there is no such " + w.check.Kind), nil
	}

	var failures []Failure

	verdicts := make(map[*unstructured.Unstructured][]Failure, len(objects))

	for _, object := range objects {
		verdict, known := w.verdicts[object]
		if !known {
			verdict = w.judge(ctx, object)
		}

		verdicts[object], failures = verdict, append(failures, verdict...)
	}

	w.verdicts = verdicts

	return failures, nil
}

func (w *Watch) judge(ctx context.Context, object *unstructured.Unstructured) []Failure {
	failures := w.check.Judge(object, w.since)
	if len(failures) > 0 && w.check.replenished {
		failures[0].RepairAt = w.replenishTime(ctx, object)
	}

	return failures
}

func (w *Watch) follow(ctx context.Context) error {
	source, err := kube.Call(ctx, w.locate)
	if apierrors.IsNotFound(err) || err == nil && source == nil {
		return nil
	}

	if err != nil {
		return err
	}

	selected := metav1.ListOptions{LabelSelector: w.check.LabelSelector, FieldSelector: w.check.FieldSelector}
	if w.check.ObjectName != "" {
		selected.FieldSelector = joinSelectors(selected.FieldSelector, kube.Named(w.check.ObjectName).FieldSelector)
	}

	w.mirror, err = kube.Follow[*unstructured.Unstructured](ctx, source, selected, w.wake)

	return err
}

// locate asks about one group only, so that a broken aggregated API elsewhere does no harm.
func (w *Watch) locate(ctx context.Context) (dynamic.ResourceInterface, error) {
	api, apiVersion := w.client.Discovery().RESTClient(), w.check.APIVersion

	if apiVersion != "v1" && !strings.Contains(apiVersion, "/") {
		var group metav1.APIGroup
		if err := api.Get().AbsPath("/apis", apiVersion).Do(ctx).Into(&group); err != nil {
			return nil, err
		}

		apiVersion = group.PreferredVersion.GroupVersion
	}

	root := "/apis"
	if apiVersion == "v1" {
		root = "/api"
	}

	groupVersion, err := schema.ParseGroupVersion(apiVersion)
	if err != nil {
		return nil, err
	}

	var served metav1.APIResourceList
	if err := api.Get().AbsPath(root, apiVersion).Do(ctx).Into(&served); err != nil {
		return nil, err
	}

	for _, resource := range served.APIResources {
		if !strings.EqualFold(resource.Kind, w.check.Kind) || strings.Contains(resource.Name, "/") {
			continue
		}

		source := w.client.Dynamic.Resource(groupVersion.WithResource(resource.Name))
		if resource.Namespaced {
			return source.Namespace(w.check.Namespace), nil
		}

		return source, nil
	}

	return nil, nil
}
