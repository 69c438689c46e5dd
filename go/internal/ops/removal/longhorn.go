package removal

import (
	"context"
	"fmt"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/gate"
)

const (
	rebuildDelaySetting = "replica-replenishment-wait-interval"
	defaultRebuildDelay = 600 * time.Second
)

// Longhorn is what Longhorn does about a node that goes.
type Longhorn struct {
	// Namespace is that of its own Node object for the node. It is empty if there is none.
	Namespace string
	// RebuildDelay is how long it waits for a lost replica to come back before it makes another.
	RebuildDelay time.Duration
}

// readLonghorn only gives advice, so a cluster that does not serve these kinds, or hides them, has no Longhorn.
func readLonghorn(ctx context.Context, client *kube.Client, node string) Longhorn {
	find := func(resource, name string) *unstructured.Unstructured {
		source := client.Dynamic.Resource(schema.GroupVersionResource{Group: "longhorn.io", Version: "v1beta2", Resource: resource})

		list, err := kube.Call(ctx, func(ctx context.Context) (*unstructured.UnstructuredList, error) {
			return source.List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + name})
		})
		if err != nil || len(list.Items) == 0 {
			return &unstructured.Unstructured{}
		}

		return &list.Items[0]
	}

	namespace := find("nodes", node).GetNamespace()
	if namespace == "" {
		return Longhorn{}
	}

	value, _, _ := unstructured.NestedString(find("settings", rebuildDelaySetting).Object, "value")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return Longhorn{Namespace: namespace, RebuildDelay: time.Duration(seconds) * time.Second}
	}

	return Longhorn{Namespace: namespace, RebuildDelay: defaultRebuildDelay}
}

// findings names the clean-up. Longhorn refuses to delete a Node that is schedulable or has replicas.
func (l Longhorn) findings(node string) []finding.Finding {
	if l.Namespace == "" {
		return nil
	}

	return []finding.Finding{{
		Code: gate.StorageRemains, Severity: finding.Warning, Node: node,
		Message: fmt.Sprintf("Longhorn keeps a Node object of its own for it, and waits %s before it rebuilds a lost replica.", l.RebuildDelay),
		Remedy: fmt.Sprintf("Afterwards, disable its scheduling in Longhorn, delete its failed replicas, and run: kubectl -n %s delete nodes.longhorn.io %s",
			l.Namespace, node),
	}}
}
