package route

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/config/hazard"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/operation"
	"daytwo.talos/internal/ops/k8supgrade"
)

// Route is the whole way.
type Route struct {
	Hops  []Hop    `json:"hops" doc:"Each pass over the cluster, in order. The last is always one of Kubernetes, if only to compare the manifests."`
	Legs  []Leg    `json:"legs" doc:"The same, with consecutive hops of one kind joined: one for each call of the role C(rolling_upgrade) or C(upgrade_kubernetes)."`
	Table []string `json:"table" doc:"The route as lines of text."`
	// Arrived lets a role do without the lock.
	Arrived bool `json:"arrived" doc:"Whether the cluster is on both versions already."`

	// talos and kubernetes are the oldest versions at the start.
	talos, kubernetes version.Version
}

// Options says how the cluster is read.
type Options struct {
	// Skip names workers to leave out.
	Skip []string
	// RebootTimeout is how long a node that an earlier run took down may take to come back, and NoWait gives it no time.
	RebootTimeout time.Duration
	NoWait        bool
}

// Find reads the cluster and plans its route.
func Find(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, goal Goal, opts Options) (Route, error) {
	const refused = "There is no route, and nothing was changed."

	state, record, err := observe(ctx, cl, tracker, opts)
	if err != nil {
		return Route{}, err
	}

	if len(state.Silent) > 0 {
		return Route{}, tracker.Judge(refused, state.Silent...)
	}

	running := slices.SortedFunc(maps.Values(state.Talos), version.Version.Compare)
	start := Start{
		OldestTalos: running[0], NewestTalos: running[len(running)-1], Parts: state.Parts,
		Unfinished: len(record.Disruptions) > 0 || slices.ContainsFunc(state.Members, func(m cluster.Member) bool {
			return cordon.Of(m.Object).Is(maintenance.DefaultOwner)
		}),
	}

	nodes := state.Nodes()
	start.Nodes = slices.DeleteFunc(slices.Clone(nodes), func(n hazard.Node) bool { return tracker.Policy.Accepts(hazard.EtcdPatchNeeded, n.Name) })

	hops, findings := Plan(start, goal)
	oldest, newest := k8supgrade.Span(start.Parts)
	route := Route{Hops: hops, Legs: Legs(hops), Table: table(start.OldestTalos, oldest, hops), talos: start.OldestTalos, kubernetes: oldest}
	route.Arrived = len(hops) == 1 && oldest == goal.Kubernetes.Version && oldest == newest

	if err := goal.nameInstallers(route.Legs); err != nil {
		return Route{}, err
	}

	// What would stop the last Kubernetes hop should stop the first Talos hop too.
	if len(hops) > 0 {
		findings = slices.Concat(findings, state.Removed(ctx, goal.Kubernetes.Version), finding.Blockers(state.Check(goal.Kubernetes, nil)))

		for _, node := range nodes {
			node.Certificate = cl.Talos.Certificate()

			// The route has a hop for the patch that etcd needs.
			findings = append(findings, slices.DeleteFunc(hazard.CheckTalos(node, goal.Talos), func(f finding.Finding) bool { return f.Code == hazard.EtcdPatchNeeded })...)
		}
	}

	return route, tracker.Judge(refused, findings...)
}

// observe gives a node that a killed run left rebooting the time to come back.
func observe(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, opts Options) (*k8supgrade.State, operation.Record, error) {
	client, err := cl.Kube(ctx)
	if err != nil {
		return nil, operation.Record{}, err
	}

	record, err := operation.Read(ctx, client)
	if err != nil {
		return nil, record, err
	}

	for _, disruption := range record.Disruptions {
		member := cluster.Member{Name: disruption.Node, Address: disruption.Address}
		if opts.NoWait || slices.ContainsFunc(opts.Skip, member.Is) {
			continue
		}

		done := tracker.Step(disruption.Node, "wait for the node, which an earlier run took down")
		awaitBoot(ctx, cl, disruption, cmp.Or(opts.RebootTimeout, maintenance.DefaultRebootTimeout))
		done()
	}

	state, err := k8supgrade.Observe(ctx, cl, opts.Skip)

	return state, record, err
}

// awaitBoot gives up quietly, since the plan then says what is wrong with the node.
func awaitBoot(ctx context.Context, cl *cluster.Cluster, disruption operation.Disruption, timeout time.Duration) {
	// A node that still runs its old boot after this long never got the call.
	const lostCall = 30 * time.Second

	_ = wait.Until(ctx, time.Second, max(timeout-time.Since(disruption.Since), time.Second), func(ctx context.Context) (bool, string, error) {
		node := cl.Inspect(ctx, cluster.Member{Name: disruption.Node, Address: disruption.Address})

		return node.Err == nil && node.Up() && (node.BootID != disruption.BootID || time.Since(disruption.Since) > lostCall), "", nil
	})
}

func table(talosNow, kubernetesNow version.Version, hops []Hop) []string {
	rows := [][]string{{"HOP", "UPGRADES", "TALOS", "KUBERNETES", "NOTE"}, {"-", "(now)", talosNow.String(), kubernetesNow.String(), ""}}
	for i, hop := range hops {
		rows = append(rows, []string{strconv.Itoa(i + 1), hop.Kind, hop.Talos, hop.Kubernetes, hop.Why})
	}

	return report.Table(rows)
}
