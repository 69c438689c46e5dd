package upgrade

import (
	"context"
	"encoding/json"
	"time"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/k8s/kubenode"
	"daytwo.talos/internal/maintenance/operation"
)

const (
	// previousAnnotation keeps what a rollback would boot, which Talos does not tell.
	previousAnnotation = "talos.daytwo.dev/previous-version"
	previousFormat     = 1

	annotateTimeout = 5 * time.Second
)

// lastUpgrade is written before the upgrade, so it counts only while the node runs what that was to install.
type lastUpgrade struct {
	Format    int             `json:"format"`
	From      version.Version `json:"from"`
	To        version.Version `json:"to"`
	Schematic string          `json:"schematic,omitempty"`
}

// notePrevious may fail without harm: a rollback then assumes the worst.
func notePrevious(ctx context.Context, cl *cluster.Cluster, node cluster.Node, want operation.Image) {
	client, err := cl.Kube(ctx)
	if err != nil || node.Object == nil {
		return
	}

	ctx, cancel := context.WithTimeout(ctx, annotateTimeout)
	defer cancel()

	_ = kubenode.Annotate(ctx, client, node.Name, previousAnnotation, lastUpgrade{Format: previousFormat, From: node.Version, To: want.Version, Schematic: want.Schematic})
}

// Previous is the version in a node's other boot entry, if an upgrade of ours put the running one in its place.
func Previous(node cluster.Node) (previous version.Version, known bool) {
	var last lastUpgrade

	if node.Object == nil || json.Unmarshal([]byte(node.Object.Annotations[previousAnnotation]), &last) != nil {
		return version.Version{}, false
	}

	// Within one version, only the schematic shows that the upgrade took place.
	installed := last.To == node.Version && (last.From != last.To || last.Schematic == node.Schematic)

	return last.From, last.Format == previousFormat && installed && !last.From.IsZero()
}
