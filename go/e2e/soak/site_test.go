// Package soak_test stops, disturbs and kills runs, and judges what is left by the lab's own journal.
// docs/reliability.md has the method.
package soak_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/lab/audit"
	"daytwo.talos/internal/lab/breakpoint"
	"daytwo.talos/internal/lab/control"
	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/layout"
	"daytwo.talos/internal/labtest"
)

type args = labtest.Args

// Its budget lets one pod go at a time, so that no two evictions pass a breakpoint together.
const workload = `
manifests: |
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: app, namespace: default}
  spec:
    replicas: 2
    selector: {matchLabels: {app: app}}
    template:
      metadata: {labels: {app: app}}
      spec: {containers: [{name: app, image: app}]}
  ---
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: app, namespace: default}
  spec: {selector: {matchLabels: {app: app}}, maxUnavailable: 1}
`

func scenario(settings ...string) labtest.Options {
	common := []string{"format: 1", "rebootTime: 300ms", "podStartTime: 50ms", "podStopTime: 50ms", "noticeTime: 2s"}

	return labtest.Options{Scenario: strings.Join(append(common, settings...), "\n") + workload}
}

// site is a lab that is used for many runs. It is commanded without starting talos-lab each time, and its journal is
// read only once.
type site struct {
	*labtest.Lab

	entries labtest.Entries
	offset  int64
	patch   int
	// blank is set for a lab that started with no cluster, and so has no workload.
	blank bool
}

func (s *site) send(t *testing.T, command control.Command) {
	t.Helper()
	require.NoError(t, control.Send(layout.Dir(s.Dir), command))
}

func (s *site) inject(t *testing.T, f fault.Fault) {
	t.Helper()
	s.send(t, control.Command{Fault: &f})
}

// since returns the entries after a mark, as far as they have been written.
func (s *site) since(t *testing.T, mark int) labtest.Entries {
	t.Helper()

	file, err := os.Open(layout.Dir(s.Dir).Journal())
	require.NoError(t, err)

	defer file.Close()

	data, err := io.ReadAll(io.NewSectionReader(file, s.offset, 1<<40))
	require.NoError(t, err)

	fresh, err := journal.Parse(data)
	require.NoError(t, err)

	s.entries, s.offset = append(s.entries, fresh...), s.offset+int64(bytes.LastIndexByte(data, '\n')+1)

	return s.entries[mark:]
}

// mark brings the journal up to date, and returns its length.
func (s *site) mark(t *testing.T) int {
	t.Helper()
	s.send(t, control.Command{})

	return len(s.since(t, 0))
}

// breakAt lets held clients go on, and sets the next breakpoint. It returns the mark for awaitBreak.
func (s *site) breakAt(t *testing.T, request breakpoint.Request) int {
	t.Helper()

	mark := s.mark(t)
	s.send(t, control.Command{Break: &request})

	return mark
}

// awaitBreak reports whether the breakpoint was reached before the process ended.
func (s *site) awaitBreak(t *testing.T, mark int, process *labtest.Process) bool {
	t.Helper()

	for deadline := time.Now().Add(2 * labtest.Patience); time.Now().Before(deadline); time.Sleep(25 * time.Millisecond) {
		if ended := !process.Running(); ended || len(s.since(t, mark).Of(journal.Break)) > 0 {
			return !ended
		}
	}

	require.FailNow(t, "the run hangs", process.Output())

	return false
}

// kill ends a run that is held at a breakpoint, and throws away the calls that it had begun.
func (s *site) kill(t *testing.T, process *labtest.Process) {
	t.Helper()
	process.KillAll()
	// The lab must have read all that the run sent.
	time.Sleep(100 * time.Millisecond)
	s.breakAt(t, breakpoint.Request{Drop: true})
}

// nextVersion is a Talos version that no node of the lab has run.
func (s *site) nextVersion() string {
	s.patch++

	return fmt.Sprint("v1.9.", 10+s.patch)
}

// breaches is the lab's audit of what followed a mark.
func (s *site) breaches(t *testing.T, mark int, allowed ...string) []string {
	t.Helper()
	s.mark(t)

	violations, err := audit.Judge(s.entries, audit.Options{Since: mark, Allow: allowed})
	require.NoError(t, err)

	var lines []string
	for _, violation := range violations {
		lines = append(lines, "audit: "+violation.String())
	}

	return lines
}

// leftovers lists the cordons, our annotations, the record and the lock.
func (s *site) leftovers(t *testing.T) []string {
	t.Helper()

	var found []string

	client := s.Kube(t)

	labtest.Eventually(t, "Kubernetes", func() bool {
		nodes, nodesErr := client.CoreV1().Nodes().List(t.Context(), metav1.ListOptions{})
		records, recordsErr := client.CoreV1().ConfigMaps(metav1.NamespaceSystem).List(t.Context(), metav1.ListOptions{FieldSelector: "metadata.name=daytwo-talos-operation"})
		locks, locksErr := client.CoordinationV1().Leases(metav1.NamespaceSystem).List(t.Context(), metav1.ListOptions{FieldSelector: "metadata.name=daytwo-talos-maintenance"})

		if nodesErr != nil || recordsErr != nil || locksErr != nil {
			return false
		}

		for _, node := range nodes.Items {
			if node.Spec.Unschedulable {
				found = append(found, "cordon on "+node.Name)
			}

			for key := range node.Annotations {
				// A replaced node keeps that one mark for good.
				if strings.HasPrefix(key, "talos.daytwo.dev/") && key != "talos.daytwo.dev/replaced" && key != "talos.daytwo.dev/previous-version" && key != "talos.daytwo.dev/took" {
					found = append(found, key+" on "+node.Name)
				}
			}
		}

		for _, record := range records.Items {
			found = append(found, "record "+strings.Join(strings.Fields(record.Data["record.json"]), " "))
		}

		if len(locks.Items) > 0 {
			found = append(found, "lock")
		}

		return true
	})

	return found
}

// awaitSound waits for all nodes, and for the workload.
func (s *site) awaitSound(t *testing.T) {
	t.Helper()
	s.send(t, control.Command{Wait: true})

	if s.blank {
		return
	}

	client := s.Kube(t)

	labtest.Eventually(t, "the workload", func() bool {
		budget, err := client.PolicyV1().PodDisruptionBudgets("default").Get(t.Context(), "app", metav1.GetOptions{})

		return err == nil && budget.Status.CurrentHealthy == 2
	})
}

// config is a node's active machine config, as the real talosctl reads it.
func (s *site) config(t *testing.T, node string) string {
	t.Helper()

	return s.Talosctl(t, "get", "machineconfig", "v1alpha1", "-o", "jsonpath={.spec}", "-n", s.Node(t, node))
}

// last is the latest entry of a node with one of the actions.
func last(entries labtest.Entries, node string, actions ...string) labtest.Entry {
	for _, entry := range slices.Backward(entries) {
		if entry.Node == node && slices.Contains(actions, entry.Action) {
			return entry
		}
	}

	return labtest.Entry{}
}

// byRuns keeps the changes that were not the test's own.
func byRuns(entries labtest.Entries) labtest.Entries {
	return entries.Where(func(entry labtest.Entry) bool { return entry.Change && entry.Client != "labtest" })
}

// takesDown includes the calls that a busy node dropped.
func takesDown(entry labtest.Entry) bool {
	return entry.Disruption != nil || entry.Details["dropped"] != ""
}

// story is the journal for a person who looks into a failure.
func story(entries labtest.Entries) string {
	var out strings.Builder

	for _, entry := range entries {
		if entry.Action != journal.Versions && (entry.Details["verb"] != "update" || !strings.HasPrefix(entry.Object, "leases/")) {
			fmt.Fprintln(&out, entry.Seq, entry.Time.Format("15:04:05.000"), entry.Node, entry.Action, entry.Object,
				entry.Details["verb"]+entry.Details["mode"]+entry.Details["version"]+entry.Details["cleared"])
		}
	}

	return out.String()
}
