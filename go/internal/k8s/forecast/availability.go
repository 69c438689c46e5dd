package forecast

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/forecast/operators"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// A group is a workload in a rehearsal.
type group struct {
	Workload

	movers []*mover
	// lasting is set for a workload whose pods are meant to keep running, and to be replaced elsewhere.
	lasting bool
	// serving counts its Ready pods now, and fewest is the least that there have been.
	serving, fewest int
}

func (r *rehearsal) join(m *mover) *group {
	ref := workload.Of(m.pod)

	g := r.groups[ref]
	if g == nil {
		g = r.newGroup(ref)
		r.groups[ref] = g
	}

	g.movers = append(g.movers, m)

	if workload.Live(m.pod) && matches(r.opts.PodSelector, m.pod) {
		g.lasting = g.lasting || ref.Replicated() ||
			ref.Custom() && m.pod.Spec.RestartPolicy == corev1.RestartPolicyAlways && !operators.IsInstanceManager(m.pod)
	}

	if !slices.Contains(g.Nodes, m.pod.Spec.NodeName) {
		g.Nodes = append(g.Nodes, m.pod.Spec.NodeName)
	}

	return g
}

func (r *rehearsal) newGroup(ref workload.Ref) *group {
	g := &group{Workload: Workload{Ref: ref}}

	// A DaemonSet has as many pods as the cluster has nodes, and no drain keeps it available.
	if !ref.Replicated() && !ref.Custom() {
		return g
	}

	for _, pod := range r.podsOf[ref] {
		if workload.Live(pod) {
			g.Desired++
		}

		if r.serving(pod) {
			g.serving++
		}
	}

	if replicas, known := r.replicas(ref); known {
		g.Desired = replicas
	}

	g.Ready, g.fewest = min(g.serving, g.Desired), g.serving

	return g
}

// serving reports whether the pod is Ready in fact. The pods of a node that announced its shutdown go on saying so.
func (s *Snapshot) serving(pod *corev1.Pod) bool {
	return workload.Ready(pod) && !s.dead(pod.Spec.NodeName)
}

// lastServing reports whether the pod is held back to keep its workload available.
func (r *rehearsal) lastServing(m *mover) bool {
	return r.opts.KeepAvailable && m.group.lasting && m.group.Desired > 1 && m.group.serving == 1 && r.serving(m.pod)
}

func (r *rehearsal) sortedGroups() []*group {
	return slices.SortedFunc(maps.Values(r.groups), func(a, b *group) int { return workload.Compare(a.Ref, b.Ref) })
}

func (r *rehearsal) reportAvailability() {
	for _, g := range r.sortedGroups() {
		if !g.lasting {
			continue
		}

		for _, m := range g.movers {
			if m.admission.Verdict == Refused {
				g.Refused = true
			}

			if r.serving(m.pod) && (m.outcome == Waits || m.outcome == Stays || m.outcome == Returns) {
				g.Waiting++
			}
		}

		pod := g.movers[0].pod

		if !g.Healthy() && !r.dead(pod.Spec.NodeName) {
			r.report(about(pod, AlreadyUnhealthy, finding.Warning,
				fmt.Sprintf("it has %d of %d pods Ready before the drain, which will not wait for it.", g.Ready, g.Desired), ""))
		}

		if message, remedy := r.downtime(g); message != "" {
			g.Down = true
			r.report(about(pod, Downtime, finding.Warning, message, remedy))
		}
	}
}

func (r *rehearsal) downtime(g *group) (message, remedy string) {
	undecided := func(m *mover) bool { return m.outcome == Unknown && g.Desired > 1 }

	switch {
	case g.Ready == 0 || r.inPlace || slices.ContainsFunc(g.movers, undecided):
		return "", ""
	case g.Waiting >= g.Ready:
		return "it has no Ready pod for as long as the node is away.", "Run a replica on another node."
	case g.fewest > 0:
		return "", ""
	case g.Desired == 1 && g.Kind == workload.Deployment && !r.opts.Surge:
		return "its one replica is down until the replacement is Ready.", "Set surge: true, or run two replicas."
	case g.Desired == 1:
		return "its one replica is down until the replacement is Ready.", "Run two replicas."
	case !r.opts.KeepAvailable:
		return "all its Ready pods are evicted at once.", "Set keep_available: true, or give it a disruption budget."
	default:
		return "no replacement can be Ready before its last Ready pod has gone.", "Run a replica on another node."
	}
}
