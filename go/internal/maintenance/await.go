package maintenance

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cosi-project/runtime/pkg/state"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"github.com/siderolabs/talos/pkg/machinery/meta"
	"github.com/siderolabs/talos/pkg/machinery/resources/runtime"
	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance/operation"
)

const (
	// A node that is down cannot be watched, so it is asked this often.
	knockInterval = 200 * time.Millisecond
	// A watch is given up for a fresh look after this long, since a node can vanish without ending it.
	watchLimit = 2 * time.Second
)

// errGrounded means that the node kept running its old boot throughout the patience.
var errNotStarted = errors.New("it did not go down")

// awaited is a wait for one flight.
type awaited struct {
	*Session

	flight operation.Disruption
	// until is Ready, which includes Kubernetes seeing the new boot, or Booted.
	until Phase
	// patience is how long the old boot may go on running before the call counts as never made.
	patience time.Duration

	// last is the latest reading in which the node answered, and state the latest news in words.
	last  cluster.Node
	state string
}

// run follows the node until it reaches the phase.
func (a *awaited) run() error {
	ctx, cancel := context.WithTimeout(a.ctx, a.opts.RebootTimeout)
	defer cancel()

	api := a.cluster.Talos.Node(a.flight.Address)
	groundedSince, confirmedBoot := time.Now(), ""

	for {
		node := a.cluster.Confirm(ctx, cluster.Member{Name: a.flight.Node, Address: a.flight.Address}, a.flight.MachineID)
		if ctx.Err() != nil {
			return ctx.Err()
		}

		phase := PhaseOf(a.flight, node)
		a.note(node, phase)

		if phase != NotStarted {
			groundedSince = time.Now()
		}

		switch {
		case phase == NotStarted && time.Since(groundedSince) >= a.patience:
			return errNotStarted
		case phase == Away:
			wait.Pause(ctx, knockInterval)
		case phase >= Booted && a.until == Booted, phase == Ready && node.BootID == confirmedBoot:
			return nil
		case phase != Ready:
			awaitStatusChange(ctx, api, node.Status)
		case a.confirm(ctx, api, node):
			// One more look shows whether it fell back meanwhile.
			confirmedBoot = node.BootID
		}
	}
}

func (a *awaited) note(node cluster.Node, phase Phase) {
	if phase != Away {
		a.last = node
	}

	switch phase {
	case Away:
		a.say("not answering")
	case Leaving:
		a.say(node.Stage)
	case Booted:
		a.say(strings.TrimSuffix(fmt.Sprintf("up on %s, not ready; %s", node.Version, strings.Join(node.Unmet, "; ")), "; "))
	case NotStarted, Ready:
	}
}

func (a *awaited) say(news string) {
	if news != a.state {
		a.state = news
		a.tracker.Sayf("%s: %s", a.flight.Node, news)
	}
}

// confirm waits briefly for the signs that a ready boot will last: the
// automatic fallback is disarmed, and the Node is Ready under the new boot ID.
// A Node stays Ready for a while after its machine has gone, so Ready alone proves nothing.
func (a *awaited) confirm(ctx context.Context, api talos.Node, node cluster.Node) bool {
	if _, armed, err := talos.Get[*runtime.MetaKey](ctx, api, runtime.MetaKeyTagToID(meta.Upgrade)); armed || err != nil {
		a.say(fmt.Sprintf("up on %s, and may still fall back", node.Version))
		wait.Pause(ctx, knockInterval)

		return false
	}

	if a.Kube == nil || node.Unregistered {
		return true
	}

	// Long enough for the client to give up a silent address and try the next.
	brief, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()

	err := kube.Until(brief, a.Kube.CoreV1().Nodes(), kube.Named(node.Name), func(nodes []*corev1.Node) bool {
		return len(nodes) == 1 && kube.NodeReady(nodes[0]) && nodes[0].Status.NodeInfo.BootID == node.BootID
	})
	if err != nil && ctx.Err() == nil {
		a.say(fmt.Sprintf("up on %s, but Kubernetes does not show it Ready on this boot", node.Version))
		wait.Pause(brief, knockInterval)
	}

	return err == nil
}

// awaitStatusChange returns when the stage or readiness is no longer as seen, or after watchLimit.
func awaitStatusChange(ctx context.Context, node talos.Node, seen cluster.Status) {
	ctx, cancel := context.WithTimeout(ctx, watchLimit)
	defer cancel()

	err := node.Read(ctx, func(ctx context.Context, api *client.Client) error {
		events := make(chan state.Event)
		if err := api.COSI.Watch(ctx, runtime.NewMachineStatus().Metadata(), events); err != nil {
			return err
		}

		for {
			select {
			case <-ctx.Done():
				return nil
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
	if err != nil {
		wait.Pause(ctx, knockInterval)
	}
}
