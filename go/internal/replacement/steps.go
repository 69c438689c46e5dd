package replacement

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/drain"
	"daytwo.talos/internal/etcd"
	"daytwo.talos/internal/finding"
	"daytwo.talos/internal/kube"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/progress"
	"daytwo.talos/internal/removal"
	"daytwo.talos/internal/talos"
	"daytwo.talos/internal/wipe"
)

// Options says which node is replaced, and how.
type Options struct {
	removal.Options

	Node string
	// StartOver takes out whatever now stands in the node's place, instead of resuming.
	StartOver bool
	// MinAge is how long after a replacement the same node is left alone.
	MinAge time.Duration
	// BootWait is how long a rerun waits for the machine of a recreation that was cut off.
	BootWait time.Duration
	// WorkloadWait is how long the disrupted workloads get to be Ready again.
	WorkloadWait time.Duration
	// Evidence is added to the journal, for the report.
	Evidence map[string]any
	// Report is a file, or a folder if it ends in a slash.
	Report string
}

// Result is valid after a failure too.
type Result struct {
	Name         string   `json:"name" doc:"The node's name."`
	Address      string   `json:"address" doc:"Its address."`
	Role         string   `json:"role" doc:"V(controlplane) or V(worker)."`
	Next         Next     `json:"next" doc:"What the replacement needs now: V(take_out), V(recreate), V(join) or V(nothing)."`
	Resumed      bool     `json:"resumed" doc:"Whether an earlier step or run has begun it."`
	Unconfigured bool     `json:"unconfigured" doc:"Whether the machine is in maintenance mode, and so needs a config."`
	Endpoints    []string `json:"endpoints" doc:"The Talos endpoints and control plane nodes other than this one, for later tasks."`
	Report       string   `json:"report" doc:"After V(finish), the path of the report's JSON file."`
}

// Run is one step of a replacement.
type Run struct {
	Result Result

	cluster *cluster.Cluster
	kube    *kube.Client
	tracker *progress.Tracker
	opts    Options
	// journal is a draft, with no stage, until the node has passed every check.
	journal *Journal
	recent  bool
}

// Open finds the replacement that is under way, or drafts one.
func Open(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, opts Options) (*Run, error) {
	r := &Run{cluster: cl, tracker: tracker, opts: opts}

	host, err := talos.ParseNode(opts.Node)
	if err != nil {
		return r, finding.Failf(finding.InvalidArgument, "node: %w", err)
	}

	if err := cl.Talos.RequireAdmin("replacing a node"); err != nil {
		return r, err
	}

	view, err := removal.Look(ctx, cl)
	if err == nil && !view.Etcd.HasQuorum() {
		err = tracker.Judge("The replacement of "+host+" cannot go on.", view.Etcd.FinallyLost())
	}

	if err != nil {
		return r, err
	}

	if r.kube, err = cl.Kube(ctx); err != nil {
		return r, err
	}

	if r.journal, err = readJournal(ctx, r.kube); err != nil {
		return r, err
	}

	if r.Result.Resumed = r.journal != nil && r.journal.member().Is(host); !r.Result.Resumed {
		if err := r.draft(ctx, view, host); err != nil {
			return r, err
		}
	}

	member := r.journal.member()
	r.Result.Name, r.Result.Address, r.Result.Role = member.Name, member.Address, member.Role()
	r.Result.Endpoints = removal.EndpointsWithout(cl.Talos.Endpoints(), member)

	return r, nil
}

func (r *Run) draft(ctx context.Context, view removal.View, host string) error {
	target, err := view.Find(ctx, r.cluster, host)
	if err != nil {
		return err
	}

	if target.Gone() {
		return finding.Failf(finding.InvalidArgument, "node: %s is not in the cluster, which has %s, and no replacement of it is under way",
			host, finding.Names(cluster.Names(view.Nodes)))
	}

	r.journal = &Journal{
		Format: journalFormat, Started: time.Now().UTC().Truncate(time.Second),
		Name: target.Name, Address: target.Address, ControlPlane: target.ControlPlane, MembersBefore: view.Etcd.Members,
	}
	r.recent = target.Err == nil && kube.NodeReady(target.Object) && time.Since(replacedAt(target.Object)) < r.opts.MinAge && !r.opts.StartOver
	r.journal.Storage, err = r.storageNodes(ctx, view.Nodes)

	return err
}

const (
	replacedAnnotation = "talos.daytwo.dev/replaced"
	replacedVersion    = 1
)

type replaced struct {
	Version int       `json:"version"`
	At      time.Time `json:"at"`
}

// replacedAt reads only the time, which any later format keeps.
func replacedAt(node *corev1.Node) time.Time {
	var mark replaced

	_ = json.Unmarshal([]byte(node.Annotations[replacedAnnotation]), &mark)

	return mark.At
}

// decide sets what comes next, once the rest of the cluster is seen to be well.
func (r *Run) decide(ctx context.Context, headline string) (Sight, error) {
	if r.recent {
		r.Result.Next = Nothing

		return Sight{}, r.tracker.Judge(headline, finding.Finding{
			Code: RecentlyReplaced, Severity: finding.Warning, Node: r.journal.Name,
			Message: fmt.Sprintf("it was replaced less than %s ago, and is Ready.", r.opts.MinAge), Remedy: "To replace it again, set start_over.",
		})
	}

	sight, err := r.watch(ctx, headline, func(s Sight) ([]finding.Finding, string) { return r.journal.OthersDown(s, r.Result.Resumed), "" })

	if r.Result.Next = TakeOut; r.Result.Resumed && !r.opts.StartOver {
		r.Result.Next, r.Result.Unconfigured = r.journal.Next(sight), sight.Unconfigured
	}

	return sight, err
}

// Assess says what the replacement needs, and makes every check of taking the node out. It writes nothing.
func (r *Run) Assess(ctx context.Context) error {
	if _, err := r.decide(ctx, r.journal.Name+" was not touched."); err != nil {
		return err
	}

	cutOff := r.journal.Stage == Recreating

	if cutOff && r.Result.Next == Recreate && !r.opts.Check {
		if err := r.awaitCutOff(ctx); err != nil {
			return err
		}
	}

	switch {
	case r.Result.Next == TakeOut:
		opts := r.removal()
		opts.Check = true

		// A forecast is no change, so it keeps an account of its own.
		own := &progress.Tracker{Policy: r.tracker.Policy, Say: func(line string) { r.tracker.Sayf("%s", line) }}
		_, err := removal.Run(ctx, r.cluster, own, []string{r.journal.Name}, opts)
		r.tracker.Report(own.Findings()...)

		return err
	case r.Result.Next == Join && cutOff:
		return r.tracker.Judge("The replacement has stopped.", finding.Finding{
			Code: CutOff, Severity: finding.Warning, Node: r.journal.Name,
			Message: "an earlier run was cut off while it made this machine, which is kept.",
			Remedy:  "Terraform's state may be locked, or hold it as tainted. Read a plan before your next apply.",
		})
	default:
		return nil
	}
}

// removal remembers the member ID that was confirmed, and drops it once it has served, so that one command does for every rerun.
func (r *Run) removal() removal.Options {
	opts := r.opts.Options

	switch old := r.journal.Old.MemberID; {
	case !r.opts.StartOver:
		opts.MemberID = cmp.Or(opts.MemberID, old)
	case opts.MemberID == old && r.journal.Stage != TakingOut:
		opts.MemberID = ""
	}

	return opts
}

// awaitCutOff gives the machine of an interrupted recreation time to show itself. One that never does holds nothing.
func (r *Run) awaitCutOff(ctx context.Context) error {
	defer r.tracker.Step(r.journal.Name, "wait in case the interrupted run did make the machine")()

	began := time.Now()

	_, err := r.watch(ctx, r.journal.Name+" was not made anew.", func(s Sight) ([]finding.Finding, string) {
		if r.Result.Next = r.journal.Next(s); r.Result.Next == Recreate && time.Since(began) < r.opts.BootWait {
			return r.journal.OthersDown(s, true), "no new machine shows at " + r.journal.Address
		}

		return r.journal.OthersDown(s, true), ""
	})

	return err
}

// save moves the journal to a stage, with the evidence and the warnings of this step.
func (r *Run) save(ctx context.Context, stage Stage) error {
	if r.journal.Evidence == nil {
		r.journal.Evidence = map[string]any{}
	}

	maps.Copy(r.journal.Evidence, r.opts.Evidence)

	r.journal.Stage, r.journal.Findings = stage, finding.Sorted(append(r.journal.Findings, r.tracker.Findings()...))
	r.journal.Findings = r.journal.Findings[:min(len(r.journal.Findings), mostFindings)]

	return r.journal.write(ctx, r.kube)
}

// mostFindings keeps the journal well within a ConfigMap.
const mostFindings = 200

// TakeOut drains, wipes and deletes the old node, unless that is done.
func (r *Run) TakeOut(ctx context.Context) error {
	if _, err := r.decide(ctx, r.journal.Name+" was not taken out."); err != nil || r.Result.Next != TakeOut {
		return err
	}

	opts := r.removal()
	opts.Cleared = r.noteOld

	if _, err := removal.Run(ctx, r.cluster, r.tracker, []string{r.journal.Name}, opts); err != nil || r.opts.Check {
		return err
	}

	r.Result.Next = Recreate

	return r.save(ctx, Out)
}

// noteOld writes down which machine is the old one, before it is touched.
func (r *Run) noteOld(ctx context.Context, plan removal.Plan, _ etcd.State) (err error) {
	journal := r.journal

	if !r.Result.Resumed || r.opts.StartOver {
		journal.Old = Identifiers{Reachable: plan.Err == nil, UUID: plan.MachineID, MemberID: plan.Etcd().ID}

		if plan.Object != nil {
			info := plan.Object.Status.NodeInfo
			journal.Old.MachineID, journal.Old.UUID = info.MachineID, cmp.Or(plan.MachineID, info.SystemUUID)
		}
	}

	if len(journal.Workloads) == 0 {
		journal.Workloads = plan.Workloads
	}

	if plan.Err == nil {
		if journal.Old.Installation, err = wipe.Installation(ctx, r.cluster.Talos.Node(plan.Address)); err != nil {
			return err
		}
	}

	return r.save(ctx, TakingOut)
}

// held runs a later step with the lock kept renewed.
func (r *Run) held(ctx context.Context, step func(ctx context.Context) error) error {
	if !r.Result.Resumed {
		return finding.Failf(OutOfOrder, "no replacement of %s is under way: it begins with the step take_out", r.journal.Name)
	}

	session, err := maintenance.Continue(ctx, r.cluster, r.tracker, r.opts.Options.Options)
	if err != nil {
		return err
	}

	return session.End(step(session.Context()))
}

// Recreate is the last look before the machine is destroyed. The caller may destroy it only if Next is then Recreate.
func (r *Run) Recreate(ctx context.Context) error {
	return r.held(ctx, func(ctx context.Context) error {
		r.opts.StartOver = false

		sight, err := r.decide(ctx, r.journal.Name+" is out of the cluster, and its machine was not destroyed.")

		switch {
		case err != nil:
			return err
		case r.Result.Next == TakeOut:
			return finding.Failf(OutOfOrder, "%s is in the cluster, so its machine was not destroyed. Run again, to take it out first", r.journal.Name)
		case r.Result.Next != Recreate || r.opts.Check:
			return nil
		}

		r.journal.WaitedUnconfigured = sight.Unconfigured

		return r.save(ctx, Recreating)
	})
}

// await watches the new machine under every stop condition.
func (r *Run) await(ctx context.Context, awaited func(Sight) string) (Sight, error) {
	r.Result.Next = Join

	return r.watch(ctx, "The replacement of "+r.journal.Name+" has not joined.", func(s Sight) ([]finding.Finding, string) {
		findings := append(r.journal.OthersDown(s, true), r.journal.Impostors(s)...)
		if r.opts.Check {
			return findings, ""
		}

		return findings, awaited(s)
	})
}

// Boot notes that the machine was made anew, and waits until it answers, with a config or without.
func (r *Run) Boot(ctx context.Context) error {
	return r.held(ctx, func(ctx context.Context) error {
		if r.journal.Stage == TakingOut || r.journal.Stage == Out {
			if _, err := r.decide(ctx, "The replacement has stopped."); err != nil || r.Result.Next != Join {
				return cmp.Or(err, finding.Failf(OutOfOrder, "%s has not been made anew: the step %s comes first", r.journal.Name, r.Result.Next))
			}
		}

		if !r.opts.Check {
			if err := r.save(ctx, Recreated); err != nil {
				return err
			}
		}

		defer r.tracker.Step(r.journal.Name, "wait for the new machine")()

		sight, err := r.await(ctx, func(s Sight) string {
			if s.Unconfigured || s.Machine.Err == nil {
				return ""
			}

			return r.journal.Awaited(s)
		})
		r.Result.Unconfigured = sight.Unconfigured

		return withWayOut(err)
	})
}

func withWayOut(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%w, and never makes the machine anew unless start_over is set", err)
	}

	return err
}

func (r *Run) joined(ctx context.Context) (Sight, error) {
	if r.journal.Stage != Recreated {
		return Sight{}, finding.Failf(OutOfOrder, "%s has not been seen to boot: the step boot comes first", r.journal.Name)
	}

	defer r.tracker.Step(r.journal.Name, "wait for it to join")()

	sight, err := r.await(ctx, r.journal.Awaited)

	return sight, withWayOut(err)
}

// Join waits for the same name and address, a Ready Node, and on the control plane a voter with no learner left.
func (r *Run) Join(ctx context.Context) error {
	return r.held(ctx, func(ctx context.Context) error {
		sight, err := r.joined(ctx)
		if err != nil || r.opts.Check || !sight.object(r.journal.Name).Spec.Unschedulable {
			return err
		}

		// A machine that was made anew before its Node was deleted inherits that Node, with our cordon.
		opts := r.opts.Drain
		opts.WaitForReplacements = false
		_, err = drain.Uncordon(ctx, r.kube, r.tracker, []string{r.journal.Name}, opts)

		return err
	})
}
