package drain

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/k8s/forecast/workload"
	"daytwo.talos/internal/k8s/kubenode"
)

// A plan is the forecast, joined with what a killed run noted on the nodes.
type plan struct {
	*forecast.Forecast

	snapshot *forecast.Snapshot
	notes    map[string]*note
}

// LoadSnapshot loads a snapshot in which the named nodes must exist.
func LoadSnapshot(ctx context.Context, client *kube.Client, nodes []string) (*forecast.Snapshot, error) {
	snapshot, err := forecast.Load(ctx, client)
	if err != nil {
		return nil, err
	}

	for _, name := range nodes {
		if snapshot.Node(name) == nil {
			return nil, kubenode.Missing(name)
		}
	}

	return snapshot, nil
}

// load returns a snapshot from after the workloads that earlier runs took down have recovered.
func (d *drainer) load(ctx context.Context) (*forecast.Snapshot, error) {
	snapshot, err := LoadSnapshot(ctx, d.client, d.nodes)
	if err != nil {
		return nil, err
	}

	if outdated, err := d.awaitEarlier(ctx, snapshot.Nodes(), d.workloadsOn(snapshot)); err != nil || !outdated {
		return snapshot, err
	}

	return LoadSnapshot(ctx, d.client, d.nodes)
}

func (d *drainer) plan(ctx context.Context) (*plan, error) {
	defer d.step("forecast the drain")()

	snapshot, err := d.load(ctx)
	if err != nil {
		return nil, err
	}

	if len(snapshot.Nodes()) > 1 || d.opts.Purpose == forecast.Removal {
		if err := snapshot.Probe(ctx, d.client, d.nodes, d.opts.Options); err != nil {
			return nil, err
		}
	}

	p := &plan{Forecast: snapshot.Drain(d.nodes, d.opts.Options), snapshot: snapshot, notes: map[string]*note{}}

	for _, name := range d.nodes {
		node := snapshot.Node(name)

		earlier, err := readNote(node)
		if err != nil {
			return nil, err
		}

		p.notes[name] = p.noteFor(node, d.opts.Owner)

		// On a schedulable node, a note has been waited for by now, or is not to be.
		if earlier.Owner == d.opts.Owner && node.Spec.Unschedulable {
			p.notes[name].merge(earlier)
			p.dropOwnDamage(earlier)
		}
	}

	return p, nil
}

func (p *plan) noteFor(node *corev1.Node, owner string) *note {
	n := &note{Version: noteVersion, Owner: owner}

	for _, ref := range slices.SortedFunc(maps.Keys(p.Workloads), workload.Compare) {
		if w := p.Workloads[ref]; w.Healthy() && w.Ready > 0 && !w.Refused && slices.Contains(w.Nodes, node.Name) {
			n.Workloads = append(n.Workloads, expectation{Ref: ref, Ready: w.Ready, Waiting: w.Waiting})
		}
	}

	leaving := map[string]bool{}
	for _, pod := range p.Pods {
		leaving[string(pod.UID)] = pod.Action != forecast.Skip
	}

	for _, pod := range p.snapshot.PodsOn(node.Name) {
		if leaving[string(pod.UID)] {
			for _, volume := range p.snapshot.Mounted(pod) {
				n.addVolume(volume.Name, volume.Claim)
			}
		}
	}

	return n
}

// dropOwnDamage removes the finding already_unhealthy from the workloads that the earlier run itself disrupted.
func (p *plan) dropOwnDamage(earlier *note) {
	p.Findings = slices.DeleteFunc(p.Findings, func(f finding.Finding) bool {
		return f.Code == forecast.AlreadyUnhealthy && slices.ContainsFunc(earlier.Workloads, func(e expectation) bool { return e.String() == f.Object })
	})
}

// unfinished reports whether the owner's cordon is on a node that still has pods to lose.
func (p *plan) unfinished(name, owner string) bool {
	pending := func(pod forecast.Pod) bool { return pod.Node == name && pod.Action != forecast.Skip }

	return cordon.Of(p.snapshot.Node(name)).Is(owner) && slices.ContainsFunc(p.Pods, pending) ||
		slices.ContainsFunc(p.snapshot.PodsOn(name), workload.Released)
}
