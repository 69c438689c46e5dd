package forecast_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"daytwo.talos/internal/k8s/forecast"
	. "daytwo.talos/internal/k8s/forecast/fixture"
	"daytwo.talos/internal/k8s/forecast/workload"
)

const (
	host = corev1.LabelHostname
	zone = corev1.LabelTopologyZone
)

// A world is a cluster in memory, with everything in one namespace.
type world struct {
	forecast.Objects

	namespace string
	opts      forecast.Options
}

// newWorld has the nodes a, b and c, of which a and b share a zone.
func newWorld() *world {
	return &world{
		namespace: "shop",
		opts:      forecast.Options{Owner: "test", KeepAvailable: true},
		Objects: forecast.Objects{
			Now:   time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC),
			Nodes: []*corev1.Node{Node("a", zone+"=east"), Node("b", zone+"=east"), Node("c", zone+"=west")},
		},
	}
}

func (w *world) node(name string) *corev1.Node {
	return w.Nodes[slices.IndexFunc(w.Nodes, func(n *corev1.Node) bool { return n.Name == name })]
}

// pod adds a Ready pod, an hour old.
func (w *world) pod(name, node string, traits ...Trait) *corev1.Pod {
	pod := Pod(name, traits...)
	pod.Namespace, pod.Spec.NodeName, pod.UID = w.namespace, node, types.UID(w.namespace+name)
	pod.CreationTimestamp = metav1.NewTime(w.Now.Add(-time.Hour))
	pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
	w.Pods = append(w.Pods, pod)

	return pod
}

// replicas adds a pod on each of the nodes, which are given as "a a b".
func (w *world) replicas(name, nodes string, traits []Trait, owner ...Trait) []*corev1.Pod {
	var pods []*corev1.Pod
	for i, node := range strings.Fields(nodes) {
		pods = append(pods, w.pod(fmt.Sprint(name, "-", i), node, slices.Concat([]Trait{Labelled("app=" + name)}, owner, traits)...))
	}

	return pods
}

func (w *world) deployment(name, nodes string, traits ...Trait) []*corev1.Pod {
	d := Deployment(name, len(strings.Fields(nodes)), traits...)
	d.Namespace = w.namespace

	set := &appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Namespace: w.namespace, Name: name + "-h1"}, Spec: appsv1.ReplicaSetSpec{Template: d.Spec.Template}}
	w.Deployments, w.ReplicaSets = append(w.Deployments, d), append(w.ReplicaSets, set)

	return w.replicas(name, nodes, traits, OwnedBy("apps/v1", "ReplicaSet", set.Name), Labelled("pod-template-hash=h1"))
}

func (w *world) statefulSet(name, nodes string, traits ...Trait) []*corev1.Pod {
	set := StatefulSet(name, len(strings.Fields(nodes)), traits...)
	set.Namespace = w.namespace
	w.StatefulSets = append(w.StatefulSets, set)

	return w.replicas(name, nodes, traits, OwnedBy("apps/v1", "StatefulSet", name))
}

func (w *world) daemonSet(name, nodes string, traits ...Trait) {
	set := DaemonSet(name)
	set.Namespace = w.namespace
	w.DaemonSets = append(w.DaemonSets, set)
	w.replicas(name, nodes, traits, OwnedBy("apps/v1", "DaemonSet", name))
}

func (w *world) job(name, nodes string, backoffLimit int32) *batchv1.Job {
	job := Job(name, backoffLimit)
	job.Namespace = w.namespace
	w.Jobs = append(w.Jobs, job)
	w.replicas(name, nodes, nil, OwnedBy("batch/v1", "Job", name))

	return job
}

func (w *world) budget(budget *policyv1.PodDisruptionBudget) *policyv1.PodDisruptionBudget {
	budget.Namespace = w.namespace
	w.Budgets = append(w.Budgets, budget)

	return budget
}

func (w *world) storage(name, reach string) (*corev1.PersistentVolumeClaim, *corev1.PersistentVolume) {
	claim, volume := Storage(w.namespace, name, reach)
	w.Claims, w.Volumes = append(w.Claims, claim), append(w.Volumes, volume)

	return claim, volume
}

func (w *world) admission(deployment string, verdict forecast.Verdict) {
	w.Admissions = map[workload.Ref]forecast.Admission{
		{Kind: workload.ReplicaSet, Namespace: w.namespace, Name: deployment + "-h1"}: {Verdict: verdict, Message: "the server's words"},
	}
}

func unready(pods ...*corev1.Pod) {
	for _, pod := range pods {
		pod.Status.Conditions[0].Status = corev1.ConditionFalse
	}
}

func (w *world) starting(pod *corev1.Pod) {
	pod.CreationTimestamp, pod.Status = metav1.NewTime(w.Now), corev1.PodStatus{Phase: corev1.PodPending}
}

func unschedulable(pod *corev1.Pod) {
	pod.Spec.NodeName = ""
	pod.Status = corev1.PodStatus{
		Phase: corev1.PodPending, Conditions: []corev1.PodCondition{{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable}},
	}
}
