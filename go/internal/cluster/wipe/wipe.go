// Package wipe makes Talos's Reset call and observes what came of it. It applies no safety rule: its callers do.
package wipe

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"github.com/siderolabs/talos/pkg/machinery/constants"
	"github.com/siderolabs/talos/pkg/machinery/resources/block"
	clusterres "github.com/siderolabs/talos/pkg/machinery/resources/cluster"
	"github.com/siderolabs/talos/pkg/machinery/resources/runtime"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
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

const sendTimeout = 30 * time.Second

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

	return node.Write(ctx, sendTimeout, func(ctx context.Context, api *client.Client) error {
		_, err := api.MachineClient.Reset(ctx, message)

		return err
	})
}

// Installation is the node's Talos identity. It lives on the STATE partition, so it is new after a wipe or on a new machine.
func Installation(ctx context.Context, node talos.Node) (string, error) {
	identity, found, err := talos.Get[*clusterres.Identity](ctx, node, clusterres.LocalIdentity)
	if !found {
		return "", err
	}

	return identity.TypedSpec().NodeID, nil
}

const (
	mostSends = 3
	knock     = 250 * time.Millisecond
	// A reset shows as a change of stage well within this.
	startPatience = 20 * time.Second
)

// Evidence is what shows that a node took its reset.
type Evidence struct {
	// Acknowledged is set if the node replied to the call, and SeenResetting if it showed that stage.
	Acknowledged, SeenResetting bool
}

// Down reports whether a node that has been silent for so long has gone down for its reset.
func (e Evidence) Down(silence time.Duration) bool {
	switch {
	case e.SeenResetting:
		return silence > time.Second
	case e.Acknowledged:
		return silence > 5*time.Second
	default:
		// What lost the reply may have lost the call too, and be hiding a node that still runs.
		return silence > 2*time.Minute
	}
}

var errNotBegun = errors.New("it kept running")

// Run resets a node and follows it as far as can be seen: to its next boot or
// to maintenance mode if it has one to come to, and otherwise until it is down.
// A failure with the reason Failed means that nothing was wiped.
func (r Request) Run(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, node cluster.Node) error {
	defer tracker.Step(node.Name, r.String())()

	api := cl.Talos.Node(node.Address)

	installation, err := Installation(ctx, api)
	if err != nil {
		return finding.Failf(Failed, "%s was not reset: %w", node.Name, err)
	}

	for sends := 1; ; sends++ {
		err := r.Send(ctx, api)

		lost := errors.Is(err, talos.ErrReplyLost)
		if err != nil && !lost {
			return finding.Failf(Failed, "%s was not reset: %w", node.Name, err)
		}

		tracker.MarkChanged()

		if err = r.await(ctx, cl, node, installation, Evidence{Acknowledged: !lost}); !errors.Is(err, errNotBegun) {
			return err
		}

		if !lost || sends == mostSends {
			return finding.Failf(Failed, "%s never began its reset. Read why with talos_logs", node.Name)
		}
	}
}

func (r Request) await(ctx context.Context, cl *cluster.Cluster, before cluster.Node, installation string, evidence Evidence) error {
	// Silence counts from the end of the first failed read, so that one alone is never enough, however long it took.
	var silentSince time.Time

	sent, news := time.Now(), "still running"
	staysDown := !r.Reboot || r.Scope == SystemDisk

	for ; ; wait.Pause(ctx, knock) {
		node := cl.Inspect(ctx, before.Member)

		if node.Err == nil {
			silentSince = time.Time{}
		} else if silentSince.IsZero() {
			silentSince = time.Now()
		}

		var silence time.Duration
		if node.Err != nil {
			silence = time.Since(silentSince)
		}

		switch {
		case ctx.Err() != nil:
			return fmt.Errorf("%s was told to reset, and was not seen to finish (%w). Last seen: %s", before.Name, ctx.Err(), news)
		case node.Err == nil && node.BootID != before.BootID:
			if done, err := r.judgeReturn(ctx, cl.Talos.Node(before.Address), before.Name, installation); done {
				return err
			}
		case node.Err == nil && node.Up() && time.Since(sent) > startPatience:
			return errNotBegun
		case node.Err == nil:
			if news = node.Stage; node.Stage == runtime.MachineStageResetting.String() {
				evidence.SeenResetting = true
			}
		case r.Reboot && r.Scope != Ephemeral && talos.InMaintenance(ctx, before.Address):
			return nil
		case staysDown && evidence.Down(silence) && endpointAnswers(ctx, cl):
			return nil
		default:
			news = "not answering"
		}
	}
}

// endpointAnswers tells a node that is down from a way to it that is.
func endpointAnswers(ctx context.Context, cl *cluster.Cluster) bool {
	_, err := cl.Talos.Node("").Release(ctx)

	return err == nil
}

// judgeReturn knows that Talos reboots, with nothing wiped, when a reset fails.
func (r Request) judgeReturn(ctx context.Context, api talos.Node, name, installation string) (done bool, err error) {
	if r.Returns() {
		return true, nil
	}

	switch now, _ := Installation(ctx, api); now {
	case "":
		return false, nil
	case installation:
		return true, finding.Failf(Failed, "%s restarted as it was, so its reset failed. Read why with talos_logs", name)
	default:
		// Its platform gave it a config again.
		return true, nil
	}
}
