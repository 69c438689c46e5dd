package drain_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	. "daytwo.talos/internal/k8s/forecast/fixture"
	"daytwo.talos/internal/labtest"
)

var neverReady = Annotated(knob+"ready", "false")

func TestBudgetThatNeverAllowsIsRefused(t *testing.T) {
	s := newStage(t)
	s.fill(Deployment("api", 2), MinAvailable("api", "2"), Deployment("bystander", 2))

	s.refuses("pdb_never_allows", nil, s.object("api")+`: budget "api" wants 2 of 2`, "Raise replicas to 3")
}

func TestTwoBudgetsOnOnePodAreRefused(t *testing.T) {
	s := newStage(t)
	// When a pod changes, the controller counts again for only one of its budgets. So they come once the pods are Ready.
	s.run(Deployment("api", 2))
	s.fill(MaxUnavailable("api", "1"), Selecting(MinAvailable("", "1"), "second", "app=api"))

	s.refuses("pdb_overlap", nil, `"api", "second"`)
}

func TestUnreadyPodsUnderABudgetAreRefused(t *testing.T) {
	s := newStage(t)
	s.fill(Deployment("api", 2, neverReady), MaxUnavailable("api", "1"))

	s.refuses("pdb_never_allows", nil, "is not Ready", "AlwaysAllow")
}

func TestUnreadyPodsGoUnderAlwaysAllowAndAreNotAwaited(t *testing.T) {
	s := newStage(t)
	budget := MaxUnavailable("api", "1")
	budget.Spec.UnhealthyPodEvictionPolicy = new(policyv1.AlwaysAllow)
	s.fill(Deployment("api", 2, neverReady), budget)

	require.Equal(t, []string{"already_unhealthy"}, s.drain(nil).OK(t).Codes())
	require.Empty(t, s.left())
}

func TestJobUnderACeilingIsRefusedAndNeverSleptOn(t *testing.T) {
	s := newStage(t)
	s.fill(Job("build", 6), MaxUnavailable("build", "1"))

	s.refuses("pdb_never_allows", nil, "a Job does not have")

	// Each refusal asks for 10 s of sleep, which client-go would take ten times inside one call.
	p := s.proxy(nil)
	run := s.start(p.with(args{"accept": "pdb_never_allows"}))
	labtest.Eventually(t, "a refusal", func() bool { return p.refusals.Load() > 0 })
	run.Signal(t, syscall.SIGTERM)

	require.Contains(t, run.Wait(t).Fails(t, "interrupted").Msg, `held by budget "build"`)
	require.False(t, s.cordoned())
}

func TestBudgetWaitingForAPodWithNoNodeIsADeadlock(t *testing.T) {
	s := newStage(t)
	s.fill(Deployment("api", 2, NodeSelector(host+"="+s.a)), MaxUnavailable("api", "1"))

	result := s.refuses("pdb_deadlock", nil, "a replacement that cannot start")
	require.Contains(t, result.Finding(t, "no_eligible_node").Message, "outside its node selector")
}

func TestBudgetsAreDrainedSideBySideAndEachInTurn(t *testing.T) {
	s := newStage(t)
	s.fill(Deployment("x", 3), MaxUnavailable("x", "1"), Deployment("y", 3), MaxUnavailable("y", "1"))

	fewest, p := s.watchEndpoints("x"), s.proxy(nil)

	s.drain(p.with(args{"keep_available": false})).OK(t)
	require.Empty(t, s.left())
	require.Equal(t, 2, fewest())
	require.EqualValues(t, 6, p.evictions.Load()-p.refusals.Load())
}

func TestPodRecreatedElsewhereBetweenRefusalsIsSpared(t *testing.T) {
	s := newStage(t)
	s.fill(StatefulSet("db", 1), MinAvailable("db", "1"))

	p := s.proxy(nil)
	run := s.start(p.with(args{"accept": "pdb_never_allows"}))
	labtest.Eventually(t, "a refusal", func() bool { return p.refusals.Load() > 0 })

	require.NoError(t, s.kube.CoreV1().Pods(s.namespace).Delete(t.Context(), "db-0", metav1.DeleteOptions{}))
	reborn := s.awaitPod("db", s.elsewhere)
	require.NoError(t, s.kube.PolicyV1().PodDisruptionBudgets(s.namespace).Delete(t.Context(), "db", metav1.DeleteOptions{}))

	run.Wait(t).OK(t)
	require.Equal(t, reborn.UID, s.awaitPod("db", ready).UID)
}

func TestLostRepliesAndAnOutageAreRiddenOut(t *testing.T) {
	s := newStage(t)
	s.fill(StatefulSet("db", 2))

	var (
		p                     *proxy
		cordonLost, evictLost atomic.Bool
		outage                atomic.Int32
	)

	p = s.proxy(func(w http.ResponseWriter, r *http.Request, evicting string) bool {
		if r.Method == http.MethodPatch && !cordonLost.Swap(true) || evicting != "" && !evictLost.Swap(true) {
			p.forward.ServeHTTP(httptest.NewRecorder(), r)
			outage.Store(6)
			p.server.CloseClientConnections()

			return true
		}

		return outage.Add(-1) >= 0 && answer(w, apierrors.NewServiceUnavailable("restarting"))
	})
	fewest := s.watchEndpoints("db")

	result := s.drain(p.options).OK(t)
	require.Equal(t, s.object("db-0")+" "+s.object("db-1"), evicted(result))
	require.Equal(t, []any{s.a}, result.Get("cordoned"))
	require.Equal(t, 1, fewest())
}
