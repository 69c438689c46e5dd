package route

import (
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
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/operation"
	"daytwo.talos/internal/ops/k8supgrade"
)

// Route is the whole way.
type Route struct {
	Hops  []Hop    `json:"hops" doc:"Each pass over the cluster, in order. The last is always one of Kubernetes, if only to compare the manifests."`
	Legs  []Leg    `json:"legs" doc:"The same, with consecutive hops of one kind joined: one for each call of a role."`
	Table []string `json:"table" doc:"The route as lines of text."`
	// Arrived lets a role do without the lock.
	Arrived bool `json:"arrived" doc:"Whether the cluster is on both versions already."`
}

// Find reads the cluster and plans its route. Skip names workers to leave out.
func Find(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, goal Goal, skip []string) (Route, error) {
	const refused = "There is no route, and nothing was changed."

	survey, record, err := observe(ctx, cl, tracker, skip)
	if err != nil {
		return Route{}, err
	}

	if len(survey.Silent) > 0 {
		return Route{}, tracker.Judge(refused, survey.Silent...)
	}

	running := slices.SortedFunc(maps.Values(survey.Talos), version.Version.Compare)
	start := Start{
		OldestTalos: running[0], NewestTalos: running[len(running)-1], Parts: survey.Parts,
		Unfinished: len(record.Disruptions) > 0 || slices.ContainsFunc(survey.Members, func(m cluster.Member) bool {
			return cordon.Of(m.Object).Is(maintenance.DefaultOwner)
		}),
	}

	hops, findings := Plan(start, goal)
	oldest, newest := k8supgrade.Span(start.Parts)
	route := Route{Hops: hops, Legs: Legs(hops), Table: table(start.OldestTalos, oldest, hops)}
	route.Arrived = len(hops) == 1 && oldest == goal.Kubernetes.Version && oldest == newest

	if err := goal.nameInstallers(route.Legs); err != nil {
		return Route{}, err
	}

	// What would stop the last Kubernetes hop should stop the first Talos hop too.
	if len(hops) > 0 {
		findings = slices.Concat(findings, survey.Removed(ctx, goal.Kubernetes.Version), finding.Blockers(survey.Check(goal.Kubernetes, nil)))
	}

	return route, tracker.Judge(refused, findings...)
}

// observe gives a node that a killed run left rebooting the time to come back.
func observe(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, skip []string) (*k8supgrade.Survey, operation.Record, error) {
	client, err := cl.Kube(ctx)
	if err != nil {
		return nil, operation.Record{}, err
	}

	record, err := operation.Read(ctx, client)
	if err != nil {
		return nil, record, err
	}

	for _, flight := range record.Disruptions {
		done := tracker.Step(flight.Node, "wait for the node, which an earlier run took down")
		awaitBoot(ctx, cl, flight)
		done()
	}

	survey, err := k8supgrade.Observe(ctx, cl, skip)

	return survey, record, err
}

// awaitBoot gives up quietly: the survey then says what is wrong with the node.
func awaitBoot(ctx context.Context, cl *cluster.Cluster, flight operation.Disruption) {
	ctx, cancel := context.WithDeadline(ctx, flight.Since.Add(maintenance.DefaultRebootTimeout))
	defer cancel()

	for {
		node := cl.Inspect(ctx, cluster.Member{Name: flight.Node, Address: flight.Address})

		// On the old boot and still running, it never got the call.
		if node.Err == nil && node.Up() && (node.BootID != flight.BootID || time.Since(flight.Since) > lostCall) || !wait.Pause(ctx, time.Second) {
			return
		}
	}
}

const lostCall = 30 * time.Second

func table(talosNow, kubernetesNow version.Version, hops []Hop) []string {
	rows := [][]string{{"HOP", "UPGRADES", "TALOS", "KUBERNETES", "NOTE"}, {"-", "(now)", talosNow.String(), kubernetesNow.String(), ""}}
	for i, hop := range hops {
		rows = append(rows, []string{strconv.Itoa(i + 1), hop.Kind, hop.Talos, hop.Kubernetes, hop.Why})
	}

	return report.Table(rows)
}
