package drain

import (
	"fmt"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// volumeHoldups lists the evicted pods' volumes that are still attached to their nodes. Rebooting under one would leave
// it stuck there.
func (e *eviction) volumeHoldups() []finding.Finding {
	if e.view.attachments == nil {
		return nil
	}

	type use struct{ node, claim string }

	inUse := map[use]bool{}

	for _, pod := range e.view.pods.Items() {
		if !workload.Finished(pod) {
			for _, claim := range workload.Claims(pod) {
				inUse[use{pod.Spec.NodeName, pod.Namespace + "/" + claim}] = true
			}
		}
	}

	var holdups []finding.Finding

	for _, attachment := range e.view.attachments.Items() {
		node, volume := attachment.Spec.NodeName, attachment.Spec.Source.PersistentVolumeName
		if volume == nil || !e.view.alive(node) {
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

		holdups = append(holdups, finding.Finding{
			Node: node, Object: claim, Message: message + ".", Remedy: "Look at the logs of the driver " + attachment.Spec.Attacher + ".",
		})
	}

	return holdups
}
