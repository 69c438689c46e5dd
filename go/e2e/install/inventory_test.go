package install_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

func TestInventoryListsNodesAndModulesFollowIt(t *testing.T) {
	lab := shared.Get(t)
	lab.Kubectl(t, "label", "--overwrite", "node", "w1", "example.org/rack=r7")

	inventory := writeTemp(t, "lab.talos.yml", `
plugin: daytwo.talos.talos
talosconfig: secrets/talosconfig
host_prefix: lab-
compose:
  rack: talos_node_labels['example.org/rack']
groups:
  modern: talos_node_version is version('v1.9.0', '>=')
keyed_groups:
  - key: talos_node_labels['example.org/rack']
    prefix: rack
`)
	write(t, filepath.Join(filepath.Dir(inventory), "secrets", "talosconfig"), read(t, lab.Talosconfig))

	onEachCore(t, func(t *testing.T, c core) {
		out := inCheckout(c).mustRun(t, "ansible-playbook", "-i", inventory, "-e", "worker_address="+lab.Node(t, "w1"), playbook("inventory.yml"))
		assert.NotContains(t, out.String(), "WARNING")
	})

	t.Run("an ad hoc command needs no arguments", func(t *testing.T) {
		u := inCheckout(newest).with("ANSIBLE_ACTION_PLUGINS=" + labtest.Path("plugins", "action"))
		out := u.mustRun(t, "ansible", "-i", inventory, "talos_worker", "-m", "talos_info")
		assert.Contains(t, out.Stdout, `"name": "w1"`)
		assert.NotContains(t, out.Stdout, `"name": "cp1"`)
	})

	t.Run("two clusters may not share a host", func(t *testing.T) {
		source := func(lab *labtest.Lab) string {
			return writeTemp(t, "talos.yml", "plugin: daytwo.talos.talos\ntalosconfig: %s", lab.Talosconfig)
		}

		out := inCheckout(newest).run(t, "ansible-inventory", "--list", "-i", source(lab), "-i", source(second.Get(t)))
		assert.NotZero(t, out.Code)
		assert.Contains(t, out.Stderr, "Give each source a host_prefix")
	})

	t.Run("a failure names its cause", func(t *testing.T) {
		out := inCheckout(newest).run(t, "ansible-inventory", "--list", "-i", writeTemp(t, "talos.yml", "plugin: daytwo.talos.talos\ntalosconfig: /missing"))
		assert.NotZero(t, out.Code)
		assert.Contains(t, out.Stderr, "talosconfig /missing does not exist")
	})
}

// Kubernetes admits no braces in a label, so a script gives the answer that a cluster cannot.
func TestInventoryNeverEvaluatesClusterDataAndCachesIt(t *testing.T) {
	onEachCore(t, func(t *testing.T, c core) {
		dir := t.TempDir()
		binary := writeScript(t, filepath.Join(dir, "binary"), `echo >>"$0.calls"
echo '{"failed": false, "nodes": [{"name": "w1", "address": "127.0.0.1", "role": "worker", "labels": {"a": "{{ 6 * 7 }}"}}]}'`)
		inventory := writeTemp(t, "talos.yml", `
plugin: daytwo.talos.talos
cache: true
cache_plugin: ansible.builtin.jsonfile
cache_connection: %s
compose:
  copied: talos_node_labels.a`, t.TempDir())
		u := inCheckout(c).with("DAYTWO_TALOS_BINARY=" + binary)

		for _, step := range []struct {
			flags []string
			calls int
		}{{nil, 1}, {nil, 1}, {[]string{"--flush-cache"}, 2}} {
			out := u.mustRun(t, "ansible-playbook", append(step.flags, "-i", inventory, playbook("labels.yml"))...)

			var shown struct{ Msg string }

			_, result, _ := strings.Cut(out.Stdout, "=> ")
			require.NoError(t, json.NewDecoder(strings.NewReader(result)).Decode(&shown), out.String())
			assert.Equal(t, "{{ 6 * 7 }} and {{ 6 * 7 }}", shown.Msg)
			assert.Len(t, read(t, binary+".calls"), step.calls)
		}
	})
}

func TestInventoryTakesTheModulesNamesAndRefusesOthers(t *testing.T) {
	onEachCore(t, func(t *testing.T, c core) {
		binary := writeScript(t, filepath.Join(t.TempDir(), "binary"), `cat >"$0.request"; echo '{"failed": false, "nodes": []}'`)
		list := func(settings string) labtest.Output {
			inventory := writeTemp(t, "talos.yml", "plugin: daytwo.talos.talos\n%s", settings)

			return inCheckout(c).with("DAYTWO_TALOS_BINARY="+binary).run(t, "ansible-inventory", "--list", "-i", inventory)
		}

		refused := list("contxt: staging")
		assert.NotZero(t, refused.Code)
		assert.Contains(t, strings.Join(strings.Fields(refused.Stderr), " "), "contxt. Known: ")
		assert.NoFileExists(t, binary+".request")

		out := list("talos_context: staging\nnode: [w1]\nconnect_timeout: 3s\nstrict: true\nleading_separator: false")
		require.Zero(t, out.Code, out.String())

		var request map[string]any

		require.NoError(t, json.Unmarshal([]byte(read(t, binary+".request")), &request))
		assert.Subset(t, request, map[string]any{"talos_context": "staging", "nodes": []any{"w1"}, "connect_timeout": "3s"})
	})
}
