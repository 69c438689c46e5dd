package converge

import (
	"cmp"
	"context"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/tfplan"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/probe"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/identity"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/configure"
	"daytwo.talos/internal/ops/removal"
	"daytwo.talos/internal/ops/route"
)

const blocked = "The plan cannot be followed, and nothing was changed."

// Plan is all that it takes to get from a cluster to its folder.
type Plan struct {
	maintenance.Plan

	Configs  []configure.Outcome        `json:"configs" doc:"One entry per running node whose config differs, as M(daytwo.talos.talos_config) lists them."`
	Wipes    []string                   `json:"wipes" doc:"The nodes that are to be wiped and removed."`
	Removals map[string]removal.Removal `json:"removals" doc:"By node name, what the wave that removes it needs."`
	Digest   string                     `json:"digest" doc:"Stands for the folder's description and patches, for O(digest)."`

	Dir        string       `json:"cluster_dir" doc:"The folder."`
	NewCluster bool         `json:"new_cluster" doc:"Whether the cluster is yet to be bootstrapped."`
	WithoutCNI bool         `json:"without_cni" doc:"Whether its Nodes wait for a network plugin that Talos does not install."`
	Machines   tfplan.Nodes `json:"machines" doc:"The nodes that O(terraform_dir) gives, for O(machines)."`

	// joins are the table's lines about new machines.
	joins []string
}

type planner struct {
	Options

	cluster *cluster.Cluster
	tracker *progress.Tracker
	// open has what an earlier run left open.
	open maintenance.Plan

	members    []cluster.Member
	membership Membership
	// returning are described nodes whose machines were wiped, and which join anew.
	returning []cluster.Member
	arrivals  []arrival
	machines  tfplan.Resize
	direct    probe.Prober

	configs  map[string]config
	outcomes []configure.Outcome
	findings []finding.Finding
	hasEarly bool

	// The rest is set if Kubernetes moves.
	moves           bool
	hops            []route.Hop
	kubernetesNodes []string
	kubernetesFrom  version.Version
}

// Preview plans the whole way and judges it. It writes nothing, and returns the plan even if that is blocked.
func Preview(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, opts Options) (Plan, error) {
	opts.Maintenance.Operation = opts.kind()
	p := &planner{Options: opts, cluster: cl, tracker: tracker}

	if err := p.match(ctx); err != nil {
		return Plan{}, err
	}

	grown, growthBlocked := p.grow(ctx)

	changed, err := p.change(ctx)
	if changed.Operation == "" {
		return Plan{}, cmp.Or(growthBlocked, err)
	}

	removed, removalBlocked := p.remove(ctx, len(grown.Passes) > 0)

	parts := sortPasses(changed.Passes, p.hasEarly)
	parts.Grow, parts.Remove, parts.Hops, parts.Nodes = grown.Passes, removed.Passes, p.hops, p.kubernetesNodes

	_, parts.Destroy = p.machineWaves(p.machines)
	p.catchUp(&parts, p.arrivals)

	plan := Plan{Plan: changed, Configs: p.outcomes, Removals: removed.Removals, Digest: p.Folder.Digest}
	plan.Passes, plan.joins = parts.Order(), joinLines(p.arrivals)

	if err = cmp.Or(growthBlocked, err, removalBlocked); err == nil {
		plan.Passes, err = p.judgeKubernetes(ctx, plan.Passes)
	}

	plan.join(grown, removed.Plan, cluster.Names(p.membership.Untouched))

	if !anyReady(p.members) {
		if bringsCNI, notRendered := p.bringsCNI(); notRendered == nil && !bringsCNI {
			plan.excuseNetwork()
		}
	}

	plan.finish(p.kind(), p.target(p.moves), p.kubernetesFrom)

	return plan, err
}

func (p *planner) match(ctx context.Context) (err error) {
	if p.direct, err = p.prober(); err != nil {
		return err
	}

	if err := p.awaitNewKubernetes(ctx); err != nil {
		return err
	}

	if p.members, err = p.cluster.Members(ctx); err != nil {
		return err
	}

	if p.open, err = maintenance.NewPlan(ctx, p.cluster, p.kind(), ""); err != nil {
		return err
	}

	p.membership, p.machines = Match(p.Folder.Nodes, p.members, p.Skip), p.resize(p.Provider.plan, p.members)

	findings := slices.Concat(p.membership.Findings, CheckSkips(p.Folder.Nodes, p.members, p.Skip), checkOnly(p.Folder.Present(), p.Only), p.machines.Findings)
	if p.tracker.Policy.Blocks(findings...) {
		return p.tracker.Judge(blocked, findings...)
	}

	arriving, err := p.findArrivals(ctx)
	if err != nil {
		return err
	}

	// A node that is in the cluster is only seen to if this very addition has brought it in, and was cut off.
	if len(p.Only) > 0 {
		resumes := p.open.OpenOperation == AddKind && p.open.OpenTarget == p.target(false)
		p.membership.Kept = slices.DeleteFunc(p.membership.Kept, func(m cluster.Member) bool { return !resumes || !p.takes(m.Name) })
		p.membership.Leaving = nil
	}

	return p.tracker.Judge(blocked, append(findings, arriving...)...)
}

// awaitNewKubernetes gives a cluster whose creation was cut off after its bootstrap the time to start its control plane.
func (p *planner) awaitNewKubernetes(ctx context.Context) error {
	if p.readCreation().Bootstrap == "" || p.NoWait {
		return nil
	}

	return wait.Until(ctx, joinInterval, p.JoinTimeout, func(ctx context.Context) (bool, string, error) {
		if _, err := p.cluster.RetryKube(ctx); err != nil {
			return false, "Kubernetes does not answer: " + err.Error(), nil //nolint:nilerr // It is what the wait is for.
		}

		members, err := p.cluster.Members(ctx)

		return len(cluster.ControlPlanes(members)) > 0, "no control plane node has registered", err
	})
}

func checkOnly(present []folder.Node, only []string) (findings []finding.Finding) {
	for _, name := range only {
		if !slices.ContainsFunc(present, func(node folder.Node) bool { return node.Name == name }) {
			findings = append(findings, finding.Finding{
				Code: finding.InvalidArgument, Severity: finding.Blocker, Final: true, Node: name, Message: "the folder describes no such node that is present.",
				Remedy: "Add it to nodes first.",
			})
		}
	}

	return findings
}

// change plans the configs and the Talos of the nodes that stay. A plan without an operation could not be made at all.
func (p *planner) change(ctx context.Context) (maintenance.Plan, error) {
	opts := p.Maintenance
	opts.Abandon = append(cluster.Names(p.membership.Leaving), namesIn(p.arrivals)...)

	if _, err := configure.NewRoll(ctx, p.cluster, p.tracker, p.settled(), p.configChange(nil, differs), &opts, "", false); err != nil {
		return maintenance.Plan{}, err
	}

	opts.Operation, p.Maintenance.Repair = p.kind(), opts.Repair

	return maintenance.Preview(ctx, p.cluster, p.tracker, p.membership.Kept, opts, p.Shape, p.changes)
}

// settled are the members that are not joining anew.
func (p *planner) settled() []cluster.Member {
	return slices.DeleteFunc(slices.Clone(p.members), func(m cluster.Member) bool { return slices.Contains(namesIn(p.arrivals), m.Name) })
}

// remove plans the removals. Where nodes are added first, what lacks today may be there by then, so the plan before that pass has the last word.
func (p *planner) remove(ctx context.Context, afterGrowth bool) (removal.Plan, error) {
	if len(p.membership.Leaving) == 0 {
		return removal.Plan{}, nil
	}

	aside := p.tracker.Aside()

	plan, err := removal.Preview(ctx, p.cluster, aside, cluster.Names(p.membership.Leaving), nil, p.Removal)
	if err != nil && len(finding.Blockers(aside.Findings())) == 0 {
		return plan, err
	}

	findings := aside.Findings()
	if afterGrowth {
		findings = AfterGrowth(findings)
	}

	return plan, p.tracker.Judge(blocked, findings...)
}

// CheckSkips refuses a name that is neither the folder's nor the cluster's: the node that was meant would be changed.
func CheckSkips(described []folder.Node, members []cluster.Member, skip []string) (findings []finding.Finding) {
	for _, name := range skip {
		if !slices.ContainsFunc(described, func(n folder.Node) bool { return n.Name == name || n.Address == name }) &&
			!slices.ContainsFunc(members, func(m cluster.Member) bool { return m.Is(name) }) {
			findings = append(findings, finding.Finding{
				Code: finding.InvalidArgument, Severity: finding.Blocker, Final: true, Object: "skip", Message: "neither the folder nor the cluster has a node " + name + ".",
			})
		}
	}

	return findings
}

// Foreign is the finding for credentials that the folder's secrets did not issue, or the reverse.
func Foreign(message string) finding.Finding {
	return AsIdentityChanges([]finding.Finding{{Code: identity.Foreign, Message: message}})[0]
}
