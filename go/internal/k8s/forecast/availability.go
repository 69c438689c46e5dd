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

// A group is a workload in a simulation.
type group struct {
	Workload

	pods []*drainedPod
	// lasting is set for a workload whose pods are meant to keep running, and to be replaced elsewhere.
	lasting bool
	// serving counts its Ready pods now, and fewest is the least that there have been.
	serving, fewest int
}

func (sim *simulation) addToGroup(p *drainedPod) *group {
	ref := workload.Of(p.pod)

	g := sim.groups[ref]
	if g == nil {
		g = sim.newGroup(ref)
		sim.groups[ref] = g
	}

	g.pods = append(g.pods, p)

	if workload.Live(p.pod) && matches(sim.opts.PodSelector, p.pod) {
		g.lasting = g.lasting || ref.Replicated() ||
			ref.Custom() && p.pod.Spec.RestartPolicy == corev1.RestartPolicyAlways && !operators.IsInstanceManager(p.pod)
	}

	if !slices.Contains(g.Nodes, p.pod.Spec.NodeName) {
		g.Nodes = append(g.Nodes, p.pod.Spec.NodeName)
	}

	return g
}

func (sim *simulation) newGroup(ref workload.Ref) *group {
	g := &group{Workload: Workload{Ref: ref}}

	// A DaemonSet has as many pods as the cluster has nodes, and no drain keeps it available.
	if !ref.Replicated() && !ref.Custom() {
		return g
	}

	for _, pod := range sim.podsOf[ref] {
		if workload.Live(pod) {
			g.Desired++
		}

		if sim.serving(pod) {
			g.serving++
		}
	}

	if replicas, known := sim.replicas(ref); known {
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
func (sim *simulation) lastServing(p *drainedPod) bool {
	return sim.opts.KeepAvailable && p.group.lasting && p.group.Desired > 1 && p.group.serving == 1 && sim.serving(p.pod)
}

func (sim *simulation) sortedGroups() []*group {
	return slices.SortedFunc(maps.Values(sim.groups), func(a, b *group) int { return workload.Compare(a.Ref, b.Ref) })
}

func (sim *simulation) reportAvailability() {
	for _, g := range sim.sortedGroups() {
		if !g.lasting {
			continue
		}

		for _, p := range g.pods {
			if p.admission.Verdict == Refused {
				g.Refused = true
			}

			if sim.serving(p.pod) && (p.outcome == Waits || p.outcome == Stays || p.outcome == Returns) {
				g.Waiting++
			}
		}

		pod := g.pods[0].pod

		if !g.Healthy() && !sim.dead(pod.Spec.NodeName) {
			sim.report(about(pod, AlreadyUnhealthy, finding.Warning,
				fmt.Sprintf("it has %d of %d pods Ready before the drain, which will not wait for it.", g.Ready, g.Desired), ""))
		}

		if message, remedy := sim.downtime(g); message != "" {
			g.Down = true
			sim.report(about(pod, Downtime, finding.Warning, message, remedy))
		}
	}
}

func (sim *simulation) downtime(g *group) (message, remedy string) {
	undecided := func(p *drainedPod) bool { return p.outcome == Unknown && g.Desired > 1 }

	switch {
	case g.Ready == 0 || sim.inPlace || slices.ContainsFunc(g.pods, undecided):
		return "", ""
	case g.Waiting >= g.Ready:
		return "it has no Ready pod for as long as the node is away.", "Run a replica on another node."
	case g.fewest > 0:
		return "", ""
	case g.Desired == 1 && g.Kind == workload.Deployment && !sim.opts.Surge:
		return "its one replica is down until the replacement is Ready.", "Set surge: true, or run two replicas."
	case g.Desired == 1:
		return "its one replica is down until the replacement is Ready.", "Run two replicas."
	case !sim.opts.KeepAvailable:
		return "all its Ready pods are evicted at once.", "Set keep_available: true, or give it a disruption budget."
	default:
		return "no replacement can be Ready before its last Ready pod has gone.", "Run a replica on another node."
	}
}
