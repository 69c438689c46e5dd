//go:build bench

package bench_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/labtest"
)

type drainer struct {
	name string
	run  func(t *testing.T, lab *labtest.Lab) (seconds float64, output labtest.Output)
}

func byPlaybook(name, playbook string, vars labtest.Args) drainer {
	return drainer{name, func(t *testing.T, lab *labtest.Lab) (float64, labtest.Output) {
		t.Helper()

		return play(t, lab, "tests/benchmarks/"+playbook, vars)
	}}
}

var drainers = []drainer{
	byPlaybook("k8s_drain", "k8s_drain.yml", labtest.Args{}),
	byPlaybook("k8s_drain, wait_sleep 1", "k8s_drain.yml", labtest.Args{"wait_sleep": 1}),
	{"kubectl drain", func(t *testing.T, lab *labtest.Lab) (float64, labtest.Output) {
		t.Helper()

		began := time.Now()
		output := lab.Run(t, "kubectl", "drain", "w1", "--ignore-daemonsets", "--delete-emptydir-data", "--timeout=300s")

		return time.Since(began).Seconds(), output
	}},
	byPlaybook("ours, as the peers", "safe_drain.yml", labtest.Args{"careful": false}),
	byPlaybook("ours, defaults", "safe_drain.yml", labtest.Args{"careful": true}),
}

type load struct {
	name                  string
	deployments, replicas int
	budgets               bool
}

// A timing is one tool's runs on one load.
type timing struct {
	seconds []float64
	// dark is the most workloads that one run took to zero Ready.
	dark   int
	failed bool
}

func (m timing) String() string {
	switch {
	case m.failed:
		return "fails"
	case m.dark > 0:
		return fmt.Sprintf("%.1f s, %d down", median(m.seconds), m.dark)
	default:
		return fmt.Sprintf("%.1f s", median(m.seconds))
	}
}

func TestDrains(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{Scenario: `{format: 1, controlPlanes: 1, workers: 3, addons: false, podStartTime: 2s, podStopTime: 1s}`})
	loads := []load{{"Empty node", 0, 0, false}, {"30 pods", 3, 10, false}, {"110 pods", 11, 10, false}, {"10 x 3 pods under budgets", 10, 3, true}}

	// An untimed first run fills each tool's caches.
	for _, tool := range drainers {
		drainOnce(t, lab, loads[0], tool, &timing{})
	}

	table := "| Load |"
	for _, tool := range drainers {
		table += " " + tool.name + " |"
	}

	table += "\n|---|" + strings.Repeat("---|", len(drainers)) + "\n"

	var groups []group

	for _, work := range loads {
		timings := make([]timing, len(drainers))

		for range rounds() {
			for i, tool := range drainers {
				if !timings[i].failed {
					drainOnce(t, lab, work, tool, &timings[i])
				}
			}
		}

		table += "| " + work.name + " |"
		bars := group{title: work.name}

		for i, measured := range timings {
			table += " " + measured.String() + " |"
			bars.bars = append(bars.bars, bar{drainers[i].name, measured})
		}

		table, groups = table+"\n", append(groups, bars)
	}

	publish(t, "drains.md", table)
	publish(t, "drains.svg", chart(groups))
}

func drainOnce(t *testing.T, lab *labtest.Lab, work load, tool drainer, into *timing) {
	t.Helper()

	lab.Kubectl(t, "cordon", "w2", "w3")
	deploy(t, lab, work.deployments, work.replicas, work.budgets)
	lab.Kubectl(t, "uncordon", "w2", "w3")

	dark := map[string]bool{}
	stop := observe(t, lab, "bench", func(pods []*corev1.Pod) {
		up := map[string]bool{}
		for _, pod := range pods {
			up[pod.Labels["app"]] = up[pod.Labels["app"]] || kube.PodReady(pod)
		}

		for i := range work.deployments {
			if app := fmt.Sprint("app", i); !up[app] {
				dark[app] = true
			}
		}
	})

	seconds, output := tool.run(t, lab)

	stop()

	// k8s_drain gives up at the first refusal by a budget. Nothing else may fail.
	if into.failed = output.Code != 0; !work.budgets || !strings.HasPrefix(tool.name, "k8s_drain") {
		require.Zero(t, output.Code, output.String())
		require.Empty(t, lab.Kubectl(t, "get", "pods", "-n", "bench", "--field-selector", "spec.nodeName=w1", "-o", "name"))
	}

	into.seconds, into.dark = append(into.seconds, seconds), max(into.dark, len(dark))

	lab.Kubectl(t, "delete", "-n", "bench", "deployments,poddisruptionbudgets", "--all", "--wait=false")
	awaitPods(t, lab, 0)
	lab.Module(t, "k8s_safe_drain", labtest.Args{"name": "w1", "state": "uncordon", "wait_for_replacements": false}).OK(t)
	lab.Kubectl(t, "uncordon", "w1")
}
