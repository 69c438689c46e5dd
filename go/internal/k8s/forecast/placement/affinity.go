package placement

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"daytwo.talos/internal/k8s/forecast/workload"
)

// A term selects pods, and names the node label that groups them. Pods that state the same term share one.
type term struct {
	namespaces  []string
	selector    labels.Selector
	topologyKey string

	// holders are the running pods that have the term as an anti-affinity.
	holders []*resident
	// targets are the running pods that the term selects, once found is set.
	targets []*resident
	found   bool
}

func (c *Cluster) affinityTerms(pod *corev1.Pod, stated []corev1.PodAffinityTerm) []*term {
	terms := make([]*term, len(stated))
	for i, s := range stated {
		terms[i] = c.term(c.namespacesOf(pod, s), selectorOf(s.LabelSelector), s.TopologyKey)
	}

	return terms
}

func (c *Cluster) namespacesOf(pod *corev1.Pod, stated corev1.PodAffinityTerm) []string {
	if stated.NamespaceSelector == nil && len(stated.Namespaces) == 0 {
		return []string{pod.Namespace}
	}

	names, selector := slices.Clone(stated.Namespaces), selectorOf(stated.NamespaceSelector)

	for name, set := range c.namespaces {
		if selector.Matches(set) {
			names = append(names, name)
		}
	}

	slices.Sort(names)

	return slices.Compact(names)
}

func selectorOf(stated *metav1.LabelSelector) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(stated)
	if err != nil {
		return labels.Nothing()
	}

	return selector
}

func (c *Cluster) term(namespaces []string, selector labels.Selector, topologyKey string) *term {
	// The selectors of everything and of nothing print alike.
	if _, selectable := selector.Requirements(); !selectable {
		namespaces = nil
	}

	key := strings.Join(namespaces, ",") + " " + topologyKey + " " + selector.String()
	if c.terms[key] == nil {
		c.terms[key] = &term{namespaces: namespaces, selector: selector, topologyKey: topologyKey}
	}

	return c.terms[key]
}

func (t *term) selects(pod *corev1.Pod) bool {
	return slices.Contains(t.namespaces, pod.Namespace) && t.selector.Matches(labels.Set(pod.Labels))
}

// indexKeys gives, for each namespace, a label that all the term's targets have, or the empty label.
func (t *term) indexKeys() []scopedLabel {
	var required label

	requirements, _ := t.selector.Requirements()
	for _, requirement := range requirements {
		if value, exact := workload.ExactValue(requirement); exact {
			required = label{requirement.Key(), value}
		}
	}

	keys := make([]scopedLabel, len(t.namespaces))
	for i, namespace := range t.namespaces {
		keys[i] = scopedLabel{namespace, required}
	}

	return keys
}

func (c *Cluster) targets(t *term) []*resident {
	if !t.found {
		t.found = true

		for _, namespace := range t.namespaces {
			for _, pod := range c.index.Select(namespace, t.selector) {
				if r := c.residents[pod]; r != nil {
					t.targets = append(t.targets, r)
				}
			}
		}
	}

	return t.targets
}

// selected lists the pods that the term selects at this point of the trial.
func (t *Trial) selected(by *term) []*resident {
	var present []*resident

	for _, r := range t.cluster.targets(by) {
		if !t.removed[r] {
			present = append(present, r)
		}
	}

	for _, r := range t.added {
		if by.selects(r.pod) {
			present = append(present, r)
		}
	}

	return present
}

// domains is a set of topology domains, by topology key and value.
type domains map[string]map[string]bool

func (d domains) add(key string, n *node) {
	value, labelled := n.Labels[key]
	if !labelled {
		return
	}

	if d[key] == nil {
		d[key] = map[string]bool{}
	}

	d[key][value] = true
}

func (d domains) hold(n *node) bool {
	for key, values := range d {
		if value, labelled := n.Labels[key]; labelled && values[value] {
			return true
		}
	}

	return false
}

// avoided gives the domains that the pod's own anti-affinity closes.
func (f *filter) avoided() domains {
	closed := domains{}

	for _, by := range f.repels {
		for _, r := range f.trial.selected(by) {
			if f.counts(r) {
				closed.add(by.topologyKey, r.node)
			}
		}
	}

	return closed
}

// antiAffinityDomains gives the domains that other pods' anti-affinity closes to the pod.
func (f *filter) antiAffinityDomains() domains {
	closed := domains{}

	consider := func(filed label) {
		for _, by := range f.trial.cluster.antiAffinities[scopedLabel{f.pod.Namespace, filed}] {
			if !by.selects(f.pod) {
				continue
			}

			for _, r := range by.holders {
				if f.counts(r) {
					closed.add(by.topologyKey, r.node)
				}
			}
		}
	}

	consider(label{})

	for key, value := range f.pod.Labels {
		consider(label{key, value})
	}

	for _, r := range f.trial.added {
		for _, by := range r.repels {
			if f.counts(r) && by.selects(f.pod) {
				closed.add(by.topologyKey, r.node)
			}
		}
	}

	return closed
}

// affinityDomains gives the domains that hold a pod which all of the affinity terms select.
func (f *filter) affinityDomains() domains {
	open := domains{}

	for _, r := range f.trial.selected(f.attracts[0]) {
		if allSelect(f.attracts, r.pod) {
			for _, by := range f.attracts {
				open.add(by.topologyKey, r.node)
			}
		}
	}

	return open
}

func (f *filter) satisfiesAffinity(n *node) bool {
	// The first pod of a group with an affinity to itself may start anywhere.
	pioneer := len(f.open) == 0 && allSelect(f.attracts, f.pod)

	for _, by := range f.attracts {
		value, labelled := n.Labels[by.topologyKey]
		if !labelled || (!pioneer && !f.open[by.topologyKey][value]) {
			return false
		}
	}

	return true
}

func allSelect(terms []*term, pod *corev1.Pod) bool {
	return !slices.ContainsFunc(terms, func(t *term) bool { return !t.selects(pod) })
}
