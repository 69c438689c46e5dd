package drain_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	. "daytwo.talos/internal/k8s/forecast/fixture"
	"daytwo.talos/internal/labtest"
)

func TestForecastAgreesWithTheScheduler(t *testing.T) {
	t.Parallel()

	// The scheduler breaks ties at random, and so few placements cannot show 99%. The long run does.
	score := compare(t, 1, 4)
	require.GreaterOrEqual(t, score.placements, 10)
	require.GreaterOrEqual(t, score.agreement(), 0.8)
}

// A score counts the pods of the drained nodes, those that did not move, and those of which the forecast was wrong.
type score struct {
	mu                         sync.Mutex
	placements, unmoved, wrong int
	drains, blocked            int
}

func (s *score) agreement() float64 { return 1 - float64(s.wrong)/float64(s.placements) }

// compare drains the nodes of one random cluster per seed, with the eviction API alone.
func compare(t *testing.T, firstSeed, clusters uint64) *score {
	t.Helper()

	total := &score{}

	t.Run("seed", func(t *testing.T) {
		for seed := firstSeed; seed < firstSeed+clusters; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				s := emptyStage(t)
				nodes, replicas := s.randomCluster(rand.New(rand.NewPCG(seed, 0)))

				for _, s.a = range nodes[:3] {
					if s.settle(replicas) > 0 {
						break
					}

					s.compareDrain(total, replicas)
				}

				require.NoError(t, s.kube.AppsV1().Deployments(s.namespace).DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
				labtest.Eventually(t, "the pods to go", func() bool { return len(s.pods("")) == 0 })
				require.NoError(t, s.kube.CoreV1().Nodes().DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{LabelSelector: "stage=" + s.namespace}))
			})
		}
	})

	t.Logf("%d drains, %d with a blocker; %d placements, %d with no node, %d forecast wrongly: %.2f%% agree",
		total.drains, total.blocked, total.placements, total.unmoved, total.wrong, 100*total.agreement())

	return total
}

func (s *stage) compareDrain(total *score, replicas map[string]int) {
	// The claim of an app without pods is data to lose, of which the scheduler knows nothing.
	idle := []string{}

	for app, count := range replicas {
		if count == 0 {
			idle = append(idle, "volume_pinned:"+s.object(app))
		}
	}

	result := s.lab.Module(s, "k8s_drain_forecast", args{"node": s.a, "purpose": "removal", "keep_available": false, "accept": idle}).OK(s)

	var forecast struct {
		Drainable bool
		Nodes     []struct {
			Pods []struct{ Workload, Outcome, Destination string }
		}
	}

	result.Decode(s, &forecast)

	// Each entry ends as the forecast's count of pods that do not move, less the true count.
	misses := map[string]int{}

	for _, pod := range forecast.Nodes[0].Pods {
		if pod.Outcome != "moves" {
			misses[strings.TrimPrefix(pod.Workload, s.namespace+"/")]++
		}
	}

	s.setCordon(true)

	for s.evictWhatMay() {
		s.settle(replicas)
	}

	unmoved := where(s.pods(""), func(pod corev1.Pod) bool { return !s.elsewhere(pod) })
	for _, pod := range unmoved {
		misses[pod.Labels["app"]]--
	}

	require.True(s, forecast.Drainable || len(unmoved) > 0, "%s drains, and was called blocked: %v\n%s", s.a, result.Findings, s.describe())

	for app, miss := range misses {
		if miss != 0 {
			s.Logf("%s: the forecast is off by %+d for %s\nforecast: %v\n%v\n%s", s.a, miss, app, forecast.Nodes[0].Pods, result.Findings, s.describe())
		}
	}

	s.setCordon(false)

	total.mu.Lock()
	defer total.mu.Unlock()

	total.drains, total.placements, total.unmoved = total.drains+1, total.placements+len(forecast.Nodes[0].Pods), total.unmoved+len(unmoved)
	if !forecast.Drainable {
		total.blocked++
	}

	for _, miss := range misses {
		total.wrong += max(miss, -miss)
	}
}

// describe gives each pod's place, and the constraints of those that have none.
func (s *stage) describe() string {
	var text strings.Builder

	for _, pod := range s.pods("") {
		fmt.Fprintf(&text, "%s@%s ", pod.Labels["app"], pod.Spec.NodeName)

		if unschedulable(pod) {
			rules, _ := json.Marshal([]any{pod.Spec.Affinity, pod.Spec.TopologySpreadConstraints, pod.Spec.Containers[0].Resources.Requests})
			fmt.Fprintf(&text, "\n  %s\n  %s\n", pod.Status.Conditions[0].Message, rules)
		}
	}

	return text.String()
}

func (s *stage) setCordon(on bool) {
	s.patchNode(s.a, fmt.Sprintf(`{"spec":{"unschedulable":%t}}`, on))
	labtest.Eventually(s, "the cordon's taint", func() bool { return s.tainted(s.a, corev1.TaintNodeUnschedulable) == on })
}

func (s *stage) evictWhatMay() (evicted bool) {
	for _, pod := range where(s.pods(""), func(pod corev1.Pod) bool { return pod.Spec.NodeName == s.a }) {
		err := s.kube.CoreV1().Pods(s.namespace).EvictV1(s.Context(), &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: pod.Name}})
		require.True(s, err == nil || apierrors.IsTooManyRequests(err), err)

		evicted = evicted || err == nil
	}

	return evicted
}

// settle waits until every pod is Ready or has no node, and returns how many have none. A verdict may be out of date,
// so those pods are replaced by new ones until a whole round of them fares no better.
func (s *stage) settle(replicas map[string]int) int {
	want := 0
	for _, count := range replicas {
		want += count
	}

	for before := -1; ; {
		var homeless []corev1.Pod

		labtest.Eventually(s, "the pods to settle", func() bool {
			pods := s.pods("")
			homeless = where(pods, unschedulable)

			return len(pods) == want && len(homeless)+len(where(pods, ready)) == want && s.budgetsCurrent()
		})

		if len(homeless) == 0 || len(homeless) == before {
			return len(homeless)
		}

		before = len(homeless)

		for _, pod := range homeless {
			// One that has found a node meanwhile stays.
			_ = s.kube.CoreV1().Pods(s.namespace).Delete(s.Context(), pod.Name, *metav1.NewRVDeletionPrecondition(pod.ResourceVersion))
		}
	}
}

func unschedulable(pod corev1.Pod) bool {
	return pod.Spec.NodeName == "" && !terminating(pod) &&
		slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonUnschedulable })
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomCluster makes three to six unequal nodes, and keeps as many pods of eight random workloads as find room.
func (s *stage) randomCluster(random *rand.Rand) (names []string, replicas map[string]int) {
	nodes := make([]*corev1.Node, 3+random.IntN(4))

	for i := range nodes {
		nodes[i] = Node(s.name(fmt.Sprint(i)), zone+"="+pick(random, "east", "west", "north")+",disk="+pick(random, "ssd", "ssd", "hdd"))
		nodes[i].Status.Allocatable[corev1.ResourceCPU] = resource.MustParse(pick(random, "2", "4", "4", "8"))
		nodes[i].Status.Allocatable[corev1.ResourcePods] = resource.MustParse(pick(random, "6", "110", "110", "110"))

		if random.IntN(6) == 0 {
			nodes[i].Spec.Taints = []corev1.Taint{{Key: "special", Effect: corev1.TaintEffectNoSchedule}}
		}
	}

	names, replicas = s.join(nodes...), map[string]int{}

	for i := range 8 {
		app := fmt.Sprint("app", i)
		traits := []Trait{
			Annotated(knob+"start-time", "0s"), Annotated(knob+"stop-time", "0s"),
			CPU(pick(random, "50m", "100m", "250m", "250m", "500m", "1")), Requesting(corev1.ResourceMemory, pick(random, "64Mi", "256Mi", "1Gi")),
		}

		for _, rule := range random.Perm(12)[:random.IntN(3)] {
			traits = append(traits, s.randomRule(random, rule, app, fmt.Sprint("app", random.IntN(i+1)), pick(random, nodes...)))
		}

		replicas[app] = 1 + random.IntN(4)
		s.create(Deployment(app, replicas[app], traits...))

		if random.IntN(4) == 0 {
			s.create(pick(random, MaxUnavailable(app, "1"), MaxUnavailable(app, "50%"), MinAvailable(app, "1")))
		}
	}

	s.settle(replicas)

	for _, pod := range where(s.pods(""), unschedulable) {
		app := pod.Labels["app"]
		replicas[app]--

		_, err := s.kube.AppsV1().Deployments(s.namespace).Patch(s.Context(), app, types.MergePatchType,
			fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, replicas[app]), metav1.PatchOptions{})
		require.NoError(s, err)
	}

	return names, replicas
}

func (s *stage) randomRule(random *rand.Rand, rule int, app, other string, node *corev1.Node) Trait {
	taints := pick(random, corev1.NodeInclusionPolicyIgnore, corev1.NodeInclusionPolicyHonor)

	if rule == 0 {
		reach := pick(random, host, zone)
		claim, volume := Storage(s.namespace, app, reach+"="+node.Labels[reach])
		s.create(volume, claim)
		labtest.Eventually(s, "the claim to bind", func() bool {
			bound, err := s.kube.CoreV1().PersistentVolumeClaims(s.namespace).Get(s.Context(), app, metav1.GetOptions{})

			return err == nil && bound.Status.Phase == corev1.ClaimBound
		})
	}

	return []Trait{
		Claiming(app), NodeSelector("disk=ssd"), Requiring(zone + "=" + node.Labels[zone]), Tolerating("special"), HostPort(pick[int32](random, 80, 443)),
		Avoiding(app, host), Avoiding(app, zone), Avoiding(other, host), Beside(other, pick(random, host, zone)),
		Spread(host, pick[int32](random, 1, 1, 2), taints), Spread(zone, 1, taints), Preferring(node.Name),
	}[rule]
}
