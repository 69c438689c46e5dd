package forecast_test

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/k8s/forecast"
	. "daytwo.talos/internal/k8s/forecast/fixture"
)

// A testCase drains node a, unless it names others.
type testCase struct {
	given func(*world)
	nodes string
	// findings lists the codes in order, with ! after a blocker's. Outcomes are those of the pods, by name.
	findings, outcomes string
	says               []string
}

func runCases(t *testing.T, cases map[string]testCase) {
	t.Helper()

	for name, s := range cases {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			s.given(w)

			f := forecast.New(w.Objects).Drain(strings.Fields(cmp.Or(s.nodes, "a")), w.opts)

			var codes, outcomes []string

			for _, found := range f.Findings {
				codes = append(codes, string(found.Code)+map[bool]string{true: "!"}[found.Severity == finding.Blocker])
			}

			for _, pod := range f.Pods {
				outcomes = append(outcomes, string(pod.Outcome))
			}

			text := finding.Describe(f.Findings)
			assert.Equal(t, s.findings, strings.Join(codes, " "), text)
			assert.Equal(t, s.outcomes, strings.Join(outcomes, " "), text)

			for _, words := range s.says {
				assert.Contains(t, text, words)
			}
		})
	}
}

func TestWhichPodsAreTaken(t *testing.T) {
	runCases(t, map[string]testCase{
		"an empty node has nothing to report": {given: func(*world) {}},
		"a bare pod is refused": {
			given:    func(w *world) { w.pod("debug", "a") },
			findings: "unmanaged_pod!", outcomes: "blocked", says: []string{"shop/debug: no controller"},
		},
		"force takes a bare pod, with a warning": {
			given:    func(w *world) { w.pod("debug", "a"); w.opts.Force = true },
			findings: "unmanaged_pod", outcomes: "ends",
		},
		"an accepted blocker does not mark its pod blocked": {
			given:    func(w *world) { w.pod("debug", "a"); w.opts.Policy.Accept = []string{"unmanaged_pod:shop/debug"} },
			findings: "unmanaged_pod!", outcomes: "ends",
		},
		"a bare pod with an emptyDir has both faults": {
			given:    func(w *world) { w.pod("debug", "a", EmptyDir) },
			findings: "emptydir_data! unmanaged_pod!", outcomes: "blocked",
		},
		"a finished pod needs no permission": {
			given:    func(w *world) { w.pod("debug", "a", EmptyDir).Status.Phase = corev1.PodSucceeded },
			outcomes: "ends",
		},
		"a mirror pod stays": {
			given:    func(w *world) { w.pod("etcd", "a", Annotated(corev1.MirrorPodAnnotationKey, "x")) },
			outcomes: "stays",
		},
		"a DaemonSet must be ignored in so many words": {
			given:    func(w *world) { w.daemonSet("agent", "a b") },
			findings: "daemonset_pod!", outcomes: "blocked",
		},
		"an ignored DaemonSet keeps its emptyDir": {
			given:    func(w *world) { w.daemonSet("agent", "a b", EmptyDir); w.opts.IgnoreDaemonSets = true },
			outcomes: "stays",
		},
		"the pod of a deleted DaemonSet is unmanaged": {
			given:    func(w *world) { w.daemonSet("agent", "a"); w.DaemonSets, w.opts.IgnoreDaemonSets = nil, true },
			findings: "unmanaged_pod!", outcomes: "blocked", says: []string{"no longer exists"},
		},
		"a DaemonSet that may not be listed is taken to exist": {
			given: func(w *world) {
				w.daemonSet("agent", "a")
				w.DaemonSets, w.Denied, w.opts.IgnoreDaemonSets = nil, []string{"list daemonsets"}, true
			},
			findings: "forecast_narrowed", outcomes: "stays", says: []string{"may not list daemonsets"},
		},
		"a pod outside the selector is not judged": {
			given: func(w *world) {
				w.pod("debug", "a")
				w.opts.PodSelector = labels.SelectorFromSet(labels.Set{"app": "web"})
			},
			outcomes: "stays",
		},
		"the first rule that matches decides": {
			given: func(w *world) {
				w.job("build", "a", 0)
				w.pod("debug", "a")
				w.opts.Rules = []forecast.Rule{
					{Namespaces: []string{"other"}, Action: forecast.Evict},
					{Selector: labels.SelectorFromSet(labels.Set{"app": "build"}), Action: forecast.Wait},
					{Namespaces: []string{"shop"}, Action: forecast.Skip},
				}
			},
			findings: "pod_skipped", outcomes: "completes stays",
		},
		"waiting for a Deployment to complete is refused": {
			given:    func(w *world) { w.deployment("web", "a b"); w.opts.Rules = []forecast.Rule{{Action: forecast.Wait}} },
			findings: "never_completes!", outcomes: "blocked",
		},
		"a grace period beyond the timeout is a warning": {
			given:    func(w *world) { w.deployment("web", "a b", Grace(1800)); w.opts.Timeout = 300 * time.Second },
			findings: "long_grace_period", outcomes: "moves", says: []string{"1800 s", "5m0s"},
		},
	})
}

func TestJobs(t *testing.T) {
	onDisruption := func(action batchv1.PodFailurePolicyAction) *batchv1.PodFailurePolicy {
		return &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{
			{Action: action, OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{{Type: corev1.DisruptionTarget}}},
		}}
	}

	runCases(t, map[string]testCase{
		"a Job with retries left moves": {given: func(w *world) { w.job("build", "a", 1) }, outcomes: "moves"},
		"a Job on its last try fails": {
			given:    func(w *world) { w.job("build", "a", 2).Status.Failed = 2 },
			findings: "job_fails", outcomes: "ends", says: []string{"backoffLimit is 2"},
		},
		"two evictions count twice": {given: func(w *world) { w.job("build", "a a", 1) }, findings: "job_fails", outcomes: "ends ends"},
		"a policy that ignores disruption saves it": {
			given: func(w *world) {
				w.job("build", "a", 0).Spec.PodFailurePolicy = onDisruption(batchv1.PodFailurePolicyActionIgnore)
			},
			outcomes: "moves",
		},
		"a policy can fail it with retries left": {
			given: func(w *world) {
				w.job("build", "a", 6).Spec.PodFailurePolicy = onDisruption(batchv1.PodFailurePolicyActionFailJob)
			},
			findings: "job_fails", outcomes: "ends",
		},
	})
}

func TestNodes(t *testing.T) {
	cordoned := func(w *world, mark string) {
		w.node("a").Spec.Unschedulable = true
		w.node("a").Annotations = map[string]string{cordon.Annotation: mark}
	}

	runCases(t, map[string]testCase{
		"another owner's cordon is reported": {
			given: func(w *world) { cordoned(w, cordon.Mark("roll", w.Now)) }, findings: "foreign_cordon", says: []string{`owner "roll"`},
		},
		"a cordon of a newer format is refused": {
			given: func(w *world) { cordoned(w, `{"version":2}`) }, findings: "cordon_format!", says: []string{"format 2"},
		},
		"a pod that came back after the cordon is not evicted again": {
			given: func(w *world) {
				cordoned(w, cordon.Mark("test", w.Now))
				w.deployment("web", "a b", Tolerating(corev1.TaintNodeUnschedulable))[0].CreationTimestamp = metav1.NewTime(w.Now)
			},
			findings: "returns_to_node", outcomes: "returns",
		},
		"only data blocks on a node that is not Ready, and nothing refused is evicted": {
			given: func(w *world) {
				w.node("a").Status.Conditions = nil
				w.pod("debug", "a")
				w.deployment("web", "a")
				w.budget(MinAvailable("web", "1"))
			},
			findings: "dead_node pdb_never_allows unmanaged_pod", outcomes: "stays unknown",
		},
		"the only node evicts nothing before a reboot": {
			given: func(w *world) {
				w.Nodes = w.Nodes[:1]
				w.deployment("dns", "a a")
				w.budget(MinAvailable("dns", "1"))
				w.pod("debug", "a")
			},
			findings: "downtime", outcomes: "stays stays stays",
		},
		"the only node cannot be removed": {
			given:    func(w *world) { w.Nodes, w.opts.Purpose = w.Nodes[:1], forecast.Removal; w.deployment("dns", "a") },
			findings: "no_eligible_node! downtime", outcomes: "blocked", says: []string{"there is no other node"},
		},
	})
}
