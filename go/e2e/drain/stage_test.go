// Package drain_test runs drains against one real control plane. Each test has a namespace and nodes of its own.
package drain_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"

	. "daytwo.talos/internal/k8s/forecast/fixture"
	"daytwo.talos/internal/labtest"
)

type args = labtest.Args

const (
	host = corev1.LabelHostname
	zone = corev1.LabelTopologyZone
	// knob starts the annotations that steer the lab's kubelets.
	knob = "lab.talos.daytwo.dev/"
)

var shared = labtest.Shared{Options: labtest.Options{Scenario: "format: 1\ncontrolPlanes: 1\nworkers: 0\naddons: false\npodStartTime: 500ms\npodStopTime: 200ms"}}

func TestMain(m *testing.M) {
	// The tests mostly wait, so more of them than there are cores can run.
	_ = flag.Set("test.parallel", "6")

	code := m.Run()

	shared.Down()
	os.Exit(code)
}

// A stage is one test's part of the cluster. Its pods can run on its nodes only.
type stage struct {
	*testing.T

	lab       *labtest.Lab
	kube      kubernetes.Interface
	dynamic   dynamic.Interface
	namespace string
	// a is the node that is drained.
	a string
}

var stages atomic.Int32

// newStage starts with node a alone, so that whatever is run next lands there.
func newStage(t *testing.T) *stage {
	t.Helper()

	s := emptyStage(t)
	s.a = s.addNodes("a")[0]

	return s
}

func emptyStage(t *testing.T) *stage {
	t.Helper()
	t.Parallel()

	lab := shared.Get(t)
	s := &stage{T: t, lab: lab, kube: lab.Kube(t), dynamic: dynamic.NewForConfigOrDie(lab.RESTConfig(t)), namespace: fmt.Sprint("s", stages.Add(1))}
	s.create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}})

	labtest.Eventually(t, "the default account", func() bool {
		_, err := s.kube.CoreV1().ServiceAccounts(s.namespace).Get(t.Context(), "default", metav1.GetOptions{})

		return err == nil
	})

	return s
}

func (s *stage) name(short string) string { return s.namespace + "-" + short }

func (s *stage) object(name string) string { return s.namespace + "/" + name }

func (s *stage) addNodes(shorts ...string) []string {
	var nodes []*corev1.Node
	for _, short := range shorts {
		nodes = append(nodes, Node(s.name(short), ""))
	}

	return s.join(nodes...)
}

func (s *stage) join(nodes ...*corev1.Node) (names []string) {
	for _, node := range nodes {
		node.Labels["stage"], node.Annotations = s.namespace, map[string]string{knob + "kubelet": "running"}
		s.create(node)

		names = append(names, node.Name)
	}

	labtest.Eventually(s, "the nodes to take pods", func() bool {
		return !slices.ContainsFunc(names, func(name string) bool { return s.tainted(name, corev1.TaintNodeNotReady) })
	})

	return names
}

func (s *stage) tainted(node, key string) bool {
	return slices.ContainsFunc(s.node(node).Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == key })
}

func (s *stage) node(name string) *corev1.Node {
	node, err := s.kube.CoreV1().Nodes().Get(s.Context(), name, metav1.GetOptions{})
	require.NoError(s, err)

	return node
}

func (s *stage) cordoned() bool { return s.node(s.a).Spec.Unschedulable }

func (s *stage) patchNode(name, patch string) {
	_, err := s.kube.CoreV1().Nodes().Patch(s.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	require.NoError(s, err)
}

func (s *stage) patchPod(name, patch string) {
	_, err := s.kube.CoreV1().Pods(s.namespace).Patch(s.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	require.NoError(s, err)
}

func annotation(key, value string) string {
	return fmt.Sprintf(`{"metadata":{"annotations":{%q:%q}}}`, key, value)
}

// create makes the objects in the stage's namespace, tied to its nodes, and returns how many pods they come to.
func (s *stage) create(objects ...runtime.Object) (pods int) {
	for _, object := range objects {
		if spec, count := podsOf(object); spec != nil {
			pods += count
			spec.NodeSelector = withEntry(spec.NodeSelector, "stage", s.namespace)
		}

		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		require.NoError(s, err)

		made := &unstructured.Unstructured{Object: fields}
		if kinds, _, err := scheme.Scheme.ObjectKinds(object); err == nil {
			made.SetGroupVersionKind(kinds[0])
		}

		if !slices.Contains([]string{"Namespace", "Node", "PersistentVolume", "VolumeAttachment", "ClusterRoleBinding"}, made.GetKind()) {
			made.SetNamespace(s.namespace)
		}

		resource, _ := meta.UnsafeGuessKindToResource(made.GroupVersionKind())
		_, err = s.dynamic.Resource(resource).Namespace(made.GetNamespace()).Create(s.Context(), made, metav1.CreateOptions{})
		require.NoError(s, err)
	}

	return pods
}

func withEntry[V any](entries map[string]V, key string, value V) map[string]V {
	all := map[string]V{key: value}
	maps.Copy(all, entries)

	return all
}

func podsOf(object runtime.Object) (*corev1.PodSpec, int) {
	switch o := object.(type) {
	case *corev1.Pod:
		return &o.Spec, 1
	case *appsv1.Deployment:
		return &o.Spec.Template.Spec, int(*o.Spec.Replicas)
	case *appsv1.StatefulSet:
		return &o.Spec.Template.Spec, int(*o.Spec.Replicas)
	case *appsv1.DaemonSet:
		return &o.Spec.Template.Spec, 1
	case *batchv1.Job:
		return &o.Spec.Template.Spec, 1
	default:
		return nil, 0
	}
}

// run creates the objects, and waits until their pods have started and the budgets have counted them.
func (s *stage) run(objects ...runtime.Object) {
	want := len(s.pods("")) + s.create(objects...)

	labtest.Eventually(s, "the pods to start", func() bool {
		pods := s.pods("")

		return len(pods) >= want && !slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.Status.Phase == corev1.PodPending })
	})
	labtest.Eventually(s, "the budgets to count", s.budgetsCurrent)
}

// fill runs the objects on node a, and then adds the spare nodes b and c.
func (s *stage) fill(objects ...runtime.Object) {
	s.run(objects...)
	s.addNodes("b", "c")
}

func (s *stage) budgets() []policyv1.PodDisruptionBudget {
	list, err := s.kube.PolicyV1().PodDisruptionBudgets(s.namespace).List(s.Context(), metav1.ListOptions{})
	require.NoError(s, err)

	return list.Items
}

func (s *stage) budgetsCurrent() bool {
	return !slices.ContainsFunc(s.budgets(), func(b policyv1.PodDisruptionBudget) bool {
		if c := meta.FindStatusCondition(b.Status.Conditions, policyv1.DisruptionAllowedCondition); c != nil && c.Reason == policyv1.SyncFailedReason {
			return false
		}

		return b.Status.ObservedGeneration < b.Generation || len(b.Status.DisruptedPods) > 0 ||
			int(b.Status.CurrentHealthy) != len(where(s.pods(metav1.FormatLabelSelector(b.Spec.Selector)), ready))
	})
}

func (s *stage) pods(selector string) []corev1.Pod {
	list, err := s.kube.CoreV1().Pods(s.namespace).List(s.Context(), metav1.ListOptions{LabelSelector: selector})
	require.NoError(s, err)

	return list.Items
}

func where(pods []corev1.Pod, keep func(corev1.Pod) bool) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return !keep(pod) })
}

func ready(pod corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func terminating(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil }

func (s *stage) ready(app string) int { return len(where(s.pods("app="+app), ready)) }

// left lists the apps of the pods on node a.
func (s *stage) left() []string {
	var apps []string

	for _, pod := range s.pods("") {
		if pod.Spec.NodeName == s.a {
			apps = append(apps, pod.Labels["app"])
		}
	}

	return apps
}

// awaitPod returns the first pod of the app that passes the test.
func (s *stage) awaitPod(app string, passes func(corev1.Pod) bool) corev1.Pod {
	var found []corev1.Pod

	labtest.Eventually(s, "a pod of "+app, func() bool {
		found = where(s.pods("app="+app), passes)

		return len(found) > 0
	})

	return found[0]
}

func (s *stage) elsewhere(pod corev1.Pod) bool {
	return pod.Spec.NodeName != "" && pod.Spec.NodeName != s.a
}

func (s *stage) start(options args) labtest.ModuleRun {
	return s.lab.StartModule(s, "k8s_safe_drain", withEntry(withEntry(options, "name", any(s.a)), "timeout", any(labtest.Patience.String())))
}

func (s *stage) drain(options args) labtest.Result { return s.start(options).Wait(s) }

func (s *stage) uncordon() labtest.Result { return s.drain(args{"state": "uncordon"}).OK(s) }

// refuses requires that the drain, and check mode alike, fail for the reason and touch nothing.
func (s *stage) refuses(reason string, options args, says ...string) labtest.Result {
	s.Helper()

	uids := func() (all []types.UID) {
		for _, pod := range s.pods("") {
			require.False(s, terminating(pod), pod.Name)
			all = append(all, pod.UID)
		}

		return all
	}
	pods, node := uids(), s.node(s.a)

	check := s.drain(labtest.Check(options)).Fails(s, reason)
	result := s.drain(options).Fails(s, reason)

	require.Equal(s, check.Codes(), result.Codes())
	require.False(s, check.Changed || result.Changed)
	require.Equal(s, pods, uids())
	require.Equal(s, node.Spec, s.node(s.a).Spec)
	require.Equal(s, node.Annotations, s.node(s.a).Annotations)

	for _, words := range append(says, "nothing was changed") {
		require.Contains(s, result.Msg, words)
	}

	return result
}

func deleting(options ...string) args {
	set := args{}
	for _, option := range options {
		set[option] = true
	}

	return args{"delete_options": set}
}

func evicted(result labtest.Result) string {
	return strings.Trim(fmt.Sprint(result.Get("evicted")), "[]")
}

// heldByFinalizer keeps a pod's object until letGo.
func heldByFinalizer(pod *corev1.Pod) { pod.Finalizers = []string{"example.com/hold"} }

func (s *stage) letGo(name string) { s.patchPod(name, `{"metadata":{"finalizers":null}}`) }
