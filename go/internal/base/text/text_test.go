package text_test

import (
	"encoding/base64"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/text"
)

func write(t *testing.T, content string) string {
	t.Helper()

	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))

	return path
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	for name, saved := range map[string]string{
		"clean":              "é\nb\n",
		"a byte order mark":  "\ufeffé\r\nb\r\n",
		"old Mac line ends":  "é\rb\r",
		"two files, joined":  "\ufeffé\r\n\ufeffb\r\n",
		"UTF-16":             "\xff\xfe\xe9\x00\r\x00\n\x00b\x00\r\x00\n\x00",
		"UTF-16, big-endian": "\xfe\xff\x00\xe9\x00\n\x00b\x00\n",
	} {
		file, err := text.ReadFile(write(t, saved), text.Manifest)

		require.NoError(t, err, name)
		assert.Equal(t, "é\nb\n", string(file.Text), name)
		assert.Equal(t, saved, string(file.Raw), name)
	}
}

func TestAPathMayComeWithQuotesOrALineEnd(t *testing.T) {
	path := write(t, "a")

	for _, given := range []string{path + "\r", `"` + path + `"`, " " + path + "\n"} {
		found, err := text.Locate(given)

		require.NoError(t, err)
		assert.Equal(t, path, found)
	}
}

func TestAHugeOrEndlessFileIsRefusedAtItsLimit(t *testing.T) {
	huge := write(t, "")
	require.NoError(t, os.Truncate(huge, 3<<30))

	for _, path := range []string{huge, "/dev/zero"} {
		_, err := text.ReadFile(path, text.Talosconfig)
		require.EqualError(t, err, path+" is larger than the limit of 4 MiB")
	}
}

func TestAVaultedFileNeedsTheActionPlugin(t *testing.T) {
	path := write(t, "$ANSIBLE_VAULT;1.1;AES256\n6162\n")

	_, err := text.ReadFile(path, text.Manifest)
	require.ErrorContains(t, err, "action plugin")

	text.Supply(map[string]text.Supplied{"secret": {Path: path, Content: []byte("a: 1\r\n")}})
	t.Cleanup(func() { text.Supply(nil) })

	for _, name := range []string{"secret", path} {
		file, err := text.ReadFile(name, text.Manifest)

		require.NoError(t, err)
		assert.Equal(t, path, file.Path)
		assert.Equal(t, "a: 1\n", string(file.Text))
	}
}

func TestAMissingFileListsWhereItWasLookedFor(t *testing.T) {
	text.Supply(map[string]text.Supplied{"gone.yaml": {Searched: []string{"/a/gone.yaml", "/b/files/gone.yaml"}}})
	t.Cleanup(func() { text.Supply(nil) })

	_, err := text.ReadFile("gone.yaml", text.Manifest)

	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.EqualError(t, err, "gone.yaml does not exist. Looked for:\n  /a/gone.yaml\n  /b/files/gone.yaml")
}

func TestContentInThePlaceOfAPathIsNeverQuoted(t *testing.T) {
	encode := func(plain string) string { return base64.StdEncoding.EncodeToString([]byte(plain)) }
	key := "-----BEGIN ED25519 PRIVATE KEY-----\nhunter2\n-----END ED25519 PRIVATE KEY-----\n"
	config := "context: a\ncontexts:\n  a:\n    key: " + encode(key) + "\n    crt: x\n"

	for name, content := range map[string]string{
		"a file": config, "a key": key, "a key in base64": encode(key), "a file in base64": encode(config),
		"one line": strings.ReplaceAll(config, "\n", " "), "escaped line ends": strings.ReplaceAll(config, "\n", `\n`),
		"JSON": `{"contexts":{"a":{"key":"` + encode(key) + `"}}}`,
	} {
		_, err := text.ReadFile(content, text.Talosconfig)

		require.ErrorIs(t, err, text.ErrContentAsPath, name)
		assert.True(t, text.HoldsPrivateKey(content), name)
	}

	for _, path := range []string{"talosconfig", "/home/operator/clusters/production/europe/talosconfig", "My Clusters/kube config", "a:b"} {
		assert.False(t, text.LooksLikeContent(path), path)
		assert.False(t, text.HoldsPrivateKey(path), path)
	}
}

func TestWhatATerminalWouldObeyIsShownAsText(t *testing.T) {
	for given, want := range map[string]string{
		"\x1b[2Jé\a":       `\x1b[2Jé\a`,
		"fails\rok":        `fails\rok`,
		"\u009b31m\u202e":  `\u009b31m\u202e`,
		"\x9b\x7f":         `\x9b\x7f`,
		"one\r\n\ttwo \\n": "one\n\ttwo \\n",
	} {
		assert.Equal(t, want, text.Printable(given))
		assert.Equal(t, want, text.Printable(want))
	}

	assert.Equal(t, `a\n\tb`, text.PrintableLine("a\n\tb"))
}

func TestStraySpacesAndQuotesAreDropped(t *testing.T) {
	for given, want := range map[string]string{" a\r\n": "a", `"a"`: "a", "' a '": "a", "\u201ca\u201d": "a", `"`: `"`, `"a" or "b"`: `"a" or "b"`, `vm["a"]`: `vm["a"]`} {
		assert.Equal(t, want, text.Unquote(given))
	}
}
