package drain

import (
	"context"
	"fmt"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/k8s/forecast/workload"
)

const rebuildInterval = 5 * time.Second

// awaitRebuilds runs before the cordon, because evicting a volume's pod detaches the volume and so ends its rebuild.
func (d *drainer) awaitRebuilds(ctx context.Context, p *plan) error {
	defer d.step("wait for Longhorn to rebuild replicas")()

	var logger waitLogger

	pending := p.Rebuilding

	err := wait.Until(ctx, rebuildInterval, 0, func(ctx context.Context) (bool, string, error) {
		if err := p.snapshot.RefreshLonghorn(ctx, d.client); err != nil {
			return false, "", err
		}

		pending = p.snapshot.Drain(d.nodes, d.opts.Options).Rebuilding
		logger.log(d.tracker, time.Now(), pending)

		return len(pending) == 0, "", nil
	})
	if err != nil && ctx.Err() != nil {
		return d.stopped(ctx, pending)
	}

	d.tracker.Report(p.Rebuilding...)

	return err
}

// pendingVolumes lists the evicted pods' volumes that are still attached to their nodes. Rebooting under one would leave
// it stuck there.
func (e *evictor) pendingVolumes() []finding.Finding {
	if e.cache.attachments == nil {
		return nil
	}

	type use struct{ node, claim string }

	inUse := map[use]bool{}

	for _, pod := range e.cache.pods.Items() {
		if !workload.Finished(pod) {
			for _, claim := range workload.Claims(pod) {
				inUse[use{pod.Spec.NodeName, pod.Namespace + "/" + claim}] = true
			}
		}
	}

	var pending []finding.Finding

	for _, attachment := range e.cache.attachments.Items() {
		node, volume := attachment.Spec.NodeName, attachment.Spec.Source.PersistentVolumeName
		if volume == nil || !e.cache.nodeReady(node) {
			continue
		}

		claim := e.plan.notes[node].Volumes[*volume]
		if claim == "" || inUse[use{node, claim}] {
			continue
		}

		message := fmt.Sprintf("volume %s of this claim is still attached to the node", *volume)
		if failure := attachment.Status.DetachError; failure != nil {
			message += ": " + failure.Message
		}

		pending = append(pending, finding.Finding{
			Node: node, Object: claim, Message: message + ".", Remedy: "Look at the logs of the driver " + attachment.Spec.Attacher + ".",
		})
	}

	return pending
}
