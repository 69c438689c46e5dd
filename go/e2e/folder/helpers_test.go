package folder_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

type args = labtest.Args

// site is a lab and the folder that describes it.
type site struct {
	*labtest.Lab

	dir string
}

func (s site) write(t *testing.T, path, text string) {
	t.Helper()

	full := filepath.Join(s.dir, path)
	require.NoError(t, os.MkdirAll(filepath.Dir(full), 0o700))
	require.NoError(t, os.WriteFile(full, []byte(text), 0o600))
}

func (s site) read(t *testing.T, path string) string {
	t.Helper()

	text, err := os.ReadFile(filepath.Join(s.dir, path))
	require.NoError(t, err)

	return string(text)
}

// edit replaces text in cluster.yaml.
func (s site) edit(t *testing.T, old, replacement string) {
	t.Helper()

	text := s.read(t, "cluster.yaml")
	require.Contains(t, text, old)
	s.write(t, "cluster.yaml", strings.Replace(text, old, replacement, 1))
}

func (s site) addNode(t *testing.T, name, address, keys string) {
	t.Helper()
	s.edit(t, "\nnodes:\n", fmt.Sprintf("\nnodes:\n  %s: {address: %s, %s}\n", name, address, keys))
}

// files has every file of the folder, by its path.
func (s site) files(t *testing.T) map[string]string {
	t.Helper()

	files := map[string]string{}

	require.NoError(t, fs.WalkDir(os.DirFS(s.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = s.read(t, path)
		}

		return err
	}))

	return files
}

// describeBlank writes the folder of a lab's machines.
func describeBlank(t *testing.T, lab *labtest.Lab, talos string) site {
	t.Helper()

	s := site{lab, t.TempDir()}
	s.write(t, "cluster.yaml", lab.Describe(t, talos))

	return s
}

// adopted starts a running lab, and adopts it.
func adopted(t *testing.T, opts labtest.Options) site {
	t.Helper()

	s := site{labtest.Start(t, opts), t.TempDir()}
	s.Module(t, "talos_adopt", args{"cluster_dir": s.dir, "encryption": "plain"}).OK(t)

	return s
}

// run runs a playbook with no credentials but the folder's.
func (s site) run(t *testing.T, playbook string, vars args, flags ...string) labtest.Play {
	t.Helper()

	all := args{"talos_cluster_dir": s.dir, playbook + "_canary_soak": 0, "remove_node_snapshot_dest": t.TempDir()}
	for name, value := range vars {
		all[name] = value
	}

	return labtest.StartPlaybook(t, "daytwo.talos."+playbook, all, flags...).Wait(t)
}

func (s site) plan(t *testing.T, more args) labtest.Result {
	t.Helper()

	all := args{"cluster_dir": s.dir}
	for name, value := range more {
		all[name] = value
	}

	return labtest.Module(t, "talos_cluster_plan", labtest.Check(all))
}

// step shows that check mode writes nothing, converges, and shows that a rerun changes nothing. It returns what the real run did.
func (s site) step(t *testing.T, vars args) labtest.Entries {
	t.Helper()

	mark, files := s.Mark(t), s.files(t)
	assert.Positive(t, s.run(t, "converge", vars, "--check", "--diff").OK(t).Recap.Changed)
	require.Empty(t, s.written(t, mark).Lines(), "check mode")
	require.Equal(t, files, s.files(t), "check mode")

	assert.Positive(t, s.run(t, "converge", vars).OK(t).Recap.Changed)
	done, again := s.Journal(t).Since(mark), s.Mark(t)

	assert.Zero(t, s.run(t, "converge", vars).OK(t).Recap.Changed, "a rerun")
	assert.Empty(t, s.written(t, again).Lines(), "a rerun")

	return done
}

// written is every change and every write to Kubernetes since a mark.
func (s site) written(t *testing.T, mark int) labtest.Entries {
	t.Helper()

	return s.Journal(t).Since(mark).Where(func(e labtest.Entry) bool { return e.Change || e.Action == journal.Write })
}

func (s site) kubectl(t *testing.T, arguments ...string) string {
	t.Helper()

	return s.Kubectl(t, append([]string{"--kubeconfig", filepath.Join(s.dir, "access", "kubeconfig")}, arguments...)...)
}

// nodes lists each Node with its Talos.
func (s site) nodes(t *testing.T) string {
	t.Helper()

	return s.kubectl(t, "get", "nodes", "-o", `jsonpath={range .items[*]}{.metadata.name} {.status.nodeInfo.osImage};{end}`)
}
