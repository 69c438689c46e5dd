package labtest

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
)

// Patience bounds every wait of the harness. It is long because test machines are often overloaded.
const Patience = 3 * time.Minute

// Entry is a line of the lab's journal. Package journal names the actions.
type Entry = journal.Entry

// Entries is a part of the journal, oldest first.
type Entries []Entry

// Where keeps the entries that match.
func (e Entries) Where(match func(Entry) bool) Entries {
	return slices.DeleteFunc(slices.Clone(e), func(entry Entry) bool { return !match(entry) })
}

// Since keeps the entries made after Mark returned mark.
func (e Entries) Since(mark int) Entries {
	return e.Where(func(entry Entry) bool { return entry.Seq > mark })
}

// Of keeps the entries with one of the actions.
func (e Entries) Of(actions ...string) Entries {
	return e.Where(func(entry Entry) bool { return slices.Contains(actions, entry.Action) })
}

// On keeps one node's entries.
func (e Entries) On(node string) Entries {
	return e.Where(func(entry Entry) bool { return entry.Node == node })
}

// Lines gives each entry as "action node", for comparing with an expected order.
func (e Entries) Lines() []string {
	lines := make([]string, len(e))
	for i, entry := range e {
		lines[i] = strings.TrimSpace(entry.Action + " " + entry.Node)
	}
	return lines
}

// Is matches an action on a node, or on any node if node is empty.
func Is(action, node string) func(Entry) bool {
	return func(entry Entry) bool { return entry.Action == action && (node == "" || entry.Node == node) }
}

// Journal returns all that has happened so far.
func (l *Lab) Journal(t testing.TB) Entries {
	t.Helper()
	entries, err := journal.Parse([]byte(l.mustCommand(t, "journal")))
	require.NoError(t, err)
	return entries
}

// Mark returns the journal's present position, for Since and WaitJournalSince.
func (l *Lab) Mark(t testing.TB) int {
	t.Helper()
	return len(l.Journal(t))
}

// Changes returns what clients have done to the cluster.
func (l *Lab) Changes(t testing.TB) Entries {
	t.Helper()
	return l.Journal(t).Where(func(entry Entry) bool { return entry.Change })
}

// Boots counts a node's starts after the one that brought the lab up.
func (l *Lab) Boots(t testing.TB, node string) int {
	t.Helper()
	return len(l.Journal(t).Where(Is(journal.Boot, node))) - 1
}

// WaitJournal returns the first entry that matches, past or future.
func (l *Lab) WaitJournal(t testing.TB, match func(Entry) bool) Entry {
	t.Helper()
	return l.WaitJournalSince(t, 0, match)
}

// WaitJournalSince returns the first entry after mark that matches.
func (l *Lab) WaitJournalSince(t testing.TB, mark int, match func(Entry) bool) Entry {
	t.Helper()
	var found Entries
	Eventually(t, "an entry in the journal", func() bool {
		entries, err := l.readJournal()
		require.NoError(t, err)
		found = entries.Since(mark).Where(match)
		return len(found) > 0
	})
	return found[0]
}

// RequireCleanAudit fails the test if a safety rule was broken, other than the rules allowed.
func (l *Lab) RequireCleanAudit(t testing.TB, allowed ...string) {
	t.Helper()
	l.RequireCleanAuditSince(t, 0, allowed...)
}

// RequireCleanAuditSince judges only what happened after mark, for a lab that other tests have used.
func (l *Lab) RequireCleanAuditSince(t testing.TB, mark int, allowed ...string) {
	t.Helper()
	l.mustCommand(t, "audit", "--since", fmt.Sprint(mark), "--allow", strings.Join(allowed, ","))
}

// Eventually waits for a condition, calling it in the test's own goroutine.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := 20 * time.Millisecond; !holds(); pause = min(pause*2, 150*time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting for %s", what)
		time.Sleep(pause)
	}
}

func (l *Lab) readJournal() (Entries, error) {
	data, err := os.ReadFile(l.files.Journal())
	if err != nil {
		return nil, err
	}
	return journal.Parse(data)
}

// postMortem shows the end of the journal and of the lab's log, since the directory is about to go.
func (l *Lab) postMortem() string {
	var out strings.Builder
	entries, _ := l.readJournal()
	entries = entries.Where(func(entry Entry) bool { return entry.Action != journal.Write })
	out.WriteString("end of the lab's journal:\n")
	for _, entry := range entries[max(0, len(entries)-30):] {
		fmt.Fprintln(&out, entry.Time.Format("15:04:05.000"), entry.Node, entry.Action, entry.Object)
	}
	log, _ := os.ReadFile(l.files.Log("lab"))
	fmt.Fprintf(&out, "end of the lab's log:\n%s", log[max(0, len(log)-1500):])
	return out.String()
}
