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

// IsAlive waits for a heartbeat of the node's kubelet, and reports false if none comes in time.
func IsAlive(ctx context.Context, client *kube.Client, tracker *progress.Tracker, name string) (bool, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	watch, err := follow(ctx, client, name)
	if err != nil {
		return false, err
	}

	defer tracker.Step(name, "listen for its kubelet")()

	first, timeout := watch.lastHeartbeat(), time.NewTimer(watch.heartbeatTimeout())

	for watchBroken := false; ; {
		// A broken watch shows no heartbeat either, so the timeout starts again once the watch is back.
		if watchBroken {
			timeout.Reset(watch.heartbeatTimeout())
		}

		watchBroken = !watch.current()

		switch {
		case watch.err() != nil:
			return false, watch.err()
		case watch.lastHeartbeat().After(first):
			return true, nil
		case !watchBroken && readyCondition(watch.node()).Status == corev1.ConditionUnknown:
			return false, nil
		}

		select {
		case <-ctx.Done():
			return false, fmt.Errorf("it is not known yet whether %s is alive: %w", name, ctx.Err())
		case <-watch.wake:
		case <-timeout.C:
			watchBroken = watchBroken || !watch.current()
			if !watchBroken {
				// Without a Lease, heartbeats are minutes apart and the status has to be believed.
				return watch.lease() == nil && kube.NodeReady(watch.node()), nil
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
