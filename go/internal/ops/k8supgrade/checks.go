package k8supgrade

import (
	"fmt"
	"maps"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/maintenance/health"
)

// kubeletLag is how many minors a kubelet may be behind the API server.
const kubeletLag = 3

// Facts are all that a plan is judged on.
type Facts struct {
	Parts []Part
	// Talos is each node's version.
	Talos map[string]version.Version
	// Bystanders are the kubelets' versions on the nodes that are left out.
	Bystanders map[string]version.Version
}

// Check lists all that speaks against the hops, short of what only the cluster can tell.
func (f Facts) Check(goal Goal, hops []Hop) []finding.Finding {
	return slices.Concat(f.checkDirection(goal), f.checkTalos(hops), f.checkSkew(goal), f.checkParts(goal, hops))
}

func (f Facts) checkDirection(goal Goal) []finding.Finding {
	_, newest := Span(f.Parts)
	if newest.Compare(goal.Version) <= 0 && goal.Version.Major == newest.Major {
		return nil
	}

	// Once every API server has run a minor, objects may be stored in a form that the one before cannot read.
	reversible := newest.Minor <= goal.Version.Minor+1 &&
		slices.ContainsFunc(f.Parts, func(p Part) bool { return p.Component == APIServer && p.Running.Line() == goal.Version.Line() })

	if goal.Version.Major != newest.Major || !reversible {
		return []finding.Finding{{
			Code: version.UnsupportedPath, Severity: finding.Blocker, Final: true, Object: "kubernetes/" + goal.Version.String(),
			Message: fmt.Sprintf("the cluster is on Kubernetes %s, and cannot go from there to %s.", newest, goal.Version),
			Remedy:  "Check the version. The only way back to an older minor is an etcd snapshot from before the upgrade.",
		}}
	}

	return []finding.Finding{{
		Code: version.Downgrade, Severity: finding.Blocker, Object: "kubernetes/" + goal.Version.String(),
		Message: fmt.Sprintf("it is older than %s, which parts of the cluster are on.", newest), Remedy: "If that is meant: accept: [downgrade].",
	}}
}

// checkTalos names the first hop that each Talos version cannot take.
func (f Facts) checkTalos(hops []Hop) (findings []finding.Finding) {
	nodesOn := map[version.Version][]string{}
	for _, node := range slices.Sorted(maps.Keys(f.Talos)) {
		nodesOn[f.Talos[node]] = append(nodesOn[f.Talos[node]], node)
	}

	for talos, nodes := range nodesOn {
		at := slices.IndexFunc(hops, func(hop Hop) bool { return !version.Supports(talos, hop.to) })
		if at < 0 {
			continue
		}

		oldest, newest := version.KubernetesMinors(talos)
		refusal := finding.Finding{
			Code: version.KubernetesIncompatible, Severity: finding.Blocker, Object: "talos/" + talos.String(),
			Message: fmt.Sprintf("it runs on %s and supports Kubernetes 1.%d to 1.%d, which leaves out %s.", finding.Names(nodes), oldest, newest, hops[at].Version),
			Remedy:  "Upgrade Talos first, or do both in one run with the playbook upgrade_cluster.",
		}

		if !version.KnownTalos(talos) {
			refusal.Code, refusal.Severity, refusal.Remedy = version.Unknown, finding.Warning, "That range is inferred: check the release notes."
		}

		findings = append(findings, refusal)
	}

	return findings
}

func (f Facts) checkSkew(goal Goal) (findings []finding.Finding) {
	for node, kubelet := range f.Bystanders {
		if lag := goal.Version.Minor - kubelet.Minor; !kubelet.IsZero() && (lag < 0 || lag > kubeletLag) {
			findings = append(findings, finding.Finding{
				Code: VersionSkew, Severity: finding.Blocker, Node: node,
				Message: fmt.Sprintf("it is left out with its kubelet on %s. An API server on %s supports kubelets from 1.%d to 1.%d.",
					kubelet, goal.Version, goal.Version.Minor-kubeletLag, goal.Version.Minor),
				Remedy: "Upgrade or remove that node, or choose a nearer version.",
			})
		}
	}

	return findings
}

func (f Facts) checkParts(goal Goal, hops []Hop) (findings []finding.Finding) {
	for _, part := range f.Parts {
		about := finding.Finding{Severity: finding.Warning, Node: part.Node}
		image := version.SplitImage(part.Image)

		moves := slices.ContainsFunc(hops, func(hop Hop) bool {
			return slices.ContainsFunc(hop.Moves, func(m Move) bool { return m.Node == part.Node && m.Component == part.Component })
		})

		switch {
		case part.Image != "" && version.OfImage(part.Image).IsZero():
			about.Code, about.Severity, about.Final = ImageUnversioned, finding.Blocker, true
			about.Message, about.Remedy = fmt.Sprintf("the tag of %s names no version.", part.Image), "Give that image a tag such as "+goal.Version.String()+" in the machine config."
		case moves && part.Component == Kubelet && !part.Ready && !part.underWay():
			about.Code, about.Severity = health.NodeNotReady, finding.Blocker
			about.Message, about.Remedy = "its Node is not Ready, so its new kubelet could not be verified.", "Repair it, or leave a worker out with skip."
		case moves && image.Digest != "":
			about.Code = DigestDropped
			about.Message, about.Remedy = fmt.Sprintf("its %s is pinned by a digest, which is of the old version.", part.Component), "Pin the new digest afterwards."
		case !moves && part.Image == "" && !part.Running.IsZero():
			about.Code, about.Remedy = version.KubernetesUnpinned, "Set pin: true."
			about.Message = fmt.Sprintf("its config names no image for %s, so a Talos upgrade would move that too.", part.Component)
		default:
			continue
		}

		findings = append(findings, about)
	}

	return findings
}
