package replacement

import (
	"context"
	"fmt"
	"maps"
	"time"

	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/removal"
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
	// NoConfig is set if the caller has no config for a machine in maintenance mode.
	NoConfig bool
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

	host, err := address.ParseNode(opts.Node)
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
