package manifests

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"daytwo.talos/internal/client/kube"
)

// From 1.13, Talos lists what it has applied in a ConfigMap, and marks each object.
const (
	inventoryName = "talos-bootstrap-manifests-inventory"
	inventoryMark = "config.k8s.io/owning-inventory"
)

// optional are the objects of the add-ons that a config can turn off, in the
// inventory's notation. Older clusters have no inventory to find them by.
var optional = []string{
	"kube-system_kube-proxy_apps_DaemonSet",
	"kube-system_kube-proxy__ServiceAccount",
	"_kube-proxy_rbac.authorization.k8s.io_ClusterRoleBinding",
	"kube-system_kube-flannel_apps_DaemonSet",
	"kube-system_kube-flannel-cfg__ConfigMap",
	"kube-system_flannel__ServiceAccount",
	"_flannel_rbac.authorization.k8s.io_ClusterRole",
	"_flannel_rbac.authorization.k8s.io_ClusterRoleBinding",
	"kube-system_coredns_apps_Deployment",
	"kube-system_coredns__ConfigMap",
	"kube-system_coredns__ServiceAccount",
	"kube-system_kube-dns__Service",
	"_system__coredns_rbac.authorization.k8s.io_ClusterRole",
	"_system__coredns_rbac.authorization.k8s.io_ClusterRoleBinding",
}

// Deleting one of these would take data with it.
var neverPruned = []string{"Namespace", "CustomResourceDefinition", "PersistentVolume", "PersistentVolumeClaim"}

func keepInventoryMark(live, desired *unstructured.Unstructured) {
	if mark := live.GetAnnotations()[inventoryMark]; mark == inventoryName {
		annotations := map[string]string{inventoryMark: mark}
		maps.Copy(annotations, desired.GetAnnotations())
		desired.SetAnnotations(annotations)
	}
}

// Entry is one object in Talos's inventory.
type Entry struct {
	Namespace, Name string
	Kind            schema.GroupKind
}

// ParseEntry reads namespace_name_group_kind, in which two underscores in the name stand for a colon.
func ParseEntry(key string) (entry Entry, valid bool) {
	parts := strings.Split(key, "_")
	if len(parts) < 4 {
		return Entry{}, false
	}

	last := len(parts) - 1
	entry = Entry{
		Namespace: parts[0], Name: strings.ReplaceAll(strings.Join(parts[1:last-1], "_"), "__", ":"),
		Kind: schema.GroupKind{Group: parts[last-1], Kind: parts[last]},
	}

	return entry, entry.Name != "" && entry.Kind.Kind != ""
}

func (s server) orphans(ctx context.Context, manifests []Manifest, opts Options) (Plan, error) {
	kept := map[string]bool{}

	for _, manifest := range manifests {
		// A manifest that could not be downloaded is empty, and says nothing of what it holds.
		if len(manifest.Objects) == 0 {
			return nil, nil
		}

		for _, object := range manifest.Objects {
			kept[Name(s.placed(object))] = true
		}
	}

	inventory, err := s.inventory(ctx)
	if err != nil || len(manifests) == 0 {
		return nil, err
	}

	var plan Plan

	for _, key := range slices.Concat(inventory, optional) {
		object := s.stub(key)
		if object == nil || kept[Name(object)] {
			continue
		}

		kept[Name(object)] = true

		live, err := s.live(ctx, object)
		if err != nil {
			return nil, err
		}

		if live != nil && live.GetDeletionTimestamp() == nil && OnlyTalosKeeps(live) {
			plan = append(plan, orphan(live, key, opts))
		}
	}

	return plan, nil
}

func orphan(live *unstructured.Unstructured, key string, opts Options) Change {
	change := Change{Object: Name(live), Action: Prune, Before: live, inventoryKey: key}

	switch {
	case slices.Contains(neverPruned, live.GetKind()):
		change.leave(Orphaned, "Delete it by hand once its data is not needed.", "no manifest has it any more, but its kind is never pruned.")
	case !opts.Prune:
		change.leave(Orphaned, "To delete it, set prune: true.", "Talos made it, and no manifest has it any more.")
	}

	return change
}

// stub names an entry's object, or is nil if its kind is not served.
func (s server) stub(key string) *unstructured.Unstructured {
	entry, valid := ParseEntry(key)

	mapping, err := s.mapper.RESTMapping(entry.Kind)
	if !valid || err != nil {
		return nil
	}

	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(mapping.GroupVersionKind)
	object.SetNamespace(entry.Namespace)
	object.SetName(entry.Name)

	return s.placed(object)
}

func (s server) inventory(ctx context.Context) ([]string, error) {
	stored, err := kube.Call(ctx, func(ctx context.Context) (*corev1.ConfigMap, error) {
		return s.CoreV1().ConfigMaps(metav1.NamespaceSystem).Get(ctx, inventoryName, metav1.GetOptions{})
	})
	if err != nil {
		return nil, ignoreNotFound(err)
	}

	return slices.Sorted(maps.Keys(stored.Data)), nil
}

// prune also strikes the object from the inventory, or Talos would never make it again.
func (s server) prune(ctx context.Context, change Change) error {
	resource, err := s.resource(change.Before)
	if err != nil {
		return err
	}

	strike, err := json.Marshal(map[string]any{"data": map[string]any{change.inventoryKey: nil}})
	if err != nil {
		return err
	}

	return kube.Retry(ctx, func(ctx context.Context) error {
		only := *metav1.NewPreconditionDeleteOptions(string(change.Before.GetUID()))
		if err := ignoreNotFound(resource.Delete(ctx, change.Before.GetName(), only)); err != nil {
			return err
		}

		_, err := s.CoreV1().ConfigMaps(metav1.NamespaceSystem).Patch(ctx, inventoryName, types.MergePatchType, strike, metav1.PatchOptions{FieldManager: fieldManager})

		return ignoreNotFound(err)
	})
}

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}

	return err
}
