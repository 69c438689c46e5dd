package soak_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/breakpoint"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

// mostRuns ends a chain whose reruns make the same change for ever.
const mostRuns = 60

// ordeal is a role that is killed, or struck by a fault, after each of its changes.
type ordeal struct {
	role string
	// vars lack the role's prefix.
	vars args
	// also names entries that count as changes here, as for a breakpoint.
	also []string
	// everyWrite adds kills after the writes to the record, the Lease and the Nodes' annotations.
	everyWrite bool
	// boots is how often each node starts when the role is left alone. The other nodes stay up.
	boots map[string]int
	// steps are kinds of change that the run must have made, so that the chain is known to have met them.
	steps []string
	// allowed names the audit's rules that the role breaks by its nature.
	allowed []string
	// startsAnew is for a role that has no end state of its own. It is not run again once its operation is closed.
	startsAnew bool
	afterKill  func()
}

func (s *site) startRole(t *testing.T, role string, vars args) labtest.PlaybookRun {
	t.Helper()

	prefixed := args{role + "_lock_duration": "1s", "lab_binary": labtest.LabBinary(), "lab_dir": s.Dir}
	for name, value := range vars {
		prefixed[role+"_"+name] = value
	}

	return s.StartPlaybook(t, "playbooks/"+role+".yml", prefixed)
}

// breakpoint holds the role after its next change.
func (o ordeal) breakpoint() breakpoint.Request {
	return breakpoint.Request{At: append([]string{breakpoint.AnyChange}, o.also...)}
}

// killAfterEachChange kills the role after its first change, runs it again and kills it after the next, and so on until a run finishes.
func (s *site) killAfterEachChange(t *testing.T, o ordeal) {
	t.Helper()

	start, next := s.mark(t), o.breakpoint()

	var killedAt labtest.Entries

	defer func() {
		if t.Failed() {
			t.Logf("killed after %v\njournal:\n%s", killedAt.Lines(), story(s.since(t, start)))
		}
	}()

	for {
		require.Less(t, len(killedAt), mostRuns, "the reruns make no headway")

		mark := s.breakAt(t, next)
		run := s.startRole(t, o.role, o.vars)

		for s.awaitBreak(t, mark, run.Process) && repeats(killedAt, s.stoppedAt(t, mark, next)) {
			mark = s.breakAt(t, next)
		}

		if !run.Running() {
			s.breakAt(t, breakpoint.Request{})
			run.Wait(t).OK(t)

			break
		}

		s.kill(t, run.Process)
		killedAt = append(killedAt, s.stoppedAt(t, mark, next))
	}

	s.awaitSound(t)
	s.judgeEnd(t, o, start)
	s.judgeKills(t, o, start, killedAt)
	t.Logf("%s was killed %d times: %q", o.role, len(killedAt), killedAt.Lines())
}

// stoppedAt is the entry that closed the breakpoint.
func (s *site) stoppedAt(t *testing.T, mark int, request breakpoint.Request) labtest.Entry {
	t.Helper()

	return s.since(t, mark).Where(request.Matches)[0]
}

// repeats recognises the steps that a rerun has to make again, since they do not last: a config on trial, and a snapshot
// on its way in or out. Killing the run there again would never end.
func repeats(killedAt labtest.Entries, entry labtest.Entry) bool {
	return (isTrial(entry) || entry.Action == journal.UploadSnapshot || entry.Action == journal.Snapshot) && slices.ContainsFunc(killedAt, func(earlier labtest.Entry) bool {
		return (earlier.Node == entry.Node || !entry.Change) && earlier.Action == entry.Action && isTrial(earlier) == isTrial(entry)
	})
}

func (s *site) judgeEnd(t *testing.T, o ordeal, start int) {
	t.Helper()

	assert.Empty(t, s.breaches(t, start, o.allowed...))

	// A kill between the record's deletion and the Lease's leaves a Lease that lapses, and a rerun with nothing to do.
	assert.Empty(t, slices.DeleteFunc(s.leftovers(t), func(thing string) bool { return o.everyWrite && thing == "lock" }))

	boots := map[string]int{}

	for _, boot := range s.since(t, start).Of(journal.Boot) {
		boots[boot.Node]++
	}

	assert.Equal(t, fmt.Sprint(o.boots), fmt.Sprint(boots), "boots")
}

func (s *site) judgeKills(t *testing.T, o ordeal, start int, killedAt labtest.Entries) {
	t.Helper()

	for _, step := range o.steps {
		assert.NotEmpty(t, killedAt.Of(step), "no kill followed a step %s", step)
	}

	for _, change := range byRuns(s.since(t, start)) {
		killed := slices.ContainsFunc(killedAt, func(entry labtest.Entry) bool { return entry.Seq == change.Seq })
		assert.True(t, killed || repeats(killedAt, change), "no kill followed entry %d, %s %s", change.Seq, change.Action, change.Node)
	}
}

func (s *site) requireTalos(t *testing.T, version string, nodes ...string) {
	t.Helper()

	for _, node := range nodes {
		require.Equal(t, "Talos ("+version+")", s.Kubectl(t, "get", "node", node, "-o", "jsonpath={.status.nodeInfo.osImage}"), node)
	}
}

func startSite(t *testing.T, settings ...string) *site {
	t.Helper()

	s := &site{Lab: labtest.Start(t, scenario(settings...))}
	s.awaitSound(t)

	return s
}

func TestAWorkersRebootSurvivesAKillAfterEachChange(t *testing.T) {
	t.Parallel()

	s := startSite(t, "controlPlanes: 1", "workers: 2", "addons: false")
	node := s.Kubectl(t, "get", "pods", "-o", "jsonpath={.items[0].spec.nodeName}")

	s.killAfterEachChange(t, ordeal{
		role: "rolling_reboot", vars: args{"nodes": node}, boots: map[string]int{node: 1},
		steps: []string{journal.Cordon, journal.Evict, journal.Reboot, journal.Uncordon},
	})
}
