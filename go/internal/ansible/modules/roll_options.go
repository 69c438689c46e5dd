package modules

import (
	"context"
	"fmt"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/lock"
	"daytwo.talos/internal/maintenance/operation"
	"daytwo.talos/internal/maintenance/wave"
)

// runOptions are those of a module that takes the named nodes down.
type runOptions struct {
	talosAccess
	ansible.PolicyOptions
	takeDownOptions

	Nodes     []string      `option:"nodes" aliases:"node" required:"true" doc:"Addresses or Kubernetes names of the nodes. Control plane nodes go singly, the etcd leader last. Workers go together as far as O(batch_size), their zones, their budgets and the spare capacity allow."`
	BatchSize wave.Size     `option:"batch_size" default:"100%" doc:"The most workers to have down at once, as a count or a percentage of those named, or V(auto) for the fewest waves that the workloads allow."`
	DrainOnly bool          `option:"drain_only" default:"false" doc:"Make every check and drain the nodes, then stop. The same task without it goes on from there."`
	Timeout   time.Duration `option:"timeout" default:"4h" doc:"How long the whole task may take, the wait for the lock included."`
}

// run is the body of such a module. Job may adjust the options to the nodes.
func (o runOptions) run(
	ctx context.Context, call *ansible.Call, purpose string, result *maintenance.Result,
	job func(connected *cluster.Cluster, targets []cluster.Member, opts *maintenance.Options) (maintenance.Planner, error),
) error {
	opts, err := o.maintenance(call, purpose)
	if err != nil {
		return err
	}

	opts.StopAfterDrain = o.DrainOnly

	// Without a token the lock is taken first, and everything is read again under it.
	if o.LockToken != "" {
		o.readAhead = append(forecast.Reads(), lock.URI, operation.URI)
	}

	connected, targets, err := o.connectTo(ctx, call, o.Nodes)
	if err != nil {
		return err
	}

	defer connected.Close()

	planner, err := job(connected, targets, &opts)
	if err != nil {
		return err
	}

	*result, err = maintenance.Run(ctx, connected, call.Tracker, targets, opts, wave.Options{Size: o.BatchSize}, planner)

	for _, node := range result.Nodes {
		if node.From != node.To || node.Image != "" {
			call.AddDiff(node.Name, map[string]string{"version": node.From}, map[string]string{"version": node.To, "image": node.Image})
		}
	}

	if err != nil && len(result.Nodes) > 1 {
		return fmt.Errorf("%w\n%s", err, result.Summary())
	}

	call.Summarize("%s", result.Summary())

	return err
}

// planOptions are those of a module that plans a roll over a cluster.
type planOptions struct {
	talosAccess
	ansible.PolicyOptions
	evacuationOptions

	Nodes        []any         `option:"nodes" aliases:"node" doc:"The nodes, each an address, a Kubernetes name, or a dictionary with C(name) and C(ip). The default is every node of the cluster."`
	Selector     string        `option:"selector" doc:"Take only nodes whose labels match, written as for C(kubectl --selector)."`
	Skip         []string      `option:"skip" doc:"Nodes to leave out, by address or name."`
	SkipSelector string        `option:"skip_selector" doc:"Leave out nodes whose labels match."`
	BatchSize    wave.Size     `option:"batch_size" default:"1" doc:"The most workers in one wave, as a count or a percentage, or V(auto) for the fewest waves that the workloads allow. A wave is smaller where budgets or capacity require, and never spans two zones."`
	Canary       bool          `option:"canary" default:"true" doc:"Whether the first worker goes alone."`
	Order        []string      `option:"order" added:"0.2.0" doc:"Node names in an order to keep to in the first pass, as an earlier plan showed it."`
	Timeout      time.Duration `option:"timeout" default:"30m" doc:"How long the whole task may take. It waits only for nodes that an earlier run left in flight."`
}

func (o planOptions) preview(
	ctx context.Context, call *ansible.Call, purpose string, result *maintenance.Plan,
	job func(connected *cluster.Cluster, all []cluster.Member, opts *maintenance.Options) (maintenance.RollPlanner, error),
) error {
	opts, err := o.maintenance(call, purpose)
	if err != nil {
		return err
	}

	hosts, claimed, err := cluster.Listed(o.Nodes)
	if err != nil {
		return err
	}

	if o.readAhead = []string{operation.URI}; o.Drain {
		o.readAhead = append(o.readAhead, forecast.Reads()...)
	}

	connected, targets, err := o.connectTo(ctx, call, hosts)
	if err != nil {
		return err
	}

	defer connected.Close()

	all, err := connected.Members(ctx)
	if err != nil {
		return err
	}

	if err := checkClaimedNames(all, claimed); err != nil {
		return err
	}

	selection := cluster.Selection{Selector: o.Selector, Skip: o.Skip, SkipSelector: o.SkipSelector}
	if targets, err = selection.Apply(targets, all); err != nil {
		return err
	}

	if err := call.Tracker.Judge("Nothing was changed.", selection.Warnings(all)...); err != nil {
		return err
	}

	skipped := cluster.Selection{Skip: o.Skip, SkipSelector: o.SkipSelector}
	call.Tracker.Policy.Accept = append(call.Tracker.Policy.Accept, maintenance.AcceptSkipped(ctx, connected, all, skipped)...)

	planner, err := job(connected, all, &opts)
	if err != nil {
		return err
	}

	*result, err = maintenance.Preview(ctx, connected, call.Tracker, targets, opts, wave.Options{Size: o.BatchSize, Canary: o.Canary, Order: o.Order}, planner)
	call.Summarize("%s", maintenance.Result{Nodes: result.Nodes}.Summary())

	return err
}

// checkClaimedNames refuses a pair whose address is another node's.
func checkClaimedNames(all []cluster.Member, claimed map[string]string) error {
	for address, name := range claimed {
		if actual, err := cluster.NameOf(all, "nodes", address); err == nil && name != "" && actual != name {
			return finding.Failf(finding.InvalidArgument, "nodes: %s is listed as %s, but it is the address of %s", address, name, actual)
		}
	}

	return nil
}
