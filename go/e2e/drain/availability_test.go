package drain_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	. "daytwo.talos/internal/k8s/forecast/fixture"
	"daytwo.talos/internal/labtest"
)

func TestThreeReplicasOnOneNodeKeepAnEndpoint(t *testing.T) {
	s := newStage(t)
	s.fill(Deployment("web", 3), StatefulSet("db", 3))
	web, db := s.watchEndpoints("web"), s.watchEndpoints("db")

	require.Empty(t, s.drain(nil).OK(t).Findings)
	require.Equal(t, []int{3, 3}, []int{s.ready("web"), s.ready("db")})
	require.Empty(t, s.left())
	require.Positive(t, web())
	require.Positive(t, db())
}

// runStartingOnCue runs a Deployment whose pods start only on cue.
func (s *stage) runStartingOnCue(app string, replicas int, traits ...Trait) {
	s.create(Deployment(app, replicas, append(traits, Annotated(knob+"start-time", "1h"))...))
	labtest.Eventually(s, "the pods to start", func() bool {
		s.cue(app)

		return s.ready(app) == replicas
	})
}

func (s *stage) cue(app string) {
	for _, pod := range s.pods("app=" + app) {
		if !terminating(pod) && pod.Annotations[knob+"start-time"] == "1h" {
			s.patchPod(pod.Name, annotation(knob+"start-time", "0s"))
		}
	}
}

// finish cues the app's pods until the run ends.
func (s *stage) finish(run labtest.ModuleRun, app string) labtest.Result {
	labtest.Eventually(s, "the run to end", func() bool {
		for _, pod := range where(s.pods("app="+app), func(pod corev1.Pod) bool { return !ready(pod) }) {
			// The pod may be gone by now.
			_, _ = s.kube.CoreV1().Pods(s.namespace).Patch(s.Context(), pod.Name, types.MergePatchType, []byte(annotation(knob+"start-time", "0s")), metav1.PatchOptions{})
		}

		return !run.Running()
	})

	return run.Wait(s)
}

func TestWithoutTheSafeguardsEndpointsReachZeroAsForetold(t *testing.T) {
	s := newStage(t)
	s.runStartingOnCue("web", 3)
	s.runStartingOnCue("lone", 1)
	s.addNodes("b")
	web, lone := s.watchEndpoints("web"), s.watchEndpoints("lone")

	result := s.drain(args{"keep_available": false, "wait_for_replacements": false}).OK(t)
	require.Equal(t, []string{"downtime", "downtime"}, result.Codes())
	require.Equal(t, []int{0, 0}, []int{web(), lone()})
}

func TestRerunAfterAKillStillWaitsForTheReplacements(t *testing.T) {
	s := newStage(t)
	s.runStartingOnCue("web", 1)
	s.addNodes("b")

	killed := s.start(nil)
	labtest.Eventually(t, "the node to be empty", func() bool { return len(s.left()) == 0 })
	killed.Kill()

	run := s.start(args{"_daytwo_progress": true})
	run.WaitOutput(t, "wait for replacements")
	require.False(t, s.finish(run, "web").OK(t).Changed)
	require.Equal(t, 1, s.ready("web"))
}

func TestUncordonKilledWhileWaitingWaitsAgain(t *testing.T) {
	s := newStage(t)
	s.runStartingOnCue("web", 1)
	s.drain(nil).OK(t)

	uncordon := args{"state": "uncordon", "_daytwo_progress": true}
	killed := s.start(uncordon)
	killed.WaitOutput(t, "wait for the workloads")
	killed.Kill()

	run := s.start(uncordon)
	run.WaitOutput(t, "wait for the workloads")
	require.False(t, s.finish(run, "web").OK(t).Changed)
	require.Equal(t, 1, s.ready("web"))
}

func (s *stage) deployment(name string) *appsv1.Deployment {
	deployment, err := s.kube.AppsV1().Deployments(s.namespace).Get(s.Context(), name, metav1.GetOptions{})
	require.NoError(s, err)

	return deployment
}

var surge = args{"surge": true}

func TestSurgeMovesOneReplicaWithNoGapAndNoWrite(t *testing.T) {
	s := newStage(t)
	s.fill(Deployment("plain", 1), Deployment("floor", 1), MinAvailable("floor", "1"), Deployment("never", 1), MaxUnavailable("never", "0"))

	fewest := map[string]func() int{}
	for _, app := range []string{"plain", "floor", "never"} {
		fewest[app] = s.watchEndpoints(app)
	}

	require.Empty(t, s.drain(surge).OK(t).Findings)

	for app, fewest := range fewest {
		require.Equal(t, 1, fewest(), app)
		require.Len(t, s.pods("app="+app), 1)
		require.EqualValues(t, 1, s.deployment(app).Generation)

		for _, entry := range s.deployment(app).ManagedFields {
			require.NotEqual(t, "daytwo-talos", entry.Manager)
		}
	}
}

func TestSurgeStartsNoSecondCopyWhereThatIsUnsafe(t *testing.T) {
	s := newStage(t)
	lone := Deployment("lone", 1, heldByFinalizer)
	lone.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
	s.fill(lone)

	s.refuses("surge_refused", withEntry(surge, "refuse", any("surge_refused")), "Recreate")

	run := s.start(surge)
	old := s.awaitPod("lone", terminating)
	require.NotEmpty(t, old.OwnerReferences)
	s.letGo(old.Name)
	require.Equal(t, []string{"downtime", "surge_refused"}, run.Wait(t).OK(t).Codes())
}

// surgeHalfWay starts a move, and returns once the second copy exists but has not started.
func (s *stage) surgeHalfWay() (run labtest.ModuleRun, original corev1.Pod) {
	s.runStartingOnCue("web", 1)
	s.addNodes("b")

	original = s.awaitPod("web", ready)
	run = s.start(surge)
	s.awaitPod("web", s.elsewhere)

	return run, original
}

func (s *stage) requireUndone(original corev1.Pod) {
	labtest.Eventually(s, "the second copy to go", func() bool { return len(s.pods("app=web")) == 1 })

	pod := s.awaitPod("web", func(pod corev1.Pod) bool { return len(pod.OwnerReferences) > 0 })
	require.Equal(s, original.UID, pod.UID)
	require.Equal(s, original.Labels, pod.Labels)
	require.Equal(s, original.Annotations, pod.Annotations)
	require.False(s, s.cordoned())
}

func TestKilledSurgeIsFinishedByARerunEvenWithoutTheOption(t *testing.T) {
	s := newStage(t)
	killed, _ := s.surgeHalfWay()
	killed.Kill()

	fewest := s.watchEndpoints("web")
	run := s.start(args{"_daytwo_progress": true})
	run.WaitOutput(t, "evict pods")
	s.finish(run, "web").OK(t)
	require.Empty(t, s.left())
	require.Equal(t, 1, fewest())
}

func TestKilledSurgeIsUndoneByTheUncordon(t *testing.T) {
	s := newStage(t)
	killed, original := s.surgeHalfWay()
	killed.Kill()

	s.uncordon()
	s.requireUndone(original)
}

func TestInterruptedSurgeUndoesItself(t *testing.T) {
	s := newStage(t)
	run, original := s.surgeHalfWay()
	run.Signal(t, syscall.SIGTERM)

	require.True(t, run.Wait(t).Fails(t, "interrupted").Changed)
	s.requireUndone(original)
}

func TestInterruptedSurgeUndoesItselfUnderSomeoneElsesCordon(t *testing.T) {
	s := newStage(t)
	s.runStartingOnCue("web", 1)
	s.addNodes("b")
	s.patchNode(s.a, `{"spec":{"unschedulable":true}}`)

	original, run := s.awaitPod("web", ready), s.start(surge)
	s.awaitPod("web", s.elsewhere)
	run.Signal(t, syscall.SIGTERM)

	require.Contains(t, run.Wait(t).Fails(t, "interrupted").Msg, "is cordoned by someone else")
	s.patchNode(s.a, `{"spec":{"unschedulable":false}}`)
	s.requireUndone(original)
}

func TestLateAnswerToASurgeIsNotTakenForAnEviction(t *testing.T) {
	s := newStage(t)
	s.fill(Deployment("web", 1), StatefulSet("db", 2))

	var p *proxy

	// The second eviction of db waits for a replacement, by when the drain has seen the second copy of web too.
	p = s.proxy(func(w http.ResponseWriter, r *http.Request, evicting string) bool {
		if evicting == "db-0" {
			s.awaitPod("web", func(pod corev1.Pod) bool { return s.elsewhere(pod) && ready(pod) })
		}

		if r.Method != http.MethodPatch || !strings.Contains(r.URL.Path, "/pods/") {
			return false
		}

		held := httptest.NewRecorder()
		p.forward.ServeHTTP(held, r)
		s.awaitPod("db", func(pod corev1.Pod) bool { return pod.Name == "db-1" && (terminating(pod) || s.elsewhere(pod)) })
		maps.Copy(w.Header(), held.Header())
		_, _ = w.Write(held.Body.Bytes())

		return true
	})

	s.drain(p.with(surge)).OK(t)
	require.Empty(t, s.left())
}
