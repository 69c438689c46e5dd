// Package roles_test runs the roles as a user's repository does: from its inventory, with its hooks, and from another folder.
package roles_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

type args = labtest.Args

// site is a lab and a user's repository. Its subtests follow one another, each from a sound cluster.
type site struct {
	*labtest.Lab

	dir  string
	mark int
}

func start(t *testing.T, opts labtest.Options) *site {
	t.Helper()

	s := &site{Lab: labtest.Start(t, opts), dir: t.TempDir()}
	s.write(t, "prod.talos.yml", "plugin: daytwo.talos.talos\ntalosconfig: "+s.Talosconfig)
	s.write(t, "tasks/note.yml", `
- lineinfile:
    path: `+s.path("log")+`
    line: "{{ roll_wave.action | default('run') }} {{ roll_wave.nodes | default([]) | join(',') }}"
    create: true
  delegate_to: localhost
`)

	return s
}

// step runs a subtest and audits what it did. After a failure the lab's state is unknown, so the rest do not run.
func (s *site) step(t *testing.T, name string, test func(t *testing.T)) {
	t.Helper()

	passed := t.Run(name, func(t *testing.T) {
		s.mark = s.Mark(t)
		require.NoError(t, os.RemoveAll(s.path("log")))
		test(t)
		s.RequireCleanAuditSince(t, s.mark)
	})
	if !passed {
		t.FailNow()
	}
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) write(t *testing.T, name, content string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(s.path(name)), 0o700))
	require.NoError(t, os.WriteFile(s.path(name), []byte(content), 0o600))

	return s.path(name)
}

func (s *site) read(t *testing.T, name string) string {
	t.Helper()

	text, err := os.ReadFile(s.path(name))
	require.NoError(t, err)

	return string(text)
}

// play runs the text of a playbook, or a shipped playbook by its name.
func (s *site) play(t *testing.T, playbook string, vars args, flags ...string) labtest.Play {
	t.Helper()

	return s.startPlay(t, playbook, vars, flags...).Wait(t)
}

func (s *site) startPlay(t *testing.T, playbook string, vars args, flags ...string) labtest.PlaybookRun {
	t.Helper()

	if !strings.HasPrefix(playbook, "daytwo.talos.") {
		playbook = s.write(t, "site.yml", playbook)
	}

	extra, err := json.Marshal(vars)
	require.NoError(t, err)

	command := slices.Concat([]string{playbook, "-e", strings.Replace(string(extra), "null", "{}", 1)}, flags)

	return labtest.PlaybookRun{Process: labtest.StartProcess(t, labtest.AnsibleEnv(t), "ansible-playbook", command...)}
}

func (s *site) booted(t *testing.T) []string {
	t.Helper()

	nodes := []string{}
	for _, entry := range s.Journal(t).Since(s.mark).Of(journal.Boot) {
		nodes = append(nodes, entry.Node)
	}

	return nodes
}

func (s *site) requireUntouched(t *testing.T) {
	t.Helper()
	require.Empty(t, s.Changes(t).Since(s.mark).Lines())
}

func (s *site) requireNeverLocked(t *testing.T) {
	t.Helper()
	require.NotContains(t, fmt.Sprint(s.Journal(t).Since(s.mark).Of(journal.Write)), "daytwo-talos-maintenance")
}

func closedWindow() args {
	later := time.Now().UTC().Add(3 * time.Hour)

	return args{"start": later.Format("15:04"), "end": later.Add(time.Hour).Format("15:04")}
}

type report struct {
	Outcome string
	Nodes   []struct{ Name, Status, Version string }
}

func (s *site) report(t *testing.T, name string) (r report) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(s.read(t, name+".json")), &r))
	require.FileExists(t, s.path(name+".html"))

	return r
}
