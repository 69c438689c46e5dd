package wipe

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/resources/runtime"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
)

const (
	pollInterval = 250 * time.Millisecond
	// A reset shows as a change of stage well within this.
	startTimeout = 20 * time.Second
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

// Intact reports whether an error of Run proves that nothing was wiped.
func Intact(err error) bool {
	_, notStarted := errors.AsType[*talos.NotStartedError](err)

	return notStarted || finding.Reason(err) == Failed
}

// Run resets a node and follows it as far as can be seen: to its next boot or to maintenance
// mode if it has one to come to, and otherwise until it is down. The guard runs before every send.
func (r Request) Run(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, node cluster.Node, guard func(context.Context) error) error {
	return r.run(ctx, member{cl, node.Member}, tracker, node, guard)
}

// target is the machine that is reset.
type target interface {
	reset(ctx context.Context, request Request) error
	inspect(ctx context.Context) cluster.Node
	installation(ctx context.Context) (string, error)
	inMaintenance(ctx context.Context) bool
	// pingEndpoint tells a machine that is down from a way to it that is.
	pingEndpoint(ctx context.Context) error
}

type member struct {
	cluster *cluster.Cluster
	cluster.Member
}

func (m member) reset(ctx context.Context, request Request) error {
	return request.Send(ctx, m.cluster.Talos.Node(m.Address))
}

func (m member) inspect(ctx context.Context) cluster.Node { return m.cluster.Inspect(ctx, m.Member) }

func (m member) installation(ctx context.Context) (string, error) {
	return Installation(ctx, m.cluster.Talos.Node(m.Address))
}

func (m member) inMaintenance(ctx context.Context) bool { return talos.InMaintenance(ctx, m.Address) }

func (m member) pingEndpoint(ctx context.Context) error {
	_, err := m.cluster.Talos.Node("").Release(ctx)

	return err
}

func (r Request) run(ctx context.Context, machine target, tracker *progress.Tracker, node cluster.Node, guard func(context.Context) error) error {
	defer tracker.Milestone(node.Name, r.String())()

	installation, err := machine.installation(ctx)
	if err != nil {
		return finding.Failf(Failed, "%s was not reset: %w", node.Name, err)
	}

	err = talos.GuardedWrite{
		Guard: guard,
		Send:  func(ctx context.Context) error { return machine.reset(ctx, r) },
		Observe: func(ctx context.Context, reply talos.Reply) error {
			tracker.MarkChanged()

			o := observer{Request: r, machine: machine, before: node, installation: installation, sent: time.Now()}
			o.evidence.Acknowledged = reply == talos.Accepted

			return o.await(ctx)
		},
	}.Run(ctx)

	switch stopped, notStarted := errors.AsType[*talos.NotStartedError](err); {
	case !notStarted || stopped.Guarded:
		return err
	case errors.Is(err, talos.ErrNoEffect):
		return finding.Failf(Failed, "%s never began its reset. Read why with talos_logs", node.Name)
	default:
		return finding.Failf(Failed, "%s was not reset: %w", node.Name, err)
	}
}

// observer follows a machine after one send.
type observer struct {
	Request

	machine      target
	before       cluster.Node
	installation string
	sent         time.Time
	evidence     Evidence
	// silentSince is the end of the first failed read, so that one alone is never enough, however long it took.
	silentSince time.Time
}

func (o *observer) await(ctx context.Context) error {
	err := wait.Until(ctx, pollInterval, 0, o.check)
	if _, unfinished := errors.AsType[*wait.Error](err); unfinished || wait.Permanent(err) {
		return fmt.Errorf("%s was told to reset, and was not seen to finish: %w", o.before.Name, err)
	}

	return err
}

func (o *observer) check(ctx context.Context) (done bool, state string, err error) {
	node := o.machine.inspect(ctx)
	if node.Err != nil {
		done, err = o.checkSilent(ctx, node.Err)

		return done, "not answering", err
	}

	o.silentSince = time.Time{}

	switch {
	case node.BootID != o.before.BootID:
		done, err = o.checkNewBoot(ctx)
	case node.Up() && time.Since(o.sent) > startTimeout:
		err = talos.ErrNoEffect
	case node.Stage == runtime.MachineStageResetting.String():
		o.evidence.SeenResetting = true
	}

	return done, node.Stage, err
}

func (o *observer) checkSilent(ctx context.Context, cause error) (done bool, err error) {
	if o.silentSince.IsZero() {
		o.silentSince = time.Now()
	}

	down := (!o.Reboot || o.Scope == SystemDisk) && o.evidence.Down(time.Since(o.silentSince))

	if o.Reboot && o.Scope != Ephemeral && o.machine.inMaintenance(ctx) {
		return true, nil
	}

	// A wiped machine refuses our credentials too, so only an endpoint's refusal ends the wait.
	if !down && !wait.Permanent(cause) {
		return false, nil
	}

	if err = o.machine.pingEndpoint(ctx); wait.Permanent(err) {
		return false, err
	}

	return down && err == nil, nil
}

// checkNewBoot knows that Talos reboots, with nothing wiped, when a reset fails.
func (o *observer) checkNewBoot(ctx context.Context) (done bool, err error) {
	if o.Returns() {
		return true, nil
	}

	switch now, _ := o.machine.installation(ctx); now {
	case "":
		return false, nil
	case o.installation:
		return false, finding.Failf(Failed, "%s restarted as it was, so its reset failed. Read why with talos_logs", o.before.Name)
	default:
		// Its platform gave it a config again.
		return true, nil
	}
}
