package kubenode

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/kube"
)

// Alive is the code for a Node whose kubelet still reports.
var Alive = finding.Define("node_alive", "The node's kubelet is still running, so its Node is not deleted.")

// IsAlive listens for the node's kubelet, until it is heard or has been silent for too long.
func IsAlive(ctx context.Context, client *kube.Client, tracker *progress.Tracker, name string) (bool, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	p, err := follow(ctx, client, name)
	if err != nil {
		return false, err
	}

	defer tracker.Step(name, "listen for its kubelet")()

	first, silent := p.beat(), time.NewTimer(p.silence())

	for deaf := false; ; {
		// A broken watch hears nothing either, so the silence counts from when it is mended.
		if deaf {
			silent.Reset(p.silence())
		}

		deaf = !p.current()

		switch {
		case p.beat().After(first):
			return true, nil
		case !deaf && readyCondition(p.node()).Status == corev1.ConditionUnknown:
			return false, nil
		}

		select {
		case <-ctx.Done():
			return false, fmt.Errorf("it is not known yet whether %s is alive: %w", name, ctx.Err())
		case <-p.wake:
		case <-silent.C:
			if deaf = deaf || !p.current(); !deaf {
				// Without a Lease, heartbeats are minutes apart and the status has to be believed.
				return p.lease() == nil && kube.NodeReady(p.node()), nil
			}
		}
	}
}

// StillAlive is the refusal to delete the Node of a running kubelet.
func StillAlive(name string) finding.Finding {
	return finding.Finding{
		Code: Alive, Severity: finding.Blocker, Node: name,
		Message: "its kubelet still reports. Without its Node, its pods would be started elsewhere while they still run there.",
		Remedy:  "Use the role remove_node while its Talos API answers, or power the machine off first.",
	}
}
