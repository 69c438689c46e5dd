package health

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"

	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
)

const askPod = "See the pod's events and log with kubectl."

// System reports whether the cluster depends on a DaemonSet, as on its network and storage plugins.
func System(set *appsv1.DaemonSet) bool {
	return set.Namespace == metav1.NamespaceSystem || set.Spec.Template.Spec.PriorityClassName == "system-node-critical"
}

func (s Snapshot) readyMembers() []cluster.Member {
	return slices.DeleteFunc(slices.Clone(s.Members), func(m cluster.Member) bool { return !kube.NodeReady(m.Object) })
}

func (s Snapshot) staticPodProblems() []Problem {
	// A config may turn the other two off, so they are expected only if some node runs them.
	expected := map[string]bool{"kube-apiserver": true}
	byNode := map[string]map[string]*corev1.Pod{}

	for _, pod := range s.Pods {
		if _, static := pod.Annotations[corev1.MirrorPodAnnotationKey]; !static || pod.Namespace != metav1.NamespaceSystem {
			continue
		}

		name := strings.TrimSuffix(pod.Name, "-"+pod.Spec.NodeName)
		if name == "kube-controller-manager" || name == "kube-scheduler" {
			expected[name] = true
		}

		if byNode[pod.Spec.NodeName] == nil {
			byNode[pod.Spec.NodeName] = map[string]*corev1.Pod{}
		}

		byNode[pod.Spec.NodeName][name] = pod
	}

	var problems []Problem

	for _, member := range cluster.ControlPlanes(s.readyMembers()) {
		for _, name := range slices.Sorted(maps.Keys(expected)) {
			if pod := byNode[member.Name][name]; !kube.PodReady(pod) {
				problems = append(problems, problem(StaticPodNotReady, member.Name, "kube-system/"+name+"-"+member.Name,
					"the static pod "+state(pod), askLogs, "static "+member.Name+" "+name))
			}
		}
	}

	return problems
}

func (s Snapshot) daemonSetProblems() []Problem {
	type place struct {
		set  types.UID
		node string
	}

	best := map[place]*corev1.Pod{}

	for _, pod := range s.Pods {
		if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
			if at := (place{owner.UID, nodeOf(pod)}); !kube.PodReady(best[at]) {
				best[at] = pod
			}
		}
	}

	var problems []Problem

	members, outNames := s.readyMembers(), s.nodesOut()
	out := slices.DeleteFunc(slices.Clone(s.Nodes), func(node *corev1.Node) bool { return !slices.Contains(outNames, node.Name) })

	for _, set := range s.DaemonSets {
		name, status := set.Namespace+"/"+set.Name, set.Status

		// A node that is out may lack its pod without that being news.
		missing := int(status.DesiredNumberScheduled - status.CurrentNumberScheduled)

		for _, member := range members {
			if pod := best[place{set.UID, member.Name}]; pod != nil && !kube.PodReady(pod) {
				problems = append(problems, problem(DaemonSetNotReady, member.Name, name,
					fmt.Sprintf("its pod %s on %s %s", pod.Name, member.Name, state(pod)), askPod, "daemonset "+name+" "+member.Name))
			}
		}

		for _, node := range out {
			if missing > 0 && best[place{set.UID, node.Name}] == nil && meantFor(set, node) {
				missing--
			}
		}

		if status.ObservedGeneration < set.Generation {
			problems = append(problems, problem(DaemonSetNotReady, "", name, "its latest change has not been acted on.",
				"Check kube-controller-manager.", "daemonset "+name+" unobserved"))
		} else if missing > 0 {
			problems = append(problems, problem(DaemonSetNotReady, "", name,
				fmt.Sprintf("it has pods for %d of %d nodes.", status.CurrentNumberScheduled, status.DesiredNumberScheduled),
				"See its events with kubectl.", shortfall("daemonset "+name, missing)...))
		}
	}

	return problems
}

// meantFor reports whether a DaemonSet may count a node among those that it wants a pod on.
func meantFor(set *appsv1.DaemonSet, node *corev1.Node) bool {
	pod := &corev1.Pod{Spec: set.Spec.Template.Spec}

	// The controller itself adds tolerations for most of a node's own conditions.
	repels := func(taint *corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !strings.HasPrefix(taint.Key, "node.kubernetes.io/")
	}

	selected, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node)
	_, repelled := schedulinghelper.FindMatchingUntoleratedTaint(klog.Logger{}, node.Spec.Taints, pod.Spec.Tolerations, repels, true)

	return selected && !repelled
}

// nodesOut names the nodes whose pods are not judged.
func (s Snapshot) nodesOut() []string {
	out := slices.Collect(maps.Keys(s.LeftOut))

	for _, member := range s.Members {
		if !kube.NodeReady(member.Object) {
			out = append(out, member.Name)
		}
	}

	return out
}

func (s Snapshot) dnsProblems() []Problem {
	var problems []Problem

	out := s.nodesOut()

	for _, deployment := range s.DNS {
		selector, err := metav1.LabelSelectorAsSelector(deployment.Spec.Selector)
		if err != nil {
			continue
		}

		wanted, ready, excused := int(ptr.Deref(deployment.Spec.Replicas, 1)), 0, 0

		for _, pod := range s.Pods {
			switch {
			case pod.Namespace != deployment.Namespace || !selector.Matches(labels.Set(pod.Labels)):
			case kube.PodReady(pod):
				ready++
			case slices.Contains(out, pod.Spec.NodeName) && pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodFailed && pod.Status.Phase != corev1.PodSucceeded:
				excused++
			}
		}

		// Pods on a node that is out are no news, unless they are all there is.
		if ready == 0 {
			excused = 0
		}

		// With every node left out, its pods have nowhere to run.
		if name := deployment.Namespace + "/" + deployment.Name; ready+excused < wanted && len(s.Members) > 0 {
			problems = append(problems, problem(DNSNotReady, "", name, fmt.Sprintf("%d of %d pods are Ready.", ready, wanted),
				askPod, shortfall("dns "+name, wanted-ready-excused)...))
		}
	}

	return problems
}

// shortfall has a key for each missing pod, so that a baseline excuses no more than it saw.
func shortfall(key string, missing int) []string {
	keys := make([]string, missing)
	for i := range keys {
		keys[i] = fmt.Sprintf("%s lacks %d", key, i+1)
	}

	return keys
}

// nodeOf also knows where a DaemonSet's pod is bound for before it is scheduled.
func nodeOf(pod *corev1.Pod) string {
	affinity := ptr.Deref(ptr.Deref(pod.Spec.Affinity, corev1.Affinity{}).NodeAffinity, corev1.NodeAffinity{})

	for _, term := range ptr.Deref(affinity.RequiredDuringSchedulingIgnoredDuringExecution, corev1.NodeSelector{}).NodeSelectorTerms {
		for _, field := range term.MatchFields {
			if len(field.Values) == 1 {
				return cmp.Or(pod.Spec.NodeName, field.Values[0])
			}
		}
	}

	return pod.Spec.NodeName
}

// state ends a sentence about a pod that is not Ready.
func state(pod *corev1.Pod) string {
	if pod == nil {
		return "is missing."
	}

	why := string(pod.Status.Phase)

	for _, container := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
		if waiting := container.State.Waiting; waiting != nil && waiting.Reason != "" {
			why = waiting.Reason
		}
	}

	if pod.DeletionTimestamp != nil {
		why = "Terminating"
	}

	return fmt.Sprintf("is not Ready (%s).", cmp.Or(why, "no status"))
}
