package bootstrap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/probe"
)

const (
	// NotSent heads the blockers.
	NotSent = "The cluster was not bootstrapped."

	interval = 250 * time.Millisecond
	// afterLostReply is how long a node has to show data before it is asked again, which does no harm.
	afterLostReply = 15 * time.Second
)

// Cluster is the machines of a cluster that may be new.
type Cluster struct {
	Prober probe.Prober
	// Members are all its machines. The order counts for nothing.
	Members []cluster.Member
	// Patience is how long machines have to start.
	Patience time.Duration
	// Node, if set, is the one that an earlier run may have asked.
	Node string
	// BeforeSend, if set, is told which node is about to be asked.
	BeforeSend func(node string) error
	Check      bool
}

// Settle is Judge on the machines as they are, once none is still starting or the patience has run out.
func (c Cluster) Settle(ctx context.Context, toConfigure bool) (machines []probe.Machine, verdict Verdict, err error) {
	began := time.Now()

	err = wait.Until(ctx, interval, 0, func(ctx context.Context) (bool, string, error) {
		machines = c.Prober.All(ctx, c.Members)
		verdict = Judge(machines, toConfigure)

		return ctx.Err() == nil && (len(verdict.Findings) == 0 || !verdict.MayPass || time.Since(began) >= c.Patience), finding.Describe(verdict.Findings), nil
	})

	return machines, verdict, err
}

// Choose is the node to ask. Every run takes the same one, since a node that was asked shows nothing of it until it has data.
func Choose(machines []probe.Machine, earlier string) (chosen probe.Machine, found bool) {
	for _, m := range machines {
		if m.ControlPlane && (!found || m.Name == earlier || chosen.Name != earlier && m.Name < chosen.Name) {
			chosen, found = m, true
		}
	}

	return chosen, found
}

// Run bootstraps the cluster unless it exists, and waits until etcd serves. It returns the node that it asked, if any.
func (c Cluster) Run(ctx context.Context, tracker *progress.Tracker) (asked string, err error) {
	err = wait.Until(ctx, time.Second, 0, func(ctx context.Context) (bool, string, error) {
		machines, verdict, err := c.Settle(ctx, false)
		if err = cmp.Or(err, tracker.Judge(NotSent, verdict.Findings...)); err != nil || verdict.Exists {
			return true, "", err
		}

		chosen, found := Choose(machines, c.Node)
		if !found {
			return true, "", finding.Failf(finding.InvalidArgument, "none of the nodes is of the control plane")
		}

		if asked = chosen.Name; c.Check {
			tracker.MarkChanged()

			return true, "", nil
		}

		err = c.send(ctx, tracker, chosen)
		if refusal, refused := errors.AsType[*talos.NotStartedError](err); refused && (refusal.Guarded || talos.BootstrapMayPass(err)) {
			return false, err.Error(), nil
		}

		return true, "", err
	})

	return asked, err
}

var errNoLongerNew = errors.New("the machines have changed")

func (c Cluster) send(ctx context.Context, tracker *progress.Tracker, chosen probe.Machine) error {
	client, err := c.Prober.Connect(chosen.Address)
	if err != nil {
		return err
	}

	defer client.Close()

	if c.BeforeSend != nil {
		if err := c.BeforeSend(chosen.Name); err != nil {
			return err
		}
	}

	return talos.GuardedWrite{
		Guard: func(ctx context.Context) error {
			if verdict := Judge(c.Prober.All(ctx, c.Members), false); verdict.Exists || len(verdict.Findings) > 0 {
				return errNoLongerNew
			}

			return nil
		},
		Send: client.Node("").Bootstrap,
		Observe: func(ctx context.Context, reply talos.Reply) error {
			tracker.MarkChanged()

			defer tracker.Milestone(chosen.Name, "bootstrap etcd")()

			return c.awaitEtcd(ctx, chosen, reply)
		},
	}.Run(ctx)
}

func (c Cluster) awaitEtcd(ctx context.Context, chosen probe.Machine, reply talos.Reply) error {
	began, started := time.Now(), reply == talos.Accepted

	err := wait.Until(ctx, interval, 0, func(ctx context.Context) (bool, string, error) {
		m := c.Prober.Probe(ctx, chosen.Member)
		started = started || m.EtcdData

		return m.EtcdServes || !started && time.Since(began) > afterLostReply, "its etcd does not serve yet", nil
	})

	switch {
	case err != nil:
		return fmt.Errorf("%s was told to bootstrap: %w. A rerun asks no other node", chosen.Name, err)
	case !started:
		return talos.ErrNoEffect
	default:
		return nil
	}
}
