package kubenode

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/client/kube"
)

// Want is what a Ready Node must also report. Empty fields are not checked.
type Want struct {
	BootID     string
	NotBootID  string
	Talos      version.Version
	Kubernetes version.Version
}

// Unmet says how a Node, which may be nil, falls short. It is empty if it does not.
func (w Want) Unmet(node *corev1.Node) string {
	if node == nil {
		return "there is no such Node"
	}

	info, ready := node.Status.NodeInfo, readyCondition(node)

	switch {
	case ready.Status != corev1.ConditionTrue:
		return strings.TrimSpace(fmt.Sprintf("Ready is %s %s", ready.Status, ready.Message))
	case w.BootID != "" && info.BootID != w.BootID:
		return fmt.Sprintf("it reports the boot %s, not %s", info.BootID, w.BootID)
	case w.NotBootID != "" && info.BootID == w.NotBootID:
		return "it still reports the boot " + info.BootID
	case !w.Talos.IsZero() && !strings.Contains(info.OSImage, "("+w.Talos.String()+")"):
		return fmt.Sprintf("it runs %s, not Talos %s", info.OSImage, w.Talos)
	case !w.Kubernetes.IsZero() && version.Of(info.KubeletVersion).String() != w.Kubernetes.String():
		return fmt.Sprintf("its kubelet is %s, not %s", info.KubeletVersion, w.Kubernetes)
	default:
		return ""
	}
}

// AwaitReady waits until the Node is as wanted, and its kubelet has been heard from since the call began.
func AwaitReady(ctx context.Context, client *kube.Client, tracker *progress.Tracker, name string, want Want) (*corev1.Node, error) {
	defer tracker.Step(name, "wait for a Ready Node and a heartbeat")()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	watch, err := follow(ctx, client, name)
	if err != nil {
		return nil, err
	}

	for first := watch.lastHeartbeat(); ; {
		node := watch.node()

		unmet := want.Unmet(node)
		if unmet == "" && !watch.lastHeartbeat().After(first) {
			unmet = "it reads as Ready, but its kubelet has not been heard from, so that status may be stale"
		}

		if unmet == "" && watch.current() {
			return node, nil
		}

		if err := watch.err(); err != nil {
			return node, fmt.Errorf("%s can no longer be watched: %w", name, err)
		}

		select {
		case <-ctx.Done():
			return node, fmt.Errorf("%s did not become ready (%w): %s", name, ctx.Err(), unmet)
		case <-watch.wake:
		}
	}
}
