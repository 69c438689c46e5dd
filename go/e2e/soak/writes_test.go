//go:build soak

package soak_test

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"daytwo.talos/internal/lab/breakpoint"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/machine"
	"daytwo.talos/internal/labtest"
)

// mostWriteKills ends a chain whose reruns write for ever.
const mostWriteKills = 250

var (
	afterLease  = breakpoint.Request{At: []string{journal.Write + ":leases/"}}
	afterOthers = breakpoint.Request{At: []string{breakpoint.AnyChange, journal.Write + ":configmaps/", journal.Write + ":nodes/", journal.Write + ":secrets/"}}

	timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)
)

// killAfterEachWrite is killAfterEachChange with the bookkeeping too: the record, the Nodes' annotations and the Lease.
//
// A rerun may undo an intent and write it again, so a write is passed over if it leads to a state that an earlier kill has
// left. The Lease is renewed by the clock: there is a kill after its first write, and after the first that follows each change.
func (s *site) killAfterEachWrite(t *testing.T, o ordeal) {
	t.Helper()

	var killedAt labtest.Entries

	start, next, seen, inside := s.mark(t), afterLease, map[string]bool{}, s.kubeInside(t)

	isNew := func() bool {
		state, before := fmt.Sprint(len(byRuns(s.since(t, start))), bookkeeping(t, inside)), len(seen)
		seen[state] = true

		return len(seen) > before
	}

	defer func() {
		if t.Failed() {
			t.Logf("journal:\n%s", story(s.since(t, start)))
		}
	}()

	for {
		require.Less(t, len(killedAt), mostWriteKills, "the reruns make no headway")

		mark := s.breakAt(t, next)
		run := s.startRole(t, o.role, o.vars)

		for s.awaitBreak(t, mark, run.Process) && afterOthers.Matches(s.stoppedAt(t, mark, next)) && !isNew() {
			mark = s.breakAt(t, next)
		}

		if !run.Running() {
			s.breakAt(t, breakpoint.Request{})
			run.Wait(t).OK(t)

			break
		}

		s.kill(t, run.Process)

		entry := s.stoppedAt(t, mark, next)
		killedAt = append(killedAt, entry)
		t.Log("killed after", entry.Action, entry.Node, entry.Object, entry.Details["verb"])

		if o.afterKill != nil {
			o.afterKill()
		}

		if o.startsAnew && strings.HasSuffix(entry.Object, "daytwo-talos-operation") && entry.Details["verb"] == "delete" {
			break
		}

		if next = afterOthers; entry.Change {
			next = afterLease
		}
	}

	s.awaitSound(t)
	s.judgeEnd(t, o, start)
	s.judgeKills(t, o, start, killedAt)

	for _, write := range s.since(t, start).Of(journal.Write) {
		assert.True(t, write.Client == "labtest" || afterLease.Matches(write) || afterOthers.Matches(write), "no kill can follow the write to %s", write.Object)
	}

	kills := map[string]int{}

	for _, entry := range killedAt {
		kind := "change"
		if !entry.Change {
			kind, _, _ = strings.Cut(entry.Object, "/")
		}

		kills[kind]++
	}

	assert.Subset(t, slices.Collect(maps.Keys(kills)), []string{"change", "leases", "configmaps"}, "each kind of write was met")
	t.Logf("%s was killed %d times, in %d states: %v", o.role, len(killedAt), len(seen), kills)
}

// kubeInside reaches the API server behind the lab's breakpoints.
func (s *site) kubeInside(t *testing.T) kubernetes.Interface {
	t.Helper()

	config, outside := s.RESTConfig(t), s.Node(t, "cp1")
	address := netip.MustParseAddr(outside).As4()
	config.Host, config.ServerName = "https://"+machine.Network{A: address[1], B: address[2]}.Inside().String()+":6443", cmp.Or(config.ServerName, outside)

	return kubernetes.NewForConfigOrDie(config)
}

// bookkeeping is all that the runs have noted, without the times.
func bookkeeping(t *testing.T, client kubernetes.Interface) (notes string) {
	t.Helper()

	labtest.Eventually(t, "Kubernetes", func() bool {
		nodes, nodesErr := client.CoreV1().Nodes().List(t.Context(), metav1.ListOptions{})
		records, recordsErr := client.CoreV1().ConfigMaps(metav1.NamespaceSystem).List(t.Context(), metav1.ListOptions{FieldSelector: "metadata.name=daytwo-talos-operation"})

		baselines, baselinesErr := client.CoreV1().Secrets(metav1.NamespaceSystem).List(t.Context(), metav1.ListOptions{})
		if nodesErr != nil || recordsErr != nil || baselinesErr != nil {
			return false
		}

		for _, baseline := range baselines.Items {
			notes += baseline.Name + baseline.ResourceVersion
		}

		for _, node := range nodes.Items {
			notes += fmt.Sprint(node.Annotations)
		}

		for _, record := range records.Items {
			notes += fmt.Sprint(record.Data)
		}

		return true
	})

	return timestamp.ReplaceAllString(notes, "")
}
