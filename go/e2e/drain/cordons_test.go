package drain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	. "daytwo.talos/internal/k8s/forecast/fixture"
	"daytwo.talos/internal/labtest"
)

func TestCheckRealCheckAgainRealAgain(t *testing.T) {
	s := newStage(t)
	s.fill(Deployment("web", 2))

	for _, state := range []string{"drain", "uncordon", "cordon"} {
		options, before := args{"state": state}, s.node(s.a)

		check := s.drain(labtest.Diff(labtest.Check(options))).OK(t)
		require.True(t, check.Changed, state)
		require.Contains(t, check.Stdout, "unschedulable: true")
		require.Equal(t, before.Annotations, s.node(s.a).Annotations)
		require.Equal(t, before.Spec.Unschedulable, s.cordoned())

		actual := s.drain(options).OK(t)
		require.True(t, actual.Changed, state)
		require.Equal(t, evicted(check), evicted(actual))
		require.Equal(t, state != "uncordon", s.cordoned())

		require.False(t, s.drain(labtest.Check(options)).OK(t).Changed, state)
		require.False(t, s.drain(options).OK(t).Changed, state)
	}
}

func TestSomeoneElsesCordonIsDrainedUnderAndKept(t *testing.T) {
	s := newStage(t)
	s.fill(Deployment("web", 2))
	s.patchNode(s.a, `{"spec":{"unschedulable":true}}`)

	require.Equal(t, []string{"foreign_cordon"}, s.drain(nil).OK(t).Codes())
	require.Empty(t, s.left())

	result := s.uncordon()
	require.Equal(t, []string{"foreign_cordon"}, result.Codes())
	require.False(t, result.Changed)
	require.True(t, s.cordoned())
}

func TestEachOwnerLiftsOnlyItsOwnCordon(t *testing.T) {
	s := newStage(t)
	s.drain(args{"state": "cordon", "owner": "roll"}).OK(t)

	require.Contains(t, s.uncordon().Finding(t, "foreign_cordon").Message, `owner "roll"`)
	require.True(t, s.cordoned())

	s.drain(args{"state": "uncordon", "owner": "roll"}).OK(t)
	require.False(t, s.cordoned())
}

func TestCordonSetByHandOverOurOldMarkIsNotOurs(t *testing.T) {
	s := newStage(t)
	s.drain(args{"state": "cordon"}).OK(t)
	s.lab.Kubectl(t, "uncordon", s.a)
	s.lab.Kubectl(t, "cordon", s.a)

	require.False(t, s.uncordon().Changed)
	require.True(t, s.cordoned())
}

func TestBatchMovesNothingWithinItself(t *testing.T) {
	s := newStage(t)
	batch := append(s.addNodes("b"), s.a)
	s.run(Deployment("web", 4), MaxUnavailable("web", "1"))
	spare := s.addNodes("c")[0]

	require.Len(t, s.drain(args{"name": batch}).OK(t).Get("evicted"), 4)

	for _, pod := range s.pods("") {
		require.Equal(t, spare, pod.Spec.NodeName)
	}
}

func TestBadInputIsNamedAndChangesNothing(t *testing.T) {
	s := newStage(t)

	for says, options := range map[string]args{
		`no node "nowhere"`: {"name": []string{s.a, "nowhere"}},
		`no node "absent"`:  {"name": []string{s.a, "absent"}, "state": "cordon"},
		"rules[0].selector": {"rules": args{"selector": "app in ("}},
		"pod_selectors":     {"pod_selectors": "=x"},
	} {
		require.Contains(t, s.drain(options).Fails(t, "invalid_argument").Msg, says)
	}

	s.patchNode(s.a, annotation("talos.daytwo.dev/awaited", `{"version":2}`))
	require.Contains(t, s.drain(nil).Fails(t, "cordon_format").Msg, "upgrade the collection")
	require.False(t, s.cordoned())
}

func TestForecastJudgesEachNodeAloneAndDoesNotFail(t *testing.T) {
	s := newStage(t)
	s.fill(Pod("debug"), Deployment("web", 2, CPU("250m")))

	result := s.lab.Module(t, "k8s_drain_forecast", args{"nodes": []string{s.name("b"), s.a, s.lab.Node(t, "cp1")}}).OK(t)
	require.False(t, result.Changed)
	require.Equal(t, []string{"unmanaged_pod"}, result.Codes())

	for path, want := range map[string]any{
		"drainable": false, "nodes.0.name": "cp1", "nodes.1.drainable": false, "nodes.2.drainable": true,
		"nodes.1.pods.0.outcome": "blocked", "nodes.1.pods.1.outcome": "moves", "nodes.1.capacity.cpu_requested": 500.0,
	} {
		require.Equal(t, want, result.Get(path), path)
	}
}
