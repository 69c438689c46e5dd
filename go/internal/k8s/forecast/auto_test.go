package forecast_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"daytwo.talos/internal/k8s/forecast"
	. "daytwo.talos/internal/k8s/forecast/fixture"
	"daytwo.talos/internal/maintenance/wave"
)

// workers is a world of so many nodes, n0 and on, dealt out to the zones.
func workers(count, zones int) *world {
	w := newWorld()
	w.Nodes, w.opts.IgnoreDaemonSets = nil, true

	for i := range count {
		w.Nodes = append(w.Nodes, Node(fmt.Sprint("n", i), fmt.Sprintf("%s=z%d", zone, i%zones)))
	}

	return w
}

// pinned adds a StatefulSet whose volumes are local to these nodes.
func (w *world) pinned(name, nodes string, traits ...Trait) {
	for _, pod := range w.statefulSet(name, nodes, traits...) {
		w.storage(pod.Name, host+"="+pod.Spec.NodeName)
		Claiming(pod.Name)(pod)
	}
}

func (w *world) choose(opts wave.Options) wave.Choice {
	var nodes []wave.Node
	for _, node := range w.Nodes {
		nodes = append(nodes, wave.Node{Name: node.Name, Zone: node.Labels[zone]})
	}

	return wave.Choose(nodes, opts, forecast.New(w.Objects).Project(w.opts))
}

func sizes(waves [][]string) (counts []int) {
	for _, names := range waves {
		counts = append(counts, len(names))
	}

	return counts
}

func TestAutoTakesTheFleetInThreeWavesWithTheLargestLast(t *testing.T) {
	w := workers(16, 1)

	for _, node := range w.Nodes {
		node.Status.Allocatable[corev1.ResourceCPU] = resource.MustParse("8")
	}

	for i := range 16 {
		var on []string
		for replica := range 8 {
			on = append(on, fmt.Sprint("n", (i+replica)%16))
		}

		w.deployment(fmt.Sprint("app", i), strings.Join(on, " "), CPU("250m"))
		w.budget(MaxUnavailable(fmt.Sprint("app", i), "2"))
	}

	choice := w.choose(wave.Options{Canary: true})

	assert.Equal(t, []int{1, 3, 12}, sizes(choice.Waves))
	assert.Equal(t, 1, choice.Fixed)
	assert.Less(t, float64(choice.Evictions)/128, 1.25)
	assert.Contains(t, choice.Limits[0], "no room for shop/app")
}

func TestAutoSaysWhatLimitsTheWaves(t *testing.T) {
	const all = "n0 n1 n2 n3"

	for name, c := range map[string]struct {
		build func(w *world)
		waves int
		limit string
	}{
		"nothing": {func(*world) {}, 1, ""},
		"zones":   {func(w *world) { w.node("n0").Labels[zone] = "other" }, 2, "a wave stays within one zone"},
		"room": {
			func(w *world) { w.deployment("big", "n0 n1", CPU("3")) }, 2, "a larger wave would leave no room for shop/big",
		},
		"a budget of one": {
			func(w *world) { w.pinned("db", all); w.budget(MaxUnavailable("db", "1")) }, 4, "the budget shop/db allows one node at a time",
		},
		"a budget of two": {
			func(w *world) { w.pinned("db", all); w.budget(MaxUnavailable("db", "2")) }, 2, "the budget shop/db allows 2 pods to be away, and they cannot move",
		},
		"pods that cannot move and have no budget": {
			func(w *world) { w.pinned("db", "n0 n1 n2") }, 3, "shop/db cannot move and has no budget, so it loses one node at a time",
		},
		"a DaemonSet on some nodes": {func(w *world) { w.daemonSet("ingress", "n0 n1") }, 2, "shop/ingress has to keep a Ready pod"},
		"a budget over a DaemonSet": {
			func(w *world) { w.daemonSet("ingress", all); w.budget(MinAvailable("ingress", "3")) }, 4, "the budget shop/ingress allows one node at a time",
		},
		"a drain that would take too long": {
			func(w *world) {
				w.opts.Timeout = 3 * time.Minute
				w.deployment("web", "n0 n0 n1 n1 n2 n2 n3 n3")
				w.budget(MaxUnavailable("web", "1"))
			}, 4, "the budget shop/web could make a larger wave outlast the drain's timeout",
		},
		"storage replicas": {
			func(w *world) {
				w.Longhorn = append(w.Longhorn, LonghornReplica("data", "n0"), LonghornReplica("data", "n1"))
			}, 2,
			"Longhorn volume data has to keep a healthy replica",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := workers(4, 1)
			c.build(w)

			choice := w.choose(wave.Options{})

			assert.Len(t, choice.Waves, c.waves)
			assert.Equal(t, c.limit, strings.Join(choice.Limits, "; "))
		})
	}
}

func TestAutoKeepsEarlierWavesForAsLongAsTheyAreAsGood(t *testing.T) {
	w := workers(4, 1)
	w.pinned("db", "n0 n1")

	possible := [][]string{{"n3", "n2", "n1"}, {"n0"}}
	assert.Equal(t, possible, w.choose(wave.Options{Earlier: possible}).Waves)
	assert.Len(t, w.choose(wave.Options{Earlier: [][]string{{"n0"}, {"n1"}, {"n2", "n3"}}}).Waves, 2, "fewer are possible")

	for _, names := range w.choose(wave.Options{Earlier: [][]string{{"n0", "n1"}, {"n2", "n3"}}}).Waves {
		assert.NotSubset(t, names, []string{"n0", "n1"})
	}
}

// randomWorld has nodes of two sizes, and workloads of every kind placed where they fit.
func randomWorld(seed uint64, count int) *world {
	random := rand.New(rand.NewPCG(seed, 16))
	w, free := workers(count, 1+random.IntN(2)), map[string]int{}

	for _, node := range w.Nodes {
		free[node.Name] = 4000 * (1 + random.IntN(2))
		node.Status.Allocatable[corev1.ResourceCPU] = *resource.NewMilliQuantity(int64(free[node.Name]), resource.DecimalSI)
	}

	for i := range 2 + random.IntN(2*count) {
		name, cpu, kind := fmt.Sprint("app", i), 250*(1+random.IntN(6)), random.IntN(8)

		var on []string

		for _, at := range random.Perm(count)[:1+random.IntN(min(count, 4))] {
			if node := w.Nodes[at].Name; free[node] >= cpu {
				on, free[node] = append(on, node), free[node]-cpu
			}
		}

		nodes, request := strings.Join(on, " "), CPU(fmt.Sprint(cpu, "m"))

		switch kind {
		case 0:
			w.pinned(name, nodes, request)
		case 1:
			w.deployment(name, nodes, request, Avoiding(name, host))
		case 2:
			w.deployment(name, nodes, request, Spread(host, 1, corev1.NodeInclusionPolicyHonor))
		case 3:
			w.daemonSet(name, nodes, request)
		default:
			w.deployment(name, nodes, request)
		}

		if kind != 3 && random.IntN(2) == 0 {
			w.budget(MaxUnavailable(name, fmt.Sprint(1+random.IntN(2))))
		}
	}

	return w
}

// checkWave judges a wave by whole forecasts of a new snapshot and by plain counting, and then moves the pods.
func (w *world) checkWave(t *testing.T, names []string) {
	t.Helper()

	snapshot, away, movesAlone := forecast.New(w.Objects), map[string][]string{}, map[string]bool{}

	for _, name := range names {
		require.Equal(t, w.node(names[0]).Labels[zone], w.node(name).Labels[zone])

		for _, pod := range snapshot.Drain([]string{name}, w.opts).Pods {
			movesAlone[pod.Name] = pod.Outcome == forecast.Moves
		}
	}

	fits, why := snapshot.Together(names, w.opts)
	require.True(t, fits, "the module that does the wave would split it: %s", why)

	for _, pod := range snapshot.Drain(names, w.opts).Pods {
		object := w.Pods[slices.IndexFunc(w.Pods, func(p *corev1.Pod) bool { return p.Name == pod.Name })]

		if pod.Outcome == forecast.Moves {
			object.Spec.NodeName = pod.Destination

			continue
		}

		require.False(t, movesAlone[pod.Name], "%s is stranded by the wave %v", pod.Name, names)
		require.True(t, len(names) == 1 || pod.Outcome != forecast.Blocked, "%s cannot leave the wave %v", pod.Name, names)

		away[object.Labels["app"]] = append(away[object.Labels["app"]], pod.Node)
	}

	for _, budget := range w.Budgets {
		if nodes := away[budget.Name]; len(slices.Compact(slices.Clone(nodes))) > 1 {
			require.LessOrEqual(t, len(nodes), budget.Spec.MaxUnavailable.IntValue(), "the wave %v breaks the budget %s", names, budget.Name)
		}
	}

	requested := map[string]int64{}
	for _, pod := range w.Pods {
		requested[pod.Spec.NodeName] += pod.Spec.Containers[0].Resources.Requests.Cpu().MilliValue()
		require.LessOrEqual(t, requested[pod.Spec.NodeName], w.node(pod.Spec.NodeName).Status.Allocatable.Cpu().MilliValue())
	}
}

func TestAnAutoPlanBreaksNoBudgetAndStrandsNoPod(t *testing.T) {
	var nodes, waves int

	for seed := range uint64(80) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := randomWorld(seed, 2+int(seed%9))
			choice := w.choose(wave.Options{Canary: true})

			require.ElementsMatch(t, forecast.New(w.Objects).Names(), slices.Concat(choice.Waves...))
			require.LessOrEqual(t, len(choice.Waves), len(w.Nodes), "one node at a time takes no more")
			require.Len(t, choice.Waves[0], 1)

			for _, names := range choice.Waves {
				w.checkWave(t, names)
			}

			nodes, waves = nodes+len(w.Nodes), waves+len(choice.Waves)
		})
	}

	assert.Less(t, waves, nodes*3/4, "the clusters have to leave room for waves, or this shows nothing")
}

// fewestEvictions tries every way to take the rest in just so many waves. It returns -1 if there is none.
func (w *world) fewestEvictions(cluster *forecast.Projection, rest []string, waves int, canary bool) int {
	if waves == 0 || len(rest) == 0 {
		return -min(waves+len(rest), 1)
	}

	best := -1

	for subset := 1; subset < 1<<len(rest); subset++ {
		var in, out []string

		for i, name := range rest {
			if subset>>i&1 == 1 {
				in = append(in, name)
			} else {
				out = append(out, name)
			}
		}

		mixed := slices.ContainsFunc(in, func(name string) bool { return w.node(name).Labels[zone] != w.node(in[0]).Labels[zone] })
		if mixed || canary && len(in) > 1 || waves == 1 && len(out) > 0 || cluster.Try(in) != nil {
			continue
		}

		evictions := cluster.Advance(in)
		if later := w.fewestEvictions(cluster, out, waves-1, false); later >= 0 && (best < 0 || evictions+later < best) {
			best = evictions + later
		}

		cluster.Undo()
	}

	return best
}

func TestAnAutoPlanIsCloseToTheBestOfAllPlans(t *testing.T) {
	const clusters = 60

	var longer, worst, evictions, fewest int

	for seed := range uint64(clusters) {
		w := randomWorld(seed, 4+int(seed%3))
		choice, snapshot := w.choose(wave.Options{Canary: true}), forecast.New(w.Objects)

		waves, best := 0, -1
		for best < 0 {
			waves++
			best = w.fewestEvictions(snapshot.Project(w.opts), snapshot.Names(), waves, true)
		}

		require.GreaterOrEqual(t, len(choice.Waves), waves, "seed %d", seed)

		if worst = max(worst, len(choice.Waves)-waves); len(choice.Waves) > waves {
			longer++
		} else {
			evictions, fewest = evictions+choice.Evictions, fewest+best
		}
	}

	t.Logf("%d of %d plans have more waves than the best, by at most %d. The others evict %d pods against %d.", longer, clusters, worst, evictions, fewest)
	assert.LessOrEqual(t, longer, 3)
	assert.LessOrEqual(t, worst, 1)
	assert.InEpsilon(t, fewest, evictions, 0.05)
}

// BenchmarkAutoPlan does what a plan does with the cluster: it indexes it, chooses the waves and forecasts each node.
func BenchmarkAutoPlan(b *testing.B) {
	for _, nodes := range []int{100, 1000} {
		b.Run(fmt.Sprintf("%d nodes, %d pods", nodes, 30*nodes), func(b *testing.B) {
			w := largeWorld(nodes)
			began := cpuTime(b)

			var listed []wave.Node
			for _, node := range w.Nodes {
				listed = append(listed, wave.Node{Name: node.Name, Zone: node.Labels[zone]})
			}

			var choice wave.Choice

			for b.Loop() {
				snapshot := forecast.New(w.Objects)
				choice = wave.Choose(listed, wave.Options{Canary: true}, snapshot.Project(w.opts))

				require.Len(b, slices.Concat(choice.Waves...), nodes)
				require.Len(b, snapshot.Each(snapshot.Names(), w.opts), nodes)
			}

			var memory runtime.MemStats

			runtime.ReadMemStats(&memory)
			b.Log(sizes(choice.Waves), choice.Limits)
			b.ReportMetric((cpuTime(b)-began).Seconds()/float64(b.N), "cpu-s/op")
			b.ReportMetric(float64(memory.Sys)/1e6, "MB")
			b.ReportMetric(float64(len(choice.Waves)), "waves")
			b.ReportMetric(float64(choice.Evictions)/float64(len(w.Pods)), "evictions/pod")
		})
	}
}
