package placement

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// A spread is a hard topology spread constraint.
type spread struct {
	*term

	maxSkew, minDomains           int
	honorsAffinity, honorsTainted bool
}

func (c *Cluster) spreads(pod *corev1.Pod) []spread {
	var hard []spread

	for _, stated := range pod.Spec.TopologySpreadConstraints {
		if stated.WhenUnsatisfiable != corev1.DoNotSchedule {
			continue
		}

		s := spread{
			term:           c.term([]string{pod.Namespace}, spreadSelector(pod, stated), stated.TopologyKey),
			maxSkew:        int(stated.MaxSkew),
			honorsAffinity: stated.NodeAffinityPolicy == nil || *stated.NodeAffinityPolicy == corev1.NodeInclusionPolicyHonor,
			honorsTainted:  stated.NodeTaintsPolicy != nil && *stated.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor,
		}
		if stated.MinDomains != nil {
			s.minDomains = int(*stated.MinDomains)
		}

		hard = append(hard, s)
	}

	return hard
}

func spreadSelector(pod *corev1.Pod, stated corev1.TopologySpreadConstraint) labels.Selector {
	selector, own := selectorOf(stated.LabelSelector), labels.Set{}

	for _, key := range stated.MatchLabelKeys {
		if value, labelled := pod.Labels[key]; labelled {
			own[key] = value
		}
	}

	requirements, _ := labels.SelectorFromValidatedSet(own).Requirements()

	return selector.Add(requirements...)
}

// A tally is a spread's count of pods in each domain, and the most that a domain may hold before it takes one more.
type tally struct {
	key    string
	counts map[string]int
	most   int
}

func (f *filter) tally(s spread) tally {
	counts := map[string]int{}

	// The scheduler counts nothing for a selector of everything.
	if !s.selector.Empty() {
		for _, r := range f.trial.selected(s.term) {
			if f.counts(r) && f.spans(s, r.node) && !f.cordonExcludes(s, r.node) {
				counts[r.node.Labels[s.topologyKey]]++
			}
		}
	}

	most := s.maxSkew
	if s.selects(f.pod) {
		most--
	}

	if all := f.domainCount(s); all > 0 && all == len(counts) && all >= s.minDomains {
		most += slices.Min(slices.Collect(maps.Values(counts)))
	}

	return tally{key: s.topologyKey, counts: counts, most: most}
}

func (t tally) admits(n *node) bool {
	value, labelled := n.Labels[t.key]

	return labelled && t.counts[value] <= t.most
}

// spans reports whether the node belongs to the spread's domains, before the trial's cordons.
func (f *filter) spans(s spread, n *node) bool {
	for _, each := range f.spreads {
		if _, labelled := n.Labels[each.topologyKey]; !labelled {
			return false
		}
	}

	return (!s.honorsAffinity || f.class.selected[n.index]) && (!s.honorsTainted || f.class.tolerated[n.index])
}

// cordonExcludes reports whether the trial's cordon takes the node out of the spread. By default it does not, and the
// drained node then counts as an empty domain.
func (f *filter) cordonExcludes(s spread, n *node) bool {
	return s.honorsTainted && !f.class.toleratesCordon && f.trial.cordoned[n]
}

func (f *filter) domainCount(s spread) int {
	key := fmt.Sprint(s.topologyKey, s.honorsAffinity, s.honorsTainted)
	for _, each := range f.spreads {
		key += " " + each.topologyKey
	}

	sizes, known := f.class.domains[key]
	if !known {
		sizes = map[string]int{}

		for _, n := range f.trial.cluster.nodes {
			if f.spans(s, n) {
				sizes[n.Labels[s.topologyKey]]++
			}
		}

		f.class.domains[key] = sizes
	}

	count, lost := len(sizes), map[string]int{}

	for n := range f.trial.cordoned {
		if value := n.Labels[s.topologyKey]; f.spans(s, n) && f.cordonExcludes(s, n) {
			if lost[value]++; lost[value] == sizes[value] {
				count--
			}
		}
	}

	return count
}
