package forecast_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/k8s/forecast"
	. "daytwo.talos/internal/k8s/forecast/fixture"
)

// largeWorld has 30 pods a node: two DaemonSets, and workloads with every kind of constraint, half under budgets.
func largeWorld(nodes int) *world {
	random := rand.New(rand.NewPCG(1, 2))
	w := newWorld()
	w.Nodes, w.opts.IgnoreDaemonSets = nil, true

	var names []string

	for i := range nodes {
		names = append(names, fmt.Sprint("n", i))
		w.Nodes = append(w.Nodes, Node(names[i], fmt.Sprintf("%s=z%d,pool=p%d", zone, i%3, i%4)))
	}

	w.daemonSet("cni", strings.Join(names, " "), CPU("50m"), HostPort(9000))
	w.daemonSet("logs", strings.Join(names, " "), CPU("50m"))

	for i := 0; len(w.Pods) < 30*nodes; i++ {
		w.namespace = fmt.Sprint("team", i/20)
		name, first := fmt.Sprint("app", i), random.IntN(nodes)

		// A stride of four keeps a workload in its pool, and walks through the zones.
		var on []string
		for replica := range min(1+random.IntN(9), 30*nodes-len(w.Pods)) {
			on = append(on, names[(first+4*replica)%nodes])
		}

		traits := []Trait{CPU("100m"), Requesting(corev1.ResourceMemory, "128Mi")}

		switch i % 10 {
		case 0:
			for replica, pod := range w.statefulSet(name, strings.Join(on, " "), traits...) {
				w.storage(pod.Name, host+"="+on[replica])
				Claiming(pod.Name)(pod)
			}

			continue
		case 1, 2:
			traits = append(traits, Avoiding(name, host))
		case 3:
			traits = append(traits, Spread(zone, 1, corev1.NodeInclusionPolicyIgnore), Spread(host, 1, corev1.NodeInclusionPolicyHonor))
		case 4:
			traits = append(traits, NodeSelector(fmt.Sprint("pool=p", first%4)))
		case 5:
			traits = append(traits, Beside(fmt.Sprint("app", i-1), zone))
		}

		w.deployment(name, strings.Join(on, " "), traits...)

		if i%2 == 0 {
			w.budget(MaxUnavailable(name, "1"))
		}
	}

	return w
}

func cpuTime(b *testing.B) time.Duration {
	b.Helper()

	var usage syscall.Rusage

	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))

	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkEveryNode indexes a cluster and forecasts each of its nodes. The memory is all that the process has taken
// from the system, the cluster's objects included.
func BenchmarkEveryNode(b *testing.B) {
	for _, nodes := range []int{100, 1000} {
		b.Run(fmt.Sprintf("%d nodes, %d pods", nodes, 30*nodes), func(b *testing.B) {
			w := largeWorld(nodes)
			began := cpuTime(b)

			for b.Loop() {
				snapshot := forecast.New(w.Objects)
				require.Len(b, snapshot.Each(snapshot.Names(), w.opts), nodes)
			}

			var memory runtime.MemStats

			runtime.ReadMemStats(&memory)
			b.ReportMetric((cpuTime(b)-began).Seconds()/float64(b.N), "cpu-s/op")
			b.ReportMetric(float64(memory.Sys)/1e6, "MB")
		})
	}
}
