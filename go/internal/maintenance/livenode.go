package maintenance

import (
	"context"
	"errors"
	"time"

	"github.com/cosi-project/runtime/pkg/state"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"github.com/siderolabs/talos/pkg/machinery/meta"
	"github.com/siderolabs/talos/pkg/machinery/resources/runtime"
	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance/operation"
)

const (
	// A watch is given up for a fresh reading after this long, since a node can vanish without ending it.
	watchLimit = 2 * time.Second
	// nodeReadyTimeout is long enough for the Kubernetes client to give up a silent address and try the next.
	nodeReadyTimeout = 10 * time.Second
)

// liveNode is the nodeWatcher of a real cluster.
type liveNode struct {
	cluster *cluster.Cluster
	// kube is nil in a run without Kubernetes.
	kube       *kube.Client
	disruption operation.Disruption
}

func (n liveNode) api() talos.Node { return n.cluster.Talos.Node(n.disruption.Address) }

func (n liveNode) read(ctx context.Context) cluster.Node {
	return n.cluster.Confirm(ctx, cluster.Member{Name: n.disruption.Node, Address: n.disruption.Address}, n.disruption.MachineID)
}

// doubt wants the automatic fallback disarmed, and the Node Ready under the new boot ID.
// A Node stays Ready for a while after its machine has gone, so Ready alone proves nothing.
func (n liveNode) doubt(ctx context.Context, node cluster.Node) string {
	if _, armed, err := talos.Get[*runtime.MetaKey](ctx, n.api(), runtime.MetaKeyTagToID(meta.Upgrade)); armed || err != nil {
		return "and may still fall back"
	}

	if n.kube == nil || node.Unregistered {
		return ""
	}

	ctx, cancel := context.WithTimeout(ctx, nodeReadyTimeout)
	defer cancel()

	err := kube.Until(ctx, n.kube.CoreV1().Nodes(), kube.Named(node.Name), func(nodes []*corev1.Node) bool {
		return len(nodes) == 1 && kube.NodeReady(nodes[0]) && nodes[0].Status.NodeInfo.BootID == node.BootID
	})
	if err != nil {
		return "but Kubernetes does not show it Ready on this boot"
	}

	return ""
}

func (n liveNode) awaitChange(ctx context.Context, seen cluster.Status) bool {
	ctx, cancel := context.WithTimeout(ctx, watchLimit)
	defer cancel()

	err := n.api().Read(ctx, func(ctx context.Context, api *client.Client) error {
		events := make(chan state.Event)
		if err := api.COSI.Watch(ctx, runtime.NewMachineStatus().Metadata(), events); err != nil {
			return err
		}

		for {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case event := <-events:
				machine, ok := event.Resource.(*runtime.MachineStatus)
				if !ok {
					return errors.New("the watch ended")
				}

				if now := cluster.StatusOf(machine); now.Stage != seen.Stage || now.Ready != seen.Ready {
					return nil
				}
			}
		}
	})

	return err == nil
}
