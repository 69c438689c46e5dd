package drain_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	. "daytwo.talos/internal/k8s/forecast/fixture"
	"daytwo.talos/internal/labtest"
)

// waitsForTheNode requires that a removal is refused, that a reboot leaves so many of the app's pods Ready, and that
// the uncordon returns with all of them back.
func (s *stage) waitsForTheNode(app, code string, readyMeanwhile int, says ...string) {
	s.Helper()

	replicas := s.ready(app)
	s.refuses(code, args{"purpose": "removal"}, says...)

	result := s.drain(nil).OK(s)
	require.Equal(s, "warning", result.Finding(s, code).Severity)
	require.Empty(s, s.left())
	require.Equal(s, readyMeanwhile, s.ready(app))

	if readyMeanwhile == 0 {
		result.Finding(s, "downtime")
	}

	require.True(s, s.uncordon().Changed)
	require.Equal(s, replicas, s.ready(app))
	require.Equal(s, map[string]string{knob + "kubelet": "running"}, s.node(s.a).Annotations)
}

func TestSelectorLeavesNoNode(t *testing.T) {
	s := newStage(t)
	s.fill(Deployment("web", 2, NodeSelector(host+"="+s.a)))

	require.Equal(t, "waits", s.drain(labtest.Check(nil)).OK(t).Get("pods.0.outcome"))
	require.False(t, s.cordoned())
	s.waitsForTheNode("web", "no_eligible_node", 0, "outside its node selector")
}

func TestTaintLeavesNoNode(t *testing.T) {
	s := newStage(t)
	s.run(Deployment("web", 1))

	spare := Node(s.name("b"), "")
	spare.Spec.Taints = []corev1.Taint{{Key: "gpu", Effect: corev1.TaintEffectNoSchedule}}
	s.join(spare)

	s.waitsForTheNode("web", "no_eligible_node", 0, "1 with a taint")
}

func TestAntiAffinityLeavesOnePending(t *testing.T) {
	s := newStage(t)
	s.addNodes("b")
	s.run(Deployment("web", 2, Avoiding("web", host)))

	s.waitsForTheNode("web", "no_eligible_node", 1, "1 ruled out by its anti-affinity")
}

func TestHardSpreadLeavesOnePending(t *testing.T) {
	s := newStage(t)
	s.addNodes("b", "c")
	s.run(
		Deployment("web", 3, Spread(host, 1, corev1.NodeInclusionPolicyIgnore)),
		Deployment("honouring", 3, Spread(host, 1, corev1.NodeInclusionPolicyHonor)),
	)

	s.waitsForTheNode("web", "no_eligible_node", 2, "nodeTaintsPolicy: Honor")
	require.Equal(t, 3, s.ready("honouring"))
	require.Equal(t, []string{"web"}, s.left())
}

func TestRoomForOneOfThree(t *testing.T) {
	s := newStage(t)
	s.run(Deployment("web", 3, CPU("1")))

	small := Node(s.name("b"), "")
	small.Status.Allocatable[corev1.ResourceCPU] = resource.MustParse("1500m")
	s.join(small)

	s.waitsForTheNode("web", "no_eligible_node", 1, "2 of its pods", "1 short of cpu")
}

func TestLocalVolumePinsItsPod(t *testing.T) {
	s := newStage(t)
	claim, volume := Storage(s.namespace, "data", host+"="+s.a)
	s.fill(volume, claim, StatefulSet("db", 1, Claiming("data")))

	s.waitsForTheNode("db", "volume_pinned", 0, "claim "+s.object("data"))
}

func TestPodSecurityThatNowRefusesTheTemplateBlocks(t *testing.T) {
	s := newStage(t)
	claim, volume := Storage(s.namespace, "data-db-0", "")
	db := StatefulSet("db", 1, func(pod *corev1.Pod) {
		pod.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "data", MountPath: "/data"}}
	})
	db.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: claim.Spec}}
	s.fill(Deployment("web", 2), volume, claim, db)

	require.Equal(t, []string{"downtime"}, s.drain(labtest.Check(nil)).OK(t).Codes())

	_, err := s.kube.CoreV1().Namespaces().Patch(t.Context(), s.namespace, types.MergePatchType,
		[]byte(`{"metadata":{"labels":{"pod-security.kubernetes.io/enforce":"restricted"}}}`), metav1.PatchOptions{})
	require.NoError(t, err)
	labtest.Eventually(t, "admission to see the label", func() bool { return s.drain(labtest.Check(nil)).Failed })

	s.refuses("admission_refused", nil, s.object("web"), s.object("db"), "violates PodSecurity")
}

func TestPodThatToleratesTheCordonIsEvictedOnce(t *testing.T) {
	s := newStage(t)
	s.fill(Deployment("web", 1, Tolerating(corev1.TaintNodeUnschedulable), Preferring(s.a)), StatefulSet("db", 1, On(s.a)))

	s.refuses("returns_to_node", args{"purpose": "removal"}, "tolerates the cordon", "its template names")

	result := s.drain(nil).OK(t)
	require.Equal(t, "warning", result.Finding(t, "returns_to_node").Severity)
	require.Len(t, result.Get("evicted"), 2)

	s.awaitPod("web", ready)
	s.awaitPod("db", ready)
	require.Equal(t, []string{"db", "web"}, s.left())
	require.False(t, s.drain(nil).OK(t).Changed)
}
