package drain_test

import (
	"fmt"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	. "daytwo.talos/internal/k8s/forecast/fixture"
	"daytwo.talos/internal/labtest"
)

var slowToStop = Annotated(knob+"stop-time", "1h")

func TestBarePodNeedsForceWhateverElseIsAllowed(t *testing.T) {
	s := newStage(t)
	s.fill(Pod("debug"), Pod("scratch", EmptyDir))

	s.refuses("unmanaged_pod", deleting("delete_emptydir_data"), s.object("debug")+": no controller", s.object("scratch")+": no controller")
	s.drain(withEntry(deleting("delete_emptydir_data"), "accept", any("unmanaged_pod:"+s.object("debug")))).Fails(t, "unmanaged_pod")

	require.Equal(t, "warning", s.drain(deleting("delete_emptydir_data", "force")).OK(t).Finding(t, "unmanaged_pod").Severity)
	require.Empty(t, s.pods(""))
}

func TestEmptyDirNeedsItsOption(t *testing.T) {
	s := newStage(t)
	s.fill(Deployment("cache", 1, EmptyDir))

	s.refuses("emptydir_data", nil, "delete_emptydir_data")
	s.drain(deleting("delete_emptydir_data")).OK(t)
	require.Empty(t, s.left())
}

func TestMirrorAndDaemonSetPodsStay(t *testing.T) {
	s := newStage(t)
	s.run(DaemonSet("agent", EmptyDir))

	_, err := s.kube.CoreV1().Pods(s.namespace).Create(t.Context(), Pod("static", On(s.a), Annotated(corev1.MirrorPodAnnotationKey, "x")), metav1.CreateOptions{})
	require.NoError(t, err)

	s.refuses("daemonset_pod", nil, "ignore_daemonsets")

	result := s.drain(deleting("ignore_daemonsets")).OK(t)
	require.Empty(t, result.Findings)
	require.Empty(t, evicted(result))
	require.Equal(t, []string{"agent", "static"}, s.left())
}

func TestOrphansOfADaemonSetAreUnmanaged(t *testing.T) {
	s := newStage(t)
	s.run(DaemonSet("agent"))
	require.NoError(t, s.kube.AppsV1().DaemonSets(s.namespace).Delete(t.Context(), "agent", metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationOrphan)}))
	s.awaitPod("agent", func(pod corev1.Pod) bool { return len(pod.OwnerReferences) == 0 })

	// The garbage collector spares a pod while any of its owners exists.
	stray := Pod("stray", OwnedBy("apps/v1", "DaemonSet", "gone"))
	stray.OwnerReferences = append(stray.OwnerReferences, metav1.OwnerReference{APIVersion: "v1", Kind: "Node", Name: s.a, UID: s.node(s.a).UID})
	s.run(stray)

	require.Len(t, s.refuses("unmanaged_pod", deleting("ignore_daemonsets")).Findings, 2)
}

func TestCompletedJobPodIsDeleted(t *testing.T) {
	s := newStage(t)
	s.run(Job("done", 0, Annotated(knob+"run-time", "1ms")))
	s.awaitPod("done", func(pod corev1.Pod) bool { return pod.Status.Phase == corev1.PodSucceeded })

	require.Empty(t, s.drain(nil).OK(t).Findings)
	require.Empty(t, s.left())
}

func (s *stage) jobEnded(name string, how batchv1.JobConditionType) {
	labtest.Eventually(s, fmt.Sprint("the Job to be ", how), func() bool {
		job, err := s.kube.BatchV1().Jobs(s.namespace).Get(s.Context(), name, metav1.GetOptions{})
		require.NoError(s, err)

		return len(job.Status.Conditions) > 0 && job.Status.Conditions[len(job.Status.Conditions)-1].Type == how
	})
}

func TestJobThatWouldFailIsForetold(t *testing.T) {
	s := newStage(t)
	s.fill(Job("build", 0))

	s.refuses("job_fails", args{"refuse": "job_fails"}, "backoffLimit is 0")
	require.Equal(t, "warning", s.drain(nil).OK(t).Finding(t, "job_fails").Severity)
	s.jobEnded("build", batchv1.JobFailed)
}

func TestRulesSkipWaitAndOrder(t *testing.T) {
	s := newStage(t)
	s.fill(Job("build", 0), Pod("debug"), StatefulSet("first", 1, heldByFinalizer), StatefulSet("last", 1))

	run := s.start(args{"rules": []args{
		{"namespaces": "elsewhere", "action": "skip"},
		{"selector": "app=build", "action": "wait"},
		{"namespaces": s.namespace, "selector": "app in (debug,shell)", "action": "skip"},
		{"selector": "app=first", "order": -1},
		{"selector": "app=last", "order": 1},
	}})

	s.letGo(s.awaitPod("first", terminating).Name)
	s.awaitPod("first", func(pod corev1.Pod) bool { return s.elsewhere(pod) && ready(pod) })
	require.Equal(t, []string{"build", "debug", "last"}, s.left())
	require.Empty(t, where(s.pods(""), terminating))

	s.patchPod(s.awaitPod("build", ready).Name, annotation(knob+"run-time", "1ms"))
	require.NotContains(t, run.Wait(t).OK(t).Codes(), "job_fails")
	require.Equal(t, []string{"debug"}, s.left())
	s.jobEnded("build", batchv1.JobComplete)
}

func TestLongGraceIsAWarningAndIsNeverShortenedUnasked(t *testing.T) {
	s := newStage(t)
	s.fill(StatefulSet("db", 1, Grace(1800), slowToStop))

	result := s.drain(args{"timeout": 25}).Fails(t, "timeout")
	require.Equal(t, "warning", result.Finding(t, "long_grace_period").Severity)
	require.Regexp(t, `pod db-0 is stopping, with 1[67]\d\d s of its grace period left`, result.Msg)
	require.EqualValues(t, 1800, *s.awaitPod("db", terminating).DeletionGracePeriodSeconds)
}

func TestGracePeriodOfZeroIsHonoured(t *testing.T) {
	s := newStage(t)
	s.fill(Deployment("slow", 1, Grace(1800), slowToStop))

	s.drain(args{"delete_options": args{"terminate_grace_period": 0}}).OK(t)
	require.Empty(t, s.left())
}

func TestDeletingOverridesABudget(t *testing.T) {
	s := newStage(t)
	s.fill(Deployment("api", 2), MinAvailable("api", "2"))

	s.drain(deleting("disable_eviction")).OK(t)
	require.Empty(t, s.left())
}

func TestNotReadyNodeIsNotWaitedFor(t *testing.T) {
	s := newStage(t)
	s.fill(Deployment("web", 1), StatefulSet("db", 1), Deployment("guarded", 1), MinAvailable("guarded", "1"), Pod("debug"))
	s.patchNode(s.a, annotation(knob+"kubelet", "unreachable"))
	labtest.Eventually(t, "the pods to be unready", func() bool { return len(where(s.pods(""), ready)) == 0 && s.budgetsCurrent() })

	result := s.drain(args{"purpose": "removal"}).OK(t)
	require.Subset(t, result.Codes(), []string{"dead_node", "pdb_never_allows", "unmanaged_pod"})
	require.True(t, s.cordoned())
	require.Len(t, where(s.pods("app in (web,db)"), terminating), 2)
	require.Empty(t, where(s.pods("app in (guarded,debug)"), terminating))
	s.awaitPod("web", ready)
}

// setKubelet starts node a's kubelet or cuts it off, and waits until the app's pod there shows it.
func (s *stage) setKubelet(state, app string) {
	s.patchNode(s.a, annotation(knob+"kubelet", state))
	s.awaitPod(app, func(pod corev1.Pod) bool { return pod.Spec.NodeName == s.a && ready(pod) == (state == "running") })
}

func TestNodeThatRecoversDuringItsDrainIsProtectedAgain(t *testing.T) {
	s := newStage(t)
	s.runStartingOnCue("web", 1)
	s.fill(Pod("debug"))

	// A rerun waits for the replacement of web, which keeps it going while the node recovers.
	killed := s.start(args{"pod_selectors": "app=web"})
	s.awaitPod("web", s.elsewhere)
	killed.Kill()
	s.setKubelet("unreachable", "debug")

	run := s.start(args{"_daytwo_progress": true})
	run.WaitOutput(t, "wait for replacements")
	s.setKubelet("running", "debug")

	require.Contains(t, run.Wait(t).Fails(t, "unmanaged_pod").Msg, "is Ready again")
}

func TestDataOnANotReadyNodeStopsItsRemovalUntilAccepted(t *testing.T) {
	s := newStage(t)
	claim, volume := Storage(s.namespace, "data", host+"="+s.a)
	s.fill(volume, claim, StatefulSet("db", 1, Claiming("data")), Deployment("web", 1, HostPath("/var/mnt/uploads")))
	s.patchNode(s.a, annotation(knob+"kubelet", "unreachable"))
	labtest.Eventually(t, "the node to be tainted", func() bool { return len(where(s.pods(""), ready)) == 0 && len(s.node(s.a).Spec.Taints) == 2 })

	accepted := []string{"volume_pinned:" + s.object("data"), "hostpath_data:" + s.object("web")}
	s.refuses("hostpath_data", args{"purpose": "removal"}, accepted...)
	require.Len(t, s.drain(args{"purpose": "removal", "accept": accepted}).OK(t).Get("evicted"), 2)
}

func TestVolumesOfEvictedPodsMustDetach(t *testing.T) {
	s := newStage(t)

	for _, name := range []string{"data", "logs"} {
		claim, volume := Storage(s.namespace, name, "")
		s.create(volume, claim, &storagev1.VolumeAttachment{
			ObjectMeta: metav1.ObjectMeta{Name: volume.Name},
			Spec:       storagev1.VolumeAttachmentSpec{Attacher: "csi.example.com", NodeName: s.a, Source: storagev1.VolumeAttachmentSource{PersistentVolumeName: &volume.Name}},
		})
	}

	s.fill(StatefulSet("db", 1, Claiming("data")), DaemonSet("agent", Claiming("logs")))

	// The rerun knows the volume only from the node's annotation.
	killed := s.start(deleting("ignore_daemonsets"))
	s.awaitPod("db", func(pod corev1.Pod) bool { return s.elsewhere(pod) && ready(pod) })
	require.True(t, killed.Running())
	killed.Kill()

	options := withEntry(deleting("ignore_daemonsets"), "_daytwo_progress", any(true))
	run := s.start(options)
	run.WaitOutput(t, "wait for replacements and volumes")
	run.Signal(t, syscall.SIGTERM)

	msg := run.Wait(t).Fails(t, "interrupted").Msg
	require.Contains(t, msg, s.object("data")+": volume "+s.name("data")+" of this claim is still attached")
	require.NotContains(t, msg, "logs:")

	run = s.start(options)
	run.WaitOutput(t, "wait for replacements and volumes")
	require.NoError(t, s.kube.StorageV1().VolumeAttachments().Delete(t.Context(), s.name("data"), metav1.DeleteOptions{}))
	run.Wait(t).OK(t)
}
