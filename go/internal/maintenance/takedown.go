package maintenance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/k8s/drain"
	"daytwo.talos/internal/maintenance/lock"
	"daytwo.talos/internal/maintenance/operation"
)

// The actions that this package itself tells apart. A task may name any other.
const (
	Reboot   = "reboot"
	Rollback = "rollback"
)

// Task is one disruption of one node.
type Task struct {
	Node cluster.Node
	// Action names it for people and for the record, as a noun.
	Action string
	Want   operation.Image
	// Installer is the image that is installed, if any.
	Installer string
	// StaysUp marks a change that needs no reboot, for which a plan foresees neither a drain nor a loss of quorum.
	StaysUp bool
	// Prepare, if set, does what can be done and can fail before any cordon.
	Prepare func(ctx context.Context) error
	// Arm, if set, is done once on the drained node, before the last check of quorum.
	Arm func(ctx context.Context) error
	// Install, if set, installs Installer without a reboot, by talos.Node.Install. Send then only reboots.
	Install func(ctx context.Context) error
	// Send makes the disruptive call, by talos.Node.Write.
	Send func(ctx context.Context) error
}

func names(tasks []Task) []string {
	listed := make([]string, len(tasks))
	for i, task := range tasks {
		listed[i] = task.Node.Name
	}

	return listed
}

// TakeDown sees nodes through one wave: quorum, drain, record, call, wait,
// verify, uncordon. A control plane node must be alone in it. In check mode it
// stops after the quorum rule and the drain's forecast.
func (s *Session) TakeDown(tasks ...Task) error {
	if len(tasks) > 1 && slices.ContainsFunc(tasks, func(t Task) bool { return t.Node.ControlPlane }) {
		return errors.New("a control plane node cannot share a wave")
	}

	if err := s.guardPendingInstalls(tasks); err != nil {
		return err
	}

	var members []cluster.Member

	if tasks[0].Node.ControlPlane {
		var err error
		if members, err = s.cluster.Members(s.ctx); err != nil {
			return err
		}

		if _, err := s.checkQuorum(tasks[0], members); err != nil {
			return err
		}
	}

	if err := s.prepare(tasks); err != nil {
		return err
	}

	s.began = map[string]time.Time{}
	for _, task := range tasks {
		s.began[task.Node.Name] = time.Now()
	}

	drained, err := s.drain(tasks)
	if err != nil {
		return err
	}

	s.announce(tasks, drained)

	if s.opts.StopAfterDrain {
		return nil
	}

	if s.opts.Check {
		s.tracker.MarkChanged()

		return nil
	}

	// The drain may have been long, so quorum is judged again.
	if err := s.guardQuorum(tasks[0], members); err != nil {
		return s.Abort(err, names(tasks)...)
	}

	disruptions, err := s.recordDisruptions(tasks)
	if err != nil {
		return s.Abort(err, names(tasks)...)
	}

	return errors.Join(cluster.Each(tasks, func(task Task) error { return s.disrupt(task, disruptions[task.Node.Name], members) })...)
}

func (s *Session) prepare(tasks []Task) error {
	return errors.Join(cluster.Each(tasks, func(task Task) error {
		if task.Prepare == nil || s.opts.Check {
			return nil
		}

		return task.Prepare(s.ctx)
	})...)
}

// registered keeps the nodes that Kubernetes knows, which are the ones that can be drained.
func (s *Session) registered(tasks []Task) []string {
	if s.Kube == nil {
		return nil
	}

	return names(slices.DeleteFunc(slices.Clone(tasks), func(t Task) bool { return t.Node.Unregistered }))
}

// drain returns what it did, in words.
func (s *Session) drain(tasks []Task) (string, error) {
	nodes := s.registered(tasks)

	if err := s.Renew(); err != nil || len(nodes) == 0 {
		return "", err
	}

	if s.opts.SkipDrain {
		return "", drain.Remember(s.ctx, s.Kube, s.tracker, nodes, s.opts.Drain)
	}

	drained, err := drain.Drain(s.ctx, s.Kube, s.tracker, nodes, s.opts.Drain)

	return "drained (" + report.Count(len(drained.Evicted), "pod") + ")", err
}

// announce says in one line that the drain is over, and what comes next.
func (s *Session) announce(tasks []Task, drained string) {
	task := tasks[0]
	next := cmp.Or(map[string]string{"upgrade": "upgrading", Reboot: "rebooting", Rollback: "rolling back"}[task.Action], "starting the "+task.Action)

	if task.Installer != "" && !task.Want.Version.IsZero() {
		next += " to " + report.Version(task.Want.Version.String())
	}

	if s.opts.StopAfterDrain {
		next = ""
	}

	if line := strings.Trim(drained+", "+next, ", "); line != "" && !s.opts.Check {
		s.tracker.Announcef("%s: %s", strings.Join(names(tasks), ","), line)
	}
}

// recordDisruptions writes the intent. It refuses while another disruption is on the record,
// which holds even between two processes that share one token.
func (s *Session) recordDisruptions(tasks []Task) (map[string]operation.Disruption, error) {
	disruptions := map[string]operation.Disruption{}

	for _, task := range tasks {
		node := s.cluster.Confirm(s.ctx, task.Node.Member, "")
		if err := finding.Refusal("Nothing was installed or rebooted.", Fit(node)); err != nil {
			return nil, err
		}

		if node.BootID != task.Node.BootID {
			return nil, finding.Failf(NodeBusy, "%s was rebooted by someone else during its drain. Run again", node.Name)
		}

		disruption := operation.Disruption{
			Node: node.Name, Address: node.Address, Action: task.Action, BootID: node.BootID, MachineID: node.MachineID,
			From: node.Version, Want: task.Want, Since: time.Now().UTC(),
		}

		if !s.opts.KeepCordon && !node.Unregistered {
			disruption.Owner = s.opts.Drain.Owner
		}

		disruptions[node.Name] = disruption
	}

	if err := s.Renew(); err != nil {
		return nil, err
	}

	return disruptions, s.updateRecord(s.ctx, func(record *operation.Record) error {
		for _, other := range record.Disruptions {
			if !other.Since.Equal(disruptions[other.Node].Since) {
				return finding.Failf(lock.Locked, "another task is taking %s down", other.Node)
			}
		}

		record.Disruptions = nil

		for _, name := range names(tasks) {
			record.Disruptions = append(record.Disruptions, disruptions[name])
		}

		return nil
	})
}

// Abort lifts the cordon of Options.Drain from nodes that were drained and will not go down after all.
// It works after a timeout or a signal too, and returns the cause with the state that the nodes are left in.
func (s *Session) Abort(cause error, nodes ...string) error {
	if s.Kube == nil || s.opts.SkipDrain {
		return cause
	}

	// The cordon may be serving the run that took over.
	if finding.Reason(cause) == lock.Lost || finding.Reason(context.Cause(s.ctx)) == lock.Lost {
		return fmt.Errorf("%w\nStill cordoned: %s", cause, finding.Names(nodes))
	}

	ctx, cancel := s.cleanUpContext()
	defer cancel()

	// A node that came back wrong earlier keeps its cordon until it is seen to be right, and one with a pending install until its reboot.
	record, _ := operation.Read(ctx, s.Kube)
	if slices.ContainsFunc(nodes, func(node string) bool {
		_, wrong := record.ExpectedImages[node]
		_, pending := record.Installs[node]

		return wrong || pending
	}) {
		return fmt.Errorf("%w\nStill cordoned: %s", cause, finding.Names(nodes))
	}

	if _, err := drain.Cancel(ctx, s.Kube, s.tracker, nodes, s.opts.Drain); err != nil {
		return fmt.Errorf("%w\nStill cordoned: %s (%s)", cause, finding.Names(nodes), err.Error())
	}

	return fmt.Errorf("%w\nOur cordon was lifted from %s", cause, finding.Names(nodes))
}
