//go:build long

package install_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

// job is what AWX hands to ansible-runner: a project that is a checkout, an image with the binary on PATH, and no home.
type job struct {
	dir, playbook string
	env           []string
}

func newJob(t *testing.T, c core, lab *labtest.Lab, answers labtest.Args) job {
	t.Helper()

	dir, image := t.TempDir(), t.TempDir()
	tool(t, "git", "clone", "--quiet", strings.TrimPrefix(repository(t), "git+"), filepath.Join(dir, "project"))
	require.NoError(t, os.Symlink(labtest.ModuleBinary(), filepath.Join(image, "daytwo-talos")))
	require.NoError(t, os.Symlink(filepath.Join(c.bin, "ansible-playbook"), filepath.Join(image, "ansible-playbook")))

	// The credential's files and variables come from the credential type that users import.
	inCheckout(newest).mustRun(t, "ansible-playbook", playbook("awx_credential.yml"), "-e", "job="+dir, "-e", "talosconfig_path="+lab.Talosconfig)

	template, variables := jobTemplates(t)[0], labtest.Args{}
	for _, question := range template.Related.Survey.Spec {
		variables[question.Variable] = question.Default
	}

	maps.Copy(variables, answers)
	write(t, filepath.Join(dir, "env", "extravars"), toJSON(t, variables))

	u := user{collections: t.TempDir()}.with("PATH="+systemPath(t)+":"+image, "HOME=/dev/null/home",
		"PYTHONPATH="+filepath.Join(extras, "runner", "usr", "lib", "python3", "dist-packages"))

	return job{dir: dir, playbook: template.Playbook, env: u.environment(t)}
}

func (j job) launch(t *testing.T, id string) *labtest.Process {
	t.Helper()

	return labtest.StartProcess(t, j.env, filepath.Join(extras, "bin", "python"), filepath.Join(extras, "runner", "usr", "bin", "ansible-runner"),
		"run", j.dir, "--playbook", j.playbook, "--ident", id, "--json")
}

type event struct {
	Event, Stdout string
	Data          struct{ Changed, Failures map[string]int } `json:"event_data"`
}

func (j job) events(t *testing.T, id, kind string) []event {
	t.Helper()

	paths, err := filepath.Glob(filepath.Join(j.dir, "artifacts", id, "job_events", "[0-9]*.json"))
	require.NoError(t, err)

	var events []event

	for _, path := range paths {
		// The runner may be renaming or writing the file.
		var e event
		if text, err := os.ReadFile(path); err == nil && json.Unmarshal(text, &e) == nil && e.Event == kind {
			events = append(events, e)
		}
	}

	return events
}

func (j job) status(t *testing.T, id string) string {
	t.Helper()

	return read(t, filepath.Join(j.dir, "artifacts", id, "status"))
}

func TestAnsibleRunnerShowsProgressCancelsAndRelaunches(t *testing.T) {
	onEachCore(t, func(t *testing.T, c core) {
		lab := shared.Get(t)
		mark, target := lab.Mark(t), nextVersion(t, lab)
		j := newJob(t, c, lab, labtest.Args{"rolling_upgrade_version": target, "rolling_upgrade_lock_duration": "15s"})

		lab.Fault(t, "w1", "slow-install", "20s")

		first := j.launch(t, "first")
		labtest.Eventually(t, "w1's upgrade", func() bool {
			return !first.Running() || len(lab.Journal(t).Since(mark).Where(labtest.Is(journal.Upgrade, "w1"))) > 0
		})
		require.True(t, first.Running(), first.Output())

		labtest.Eventually(t, "progress from the task that still runs", func() bool {
			return regexp.MustCompile(`w1: [^"]*upgrading to`).MatchString(toJSON(t, j.events(t, "first", "verbose")))
		})
		require.Empty(t, lab.Journal(t).Since(mark).Where(labtest.Is(journal.Boot, "w1")))

		first.Signal(t, syscall.SIGTERM)
		first.Wait(t)
		assert.Equal(t, "canceled", j.status(t, "first"))
		lab.ClearFault(t, "w1", "slow-install")

		out := j.launch(t, "second").Wait(t)
		require.Equal(t, "successful", j.status(t, "second"), out.String())

		stats := j.events(t, "second", "playbook_on_stats")
		require.Len(t, stats, 1)
		assert.Empty(t, stats[0].Data.Failures)
		assert.Positive(t, stats[0].Data.Changed["localhost"])

		requireVersion(t, lab, target)
		assert.Equal(t, []string{"boot cp1", "boot w1"}, lab.Journal(t).Since(mark).Of(journal.Boot).Lines())
		lab.RequireCleanAuditSince(t, mark)
	})
}
