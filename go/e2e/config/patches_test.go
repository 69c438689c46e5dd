package config_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"daytwo.talos/internal/labtest"
)

const guidePatch = `[{"op":"add","path":"/machine/certSANs/-","value":"api.example.com"}]`

func TestACertificateNameIsAddedByEitherPath(t *testing.T) {
	copies := func(n *node) int {
		return strings.Count(n.talosctl("get", "machineconfig", "v1alpha1", "-o", "yaml"), "api.example.com")
	}

	t.Run("by a live patch, which the old manifest may then not undo", func(t *testing.T) {
		n := use(t, "cp1")
		n.forgetBaseline()

		patched := n.config(args{"patches": guidePatch}).OK(t)
		assert.True(t, patched.Changed)
		assert.False(t, n.changes(args{"patches": guidePatch}))
		assert.Equal(t, 1, copies(n))

		refused := n.config(labtest.Diff(args{"src": n.original})).Fails(t, "config_drift")
		assert.False(t, refused.Changed)
		assert.Contains(t, refused.Msg, "removes machine.certSANs[]: api.example.com")
		assert.Equal(t, "machine.certSANs[]: api.example.com\n", refused.Get("diff.0.before"))
		assert.Equal(t, 1, copies(n))

		assert.False(t, n.changes(args{"src": n.original, "patches": patched.Get("nodes.0.merge_back")}), "what is merged back gives the live config")
		assert.True(t, n.changes(args{"src": n.original}), "from then on, taking it out is a change of the manifest")
		assert.Zero(t, copies(n))
	})

	t.Run("by the manifest", func(t *testing.T) {
		n := use(t, "cp1")
		edited := n.Talosctl(t, "machineconfig", "patch", n.original, "--patch", san("api.example.com"))

		assert.True(t, n.changes(args{"src": writeFile(t, edited)}))
		assert.False(t, n.changes(args{"content": edited}))
		assert.Equal(t, 1, copies(n))
		assert.Equal(t, edited, n.active(), "a plain file reaches the node byte for byte")
		assert.Zero(t, n.reboots())
	})
}

func TestAPatchAddsEachEntryOnce(t *testing.T) {
	const (
		present = "machine: {certSANs: [old.example], install: {extraKernelArgs: [twice=1, twice=1]}}"
		patch   = `machine:
  certSANs: [old.example, NAME.example]
  network:
    interfaces: [{interface: eth9, routes: [{network: NETWORK, gateway: 192.0.2.1}]}]`
	)

	onEachVersion(t, func(t *testing.T, n *node) {
		require.True(t, n.changes(args{"patches": present, "safety_net": false}))

		for mode, network := range map[string]string{"auto": "198.51.100.0/24", "staged": "203.0.113.0/24"} {
			run := args{"patches": strings.NewReplacer("NAME", mode, "NETWORK", network).Replace(patch), "mode": mode}
			assert.Equal(t, []bool{true, false, false}, []bool{n.changes(run), n.changes(run), n.changes(run)}, mode)
		}

		active, next := n.active(), n.next()
		requireOnce(t, active, "old.example", "auto.example", "198.51.100.0/24", "eth9")
		requireOnce(t, next, "old.example", "auto.example", "staged.example", "198.51.100.0/24", "203.0.113.0/24", "eth9")
		assert.NotContains(t, active, "staged.example")
		assert.Equal(t, 2, strings.Count(active, "twice=1"))
		assert.Equal(t, 2, strings.Count(next, "twice=1"))
	})
}

func TestAJSONPatchWorksOnSeveralDocuments(t *testing.T) {
	onEachVersion(t, func(t *testing.T, n *node) {
		require.True(t, n.changes(args{"patches": []string{byHand, "machine: {certSANs: {$patch: delete}}"}, "safety_net": false}))

		before := n.active()
		require.NotContains(t, before, "certSANs")

		second := strings.Replace(guidePatch, "api", "second", 1)

		for _, patch := range []string{guidePatch, second} {
			assert.Equal(t, []bool{true, false}, []bool{n.changes(args{"patches": patch}), n.changes(args{"patches": patch})})
		}

		requireOnce(t, n.active(), "api.example.com", "second.example.com")

		replace := args{"patches": []any{args{"op": "replace", "path": "/machine/certSANs", "value": []string{"only.example"}}}}
		assert.Equal(t, []bool{true, false}, []bool{n.changes(replace), n.changes(replace)})

		after := n.active()
		requireOnce(t, after, "only.example")
		assert.NotContains(t, after, ".example.com")
		assert.Equal(t, strings.Split(before, "\n---\n")[1:], strings.Split(after, "\n---\n")[1:])
	})
}

func TestTheSameConfigInAnotherFormIsNoChange(t *testing.T) {
	onEachVersion(t, func(t *testing.T, n *node) {
		original := readFile(t, n.original)

		var sorted, compact []string

		for part := range strings.SplitSeq(original, "\n---\n") {
			asJSON, err := yaml.YAMLToJSON([]byte(part + "\n"))
			require.NoError(t, err)

			asYAML, err := yaml.JSONToYAML(asJSON)
			require.NoError(t, err)

			sorted, compact = append(sorted, "# a comment\n"+string(asYAML)), append(compact, string(asJSON))
		}

		forms := map[string]string{
			"other order, indentation and comments": strings.Join(sorted, "---\n"),
			"as Windows saves it":                   "\ufeff" + strings.ReplaceAll("---\n"+original+"\n---\n", "\n", "\r\n"),
			"JSON":                                  strings.Join(compact, "\n"),
		}

		// This talosctl cannot print a config that is newer than itself.
		if n.name != "w3" {
			forms["talosctl's YAML"], forms["talosctl's JSON"] = n.talosctl("get", "machineconfig", "-o", "yaml"), n.talosctl("get", "machineconfig", "-o", "json")
		}

		for form, text := range forms {
			assert.False(t, n.changes(args{"src": writeFile(t, text)}), form)
		}

		assert.Zero(t, n.applies())
	})
}

func TestAnEnvelopeOrABackupTakesANodeBack(t *testing.T) {
	n := use(t, "w2")
	before := n.active()
	envelope := writeFile(t, n.talosctl("get", "machineconfig", "-o", "yaml"))

	backup, _ := n.config(args{"patches": san("a.example"), "backup_dir": t.TempDir() + "/new"}).OK(t).Get("nodes.0.backup_file").(string)
	assert.Equal(t, before, readFile(t, backup))
	requirePrivate(t, backup)

	assert.True(t, n.changes(args{"src": envelope, "accept": "config_drift"}))
	assert.Equal(t, before, n.active())
	assert.False(t, n.changes(args{"src": backup}))
}

func TestAnEditByHandIsDriftAndCheckModeWritesNothing(t *testing.T) {
	n := use(t, "w2")
	require.False(t, n.changes(args{"src": n.original}))
	n.applyByHand()

	mark := n.Mark(t)
	manifest := args{"src": n.original, "patches": san("manifest.example")}

	report := n.config(labtest.Diff(labtest.Check(manifest))).Fails(t, "config_drift")
	assert.Contains(t, report.Msg, "KmsgLogConfig/by-hand:url")
	assert.NotContains(t, report.Msg, "manifest.example", "a change in the manifest alone is not drift")
	assert.Equal(t, "machine.certSANs[]: manifest.example\n", report.Get("diff.0.after"))

	manifest["accept"] = "config_drift"
	assert.True(t, n.changes(labtest.Check(manifest)))
	assert.True(t, n.changes(labtest.Check(args{"patches": "machine: {env: {a: b}}", "backup_dir": t.TempDir()})))
	assert.Empty(t, n.Journal(t).Since(mark).Where(byUs).Lines())
}

func TestWithoutKubernetesAConfigIsAppliedWithAWarning(t *testing.T) {
	n := use(t, "w2")
	n.Fault(t, "cp1", "kubernetes-refused")
	t.Cleanup(func() { n.ClearFault(t, "cp1", "kubernetes-refused") })

	result := n.config(args{"src": n.original, "patches": san("a.example"), "connect_timeout": 3}).OK(t)
	assert.True(t, result.Changed)
	assert.Equal(t, "warning", result.Finding(t, "drift_not_checked").Severity)
}

func TestTheWrongConfigIsRefused(t *testing.T) {
	n := use(t, "w2")
	foreign := n.Talosctl(t, "gen", "config", "other", "https://192.0.2.1:6443", "--output-types", "worker", "--output", "-")

	for reason, given := range map[string]args{
		"config_foreign":    {"content": foreign},
		"config_wrong_role": {"src": n.MachineConfig("cp1"), "accept": "config_wrong_role"},
		"config_invalid":    {"patches": "machine: {certSAN: [a.example]}"},
		"reboot_required":   {"patches": "machine: {env: {a: b}}", "mode": "no_reboot"},
	} {
		assert.False(t, n.config(given).Fails(t, reason).Changed)
	}

	broken := writeFile(t, "machine:\n  certSANs:\n    - a\n   - b\n")
	assert.Contains(t, n.config(args{"patches": "@" + broken}).Fails(t, "invalid_argument").Msg, broken+", line 4")
	assert.Zero(t, n.applies())
}

func TestAStagedConfigIsNeverOverwrittenSilently(t *testing.T) {
	onEachVersion(t, func(t *testing.T, n *node) {
		require.True(t, n.changes(args{"patches": byHand, "mode": "staged"}))

		n.config(args{"src": n.original, "patches": san("a.example")}).Fails(t, "staged_config_lost")
		n.config(args{"patches": san("a.example")}).OK(t).Finding(t, "config_staged")

		requireOnce(t, n.next(), "by-hand", "a.example")
		requireOnce(t, n.active(), "a.example")
		assert.NotContains(t, n.active(), "by-hand")

		info := n.Module(t, "talos_config_info", args{"nodes": n.name}).OK(t)
		assert.Equal(t, true, info.Get("nodes.0.staged"))
		assert.Contains(t, asJSON(t, info.Get("nodes.0.staged_changes")), "by-hand")
	})
}
