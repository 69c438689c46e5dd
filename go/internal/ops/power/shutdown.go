package power

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/snapshot"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/k8s/drain"
	"daytwo.talos/internal/maintenance"
)

// The codes of this package.
var (
	StepSkipped = finding.Define("shutdown_step_skipped", "A step that a shutdown can do without was left out, or failed.")
	StillOn     = finding.Define("node_still_on", "A node was told to power off, and still answers.")
	StillOff    = finding.Define("node_still_off", "A node did not come back after a shutdown.")
)

// ShutdownOptions says what goes off, and by when.
type ShutdownOptions struct {
	// Nodes is empty for the whole cluster.
	Nodes, StorageNodes []string
	// Deadline is zero if there is none. PowerOff is how long a node takes from the call to being off.
	Deadline time.Time
	PowerOff time.Duration
	// NodeTimeout bounds the wait for each group where no deadline does.
	NodeTimeout time.Duration
	// SnapshotDir is empty for no snapshot.
	SnapshotDir, RecordDir string
	Maintenance            maintenance.Options
}

// Result is what a shutdown or a start did.
type Result struct {
	Nodes    []Node   `json:"machines" doc:"The nodes, and how each was last seen."`
	Snapshot string   `json:"snapshot" doc:"The etcd snapshot of the shutdown, if one was saved."`
	Record   string   `json:"record" doc:"The file on the controller that lists the nodes."`
	Table    []string `json:"table" doc:"The nodes as lines of text, in the order in which they go."`
}

var offOrder = []Group{Workers, Storage, ControlPlane}

type shutdown struct {
	cluster *cluster.Cluster
	// kube is nil while Kubernetes is down.
	kube     *kube.Client
	tracker  *progress.Tracker
	opts     ShutdownOptions
	schedule Schedule
	path     string

	members []cluster.Member
	nodes   []*node
	record  Record
	// whole says that every node goes, and resumed that an earlier run has written its record.
	whole, resumed bool
	session        *maintenance.Session
}

// Shutdown powers nodes off. It is safe to repeat, also once Kubernetes is down.
func Shutdown(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, opts ShutdownOptions) (Result, error) {
	s := &shutdown{cluster: cl, tracker: tracker, opts: opts, schedule: NewSchedule(time.Now(), opts.Deadline, opts.PowerOff), path: recordPath(opts.RecordDir, cl.Talos)}
	defer func() { all(s.nodes, (*node).close) }()

	err := s.run(ctx)

	return Result{Nodes: describe(s.nodes), Snapshot: s.record.Snapshot, Record: s.path, Table: table(s.nodes, offOrder)}, s.unlock(err)
}

func (s *shutdown) run(ctx context.Context) error {
	if err := s.observe(ctx); err != nil {
		return err
	}

	findings, err := s.judge(ctx)
	if err == nil {
		err = s.tracker.Judge("No node was shut down.", findings...)
	}

	if err != nil || len(where(s.nodes, func(n *node) bool { return n.State != Off })) == 0 {
		return err
	}

	if s.opts.Maintenance.Check {
		s.tracker.MarkChanged()

		return nil
	}

	if err := s.prepare(ctx); err != nil {
		return fmt.Errorf("%w\nNo further node was shut down", err)
	}

	var failures []error

	for _, group := range offOrder {
		// The lock can be given back only while there is quorum.
		if group == ControlPlane && s.whole {
			_ = s.unlock(nil) // It returns what it is given.
		}

		if failures = append(failures, s.powerOff(ctx, group)); errors.Join(failures...) != nil && s.opts.Deadline.IsZero() {
			break
		}
	}

	return s.conclude(ctx, errors.Join(failures...))
}

func skipped(step string, cause error) finding.Finding {
	return finding.Finding{Code: StepSkipped, Severity: finding.Warning, Object: step, Message: "the shutdown went on without it: " + cause.Error()}
}

// optional runs a step until its time is up. Against a deadline, its failure is a warning.
func (s *shutdown) optional(ctx context.Context, name string, end time.Time, step func(ctx context.Context) error) error {
	if s.opts.Deadline.IsZero() {
		return step(ctx)
	}

	err := errors.New("there is no time for it")

	if time.Until(end) > 0 {
		// The context outlives a step that is done in time, since the lock's renewal runs under it.
		ctx, cancel := context.WithCancel(ctx)
		timer := time.AfterFunc(time.Until(end), cancel)

		if err = step(ctx); !timer.Stop() && err != nil {
			err = errors.New("its time was up")
		}
	}

	if err != nil {
		s.tracker.Report(skipped(name, err))
	}

	return nil
}

func (s *shutdown) prepare(ctx context.Context) error {
	if s.kube == nil && !s.resumed {
		s.tracker.Report(skipped("the lock, the snapshot and the cordons", errors.New("the API of Kubernetes does not answer")))
	}

	if s.kube == nil && !s.whole && !s.opts.Maintenance.SkipDrain {
		return finding.Failf(finding.Unreachable, "the nodes cannot be drained, since Kubernetes does not answer. To go without, set drain: false")
	}

	if !s.resumed {
		s.record.Snapshot = ""
	}

	for _, step := range []struct {
		name   string
		end    time.Time
		wanted bool
		do     func(context.Context) error
	}{
		{"the lock", s.schedule.Locked, s.kube != nil, s.lock},
		{"the snapshot", s.schedule.Saved, s.kube != nil && s.whole && !s.resumed && s.opts.SnapshotDir != "", s.snapshot},
		{"the record on the controller", s.opts.Deadline, true, s.saveRecord},
		{"the record and the cordons", s.schedule.Cordoned, s.kube != nil, s.cordon},
	} {
		if !step.wanted {
			continue
		}

		if err := s.optional(ctx, step.name, step.end, step.do); err != nil {
			return err
		}
	}

	return nil
}

func (s *shutdown) lock(ctx context.Context) (err error) {
	opts := s.opts.Maintenance
	if !s.opts.Deadline.IsZero() {
		opts.Lock.Wait = new(time.Duration(0))
	}

	if s.session, err = maintenance.Continue(ctx, s.cluster, s.tracker, opts); err != nil || s.whole {
		return err
	}

	// The lock may have been long in coming.
	findings, err := s.judgeQuorum(ctx)

	return cmp.Or(err, s.tracker.Judge("No node was shut down.", findings...))
}

func (s *shutdown) unlock(err error) error {
	session := s.session
	if s.session = nil; session == nil {
		return err
	}

	// An API server that has stopped answering must not hold up the control plane.
	ended := make(chan error, 1)
	go func() { ended <- session.End(err) }()

	select {
	case err = <-ended:
	case <-time.After(probeTimeout):
	}

	return err
}

func (s *shutdown) snapshot(ctx context.Context) error {
	taken, err := snapshot.Take(ctx, s.cluster, s.tracker, snapshot.Options{Dest: s.opts.SnapshotDir + "/"})
	if err == nil {
		s.record.Snapshot = taken.Path
	}

	return err
}

// saveRecord keeps the nodes of an earlier shutdown of others, which are still off.
func (s *shutdown) saveRecord(context.Context) error {
	machines := slices.DeleteFunc(slices.Clone(s.record.Machines), func(m Machine) bool { return s.whole || slices.Contains(namesOf(s.nodes), m.Name) })
	for _, n := range s.nodes {
		machines = append(machines, n.Machine)
	}

	s.record = Record{Version: FormatVersion, Time: time.Now().UTC().Truncate(time.Second), Snapshot: s.record.Snapshot, Machines: machines, Started: !s.whole}

	return s.record.writeFile(s.path)
}

// cordon keeps pods from crowding onto the first nodes that come back. Only where others stay on is there a drain.
func (s *shutdown) cordon(ctx context.Context) error {
	if s.whole {
		if err := s.record.store(ctx, s.kube); err != nil {
			return err
		}
	}

	var names, open []string

	for _, member := range s.members {
		if member.Object != nil && len(where(s.nodes, func(n *node) bool { return n.Name == member.Name && n.State == On })) > 0 {
			if names = append(names, member.Name); cordon.Of(member.Object).Kind == cordon.None {
				open = append(open, member.Name)
			}
		}
	}

	if !s.whole && !s.opts.Maintenance.SkipDrain && len(names) > 0 {
		_, err := drain.Drain(ctx, s.kube, s.tracker, names, s.opts.Maintenance.Drain)

		return err
	}

	return errors.Join(cluster.Each(open, func(name string) error {
		_, err := drain.Cordon(ctx, s.kube, s.tracker, []string{name}, s.opts.Maintenance.Drain)

		return err
	})...)
}

func table(nodes []*node, order []Group) []string {
	rows := [][]string{{"NODE", "GROUP", "ADDRESS", "STATE"}}

	for _, group := range order {
		for _, n := range where(nodes, func(n *node) bool { return n.Group == group }) {
			rows = append(rows, []string{n.Name, string(n.Group), n.Address, string(n.State)})
		}
	}

	return report.Table(rows)
}
