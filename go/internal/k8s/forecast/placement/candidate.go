package placement

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// Volume is a bound claim of a pod.
type Volume struct {
	Claim string
	*corev1.PersistentVolume
}

// Candidate is a pod that needs a node.
type Candidate struct {
	resident

	class     *class
	volumes   []reach
	attracts  []*term
	spreads   []spread
	preferred *nodeaffinity.PreferredSchedulingTerms
	// nodes is the shortest list known to hold every node that could take the pod.
	nodes []*node
}

// A reach is the nodes from which a volume can be used.
type reach struct {
	Volume

	affinity *nodeaffinity.LazyErrorNodeSelector
	// within holds at least every node in reach.
	within []*node
}

// Candidate prepares a pod like this one, with these volumes, for placing.
func (c *Cluster) Candidate(pod *corev1.Pod, volumes []Volume) *Candidate {
	candidate := &Candidate{class: c.classOf(pod), spreads: c.spreads(pod)}
	candidate.nodes = candidate.class.eligible

	if running := c.residents[pod]; running != nil {
		candidate.resident = *running
	} else {
		candidate.resident = c.describe(pod)
	}

	if affinity := pod.Spec.Affinity; affinity != nil {
		if affinity.PodAffinity != nil {
			candidate.attracts = c.affinityTerms(pod, affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
		}

		if affinity.NodeAffinity != nil && len(affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution) > 0 {
			candidate.preferred, _ = nodeaffinity.NewPreferredSchedulingTerms(affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
		}
	}

	for _, volume := range volumes {
		r := c.reachOf(volume)
		if r.affinity == nil && len(zoneLabels(volume)) == 0 {
			continue
		}

		candidate.volumes = append(candidate.volumes, r)
		if len(r.within) < len(candidate.nodes) {
			candidate.nodes = r.within
		}
	}

	return candidate
}

func (c *Cluster) reachOf(volume Volume) reach {
	r := reach{Volume: volume, within: c.nodes}

	affinity := volume.Spec.NodeAffinity
	if affinity == nil || affinity.Required == nil {
		return r
	}

	r.affinity = nodeaffinity.NewLazyErrorNodeSelector(affinity.Required)

	if terms := affinity.Required.NodeSelectorTerms; len(terms) == 1 {
		for _, e := range terms[0].MatchExpressions {
			if e.Operator == corev1.NodeSelectorOpIn && len(e.Values) == 1 {
				r.within = c.byLabel[label{e.Key, e.Values[0]}]
			}
		}
	}

	return r
}

func (r reach) covers(n *node) bool {
	if r.affinity != nil {
		if matches, _ := r.affinity.Match(n.Node); !matches {
			return false
		}
	}

	for _, key := range zoneLabels(r.Volume) {
		if zone, zoned := n.Labels[key]; zoned && !slices.Contains(strings.Split(r.Labels[key], "__"), zone) {
			return false
		}
	}

	return true
}

// zoneLabels lists the labels by which older provisioners tie a volume to its zone.
func zoneLabels(volume Volume) []string {
	var keys []string

	for _, key := range []string{corev1.LabelTopologyZone, corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaZone, corev1.LabelFailureDomainBetaRegion} {
		if volume.Labels[key] != "" {
			keys = append(keys, key)
		}
	}

	return keys
}
