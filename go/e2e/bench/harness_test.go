//go:build bench

// Package bench_test times this collection beside its peers. A missed target is reported, and is no failure.
package bench_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/labtest"
)

// rounds is how often each thing is timed. The tools take turns, so that drift hits all alike.
func rounds() int {
	if count, err := strconv.Atoi(os.Getenv("ROUNDS")); err == nil {
		return count
	}

	return 3
}

func median(samples []float64) float64 {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}

// play times a whole ansible-playbook process. One Ansible home serves all runs, so that caches are warm.
func play(t *testing.T, lab *labtest.Lab, playbook string, vars labtest.Args) (seconds float64, output labtest.Output) {
	t.Helper()

	peers, err := filepath.Glob(os.Getenv("TOOLBOX") + "-peers/lib/python3.*/site-packages/ansible_collections")
	require.NoError(t, err)
	require.NotEmpty(t, peers, "make bench installs the peers")

	extra, err := json.Marshal(vars)
	require.NoError(t, err)

	env := append(labtest.AnsibleEnv(t),
		"ANSIBLE_COLLECTIONS_PATH="+labtest.Path("playbooks", "collections")+":"+filepath.Dir(peers[0]),
		"ANSIBLE_PYTHON_INTERPRETER="+os.Getenv("TOOLBOX")+"/bin/python")

	began := time.Now()
	output = labtest.StartProcess(t, env, "ansible-playbook", "-i", lab.Inventory, labtest.Path(playbook), "-e", string(extra)).Wait(t)

	return time.Since(began).Seconds(), output
}

// deploy fills the namespace bench with Deployments, and waits for them.
func deploy(t *testing.T, lab *labtest.Lab, deployments, replicas int, budgets bool) {
	t.Helper()

	var maxUnavailable string
	if budgets {
		maxUnavailable = "1"
	}

	deployEach(t, lab, maxUnavailable, slices.Repeat([]int{replicas}, deployments))
}

// deployEach is deploy for Deployments of these sizes. Each gets a budget, unless maxUnavailable is empty.
func deployEach(t *testing.T, lab *labtest.Lab, maxUnavailable string, sizes []int) {
	t.Helper()

	deployRequesting(t, lab, maxUnavailable, sizes, "{}")
}

func deployRequesting(t *testing.T, lab *labtest.Lab, maxUnavailable string, sizes []int, requests string) {
	t.Helper()

	manifests, pods := []string{`{apiVersion: v1, kind: Namespace, metadata: {name: bench}}`}, 0

	for i, replicas := range sizes {
		pods += replicas
		manifests = append(manifests, fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: app%[1]d, namespace: bench}
spec:
  replicas: %[2]d
  selector: {matchLabels: {app: app%[1]d}}
  template:
    metadata: {labels: {app: app%[1]d}}
    spec: {containers: [{name: app, image: app, resources: {requests: %[3]s}}]}`, i, replicas, requests))

		if maxUnavailable != "" {
			manifests = append(manifests, fmt.Sprintf(`
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: app%[1]d, namespace: bench}
spec: {maxUnavailable: %[2]s, selector: {matchLabels: {app: app%[1]d}}}`, i, maxUnavailable))
		}
	}

	lab.Apply(t, strings.Join(manifests, "\n---\n"))
	awaitPods(t, lab, pods)
}

// listNodes is the variable talos_nodes for the whole lab.
func listNodes(t *testing.T, lab *labtest.Lab) (nodes []labtest.Args) {
	t.Helper()

	for _, node := range lab.Nodes(t) {
		nodes = append(nodes, labtest.Args{"name": node.Name, "ip": node.IP})
	}

	return nodes
}

// awaitPods waits until there are just so many pods, all Ready, and the controllers have caught up.
func awaitPods(t *testing.T, lab *labtest.Lab, count int) {
	t.Helper()

	ctx, cancel := context.WithTimeout(t.Context(), labtest.Patience)
	defer cancel()

	require.NoError(t, kube.Until(ctx, lab.Kube(t).CoreV1().Pods("bench"), metav1.ListOptions{}, func(pods []*corev1.Pod) bool {
		return len(pods) == count && !slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return !kube.PodReady(pod) })
	}))
	time.Sleep(700 * time.Millisecond)
}

// observe calls look with the pods of a namespace after each change, until stop is called.
func observe(t *testing.T, lab *labtest.Lab, namespace string, look func(pods []*corev1.Pod)) (stop func()) {
	t.Helper()

	ctx, cancel := context.WithCancel(t.Context())
	wake, stopped := make(chan struct{}, 1), make(chan struct{})

	pods, err := kube.Follow[*corev1.Pod](ctx, lab.Kube(t).CoreV1().Pods(namespace), metav1.ListOptions{}, wake)
	require.NoError(t, err)

	go func() {
		defer close(stopped)

		for {
			select {
			case <-ctx.Done():
				return
			case <-wake:
				look(pods.Items())
			}
		}
	}()

	return func() {
		cancel()
		<-stopped
	}
}

// publish prints a result and keeps it in build/bench.
func publish(t *testing.T, name, content string) {
	t.Helper()

	require.NoError(t, os.MkdirAll(labtest.Path("build", "bench"), 0o750))
	require.NoError(t, os.WriteFile(labtest.Path("build", "bench", name), []byte(content), 0o600))

	if strings.HasSuffix(name, ".md") {
		fmt.Println(content)
	}
}
