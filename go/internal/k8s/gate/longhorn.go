package gate

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
)

// StorageRemains is the code for an operator's own object for a node that has left the cluster.
var StorageRemains = finding.Define("storage_node_remains", "A storage operator keeps its own record of a removed node, which has to be deleted by hand.")

const (
	replenishSetting     = "replica-replenishment-wait-interval"
	defaultReplenishWait = 600 * time.Second

	// A detached volume's robustness is unknown, which is normal. The text before a colon names the problem in a baseline.
	longhornVolume = `
cel.bind(robustness, self.?status.?robustness.orValue(""),
cel.bind(noRoom, self.?status.?conditions.orValue([]).exists(c, c.type == "Scheduled" && c.status == "False"),
  robustness in ["degraded", "faulted"] || self.?status.?state.orValue("") == "attached" && robustness != "healthy"
  ? ["robustness " + robustness + (noRoom ? ": no node can take a new replica, so add one or lower numberOfReplicas" : "")] : []))`
)

// Longhorn refuses to delete a Node that is schedulable or has replicas.
func longhornCleanup(node *unstructured.Unstructured) string {
	return fmt.Sprintf("Disable its scheduling in Longhorn, delete its failed replicas, and run: kubectl -n %s delete nodes.longhorn.io %s",
		node.GetNamespace(), node.GetName())
}

// replenishTime is when Longhorn stops waiting for a degraded volume's lost replica and makes a new one, or zero.
// See timeToReplacementReplica in longhorn-manager.
func (w *Watch) replenishTime(ctx context.Context, volume *unstructured.Unstructured) time.Time {
	robustness, _, _ := unstructured.NestedString(volume.Object, "status", "robustness")
	text, _, _ := unstructured.NestedString(volume.Object, "status", "lastDegradedAt")

	degraded, err := time.Parse(time.RFC3339, text)
	if err != nil || robustness != "degraded" {
		return time.Time{}
	}

	if w.replenishWait == nil {
		w.replenishWait = new(readReplenishWait(ctx, w.client, volume))
	}

	return degraded.Add(*w.replenishWait)
}

// The setting only lengthens a wait, so its default will do if it cannot be read.
func readReplenishWait(ctx context.Context, client *kube.Client, volume *unstructured.Unstructured) time.Duration {
	settings := client.Dynamic.Resource(volume.GroupVersionKind().GroupVersion().WithResource("settings")).Namespace(volume.GetNamespace())

	found, err := kube.Call(ctx, func(ctx context.Context) (*unstructured.UnstructuredList, error) {
		return settings.List(ctx, kube.Named(replenishSetting))
	})
	if err != nil || len(found.Items) == 0 {
		return defaultReplenishWait
	}

	value, _, _ := unstructured.NestedString(found.Items[0].Object, "value")

	seconds, err := strconv.ParseUint(value, 10, 31)
	if err != nil {
		return defaultReplenishWait
	}

	return time.Duration(seconds) * time.Second
}
