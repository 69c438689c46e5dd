// Package etcd_test runs etcd's upkeep, removals, replacements and recoveries against the lab.
package etcd_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"daytwo.talos/internal/labtest"
)

type args = labtest.Args

func with(base, more args) args {
	merged := maps.Clone(base)
	maps.Copy(merged, more)

	return merged
}

// site is a lab whose subtests follow one another.
type site struct {
	*labtest.Lab

	mark int
}

func start(t *testing.T, controlPlanes, workers int) *site {
	t.Helper()

	return &site{Lab: labtest.Start(t, labtest.Options{ControlPlanes: controlPlanes, Workers: workers})}
}

// step runs a subtest and audits what it did. After a failure the lab's state is unknown, so the rest do not run.
func (s *site) step(t *testing.T, name string, test func(t *testing.T), allowedBreaches ...string) {
	t.Helper()

	if !t.Run(name, func(t *testing.T) {
		began := s.Mark(t)
		s.mark = began

		test(t)
		s.RequireCleanAuditSince(t, began, allowedBreaches...)
	}) {
		t.FailNow()
	}
}

func (s *site) did(t *testing.T, actions ...string) []string {
	t.Helper()

	return s.Journal(t).Since(s.mark).Of(actions...).Lines()
}

func (s *site) requireUntouched(t *testing.T) {
	t.Helper()
	require.Empty(t, s.Changes(t).Since(s.mark).Lines())
}

// cycle runs a module as check, real, check again and real again, of which only the first two report a change.
func (s *site) cycle(t *testing.T, module string, options args) labtest.Result {
	t.Helper()

	var acted labtest.Result

	for run, given := range []args{labtest.Check(options), options, labtest.Check(options), options} {
		mark := s.Mark(t)
		result := s.Module(t, module, given).OK(t)
		require.Equal(t, run < 2, result.Changed, "run %d: %s", run+1, result)

		if run == 1 {
			acted = result
		} else {
			require.Empty(t, s.Changes(t).Since(mark).Lines(), "run %d", run+1)
		}
	}

	return acted
}

type member struct {
	ID, Name, Node           string
	Leader, Learner, Healthy bool
}

func (s *site) members(t *testing.T) map[string]member {
	t.Helper()

	var info struct{ Members []member }

	s.Module(t, "talos_etcd_info", nil).OK(t).Decode(t, &info)

	byName := map[string]member{}
	for _, m := range info.Members {
		byName[m.Name] = m
	}

	return byName
}

// etcd reaches a member directly, as no product code does.
func (s *site) etcd(t testing.TB, node string) *clientv3.Client {
	t.Helper()

	client, err := clientv3.New(clientv3.Config{Endpoints: []string{"http://" + s.Node(t, node) + ":2379"}, Logger: zap.NewNop()})
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Close() })

	return client
}

// kill cuts a node's power, and spares the test the minute that Kubernetes takes to notice.
func (s *site) kill(t *testing.T, node string) {
	t.Helper()
	s.Fault(t, node, "power-off")

	labtest.Eventually(t, "Kubernetes to take the write", func() bool {
		_, err := s.Kube(t).CoreV1().Nodes().PatchStatus(t.Context(), node, []byte(`{"status":{"conditions":[{"type":"Ready","status":"Unknown"}]}}`))

		return err == nil
	})
}

// shortenLease makes a dead kubelet's silence tell in seconds.
func (s *site) shortenLease(t *testing.T, node string) {
	t.Helper()

	_, err := s.Kube(t).CoordinationV1().Leases("kube-node-lease").Patch(
		t.Context(), node, types.MergePatchType, []byte(`{"spec":{"leaseDurationSeconds":1}}`), metav1.PatchOptions{})
	require.NoError(t, err)
}

func (s *site) nodeNames(t *testing.T) (names []string) {
	t.Helper()

	nodes, err := s.Kube(t).CoreV1().Nodes().List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)

	for _, node := range nodes.Items {
		names = append(names, node.Name)
	}

	return names
}

// deploy starts a Deployment that prefers a node, and waits for it.
func (s *site) deploy(t *testing.T, name, node string) {
	t.Helper()
	s.Apply(t, fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s, namespace: default}
spec:
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec:
      containers: [{name: app, image: app}]
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%[2]s]}]}}
`, name, node))
	s.Kubectl(t, "wait", "--for=condition=Available", "--timeout=3m", "deployment/"+name)
}

// localVolume ties a claim's data to a node. No pod uses it.
func (s *site) localVolume(t *testing.T, node string) {
	t.Helper()
	s.Apply(t, fmt.Sprintf(`
apiVersion: v1
kind: PersistentVolume
metadata: {name: on-%[1]s}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  local: {path: /var/mnt/data}
  claimRef: {namespace: default, name: ledger}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%[1]s]}]}]}}
`, node))
	t.Cleanup(func() { s.Kubectl(t, "delete", "pv", "on-"+node) })
}

func (s *site) lockField(t *testing.T, field string) string {
	t.Helper()

	return s.Kubectl(t, "get", "-n", "kube-system", "lease/daytwo-talos-maintenance", "-o", "jsonpath={.spec."+field+"}")
}

func closedWindow() args {
	opens := time.Now().UTC().Add(3 * time.Hour)

	return args{"start": opens.Format("15:04"), "end": opens.Add(time.Hour).Format("15:04")}
}

// drainHook gives a role a before_reboot hook, which notes in the log whether the wave's Node is still there, and cordoned.
func drainHook(role, log string) args {
	return args{role + "_hooks": args{"before_reboot": labtest.Path("tests", "integration", "etcd", "hook.yml")}, "hook_log": log}
}

func readJSON(t testing.TB, path string) labtest.Result {
	t.Helper()

	return labtest.Result{Output: labtest.Output{Stdout: string(read(t, path))}}
}

func read(t testing.TB, path string) []byte {
	t.Helper()

	data, err := os.ReadFile(path)
	require.NoError(t, err)

	return data
}

func files(t testing.TB, folder, pattern string) []string {
	t.Helper()

	found, err := filepath.Glob(filepath.Join(folder, pattern))
	assert.NoError(t, err)

	return found
}
