package forecast

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Projection is a cluster as it would be after some waves, each drained, rebooted and given back.
// It is not safe for concurrent use.
type Projection struct {
	snapshot *Snapshot
	opts     Options
	// position keeps each node's pods in one order, so that a forecast depends only on where the pods are.
	position map[*corev1.Pod]int
	limits   map[limitKey]*Limit
	waves    [][]move
	// accepted is the last simulation to which Try had no objection, which Advance need not repeat.
	accepted *simulation
	work     int
}

type move struct {
	pod  *corev1.Pod
	from string
}

// Objection is why some nodes cannot go down together.
type Objection struct {
	Why string
	// Nodes are those without which the others stand a better chance.
	Nodes []string
}

// Project starts a projection at the snapshot, which stays as it is.
func (s *Snapshot) Project(opts Options) *Projection {
	s.mu.Lock()
	defer s.mu.Unlock()

	objects := s.objects
	objects.Pods = make([]*corev1.Pod, len(s.objects.Pods))
	p := &Projection{opts: opts, position: make(map[*corev1.Pod]int, len(objects.Pods)), limits: map[limitKey]*Limit{}}

	for i, pod := range s.objects.Pods {
		objects.Pods[i] = new(*pod)
		p.position[objects.Pods[i]] = i
	}

	p.snapshot = New(objects)

	return p
}

// Work counts the nodes and pods that have been simulated. It bounds a search without a clock.
func (p *Projection) Work() int { return p.work }

func (p *Projection) simulate(nodes []string) *simulation {
	sim := p.snapshot.movePods(nodes, p.opts)
	p.work += len(nodes) + len(sim.pods)

	return sim
}

// Try returns nil if the nodes can be the next wave: every pod leaves, each that has somewhere to go finds room, no
// workload loses its last Ready pod to the wave's size, and every Limit holds. One node can always go.
func (p *Projection) Try(nodes []string) *Objection {
	if len(nodes) < 2 {
		return nil
	}

	sim := p.simulate(nodes)

	var objection Objection

	object := func(node string, why func() string) {
		if objection.Nodes = append(objection.Nodes, node); objection.Why == "" {
			objection.Why = why()
		}
	}

	usage, podsOn := Usage{}, map[string][]*drainedPod{}

	for _, drained := range sim.pods {
		node := drained.pod.Spec.NodeName
		podsOn[node] = append(podsOn[node], drained)

		if drained.evicted && drained.candidate != nil && !sim.moves(drained) && sim.couldMoveAlone(drained) {
			object(node, func() string { return fmt.Sprintf("a larger wave would leave no room for %s", drained.group.Ref) })
		}
	}

	for _, node := range nodes {
		if exceeded := usage.Add(p.uses(sim, node, podsOn[node])); exceeded != nil {
			object(node, func() string { return exceeded.Why })
		}
	}

	sim.objectToPods(object)

	if objection.Why == "" {
		p.accepted = sim

		return nil
	}

	objection.Nodes = slices.Compact(slices.Sorted(slices.Values(objection.Nodes)))

	return &objection
}

func (sim *simulation) objectToPods(object func(node string, why func() string)) {
	for _, p := range sim.pods {
		g, node := p.group, p.pod.Spec.NodeName

		switch {
		case p.blocked || p.Action == Evict && !p.evicted:
			object(node, func() string { return fmt.Sprintf("%s could not leave a larger wave", g.Ref) })
		case g.lasting && g.Ready > 0 && g.fewest == 0 && len(g.Nodes) > 1 && node == g.Nodes[len(g.Nodes)-1]:
			object(node, func() string { return fmt.Sprintf("a larger wave would leave %s with no Ready pod", g.Ref) })
		}
	}
}

func (sim *simulation) moves(p *drainedPod) bool {
	return p.destination != "" && !sim.leaving[p.destination]
}

// couldMoveAlone reports whether the pod would find a node if only its own were drained.
func (sim *simulation) couldMoveAlone(p *drainedPod) bool {
	if p.admission.Verdict == Refused || whyNotModeled(p.pod) != "" || sim.namesNode(p.pod) || sim.lastReplicaClaim(p) != "" || sim.brokenPredecessor(p) != nil {
		return false
	}

	alone := sim.cluster.Cordon([]string{p.pod.Spec.NodeName})
	alone.Remove(p.pod)

	return alone.Fits(p.candidate)
}

// Advance takes the nodes through a wave, whatever Try says of them, and returns the number of evictions.
// A pod that finds no other node is taken to start again on its own.
func (p *Projection) Advance(nodes []string) (evictions int) {
	sim := p.accepted
	if sim == nil || len(sim.leaving) != len(nodes) || slices.ContainsFunc(nodes, func(node string) bool { return !sim.leaving[node] }) {
		sim = p.simulate(nodes)
	}

	var moves []move

	for _, drained := range sim.pods {
		if drained.evicted {
			evictions++
		}

		if sim.moves(drained) {
			moves = append(moves, move{drained.pod, drained.pod.Spec.NodeName})
			p.move(drained.pod, drained.destination)
		}
	}

	p.waves, p.accepted = append(p.waves, moves), nil

	return evictions
}

// Undo takes back the last Advance.
func (p *Projection) Undo() {
	last := len(p.waves) - 1

	for _, m := range p.waves[last] {
		p.move(m.pod, m.from)
	}

	p.waves, p.accepted = p.waves[:last], nil
}

// PodsOn returns the pods that the node would have.
func (p *Projection) PodsOn(node string) []*corev1.Pod { return p.snapshot.podsOn[node] }

func (p *Projection) move(pod *corev1.Pod, to string) {
	podsOn, from := p.snapshot.podsOn, pod.Spec.NodeName
	at, _ := slices.BinarySearchFunc(podsOn[to], pod, func(a, b *corev1.Pod) int { return cmp.Compare(p.position[a], p.position[b]) })

	podsOn[from] = slices.DeleteFunc(podsOn[from], func(other *corev1.Pod) bool { return other == pod })
	podsOn[to] = slices.Insert(podsOn[to], at, pod)
	pod.Spec.NodeName = to

	p.snapshot.cluster.Move(pod, to)
}
