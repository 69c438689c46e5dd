package maintenance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance/lock"
	"daytwo.talos/internal/maintenance/operation"
)

const (
	// A call that took effect shows as a change of stage well within this.
	startTimeout = 10 * time.Second
	// A node that answered may be at work on something that comes before a change of stage.
	acceptedStartTimeout = time.Minute
)

// disrupt makes the call for a node whose disruption is on the record, and follows the node until it is back.
func (s *Session) disrupt(task Task, disruption operation.Disruption, members []cluster.Member) error {
	if task.Arm != nil {
		if err := task.Arm(s.ctx); err != nil {
			return s.abortDisruption(disruption, refusedBy(disruption, err))
		}
	}

	if task.Install != nil {
		if err := s.install(task, disruption, members); err != nil {
			return err
		}
	}

	action := task.Action
	if !task.Want.Version.IsZero() && task.Installer != "" {
		action = fmt.Sprintf("%s from %s to %s", action, disruption.From, task.Want.Version)
	}

	var waiting *returnWait

	done := s.tracker.Step(disruption.Node, action)

	err := talos.GuardedWrite{
		Guard:   func(context.Context) error { return s.guardQuorum(task, members) },
		Confirm: func(context.Context) error { return s.confirmDisruption(task, disruption) },
		Send:    task.Send,
		Observe: func(ctx context.Context, reply talos.Reply) error {
			s.tracker.MarkChanged()

			waiting = s.newReturnWait(disruption, acceptedStartTimeout)
			if reply == talos.Lost {
				waiting.startTimeout = startTimeout
				s.tracker.Sayf("%s: the reply was lost, so watching whether the %s began", disruption.Node, task.Action)
			}

			return waiting.run(ctx)
		},
	}.Run(s.ctx)

	done()

	switch notStarted, ok := errors.AsType[*talos.NotStartedError](err); {
	case !ok:
		return s.finish(waiting, err)
	case task.Install != nil:
		return s.leaveInstalled(task, "has", whyNotStarted(disruption, notStarted))
	default:
		return s.abortDisruption(disruption, whyNotStarted(disruption, notStarted))
	}
}

func whyNotStarted(disruption operation.Disruption, err *talos.NotStartedError) error {
	switch {
	case err.Guarded:
		return err.Cause
	case errors.Is(err, talos.ErrNoEffect):
		return finding.Failf(NeverStarted, "%s never began its %s. Read why with talos_logs", disruption.Node, disruption.Action)
	default:
		return refusedBy(disruption, err.Cause)
	}
}

// confirmDisruption proves that the call is still ours to make. While this process was suspended or cut off,
// another run may have come and gone, or someone may have uncordoned or rebooted the node.
func (s *Session) confirmDisruption(task Task, disruption operation.Disruption) error {
	defer s.readWithLock(operation.URI, kube.URI(kube.NodesURI, kube.Named(disruption.Node)))()

	if err := s.Renew(); err != nil {
		return err
	}

	var (
		object *corev1.Node
		record = operation.Record{Disruptions: []operation.Disruption{disruption}}
		err    error
	)

	if s.Kube != nil {
		if record, err = s.record(); err != nil {
			return err
		}
	}

	if len(s.registered([]Task{task})) > 0 && !s.opts.SkipDrain {
		if object, err = s.nodeObject(disruption.Node); err != nil {
			return err
		}
	}

	boot, err := s.cluster.Talos.Node(disruption.Address).BootID(s.ctx)
	if err != nil {
		return refusedBy(disruption, err)
	}

	return stillOurs(disruption, record, object, boot)
}

// stillOurs judges a disruption that is about to begin. The Node is nil unless it was drained.
func stillOurs(disruption operation.Disruption, record operation.Record, drained *corev1.Node, boot string) error {
	switch {
	case !slices.ContainsFunc(record.Disruptions, disruption.Is):
		return finding.Failf(lock.Lost, "another run has seen to %s while this one was held up, so its %s was not begun. Run again", disruption.Node, disruption.Action)
	case boot != disruption.BootID:
		return finding.Failf(NodeBusy, "%s was rebooted by someone else after its drain. Run again", disruption.Node)
	case drained != nil && !drained.Spec.Unschedulable:
		return finding.Failf(NodeBusy, "%s was uncordoned after its drain, and may have pods again, so its %s was not begun. Run again", disruption.Node, disruption.Action)
	default:
		return nil
	}
}

// nodeObject is nil if there is no such Node. It lists, which needs no permission beyond a drain's.
func (s *Session) nodeObject(name string) (*corev1.Node, error) {
	list, err := kube.Call(s.ctx, func(ctx context.Context) (*corev1.NodeList, error) {
		return s.Kube.CoreV1().Nodes().List(ctx, kube.Named(name))
	})
	if err != nil || len(list.Items) == 0 {
		return nil, err
	}

	return &list.Items[0], nil
}

func refusedBy(disruption operation.Disruption, err error) error {
	reason := finding.Reason(err)
	if reason == finding.Unexpected {
		reason = NodeRefused
	}

	return finding.Failf(reason, "the %s of %s did not begin: %w", disruption.Action, disruption.Node, err)
}

func (s *Session) abortDisruption(disruption operation.Disruption, cause error) error {
	ctx, cancel := s.cleanUpContext()
	defer cancel()

	// If this fails, the next run finds the node on its old boot and clears the entry then.
	_ = s.updateRecord(ctx, func(record *operation.Record) error {
		record.Disruptions = slices.DeleteFunc(record.Disruptions, disruption.Is)

		return nil
	})

	return s.Abort(cause, disruption.Node)
}
