package replacement

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/client/tfplan"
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
	// Terraform, if set, is what makes the machine anew.
	Terraform *tfplan.Workspace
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

	Nodes []maintenance.Outcome `json:"nodes" doc:"The node, as V(pending) until V(finish) has made it V(done)."`
}

// Run is one step of a replacement.
type Run struct {
	Result Result

	cluster *cluster.Cluster
	kube    *kube.Client
	session *maintenance.Session
	tracker *progress.Tracker
	opts    Options
	// journal is a draft, with no stage, until the node has passed every check.
	journal *Journal
	recent  bool
}

// Summary says where the replacement stands. Once it is finished, that includes what is left to do by hand.
func (r *Run) Summary() string {
	result := r.Result
	if result.Nodes[0].Status != maintenance.Done {
		return fmt.Sprintf("%s (%s, %s). Next: %s.", result.Name, result.Role, result.Address, result.Next)
	}

	summary := fmt.Sprintf("%s is replaced. Report: %s", result.Name, cmp.Or(result.Report, "none"))

	left := slices.DeleteFunc(r.tracker.Findings(), func(f finding.Finding) bool {
		return !slices.Contains([]finding.Code{CutOff, cluster.VersionSkew, maintenance.ExtensionsLost}, f.Code)
	})
	if len(left) > 0 {
		summary += "\nThis is left to do by hand:\n" + finding.Describe(left)
	}

	return summary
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

	current, err := removal.Observe(ctx, cl)
	if err == nil && !current.Etcd.HasQuorum() {
		err = tracker.Judge("The replacement of "+host+" cannot go on.", current.Etcd.FinallyLost())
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

	r.Result.Resumed = r.journal != nil && r.journal.member().Is(host)
	if !r.Result.Resumed {
		if err := r.draft(ctx, current, host); err != nil {
			return r, err
		}
	}

	member := r.journal.member()
	r.Result.Name, r.Result.Address, r.Result.Role = member.Name, member.Address, member.Role()
	r.Result.Endpoints = removal.EndpointsWithout(cl.Talos.Endpoints(), member)
	r.Result.Nodes = []maintenance.Outcome{{
		Name: member.Name, Address: member.Address, Role: member.Role(), Status: maintenance.Pending, Action: replaceAction,
		From: r.journal.Old.Version, Version: r.journal.Old.Version,
	}}

	return r, nil
}

func (r *Run) draft(ctx context.Context, current removal.ClusterState, host string) error {
	target, err := current.Find(ctx, r.cluster, host)
	if err != nil {
		return err
	}

	if target.Gone() {
		return finding.Failf(finding.InvalidArgument, "node: %s is not in the cluster, which has %s, and no replacement of it is under way",
			host, finding.Names(cluster.Names(current.Nodes)))
	}

	r.journal = &Journal{
		Format: journalFormat, Started: time.Now().UTC().Truncate(time.Second),
		Name: target.Name, Address: target.Address, ControlPlane: target.ControlPlane, MembersBefore: current.Etcd.Members,
		Old: imageOf(target.Node),
	}
	r.recent = target.Err == nil && kube.NodeReady(target.Object) && time.Since(replacedAt(target.Object)) < r.opts.MinAge && !r.opts.StartOver
	r.journal.Storage, err = r.storageNodes(ctx, current.Nodes)

	return err
}

// decide sets what comes next, once the rest of the cluster is seen to be well.
func (r *Run) decide(ctx context.Context, headline string) (State, error) {
	if r.recent {
		r.Result.Next, r.Result.Nodes[0].Status = Nothing, maintenance.Unchanged

		return State{}, r.tracker.Judge(headline, finding.Finding{
			Code: RecentlyReplaced, Severity: finding.Warning, Node: r.journal.Name,
			Message: fmt.Sprintf("it was replaced less than %s ago, and is Ready.", r.opts.MinAge), Remedy: "To replace it again, set start_over.",
		})
	}

	state, err := r.poll(ctx, headline, func(s State) ([]finding.Finding, string) { return r.journal.OthersDown(s, r.Result.Resumed), "" })

	r.Result.Next = TakeOut
	if r.Result.Resumed && !r.opts.StartOver {
		r.Result.Next, r.Result.Unconfigured = r.journal.Next(state), state.Unconfigured
	}

	return state, err
}

// save moves the journal to a stage, with the evidence and the warnings of this step.
func (r *Run) save(ctx context.Context, stage Stage) error {
	r.journal.addEvidence(r.opts.Evidence)

	r.journal.Stage, r.journal.Findings = stage, finding.Sorted(append(r.journal.Findings, r.tracker.Findings()...))
	r.journal.Findings = r.journal.Findings[:min(len(r.journal.Findings), maxFindings)]

	// A step can have waited long, and the journal is only for the lock's holder to write.
	if r.session != nil {
		if err := r.session.Renew(); err != nil {
			return err
		}
	}

	return r.journal.write(ctx, r.kube)
}

// maxFindings keeps the journal well within a ConfigMap.
const maxFindings = 200

// underLock runs a later step with the lock kept renewed.
func (r *Run) underLock(ctx context.Context, step func(ctx context.Context) error) error {
	if !r.Result.Resumed {
		return finding.Failf(OutOfOrder, "no replacement of %s is under way: it begins with the step take_out", r.journal.Name)
	}

	session, err := maintenance.Continue(ctx, r.cluster, r.tracker, r.opts.Options.Options)
	if err != nil {
		return err
	}

	r.session = session

	return session.End(step(session.Context()))
}
