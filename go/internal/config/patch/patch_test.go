package patch_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/config/configtest"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/patch"
)

const (
	future = "\n---\napiVersion: v1alpha1\nkind: FutureConfig\nname: a\n"
	addSAN = `[{"op":"add","path":"/machine/certSANs/-","value":"b"}]`
)

func sans(list string) string { return "machine: {certSANs: " + list + "}" }

func interfaces(list string) string { return "machine: {network: {interfaces: " + list + "}}" }

var cases = map[string]struct{ config, patch, want string }{
	"a list gains only what it lacks":       {sans("[a, c, c]"), sans("[a, b]"), sans("[a, c, c, b]")},
	"a patch may repeat a value on purpose": {sans("[a]"), sans("[b, b]"), sans("[a, b, b]")},
	"a list is replaced on request":         {sans("[a, b]"), sans("[{$patch: replace}, c]"), sans("[c]")},
	"a replacing list is taken as written":  {interfaces("[{interface: a}]"), interfaces("[{$patch: replace}, {interface: b, mtu: 1}, {interface: b}]"), interfaces("[{interface: b, mtu: 1}, {interface: b}]")},
	"a list is emptied on request":          {sans("[a, b]"), sans("[{$patch: replace}]"), sans("[]")},
	"a mapping is replaced on request":      {"machine: {sysctls: {a: b}}", "machine: {sysctls: {$patch: replace, c: d}}", "machine: {sysctls: {c: d}}"},
	"subnets are replaced":                  {"cluster: {network: {podSubnets: [a]}}", "cluster: {network: {podSubnets: [b]}}", "cluster: {network: {podSubnets: [b]}}"},
	"a list of arguments is replaced":       {"cluster: {etcd: {extraArgs: {a: b}}}", "cluster: {etcd: {extraArgs: {a: [c]}}}", "cluster: {etcd: {extraArgs: {a: [c]}}}"},
	"a route joins its interface once": {
		interfaces("[{interface: e0, routes: [{network: n, metric: 1}]}]"), interfaces("[{interface: e0, routes: [{metric: 0x1, network: n}, {network: m}]}]"),
		interfaces("[{interface: e0, routes: [{network: n, metric: 1}, {network: m}]}]"),
	},
	"an edited file takes the old one's place": {
		"machine: {files: [{path: a, content: old}]}", "machine: {files: [{path: a, content: new}]}", "machine: {files: [{path: a, content: new}]}",
	},
	"additions to a file pile up": {
		"machine: {files: [{path: a, op: append, content: x}]}", "machine: {files: [{path: a, op: append, content: z}]}",
		"machine: {files: [{path: a, op: append, content: x}, {path: a, op: append, content: z}]}",
	},
	"a command line keeps its repeated words": {sans("[]") + future + "args: [-a, x]", future + "args: [-b, x]", sans("[]") + future + "args: [-a, x, -b, x]"},
	"a key is deleted":                        {"machine: {sysctls: {a: b, c: d}}", "machine: {sysctls: {a: {$patch: delete}}}", "machine: {sysctls: {c: d}}"},
	"an item is deleted":                      {interfaces("[{interface: a}, {interface: b}]"), interfaces("[{dhcp: true, interface: a, $patch: delete}]"), interfaces("[{interface: b}]")},
	"a document is deleted":                   {sans("[a]") + future, future + "$patch: delete", sans("[a]")},
	"deleting makes no parents":               {sans("[a]"), "machine: {future: {a: {$patch: delete}}}" + future + "b: {$patch: delete}", sans("[a]")},
	"an unknown kind is merged":               {sans("[a]") + future + "x: [1]\nz: 1", future + "x: [1, 2]\nz: 0", sans("[a]") + future + "x: [1, 2]\nz: 0"},
	"an unknown kind is added":                {sans("[a]"), future + "x: {}", sans("[a]") + future + "x: {}"},
	"null changes nothing":                    {sans("[a]"), sans("null"), sans("[a]")},

	"add goes to the main document":  {future + "---\n" + sans("[a]"), addSAN, sans("[a, b]") + future},
	"add makes the list":             {"debug: true" + future, addSAN, "debug: true\n" + sans("[b]") + future},
	"add at a position inserts once": {sans("[a]"), "- {op: add, path: /machine/certSANs/0, value: b}", sans("[b, a]")},
	"replace sets a whole list":      {sans("[a, b]"), "- {op: replace, path: /machine/certSANs, value: [c]}", sans("[c]")},
	"remove tolerates absence":       {"machine: {nodeLabels: {a/b: c, d: e}}", "- {op: remove, path: /machine/nodeLabels/a~1b}", "machine: {nodeLabels: {d: e}}"},
	"move happens once":              {"machine: {sysctls: {a: b}}", "- {op: move, from: /machine/sysctls/a, path: /machine/sysfs/a}", "machine: {sysfs: {a: b}}"},
	"copy happens once":              {sans("[a]"), "- {op: copy, from: /machine/certSANs/0, path: /cluster/apiServer/certSANs/-}", sans("[a]") + "\ncluster: {apiServer: {certSANs: [a]}}"},
	"a tested removal happens once":  {sans("[a, b]"), "[{op: test, path: /machine/certSANs/0, value: a}, {op: remove, path: /machine/certSANs/0}]", sans("[b]")},
	"a tested change happens once":   {"debug: true", "[{op: test, path: /debug, value: true}, {op: replace, path: /debug, value: false}]", "debug: false"},
	"a Windows file is read alike":   {sans("[a]"), "\ufeff---\r\n# why\r\nmachine:\r\n  certSANs: &s [b]\r\n---\r\n", sans("[a, b]")},
}

func requireSame(t require.TestingT, want, got *document.Config) {
	require.Empty(t, document.Diff(want, got))
	require.True(t, document.Equal(want, got))
}

func TestApplyGivesTheSameResultEveryTime(t *testing.T) {
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			config, want := configtest.Load(t, test.config), configtest.Load(t, test.want)
			once := configtest.Patched(t, config, test.patch)

			requireSame(t, want, once)
			requireSame(t, want, configtest.Patched(t, once, test.patch))
			requireSame(t, configtest.Load(t, test.config), config)
			requireSame(t, want, configtest.Patched(t, config, configtest.Text(t, patch.Between(config, want))))
			requireSame(t, config, configtest.Patched(t, want, configtest.Text(t, patch.Between(want, config))))
		})
	}
}

func TestBetweenHoldsOnlyWhatChanged(t *testing.T) {
	before := configtest.Load(t, "debug: true\n"+interfaces("[{interface: a, mtu: 1, addresses: [x]}, {interface: b}]"))
	change := interfaces("[{interface: a, addresses: [z]}]")

	requireSame(t, configtest.Load(t, change), patch.Between(before, configtest.Patched(t, before, change)))
}

func TestAnEmptyValueThatTalosIgnoresIsReported(t *testing.T) {
	config := configtest.Load(t, "machine: {install: {image: a}}")

	result, err := patch.Apply(config, configtest.Patches(t, `machine: {install: {image: ""}}`))
	require.NoError(t, err)
	requireSame(t, config, result.Config)
	assert.Equal(t, []string{"machine.install.image"}, result.Ignored)
}

func TestABadPatchNamesFileAndLine(t *testing.T) {
	for text, want := range map[string]string{
		"machine:\n  certSANs: a":                                          "line 2: machine.certSANs is a single value in the patch, but a list in the config",
		"machine:\n  $patch: remove":                                       "line 2: $patch must be delete or replace",
		"$patch: delete":                                                   "line 1: the main document cannot be deleted",
		"machine:\n  files:\n    - $patch: delete":                         "line 3: to delete an item",
		"machine:\n  token: (masked)":                                      "line 2: holds (masked)",
		"- {op: remove, path: /a}\n- {op: put, path: /a}":                  "line 2: op must be",
		"- {op: add, path: a, value: 1}":                                   "line 1: add needs a path that begins with /",
		"- {op: add, path: /a}":                                            "line 1: add needs a value",
		"- {op: move, from: /a, path: /a/b}":                               "line 1: cannot move a value into itself",
		"- {op: copy, from: /a, path: /b}":                                 "line 1: copy /b: there is nothing at from",
		"- {op: replace, path: /machine/certSANs/2, value: c}":             "line 1: replace /machine/certSANs/2: the list has 2 items, and no position 2",
		"- {op: add, path: /machine/certSANs/0/x, value: c}":               "line 1: add /machine/certSANs/0/x: /machine/certSANs/0 is neither",
		"- {op: test, path: /machine/certSANs/0, value: b}":                "line 1: test /machine/certSANs/0: the config has another value",
		"- {op: test, path: /a, value: b}\n- {op: remove, path: /machine}": "line 1: test /a",
		"- {op: test, path: /machine/certSANs/0, value: b}\n- {op: remove, path: /machine/certSANs/0}": "line 1: test",
	} {
		loaded, err := patch.Load(document.Source{Name: "p.yaml", Data: []byte(text)})
		if err == nil {
			_, err = patch.Apply(configtest.Load(t, sans("[a, b]")), []patch.Patch{loaded})
		}

		assert.ErrorContains(t, err, "p.yaml, "+want)
	}
}

func TestLoadAllTakesPatchesAsPlaybooksGiveThem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my patch.yaml")
	require.NoError(t, os.WriteFile(path, []byte(sans("[b]")), 0o600))

	operation := map[string]any{"op": "add", "path": "/machine/certSANs/-", "value": "b"}
	data := map[string]any{"machine": map[string]any{"certSANs": []any{"b"}}}

	for name, entries := range map[string][]any{
		"a file":               {path},
		"a file after @":       {"@" + path},
		"YAML text":            {sans("[b]")},
		"JSON text":            {addSAN},
		"data":                 {data},
		"a list of documents":  {[]any{data}},
		"a list of operations": {[]any{operation}},
		"bare operations":      {map[string]any{"op": "test", "path": "/machine/certSANs/0", "value": "a"}, operation},
	} {
		t.Run(name, func(t *testing.T) {
			patches, err := patch.LoadAll(entries)
			require.NoError(t, err)

			result, err := patch.Apply(configtest.Load(t, sans("[a]")), patches)
			require.NoError(t, err)
			requireSame(t, configtest.Load(t, sans("[a, b]")), result.Config)
		})
	}

	t.Run("an octal mode that Ansible made a string is a number", func(t *testing.T) {
		patches, err := patch.LoadAll([]any{map[string]any{"machine": map[string]any{"files": []any{map[string]any{"permissions": "0o644"}}}}})
		require.NoError(t, err)

		result, err := patch.Apply(configtest.Load(t, sans("[]")), patches)
		require.NoError(t, err)
		assert.Contains(t, configtest.Text(t, result.Config), "permissions: 420")
	})

	t.Run("a fault names the entry", func(t *testing.T) {
		_, err := patch.LoadAll([]any{data, int64(3)})
		require.EqualError(t, err, "patches[1]: a document must be a mapping")

		_, err = patch.LoadAll([]any{path + ".missing"})
		require.ErrorContains(t, err, "my patch.yaml.missing does not exist")
	})
}

func FuzzApply(f *testing.F) {
	for _, test := range cases {
		f.Add(test.config, test.patch)
	}

	f.Fuzz(func(t *testing.T, configText, patchText string) {
		config, err := document.Load(document.Source{Data: []byte(configText)})
		if err != nil {
			return
		}

		loaded, err := patch.Load(document.Source{Data: []byte(patchText)})
		if err != nil {
			return
		}

		before := configtest.Text(t, document.New(config.Roots()...))

		if result, err := patch.Apply(config, []patch.Patch{loaded}); err == nil {
			configtest.Text(t, patch.Between(config, result.Config).Masked())
		}

		require.Equal(t, before, configtest.Text(t, document.New(config.Roots()...)))
	})
}

func TestTextThatBeginsWithWhiteSpaceIsWrittenIntact(t *testing.T) {
	for _, text := range []string{"\nfirst\n", "\n  first\nsecond", " first\nsecond\n", "\tfirst\nsecond\n", "\n"} {
		files := fmt.Sprintf("[{path: /var/a, content: %q}]", text)

		for _, c := range []struct{ config, patch string }{
			{"machine: {files: " + files + "}", "debug: true"},
			{"machine: {type: worker}", "machine: {files: " + files + "}"},
			{"machine: {type: worker}", "[{op: add, path: /machine/files, value: " + files + "}]"},
		} {
			written := configtest.Text(t, configtest.Patched(t, configtest.Load(t, c.config), c.patch))

			var got []struct{ Content string }

			require.NoError(t, configtest.Load(t, written).Decode(document.V1Alpha1, "machine.files", &got))
			assert.Equal(t, text, got[0].Content, c.patch)
		}
	}
}
