package removal

import (
	"context"
	"encoding/json"
	"time"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/kubenode"
	"daytwo.talos/internal/maintenance/operation"
)

const (
	intentAnnotation = "talos.daytwo.dev/reset"
	intentVersion    = 1
)

// Intent is written on the Node before its reset. It is how a rerun tells a
// machine that was wiped from one that failed, and it goes with the Node.
type Intent struct {
	Version int       `json:"version"`
	BootID  string    `json:"boot_id"`
	Member  string    `json:"member,omitempty"`
	Since   time.Time `json:"since"`
}

// intentOf ignores an intent that the node has outlived by booting again.
func intentOf(node *corev1.Node) (*Intent, error) {
	var intent Intent

	if node == nil {
		return nil, nil //nolint:nilnil // No Node, no intent.
	}

	_ = json.Unmarshal([]byte(node.Annotations[intentAnnotation]), &intent) // A damaged one proves nothing, like none.

	switch {
	case intent.Version > intentVersion:
		return nil, finding.Failf(operation.Unreadable, "the annotation %s of %s has format %d, and this release reads %d: use the newer release",
			intentAnnotation, node.Name, intent.Version, intentVersion)
	case intent.Version == 0, intent.BootID != node.Status.NodeInfo.BootID:
		return nil, nil //nolint:nilnil // As above.
	default:
		return &intent, nil
	}
}

func writeIntent(ctx context.Context, client *kube.Client, target Target) error {
	if target.Object == nil {
		return nil
	}

	return kubenode.Annotate(ctx, client, target.Name, intentAnnotation,
		Intent{Version: intentVersion, BootID: target.Object.Status.NodeInfo.BootID, Member: target.Etcd().ID, Since: time.Now().UTC().Truncate(time.Second)})
}
