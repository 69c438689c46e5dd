// Package upgrade_test runs upgrades, reboots and rollbacks against the lab.
package upgrade_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

const (
	upgradePlaybook = "playbooks/rolling-upgrade.yml"
	rebootPlaybook  = "playbooks/rolling_reboot.yml"
)

type args = labtest.Args

// site is a lab whose subtests follow one another, each from a sound cluster.
type site struct {
	*labtest.Lab

	patch int
	mark  int
}

func start(t *testing.T, opts labtest.Options) *site {
	t.Helper()

	return &site{Lab: labtest.Start(t, opts), patch: 10}
}

// step runs a subtest and audits what it did. After a failure the lab's state is unknown, so the rest do not run.
func (s *site) step(t *testing.T, name string, test func(t *testing.T), allowedBreaches ...string) {
	t.Helper()

	passed := t.Run(name, func(t *testing.T) {
		s.mark = s.Mark(t)
		test(t)
		s.RequireCleanAuditSince(t, s.mark, allowedBreaches...)
	})
	if !passed {
		t.FailNow()
	}
}

// next is a version that no node of the lab has run.
func (s *site) next() string {
	s.patch++

	return fmt.Sprint("v1.9.", s.patch)
}

// did lists the journal's entries of some actions since the subtest began.
func (s *site) did(t *testing.T, actions ...string) []string {
	t.Helper()

	return s.Journal(t).Since(s.mark).Of(actions...).Lines()
}

func (s *site) requireUntouched(t *testing.T) {
	t.Helper()
	require.Empty(t, s.Changes(t).Since(s.mark).Lines())
}

func (s *site) installed(t *testing.T, node string) string {
	t.Helper()

	upgrades := s.Journal(t).On(node).Of(journal.Upgrade)
	require.NotEmpty(t, upgrades)

	return upgrades[len(upgrades)-1].Object
}

func (s *site) await(t *testing.T, action, node string) {
	t.Helper()
	s.WaitJournalSince(t, s.mark, labtest.Is(action, node))
}

func (s *site) cordoned(t *testing.T) []string {
	t.Helper()

	nodes, err := s.Kube(t).CoreV1().Nodes().List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)

	var names []string

	for _, node := range nodes.Items {
		if node.Spec.Unschedulable {
			names = append(names, node.Name)
		}
	}

	return names
}

// requireRunning asks the real talosctl and kubectl.
func (s *site) requireRunning(t *testing.T, version string, nodes ...string) {
	t.Helper()

	for _, node := range nodes {
		_, server, _ := strings.Cut(s.Talosctl(t, "version", "--short", "-n", s.Node(t, node)), "Server:")
		assert.Contains(t, server, version+"\n", node)
		assert.Equal(t, "Talos ("+version+")", s.Kubectl(t, "get", "node", node, "-o", "jsonpath={.status.nodeInfo.osImage}"))
	}
}

func (s *site) requireNothingLeft(t *testing.T) {
	t.Helper()
	assert.Empty(t, s.cordoned(t))
	assert.NotContains(t, s.Kubectl(t, "get", "leases,configmaps", "-n", "kube-system", "-o", "name"), "daytwo-talos-")
}

// deploy makes a Deployment in a namespace of its name, with extra lines in its pod's metadata and spec, and waits for it.
func (s *site) deploy(t *testing.T, name string, replicas int, annotations, spec string) {
	t.Helper()

	s.Apply(t, fmt.Sprintf(`
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, namespace: %[1]s}
spec:
  replicas: %[2]d
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}, annotations: {%[3]s}}
    spec: {containers: [{name: app, image: app}], %[4]s}
`, name, replicas, annotations, spec))

	if !strings.Contains(annotations, "ready") {
		s.Kubectl(t, "rollout", "status", "-n", name, "deployment/app")
	}
}

func (s *site) undeploy(t *testing.T, name string) {
	t.Helper()
	s.Kubectl(t, "delete", "-n", name, "deployments,poddisruptionbudgets", "--all")
	s.Kubectl(t, "delete", "-n", name, "pods", "--all", "--force")
}

func (s *site) budget(t *testing.T, namespace, rule string) {
	t.Helper()

	s.Apply(t, fmt.Sprintf(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: app, namespace: %s}, spec: {selector: {}, %s}}`, namespace, rule))
	s.Kubectl(t, "wait", "-n", namespace, "pdb/app", "--for=jsonpath={.status.observedGeneration}=1")
}

// hooks links the hook that writes a log under each of the names, and returns the variables that use them.
func hooks(t *testing.T, role string, names ...string) (vars args, log func() []string) {
	t.Helper()

	folder, files := t.TempDir(), args{}

	for _, name := range names {
		files[name] = filepath.Join(folder, name+".yml")
		require.NoError(t, os.Symlink(labtest.Path("tests/integration/upgrade/note.yml"), filepath.Join(folder, name+".yml")))
	}

	return args{role + "_hooks": files, "hook_log": filepath.Join(folder, "log")}, func() []string {
		text, err := os.ReadFile(filepath.Join(folder, "log"))
		require.NoError(t, err)

		return strings.Split(strings.TrimSpace(string(text)), "\n")
	}
}
