package document_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/config/configtest"
	"daytwo.talos/internal/config/document"
)

const clean = `machine:
  type: worker
  certSANs: [a.example/x]
  nodeLabels:
    zone: a
  nodeAnnotations:
    zone: a
  files:
    - path: /var/x
      content: |
        one
        two
---
apiVersion: v1alpha1
kind: FutureConfig
size: 3
`

const cleanJSON = "{\n\t\"machine\": {\"type\": \"worker\", \"certSANs\": [\"a.example\\/x\"], \"nodeLabels\": {\"zone\": \"\\u0061\"},\n" +
	`"nodeAnnotations": {"zone": "a"}, "files": [{"path": "/var/x", "content": "one\ntwo\n"}]}}` + "\n" +
	`{"apiVersion": "v1alpha1", "kind": "FutureConfig", "size": 3}`

func indented(text string) string {
	return "    " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n    ") + "\n"
}

func envelope(id, spec string) string {
	return "node: 192.0.2.1\nmetadata:\n    namespace: config\n    type: MachineConfigs.config.talos.dev\n    id: " + id + "\nspec:" + spec
}

func asUTF16(text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}

	return string(encoded)
}

func TestLoadReadsEveryFormAlike(t *testing.T) {
	main, future, _ := strings.Cut(clean, "---\n")

	for name, text := range map[string]string{
		"CRLF":                         strings.ReplaceAll(clean, "\n", "\r\n"),
		"a byte order mark":            "\ufeff" + clean,
		"a mark before each part":      "\ufeff" + main + "\ufeff---\n" + future,
		"UTF-16, as PowerShell writes": asUTF16(clean),
		"separators all round":         "---\n# nothing\n---\n" + clean + "---\n",
		"an end marker":                clean + "...\n",
		"comments":                     "# top\n" + strings.Replace(clean, "worker", "worker # why", 1),
		"documents in another order":   future + "---\n" + main,
		"an alias":                     strings.Replace(strings.Replace(clean, "Labels:", "Labels: &z", 1), "Annotations:\n    zone: a", "Annotations: *z", 1),
		"a merge key":                  strings.Replace(clean, "Annotations:", "Annotations:\n    <<: {zone: overridden}", 1),
		"JSON":                         cleanJSON,
		"an envelope with text":        envelope("persistent", " |\n    debug: true\n") + "---\n" + envelope("v1alpha1", " |\n"+indented(clean)),
		"an envelope with a mapping":   envelope("v1alpha1", "\n"+indented(main)) + "---\n" + future,
	} {
		t.Run(name, func(t *testing.T) {
			loaded := configtest.Load(t, text)
			assert.Empty(t, document.Diff(configtest.Load(t, clean), loaded))

			written := configtest.Text(t, loaded)
			assert.True(t, document.Equal(loaded, configtest.Load(t, written)))
			assert.NotRegexp(t, "[\r\ufeff&*]|<<|spec:", written, "a node must get plain YAML")
		})
	}
}

func TestLoadKeepsTheBytesOfAPlainFile(t *testing.T) {
	text := "# why\n" + clean

	assert.Equal(t, text, configtest.Text(t, configtest.Load(t, text)))
	assert.Equal(t, text, configtest.Text(t, configtest.Load(t, envelope("v1alpha1", " |\n"+indented(text)))))
}

func TestLoadNamesTheFault(t *testing.T) {
	laughs := "a: &a [x,x,x,x,x,x,x,x,x,x]\n"
	for name := 'b'; name < 'k'; name++ {
		laughs += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+",", 10) + "]\n"
	}

	for name, test := range map[string]struct{ text, want string }{
		"a tab":                {"machine:\n  a: 1\n\tb: hunter2\n", "node.yaml, line 3: is not valid YAML"},
		"bad indentation":      {"machine:\n    a: 1\n    b: 2\n    c: 3\n  d: hunter2\n", "node.yaml, line 5: is not valid YAML"},
		"a fault on line 1":    {"a: b: hunter2\n", "line 1: is not valid YAML"},
		"broken JSON":          {"{\n\"a\": \"hunter2\",\n\"b\": [}\n", "line 3: is not valid JSON"},
		"a repeated key":       {"a: 1\nb: 2\na: hunter2\n", "line 3: repeats the key of line 1"},
		"a repeated document":  {"debug: true\n---\ndebug: false\n", "line 3: repeats the document v1alpha1 of line 1"},
		"a starred password":   {"a: 1\npassword: *hunter2\n", "line 2: an alias has no anchor"},
		"a tag":                {"a: 1\npassword: !hunter2 x\n", "line 2: has a YAML tag"},
		"a template":           {"machine:\n  token: {{ hunter2 }}\n", "line 2: a key must be a plain value"},
		"a list":               {"- hunter2\n", "line 1: a document must be a mapping"},
		"a kind alone":         {"kind: X\n", "no apiVersion"},
		"nothing":              {"# hunter2\n---\n", "node.yaml: holds no machine config"},
		"Latin-1":              {"a: 1\nb: hunter2\xe9\n", "line 2: is not UTF-8 text"},
		"a vault":              {"$ANSIBLE_VAULT;1.1;AES256\n6162\n", "Ansible Vault"},
		"SOPS":                 {"machine: {}\nsops: {mac: hunter2}\n", "SOPS"},
		"two nodes' envelopes": {envelope("v1alpha1", " {}\n---\n") + envelope("v1alpha1", " {}\n"), "several nodes"},
		"too many bytes":       {"a: " + strings.Repeat("x", document.MaxBytes), "limit of 4 MiB"},
		"too many values":      {"a: [" + strings.Repeat("x,", 1<<20) + "]", "limit of 250000 values"},
		"deep nesting":         {"a: " + strings.Repeat("[", 100) + strings.Repeat("]", 100), "limit of 64 levels"},
		"very deep nesting":    {"a: " + strings.Repeat("[", 20_000), "limit of 64 levels"},
		"an alias to itself":   {"a: &a [*a]\n", "limit of 64 levels"},
		"multiplying aliases":  {laughs, "limit of 250000 values"},
		"aliases of long text": {"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 9) + "]", "aliases expand beyond"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := document.Load(document.Source{Name: "node.yaml", Data: []byte(test.text)})

			require.ErrorContains(t, err, test.want)
			assert.Equal(t, finding.InvalidArgument, finding.Reason(err))
			assert.NotContains(t, err.Error(), "hunter2")
		})
	}
}

func TestReadFileStopsAtTheLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "disk.img")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	require.NoError(t, os.Truncate(path, 8<<30))

	_, err := document.ReadFile(path)
	assert.ErrorContains(t, err, "disk.img is larger than the limit of 4 MiB")
}

func TestSetChangesOneValueOfACopy(t *testing.T) {
	original := configtest.Load(t, clean)

	changed, err := original.Set(document.V1Alpha1, "machine.install.image", "1.10")
	require.NoError(t, err)

	changed, err = changed.Set("FutureConfig", "mode", "yes")
	require.NoError(t, err)

	assert.Contains(t, configtest.Text(t, changed), `image: "1.10"`)
	assert.Contains(t, configtest.Text(t, changed), `mode: "yes"`)
	assert.Len(t, document.Diff(original, changed), 2)
	assert.Empty(t, original.Get(document.V1Alpha1, "machine.install.image"))

	_, err = original.Set("KubeletConfig", "image", "x")
	require.ErrorContains(t, err, "no KubeletConfig document")

	_, err = original.Set(document.V1Alpha1, "machine.type.x", "x")
	require.ErrorContains(t, err, "type is not a mapping")
}

func FuzzLoad(f *testing.F) {
	for _, seed := range []string{clean, cleanJSON, envelope("v1alpha1", " |\n"+indented(clean)), "a: &a {b: 1}\nc: {<<: *a}\n", "a: \"\\n x\"\nb: >\n  y\n\n  z\n"} {
		f.Add(seed)
	}

	f.Fuzz(func(t *testing.T, text string) {
		const secret = "Zq8hunter2Zq8"

		loaded, err := document.Load(document.Source{Name: "fuzz", Data: []byte(text + "\n---\napiVersion: v1\nkind: Other\nx: " + secret)})
		if err != nil {
			require.NotContains(t, err.Error(), secret)

			return
		}

		rewritten, err := document.FromNode(document.Source{Data: []byte(configtest.Text(t, document.New(loaded.Roots()...)))})
		require.NoError(t, err)
		require.True(t, document.Equal(loaded, rewritten))
		require.Empty(t, document.Diff(loaded, rewritten))

		if loaded.Get("Other", "x") == secret {
			require.NotContains(t, configtest.Text(t, loaded.Masked()), secret)
		}
	})
}

func BenchmarkLoadAndDiff(b *testing.B) {
	text := configtest.Generated(b)
	other := configtest.Patched(b, configtest.Load(b, text), "machine: {certSANs: [a.example]}")

	b.ReportAllocs()

	for b.Loop() {
		document.Diff(configtest.Load(b, text), other)
	}
}

func BenchmarkWorstInputWithinTheSizeLimit(b *testing.B) {
	source := document.Source{Data: []byte("a: [" + strings.Repeat("a: b,", 2*document.MaxValues-2) + "]")}

	b.ReportAllocs()

	for b.Loop() {
		_, err := document.Load(source)
		require.Error(b, err)
	}
}
