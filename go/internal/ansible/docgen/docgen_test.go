package docgen_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/ansible/docgen"
)

type options struct {
	Talosconfig string        `option:"talosconfig" path:"true" doc:"See O(nodes) | M(daytwo.talos.k8s_b)."`
	Nodes       []string      `option:"nodes" aliases:"node" required:"true" doc:"Nodes."`
	Timeout     time.Duration `option:"timeout" default:"30m" doc:"Limit."`
	Delete      struct {
		Force bool `option:"force" default:"false" doc:"Force."`
	} `option:"delete_options" doc:"Deletion."`
}

type tree struct {
	Seen     time.Time `json:"seen" doc:"When."`
	Children []tree    `json:"children,omitempty" doc:"More."`
}

func modules(names ...string) ansible.Registry {
	registry := ansible.Registry{}
	for _, name := range names {
		registry.Add(ansible.Module[options, tree]{Name: name, Summary: "Test."}.Definition())
	}

	return registry
}

func write(t *testing.T, root, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, path)), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(root, path), []byte(text), 0o600))
}

func TestPagesFollowTheDeclarations(t *testing.T) {
	request := ansible.GroupOf[options]("request").Only("talosconfig", "timeout").FallBack("talosconfig", "talosconfig")
	role := ansible.Role{Name: "sweep", Summary: "Sweep", Groups: []ansible.Group{request}}

	files, err := docgen.Render(docgen.Collection{Modules: modules("talos_a", "k8s_b", "terraform_c"), Roles: []ansible.Role{role}})
	require.NoError(t, err)

	for path, wanted := range map[string][]string{
		"meta/runtime.yml":          {"  k8s:\n    - k8s_b\n  talos:\n    - talos_a\n"},
		"plugins/action/talos_a.py": {`MODULE = "talos_a"`},
		"plugins/modules/talos_a.py": {
			"    type: list\n    elements: str\n    required: true\n    aliases: [node]\n",
			"        type: bool\n        default: false\n",
		},
		"docs/reference/modules/talos_a.md": {
			"| `talosconfig` | path |  | See `nodes` \\| `daytwo.talos.k8s_b`. |",
			"| `delete_options.force` | bool | `false` | Force. |",
			"| `timeout` | str | `30m` | Limit. Seconds, or a duration",
			"| `seen` | str | When. |", "| `children` | list of dict |", "| `findings.remedy` |",
		},
		"roles/sweep/defaults/main.yml":       {`sweep_talosconfig: "{{ talosconfig | default(`, "sweep_timeout: 30m\n"},
		"roles/sweep/vars/main.yml":           {"  request:\n    talosconfig: \"{{ sweep_talosconfig }}\"\n"},
		"roles/sweep/meta/argument_specs.yml": {"      sweep_timeout:\n", "        default: 30m\n"},
		"docs/reference/roles/sweep.md":       {"| `sweep_timeout` | str | `30m` | Limit."},
		"docs/reference/findings.md":          {"| `timeout` | The work did not finish"},
	} {
		for _, text := range wanted {
			assert.Contains(t, files[path], text, path)
		}
	}

	assert.NotContains(t, files["meta/runtime.yml"], "terraform_c")
}

func TestSharedOptionsBecomeAFragment(t *testing.T) {
	shared := ansible.GroupOf[options]("access").Only("talosconfig")

	files, err := docgen.Render(docgen.Collection{Modules: modules("talos_a"), Fragments: []ansible.Group{shared}})
	require.NoError(t, err)

	assert.Contains(t, files["plugins/doc_fragments/access.py"], "  talosconfig:\n")
	assert.Contains(t, files["plugins/modules/talos_a.py"], "daytwo.talos.access")
	assert.NotContains(t, files["plugins/modules/talos_a.py"], "  talosconfig:\n")
	assert.Contains(t, files["docs/reference/modules/talos_a.md"], "| `talosconfig` |")
}

func TestStaleFilesAreFoundAndMended(t *testing.T) {
	root := t.TempDir()

	before, err := docgen.Render(docgen.Collection{Modules: modules("talos_a", "talos_gone")})
	require.NoError(t, err)
	require.NoError(t, before.Write(root))
	write(t, root, "plugins/action/talos_a.py", "edited")
	write(t, root, "plugins/action/written.py", "not generated")

	after, err := docgen.Render(docgen.Collection{Modules: modules("talos_a")})
	require.NoError(t, err)

	stale, err := after.Stale(root)
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{
		"docs/reference/README.md", "meta/runtime.yml", "plugins/action/talos_a.py",
		"plugins/action/talos_gone.py", "plugins/modules/talos_gone.py", "docs/reference/modules/talos_gone.md",
	}, stale)

	require.NoError(t, after.Write(root))

	stale, err = after.Stale(root)
	require.NoError(t, err)
	assert.Empty(t, stale)
	assert.FileExists(t, filepath.Join(root, "plugins/action/written.py"))
}
