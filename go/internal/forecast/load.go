package forecast

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"daytwo.talos/internal/forecast/operators"
	"daytwo.talos/internal/forecast/workload"
	"daytwo.talos/internal/kube"
)

// Load reads a snapshot. Only nodes and pods must be readable; any other refusal narrows the forecast.
func Load(ctx context.Context, client *kube.Client) (*Snapshot, error) {
	var o Objects

	core, apps := client.CoreV1(), client.AppsV1()
	r := newReading(ctx, &o)

	r.require("list nodes", into(&o.Nodes, core.Nodes().List, TrimNode))
	r.require("list pods", into(&o.Pods, core.Pods("").List, trimPod))
	r.try("list poddisruptionbudgets", into(&o.Budgets, client.PolicyV1().PodDisruptionBudgets("").List, trim))
	r.try("list deployments", into(&o.Deployments, apps.Deployments("").List, trimDeployment))
	r.try("list replicasets", into(&o.ReplicaSets, apps.ReplicaSets("").List, trimReplicaSet))
	r.try("list statefulsets", into(&o.StatefulSets, apps.StatefulSets("").List, trim))
	r.try(listDaemonSets, into(&o.DaemonSets, apps.DaemonSets("").List, trimDaemonSet))
	r.try("list jobs", into(&o.Jobs, client.BatchV1().Jobs("").List, trimJob))
	r.try("list persistentvolumeclaims", into(&o.Claims, core.PersistentVolumeClaims("").List, trim))
	r.try(listVolumes, into(&o.Volumes, core.PersistentVolumes().List, trim))
	r.try("get configmap kube-system/"+autoscalerStatus, func(ctx context.Context) error {
		return kube.Retry(ctx, func(ctx context.Context) error {
			_, err := core.ConfigMaps(metav1.NamespaceSystem).Get(ctx, autoscalerStatus, metav1.GetOptions{})
			o.Autoscaled = err == nil

			return err
		})
	})

	if err := r.wait(); err != nil {
		return nil, err
	}

	if err := loadAsNeeded(ctx, client, &o); err != nil {
		return nil, err
	}

	o.Now = time.Now()

	return New(o), nil
}

const (
	autoscalerStatus = "cluster-autoscaler-status"

	listDaemonSets = "list daemonsets"
	listVolumes    = "list persistentvolumes"
)

// loadAsNeeded reads what only some clusters call for.
func loadAsNeeded(ctx context.Context, client *kube.Client, o *Objects) error {
	r := newReading(ctx, o)

	if slices.ContainsFunc(o.Pods, selectsNamespaces) {
		r.try("list namespaces", into(&o.Namespaces, client.CoreV1().Namespaces().List, trim))
	}

	var longhorn [3][]*unstructured.Unstructured

	if slices.ContainsFunc(o.Pods, operators.IsInstanceManager) || slices.ContainsFunc(o.Volumes, isLonghornVolume) {
		for i, resource := range []string{"settings", "replicas", "volumes"} {
			source := client.Dynamic.Resource(schema.GroupVersionResource{Group: "longhorn.io", Version: "v1beta2", Resource: resource})
			r.try("list "+resource+".longhorn.io", into(&longhorn[i], source.List, trim))
		}
	}

	err := r.wait()
	o.Longhorn = slices.Concat(longhorn[:]...)

	return err
}

func selectsNamespaces(pod *corev1.Pod) bool {
	var terms []corev1.PodAffinityTerm

	if a := pod.Spec.Affinity; a != nil && a.PodAffinity != nil {
		terms = append(terms, a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution...)
	}

	if a := pod.Spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		terms = append(terms, a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution...)
	}

	return slices.ContainsFunc(terms, func(t corev1.PodAffinityTerm) bool { return t.NamespaceSelector != nil })
}

func isLonghornVolume(volume *corev1.PersistentVolume) bool {
	return volume.Spec.CSI != nil && volume.Spec.CSI.Driver == "driver.longhorn.io"
}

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
		start: func(read func(context.Context) error) { group.Go(func() error { return read(ctx) }) },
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
		*items, _, err = List(ctx, retrying, metav1.ListOptions{}, keep)

		return err
	}
}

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

func trim[T metav1.Object](object T) bool {
	object.SetManagedFields(nil)
	object.SetAnnotations(nil)

	return true
}

func trimPod(pod *corev1.Pod) bool {
	workload.Trim(pod)

	return true
}

// TrimNode drops the bulk of a node that no drain reads, and keeps the node.
func TrimNode(node *corev1.Node) bool {
	node.Status.Images = nil
	node.ManagedFields = slices.DeleteFunc(node.ManagedFields, func(e metav1.ManagedFieldsEntry) bool { return e.Manager != kube.FieldManager })

	return true
}

func trimDeployment(deployment *appsv1.Deployment) bool {
	deployment.Spec.Template = corev1.PodTemplateSpec{}

	return trim(deployment)
}

func trimDaemonSet(set *appsv1.DaemonSet) bool {
	set.Spec = appsv1.DaemonSetSpec{}

	return trim(set)
}

// Most ReplicaSets are a Deployment's history.
func trimReplicaSet(set *appsv1.ReplicaSet) bool {
	return (set.Spec.Replicas == nil || *set.Spec.Replicas > 0) && trim(set)
}

func trimJob(job *batchv1.Job) bool { return job.Status.CompletionTime == nil && trim(job) }
