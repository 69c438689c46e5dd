// Package route plans how a cluster gets to a Talos and a Kubernetes version
// together, so that every state on the way is a supported one.
package route

import (
	"fmt"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/hazard"
	"daytwo.talos/internal/ops/k8supgrade"
	"daytwo.talos/internal/ops/upgrade"
)

// What a hop upgrades.
const (
	Talos      = "talos"
	Kubernetes = "kubernetes"
)

const finishRoll = "finish the interrupted roll"

// Start is where a cluster is. It may be in the middle of a hop.
type Start struct {
	OldestTalos, NewestTalos version.Version
	Parts                    []k8supgrade.Part
	// Nodes are those that may have to pass through a patch for etcd.
	Nodes []hazard.Node
	// Unfinished is set if a roll has left a node in flight or cordoned.
	Unfinished bool
}

// Goal is where it should end.
type Goal struct {
	Talos      version.Version
	TalosVia   []version.Version
	Kubernetes k8supgrade.Goal
	// Image is the installer for every node, if the operator named one.
	Image string
}

// Hop is one pass over the cluster.
type Hop struct {
	Kind       string `json:"kind" doc:"What it upgrades: V(talos) or V(kubernetes)."`
	Talos      string `json:"talos_version" doc:"The Talos version after it."`
	Kubernetes string `json:"kubernetes_version" doc:"The Kubernetes version after it."`
	Why        string `json:"why" doc:"Why it comes here, if that is not plain."`

	ControlPlaneOnly bool `json:"control_plane_only" doc:"Whether it is a patch that only etcd needs. The role C(rolling_upgrade) adds such a hop itself, so no leg names it."`
}

// Leg is a run of hops of one kind, for a playbook that calls the two roles itself.
type Leg struct {
	Kind    string   `json:"kind" doc:"V(talos) for the role C(rolling_upgrade), or V(kubernetes) for C(upgrade_kubernetes)."`
	Version string   `json:"version" doc:"The version to end on."`
	Via     []string `json:"via" doc:"The versions to pass through."`
	Image   string   `json:"image" doc:"For a leg of Talos, O(image) at that leg's version. Otherwise empty."`
}

// Legs joins consecutive hops of one kind.
func Legs(hops []Hop) (legs []Leg) {
	for _, hop := range hops {
		if hop.ControlPlaneOnly {
			continue
		}

		to := hop.Kubernetes
		if hop.Kind == Talos {
			to = hop.Talos
		}

		if len(legs) == 0 || legs[len(legs)-1].Kind != hop.Kind {
			legs = append(legs, Leg{Kind: hop.Kind, Version: to})
		} else if leg := &legs[len(legs)-1]; leg.Version != to {
			leg.Via, leg.Version = append(leg.Via, leg.Version), to
		}
	}

	return legs
}

// nameInstallers gives each leg of Talos the goal's installer at that leg's version.
func (g Goal) nameInstallers(legs []Leg) error {
	for i, leg := range legs {
		if leg.Kind != Talos || g.Image == "" {
			continue
		}

		release, err := version.Parse(leg.Version)
		if err != nil {
			return err
		}

		if legs[i].Image, err = upgrade.ForLeg(g.Image, release, g.Talos); err != nil {
			return err
		}
	}

	return nil
}

// Plan takes Talos as far as the running Kubernetes allows, then Kubernetes
// one minor, and so on. Kubernetes thus makes its last hops, and gets its
// manifests, under the newest Talos.
func Plan(start Start, goal Goal) ([]Hop, []finding.Finding) {
	oldest, newest := k8supgrade.Span(start.Parts)
	if refusals := refuse(start, newest, goal); len(finding.Blockers(refusals)) > 0 {
		return nil, refusals
	}

	talosHops, findings := talosHops(start, goal)
	kubernetesHops, more := kubernetesHops(start, goal)

	if findings = append(findings, more...); len(findings) > 0 {
		return nil, findings
	}

	w := walk{talos: start.OldestTalos, kubernetes: oldest, furthest: newest}

	if len(talosHops) > 0 && slices.ContainsFunc(start.Parts, func(p k8supgrade.Part) bool { return p.Image == "" && !p.Running.IsZero() }) {
		w.toKubernetes(newest, "name the images in the configs, or Talos would choose them")
		kubernetesHops = slices.DeleteFunc(kubernetesHops, func(v version.Version) bool { return v.Compare(newest) <= 0 })
	}

	if start.Unfinished && (len(w.hops) > 0 || len(talosHops) == 0 || !w.allowsTalos(talosHops[0])) && start.OldestTalos == start.NewestTalos {
		w.hops = slices.Insert(w.hops, 0, Hop{Kind: Talos, Talos: w.talos.String(), Kubernetes: oldest.String(), Why: finishRoll})
	}

	for len(talosHops)+len(kubernetesHops) > 0 {
		switch {
		case len(talosHops) > 0 && w.allowsTalos(talosHops[0]):
			w.patchEtcd(start.Nodes, talosHops[0])
			w.talos, talosHops = talosHops[0], talosHops[1:]
			w.add(Talos, "")
		case len(kubernetesHops) > 0 && (version.Supports(w.talos, kubernetesHops[0]) || !version.KnownTalos(w.talos)):
			w.toKubernetes(kubernetesHops[0], needs(talosHops))
			kubernetesHops = kubernetesHops[1:]
		default:
			return nil, []finding.Finding{{
				Code: version.KubernetesIncompatible, Severity: finding.Blocker, Final: true,
				Message: fmt.Sprintf("no supported step leads on from Talos %s with Kubernetes %s.", w.talos, w.kubernetes),
				Remedy:  "Bring the cluster to a supported pair with the roles rolling_upgrade and upgrade_kubernetes first.",
			}}
		}
	}

	// A new Talos renders new manifests, and an interrupted last hop may have left some work.
	if len(w.hops) == 0 || w.hops[len(w.hops)-1].Kind == Talos {
		w.add(Kubernetes, "bring the bootstrap manifests up to date, if they are not")
	}

	return w.hops, refuse(start, newest, goal)
}

// walk is the cluster on its way. Its Kubernetes components are between kubernetes and furthest.
type walk struct {
	talos, kubernetes, furthest version.Version
	hops                        []Hop
}

func (w *walk) add(kind, why string) {
	w.hops = append(w.hops, Hop{Kind: kind, Talos: w.talos.String(), Kubernetes: w.kubernetes.String(), Why: why})
}

// patchEtcd adds the hop of the control plane that the etcd of the next Talos needs first, if it needs one.
func (w *walk) patchEtcd(nodes []hazard.Node, next version.Version) {
	for _, node := range nodes {
		if node.Talos.Compare(w.talos) < 0 {
			node.Talos = w.talos
		}

		if patch, needed := hazard.PatchFirst(node, next); needed {
			w.hops = append(w.hops, Hop{
				Kind: Talos, Talos: patch.String(), Kubernetes: w.kubernetes.String(), ControlPlaneOnly: true,
				Why: fmt.Sprintf("control plane only, for the etcd of Talos %s", next.Line()),
			})

			return
		}
	}
}

func (w *walk) toKubernetes(to version.Version, why string) {
	if w.kubernetes = to; to.Compare(w.furthest) > 0 {
		w.furthest = to
	}

	w.add(Kubernetes, why)
}

// allowsTalos also waits for a Kubernetes hop that is half done.
func (w *walk) allowsTalos(to version.Version) bool {
	return w.kubernetes.Minor == w.furthest.Minor && version.Supports(to, w.kubernetes)
}

func needs(talosHops []version.Version) string {
	if len(talosHops) == 0 {
		return ""
	}

	oldest, newest := version.KubernetesMinors(talosHops[0])

	return fmt.Sprintf("Talos %s supports Kubernetes 1.%d to 1.%d", talosHops[0].Line(), oldest, newest)
}

func refuse(start Start, newest version.Version, goal Goal) (findings []finding.Finding) {
	wanted := goal.Kubernetes.Version

	backwards := func(what string, running, to version.Version, role string) {
		if running.Compare(to) > 0 || running.Major != to.Major {
			findings = append(findings, finding.Finding{
				Code: version.UnsupportedPath, Severity: finding.Blocker, Final: true,
				Message: fmt.Sprintf("the cluster has %s %s, and this route only leads forward, not to %s.", what, running, to),
				Remedy:  fmt.Sprintf("Check the version. A step back is for the role %s.", role),
			})
		}
	}

	backwards("Talos", start.NewestTalos, goal.Talos, "rolling_upgrade")
	backwards("Kubernetes", newest, wanted, "upgrade_kubernetes")

	if from, to := version.KubernetesMinors(goal.Talos); !version.Supports(goal.Talos, wanted) {
		findings = append(findings, finding.Finding{
			Code: version.KubernetesIncompatible, Severity: finding.Blocker, Final: true, Object: "talos/" + goal.Talos.String(),
			Message: fmt.Sprintf("it supports Kubernetes 1.%d to 1.%d, which leaves out %s.", from, to, wanted), Remedy: "Choose a pair that goes together.",
		})
	}

	if !version.KnownTalos(goal.Talos) {
		findings = append(findings, finding.Finding{
			Code: version.Unknown, Severity: finding.Warning, Object: "talos/" + goal.Talos.String(),
			Message: "the Kubernetes versions that it supports are inferred from earlier releases.", Remedy: "Read its release notes.",
		})
	}

	return findings
}

func talosHops(start Start, goal Goal) ([]version.Version, []finding.Finding) {
	if start.OldestTalos == goal.Talos {
		return nil, nil
	}

	// A minor that some node has reached is passed by that node's version, so that it is not sent back.
	via := goal.TalosVia
	if start.NewestTalos.Minor > start.OldestTalos.Minor {
		via = append([]version.Version{start.NewestTalos}, via...)
	}

	request, err := upgrade.Request{Version: goal.Talos, Via: via}.Goal()
	if err != nil {
		return nil, []finding.Finding{{Code: finding.InvalidArgument, Severity: finding.Blocker, Final: true, Message: err.Error()}}
	}

	return request.Hops(start.OldestTalos)
}

func kubernetesHops(start Start, goal Goal) (versions []version.Version, findings []finding.Finding) {
	hops, findings := k8supgrade.Plan(start.Parts, goal.Kubernetes)
	for _, hop := range hops {
		versions = append(versions, version.Of(hop.Version))
	}

	return versions, findings
}
