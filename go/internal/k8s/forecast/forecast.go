// Package forecast tells what draining some nodes would do, from a snapshot of the cluster.
//
// A blocker is something proved. What merely may go wrong, or cannot be judged, is a warning.
package forecast

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// Outcome is what becomes of a pod.
type Outcome string

// The outcomes.
const (
	Moves     Outcome = "moves"
	Surges    Outcome = "surges"
	Waits     Outcome = "waits"
	Returns   Outcome = "returns"
	Ends      Outcome = "ends"
	Completes Outcome = "completes"
	Stays     Outcome = "stays"
	Blocked   Outcome = "blocked"
	Unknown   Outcome = "unknown"
)

// Pod is the forecast for one pod.
type Pod struct {
	Node        string  `json:"node" doc:"The node that it is on."`
	Namespace   string  `json:"namespace" doc:"Its namespace."`
	Name        string  `json:"name" doc:"Its name."`
	Kind        string  `json:"kind" doc:"The kind of its workload."`
	Workload    string  `json:"workload" doc:"Its workload, as findings name it."`
	Outcome     Outcome `json:"outcome" doc:"V(moves), V(surges) (moves with no gap), V(waits) (Pending until the node is back), V(returns) (to the same node), V(ends) (not replaced), V(completes), V(stays), V(blocked) or V(unknown)."`
	Destination string  `json:"destination" doc:"A node that has room for its replacement. The scheduler may choose another."`

	UID    types.UID    `json:"-"`
	Action Action       `json:"-"`
	Order  int          `json:"-"`
	Surge  bool         `json:"-"`
	Owner  workload.Ref `json:"-"`
	// LeftOnDeadNode is set if it is skipped only because its node is not Ready.
	LeftOnDeadNode bool `json:"-"`
}

// Workload is the forecast for a long-running workload with pods on the drained nodes.
type Workload struct {
	workload.Ref

	// Desired is how many pods it should have, and Ready how many of those serve before the drain.
	Desired, Ready int
	// Waiting counts the Ready pods that are missing until the nodes are back.
	Waiting int
	// MayFindNode is set if something unseen, such as an autoscaler, may yet make room for a Pending pod.
	MayFindNode bool
	// Refused is set if the API server would not admit its replacements.
	Refused bool
	// Down is set if it has no Ready pod for a time.
	Down bool
	// Nodes are the drained nodes that it has pods on.
	Nodes []string
}

// Healthy reports whether the workload had all its pods Ready before the drain.
func (w *Workload) Healthy() bool { return w.Ready >= w.Desired }

// Forecast is what a drain would do.
type Forecast struct {
	// Findings are as yet unjudged by the operator's policy.
	Findings  []finding.Finding
	Pods      []Pod
	Workloads map[workload.Ref]*Workload
	// Rebuilding holds those of the findings that the drain has to wait out before it cordons.
	Rebuilding []finding.Finding
	// InPlace is set if nothing is evicted, because the only node of the cluster is about to reboot.
	InPlace bool
}

// Drain forecasts draining the named nodes together. Names that the snapshot lacks are ignored.
func (s *Snapshot) Drain(nodes []string, opts Options) *Forecast {
	s.mu.Lock()
	defer s.mu.Unlock()

	return s.simulate(nodes, opts).forecast()
}

func (sim *simulation) forecast() *Forecast {
	f := &Forecast{Workloads: map[workload.Ref]*Workload{}, InPlace: sim.inPlace}

	for _, p := range sim.pods {
		ref := workload.Of(p.pod)
		f.Pods = append(f.Pods, Pod{
			Node: p.pod.Spec.NodeName, Namespace: p.pod.Namespace, Name: p.pod.Name, Kind: ref.Kind, Workload: ref.String(),
			Outcome: p.verdict(), Destination: p.destination, UID: p.pod.UID, Action: p.Action, Order: p.Order, Surge: p.surge, Owner: ref,
			LeftOnDeadNode: p.leftOnDeadNode,
		})
	}

	slices.SortFunc(f.Pods, func(a, b Pod) int {
		return cmp.Or(cmp.Compare(a.Node, b.Node), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})

	for ref, g := range sim.groups {
		if g.lasting {
			f.Workloads[ref] = &g.Workload
		}
	}

	f.Findings = finding.Sorted(sim.findings)
	f.Rebuilding = slices.DeleteFunc(slices.Clone(f.Findings), func(found finding.Finding) bool { return found.Code != VolumeRebuilding })

	return f
}

// report adds a finding. On a node that is not Ready only its data is left to protect, so nothing else blocks.
func (sim *simulation) report(f finding.Finding) {
	if f.Severity == finding.Blocker && !f.Final && !LosesData(f.Code) && sim.dead(f.Node) {
		f.Severity = finding.Warning
	}

	sim.findings = append(sim.findings, f)
}

// reportOn adds a finding about a pod, which is blocked if the operator's policy leaves that a blocker.
func (sim *simulation) reportOn(p *drainedPod, f finding.Finding) {
	sim.report(f)

	p.blocked = p.blocked || sim.opts.Policy.Blocks(sim.findings[len(sim.findings)-1])
}

func (p *drainedPod) verdict() Outcome {
	if p.blocked {
		return Blocked
	}

	return p.outcome
}

func (s *Snapshot) dead(node string) bool { return !kube.NodeReady(s.nodes[node]) }

// CordonFindings says what the node's present cordon means for an owner who wants one.
func CordonFindings(node *corev1.Node, owner string) []finding.Finding {
	switch holder := cordon.Of(node); {
	case holder.Err() != nil:
		return []finding.Finding{{Code: cordon.NewerFormat, Severity: finding.Blocker, Final: true, Node: node.Name, Message: holder.Err().Error() + "."}}
	case holder.Kind == cordon.None || holder.Is(owner):
		return nil
	default:
		return []finding.Finding{{
			Code: ForeignCordon, Severity: finding.Warning, Node: node.Name,
			Message: "the node is " + holder.String() + ", and that cordon is left in place.",
			Remedy:  "Whoever set it should lift it; kubectl uncordon lifts any cordon.",
		}}
	}
}

func (sim *simulation) reportNode(node *corev1.Node) {
	sim.findings = append(sim.findings, CordonFindings(node, sim.opts.Owner)...)

	if sim.dead(node.Name) {
		sim.report(finding.Finding{
			Code: DeadNode, Severity: finding.Warning, Node: node.Name,
			Message: "the node is not Ready, so its pods cannot stop. What can be evicted is, and the drain does not wait for it.",
			Remedy:  "StatefulSet pods are replaced only once the node is back or its Node object is deleted.",
		})
	}

	if sim.inPlace {
		sim.report(finding.Finding{
			Code: Downtime, Severity: finding.Warning, Node: node.Name,
			Message: "it is the only node, so nothing is evicted, and every workload is down while it reboots.",
		})

		return
	}

	if sim.opts.Purpose == Removal {
		sim.findings = append(sim.findings, sim.localClaims(node.Name)...)
	}

	sim.reportLonghorn(node)
}

func (sim *simulation) reportDenied() {
	denied := slices.Clone(sim.objects.Denied)

	if slices.ContainsFunc(sim.pods, func(p *drainedPod) bool { return p.admission.Verdict == NotAllowed }) {
		denied = append(denied, "create pods (as a dry run)")
	}

	if len(denied) > 0 {
		slices.Sort(denied)
		sim.findings = append(sim.findings, Denied(slices.Compact(denied)...))
	}
}

// Denied is the warning for requests that the credentials were not allowed.
func Denied(requests ...string) finding.Finding {
	return finding.Finding{
		Code: Narrowed, Severity: finding.Warning,
		Message: "the credentials may not " + strings.Join(requests, ", ") + ", so what depends on that was not checked.",
		Remedy:  "Grant the permissions listed in docs/drains.md.",
	}
}
