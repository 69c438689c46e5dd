package lab_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func pod(name, node, annotations string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, metadata: {name: %s, annotations: {%s}}, spec: {nodeName: %s, containers: [{name: c, image: app}]}}\n",
		name, annotations, node)
}

func kubeNode(t *testing.T, lab *labtest.Lab, name string) *corev1.Node {
	t.Helper()
	found, err := lab.Kube(t).CoreV1().Nodes().Get(t.Context(), name, metav1.GetOptions{})
	require.NoError(t, err)
	return found
}

func awaitNode(t *testing.T, lab *labtest.Lab, name string, ready corev1.ConditionStatus) {
	t.Helper()
	labtest.Eventually(t, name+" to have Ready="+string(ready), func() bool {
		conditions := kubeNode(t, lab, name).Status.Conditions
		return len(conditions) > 0 && conditions[0].Status == ready
	})
}

func awaitPod(t *testing.T, lab *labtest.Lab, name string, phase corev1.PodPhase, ready bool) {
	t.Helper()
	pods := lab.Kube(t).CoreV1().Pods("default")
	labtest.Eventually(t, fmt.Sprint(name, " to be ", phase, " with ready ", ready), func() bool {
		found, err := pods.Get(t.Context(), name, metav1.GetOptions{})
		return err == nil && found.Status.Phase == phase && found.Status.ContainerStatuses[0].Ready == ready
	})
}

func TestPodsFollowTheirAnnotationsAndTheirNode(t *testing.T) {
	lab := fleet.Get(t)
	lab.Apply(t, pod("plain", "w2", "")+
		pod("never", "w2", `lab.talos.daytwo.dev/ready: "false"`)+
		pod("done", "w2", `lab.talos.daytwo.dev/run-time: 10ms`)+
		pod("crashed", "w2", `lab.talos.daytwo.dev/run-time: 10ms, lab.talos.daytwo.dev/exit-code: "1"`))
	awaitPod(t, lab, "plain", corev1.PodRunning, true)
	awaitPod(t, lab, "never", corev1.PodRunning, false)
	awaitPod(t, lab, "done", corev1.PodSucceeded, false)
	awaitPod(t, lab, "crashed", corev1.PodFailed, false)

	lab.Fault(t, "w2", "power-off")
	awaitNode(t, lab, "w2", corev1.ConditionUnknown)
	awaitPod(t, lab, "plain", corev1.PodRunning, false)
	lab.Fault(t, "w2", "power-on")
	awaitPod(t, lab, "plain", corev1.PodRunning, true)

	mark := lab.Mark(t)
	lab.Kubectl(t, "drain", "w2", "--force", "--ignore-daemonsets", "--dry-run=server")
	assert.Empty(t, lab.Journal(t).Since(mark).Of(journal.Cordon, journal.Evict, journal.Write), "a dry run is no write")
	lab.Kubectl(t, "drain", "w2", "--force", "--ignore-daemonsets", "--pod-selector", "!k8s-app")
	lab.Kubectl(t, "uncordon", "w2")
	assert.Equal(t, []string{"cordon w2", "evict w2", "evict w2", "evict w2", "evict w2", "uncordon w2"}, lab.Changes(t).Since(mark).Lines())
	lab.WaitReady(t)
}

func TestANodeObjectCanBeAdopted(t *testing.T) {
	lab := fleet.Get(t)
	adopt := func(state string) {
		lab.Apply(t, "{apiVersion: v1, kind: Node, metadata: {name: extra, annotations: {lab.talos.daytwo.dev/kubelet: "+state+"}}, "+
			"spec: {unschedulable: true}, status: {capacity: {cpu: 3}}}")
	}
	adopt("running")
	lab.Apply(t, pod("guest", "extra", ""))
	awaitPod(t, lab, "guest", corev1.PodRunning, true)
	assert.Equal(t, "3", kubeNode(t, lab, "extra").Status.Allocatable.Cpu().String())

	adopt("not-ready")
	awaitNode(t, lab, "extra", corev1.ConditionFalse)
	awaitPod(t, lab, "guest", corev1.PodRunning, false)

	mark := lab.Mark(t)
	lab.Kubectl(t, "delete", "--force", "pod/guest", "node/extra")
	assert.Equal(t, []string{"pod-delete extra", "node-delete extra"}, lab.Changes(t).Since(mark).Lines())
}
