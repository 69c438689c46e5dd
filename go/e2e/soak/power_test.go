//go:build soak

package soak_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/breakpoint"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

// killUntilDone kills a role after each of its writes, and runs it again until it finishes.
func (s *site) killUntilDone(t *testing.T, role string, vars args) (killedAt labtest.Entries) {
	t.Helper()

	// Only a first write to the Lease or the record is progress: every run repeats those.
	request := breakpoint.Request{At: []string{breakpoint.AnyChange, journal.Write + ":configmaps/", journal.Write + ":leases/"}}

	for {
		require.Less(t, len(killedAt), 60, "the reruns make no headway")

		mark := s.breakAt(t, request)
		run := s.startRole(t, role, vars)

		for s.awaitBreak(t, mark, run.Process) {
			entry := s.stoppedAt(t, mark, request)
			if entry.Change || !slices.ContainsFunc(killedAt, func(e labtest.Entry) bool {
				return e.Object == entry.Object && e.Details["verb"] == entry.Details["verb"]
			}) {
				killedAt = append(killedAt, entry)

				break
			}

			mark = s.breakAt(t, request)
		}

		if !run.Running() {
			s.breakAt(t, breakpoint.Request{})
			run.Wait(t).OK(t)
			t.Logf("%s was killed %d times: %v", role, len(killedAt), killedAt.Lines())

			return killedAt
		}

		s.kill(t, run.Process)
	}
}

func TestKilledShutdownAndStart(t *testing.T) {
	t.Parallel()

	s := startSite(t, "controlPlanes: 3", "workers: 2", "talos: v1.12.6", "addons: false")
	records, hook := t.TempDir(), filepath.Join(t.TempDir(), "hook.yml")
	s.Kubectl(t, "cordon", "cp3")

	off := s.killUntilDone(t, "shutdown_cluster", args{"record_dir": records, "snapshot_dest": t.TempDir(), "connect_timeout": "3s"})
	// Calls that are sent together, as a group's and all cordons are, may share one kill.
	assert.GreaterOrEqual(t, len(off.Of(journal.Shutdown)), 2)
	assert.Len(t, s.since(t, 0).Of(journal.Shutdown), 5, "no node is told twice")
	assert.NotEmpty(t, off.Of(journal.Cordon))
	assert.Len(t, s.since(t, 0).Of(journal.Cordon), 5, "four of ours, each once, and the person's")
	assert.Len(t, s.since(t, 0).Of(journal.Down), 5)
	assert.ElementsMatch(t, []string{"shutdown w1", "shutdown w2"}, s.since(t, 0).Of(journal.Shutdown).Lines()[:2])

	// The first runs end in the hook, each after one more machine, while Kubernetes is still down.
	require.NoError(t, os.WriteFile(hook, []byte(`
- ansible.builtin.command: "{{ lab_binary }} fault {{ start_cluster_machines[0].name }} power-on --dir {{ lab_dir }}"
- ansible.builtin.fail: {msg: Cut short}
  when: start_cluster_machines | length > 1
`), 0o600))

	vars := args{"record_dir": records, "power_on": hook}
	for range 3 {
		s.startRole(t, "start_cluster", vars).Wait(t).Fails(t, "Cut short")
	}

	assert.NotEmpty(t, s.killUntilDone(t, "start_cluster", vars).Of(journal.Uncordon))
	assert.Len(t, s.since(t, 0).Of(journal.Uncordon), 4)
	assert.Empty(t, s.since(t, 0).Of(journal.Bootstrap))
	assert.Equal(t, "cp3", s.Kubectl(t, "get", "nodes", "--field-selector", "spec.unschedulable=true", "-o", "jsonpath={.items[*].metadata.name}"))
	s.awaitSound(t)
}
