// Package wipe makes Talos's Reset call and observes what came of it. The safety rules are its callers', in the guard that they pass.
package wipe

import (
	"context"
	"fmt"
	"strings"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/constants"
	"github.com/siderolabs/talos/pkg/machinery/resources/block"
	clusterres "github.com/siderolabs/talos/pkg/machinery/resources/cluster"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/talos"
)

// Failed is the reason given when a node is seen not to have been reset.
var Failed = finding.Define("reset_failed", "A node refused its reset, never began it, or came back without being wiped.")

// Scope is how much of the system disk is wiped.
type Scope string

// The scopes.
const (
	// Ephemeral is the data of pods and of etcd. The node keeps its config.
	Ephemeral Scope = "ephemeral"
	// State is that and the config. Talos stays installed.
	State Scope = "state_and_ephemeral"
	// SystemDisk is everything, Talos included.
	SystemDisk Scope = "system_disk"
)

// Request is a reset. It has no defaults, since each of Talos's own is destructive.
type Request struct {
	Scope     Scope
	UserDisks []string
	Reboot    bool
	// Graceful has the node drain itself and leave etcd first.
	Graceful bool
}

// Returns reports whether the node comes back by itself, as the same member of the cluster.
func (r Request) Returns() bool { return r.Scope == Ephemeral && r.Reboot }

func (r Request) String() string {
	then := "power off"
	if r.Reboot {
		then = "reboot"
	}

	return fmt.Sprintf("wipe %s and %s", strings.Join(append([]string{string(r.Scope)}, r.UserDisks...), ", "), then)
}

// Message is the request as Talos takes it. Dedicated names the data volumes that have partitions of their own.
func (r Request) Message(dedicated []string) (*machine.ResetRequest, error) {
	message := &machine.ResetRequest{Graceful: r.Graceful, Reboot: r.Reboot, Mode: machine.ResetRequest_SYSTEM_DISK, UserDisksToWipe: r.UserDisks}
	if len(r.UserDisks) > 0 {
		message.Mode = machine.ResetRequest_ALL
	}

	labels := append([]string{constants.EphemeralPartitionLabel}, dedicated...)

	switch r.Scope {
	case SystemDisk:
		return message, nil
	case State:
		labels = append(labels, constants.StatePartitionLabel)
	case Ephemeral:
	default:
		return nil, fmt.Errorf("%q does not say what to wipe", r.Scope)
	}

	for _, label := range labels {
		message.SystemPartitionsToWipe = append(message.SystemPartitionsToWipe, &machine.ResetPartitionSpec{Label: label, Wipe: true})
	}

	return message, nil
}

// Send makes the call, at most once.
func (r Request) Send(ctx context.Context, node talos.Node) error {
	var dedicated []string

	// From Talos 1.14 these can be partitions, which wiping EPHEMERAL leaves alone.
	for _, id := range []string{"ETCD", "CRI", "KUBELET", "LOG"} {
		volume, found, err := talos.Get[*block.VolumeStatus](ctx, node, id)
		if err != nil {
			return err
		}

		if found && volume.TypedSpec().Type == block.VolumeTypePartition {
			dedicated = append(dedicated, id)
		}
	}

	message, err := r.Message(dedicated)
	if err != nil {
		return err
	}

	return node.Reset(ctx, message)
}

// Installation is the node's Talos identity. It lives on the STATE partition, so it is new after a wipe or on a new machine.
func Installation(ctx context.Context, node talos.Node) (string, error) {
	identity, found, err := talos.Get[*clusterres.Identity](ctx, node, clusterres.LocalIdentity)
	if !found {
		return "", err
	}

	return identity.TypedSpec().NodeID, nil
}
