package placement

import (
	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
)

// A class is all pods with the same node selector, node affinity and tolerations. A cluster has few, so every node is
// judged once for each class, not once for each pod.
type class struct {
	// selected and tolerated are indexed by node.
	selected, tolerated []bool
	toleratesCordon     bool
	eligible            []*node
	domains             map[string]map[string]int
}

func (c *Cluster) classOf(pod *corev1.Pod) *class {
	key := classKey(pod)
	if known := c.classes[key]; known != nil {
		return known
	}

	k := &class{
		selected: make([]bool, len(c.nodes)), tolerated: make([]bool, len(c.nodes)),
		toleratesCordon: ToleratesCordon(pod), domains: map[string]map[string]int{},
	}
	required := nodeaffinity.GetRequiredNodeAffinity(pod)

	for i, n := range c.nodes {
		k.selected[i], _ = required.Match(n.Node)
		k.tolerated[i] = tolerates(pod, n.Spec.Taints)

		if k.selected[i] && k.tolerated[i] && n.ready {
			k.eligible = append(k.eligible, n)
		}
	}

	c.classes[key] = k

	return k
}

func classKey(pod *corev1.Pod) string {
	spec := corev1.PodSpec{NodeSelector: pod.Spec.NodeSelector, Tolerations: pod.Spec.Tolerations}
	if pod.Spec.Affinity != nil {
		spec.Affinity = &corev1.Affinity{NodeAffinity: pod.Spec.Affinity.NodeAffinity}
	}

	key, _ := spec.Marshal()

	return string(key)
}

// ToleratesCordon reports whether the scheduler may put the pod on a cordoned node.
func ToleratesCordon(pod *corev1.Pod) bool {
	return tolerates(pod, []corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}})
}

func tolerates(pod *corev1.Pod, taints []corev1.Taint) bool {
	repels := func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }
	_, repelled := schedulinghelper.FindMatchingUntoleratedTaint(klog.Logger{}, taints, pod.Spec.Tolerations, repels, true)

	return !repelled
}
