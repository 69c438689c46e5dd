package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/release"
	"daytwo.talos/internal/labtest"
)

func installerOf(version string) string {
	return "factory.talos.dev/metal-installer/" + release.EmptySchematic + ":" + version
}

// check runs the program against a lab, and returns its report.
func check(t *testing.T, lab *labtest.Lab, opts options) (string, error) {
	t.Helper()
	opts.talosconfig, opts.report, opts.timeout = lab.Talosconfig, filepath.Join(t.TempDir(), "report.md"), labtest.Patience
	err := run(t.Context(), opts, io.Discard)
	report, _ := os.ReadFile(opts.report) // a refusal writes none
	return string(report), err
}

func TestTheLabConforms(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{Scenario: `{format: 1, name: throwaway, talos: v1.13.9, controlPlanes: 1, workers: 1, addons: false,
  rebootTime: 100ms, defaults: {schematic: "` + release.EmptySchematic + `"}}`})

	t.Run("without consent it only reads", func(t *testing.T) {
		report, err := check(t, lab, options{})
		require.NoError(t, err, report)
		assert.Contains(t, report, "18 hold, 0 broken, 12 not tried")
		assert.Empty(t, lab.Changes(t))
	})
	t.Run("another cluster's name is no consent, and an installer needs consent", func(t *testing.T) {
		require.ErrorContains(t, errorOf(check(t, lab, options{disrupt: "production"})), `not called "production"`)
		require.ErrorContains(t, errorOf(check(t, lab, options{installer: installerOf("v1.14.0")})), "consent")
		assert.Empty(t, lab.Changes(t))
	})
	t.Run("make takes no talosconfig from the environment", func(t *testing.T) {
		cmd := exec.CommandContext(t.Context(), "make", "-C", labtest.Path(), "conformance")
		cmd.Env = append(os.Environ(), "TALOSCONFIG="+lab.Talosconfig, "MAKEFLAGS=")
		out, err := cmd.CombinedOutput()
		require.Error(t, err)
		assert.Contains(t, string(out), "make conformance TALOSCONFIG=")
	})
	t.Run("a broken assumption fails the run, and stops it from changing anything", func(t *testing.T) {
		lab.Fault(t, "cp1", "corrupt-snapshot")
		defer lab.ClearFault(t, "cp1", "corrupt-snapshot")
		report, err := check(t, lab, options{disrupt: "throwaway"})
		require.ErrorIs(t, err, errBroken)
		assert.Contains(t, report, "| BROKEN | An etcd snapshot ends with the SHA-256 of the rest. | control-plane-1: the digest does not match |")
		assert.Empty(t, lab.Changes(t))
	})
	t.Run("with consent all holds, and the report has no secret", func(t *testing.T) {
		report, err := check(t, lab, options{disrupt: "throwaway", installer: installerOf("v1.14.0")})
		require.NoError(t, err, report)
		assert.Contains(t, report, "29 hold, 0 broken, 1 not tried", "only leadership cannot move")
		config, err := os.ReadFile(lab.MachineConfig("cp1"))
		require.NoError(t, err)
		secrets := regexp.MustCompile(`(?m)(?:key|token|ecret|id): (\S{16,})`).FindAllStringSubmatch(string(config), -1)
		require.NotEmpty(t, secrets)
		for _, secret := range secrets {
			assert.NotContains(t, report, secret[1])
		}
		assert.NotContains(t, report, lab.Node(t, "cp1"))
		assert.NotContains(t, report, "throwaway")
	})
}

func TestATalosconfigIsNeverGuessedOrQuoted(t *testing.T) {
	require.ErrorContains(t, run(t.Context(), options{}, io.Discard), "no default is used")

	err := run(t.Context(), options{talosconfig: "context: a\ncontexts: {a: {key: PRIVATE}}"}, io.Discard)
	require.ErrorContains(t, err, "must be the path of a file")
	assert.NotContains(t, err.Error(), "PRIVATE")
}

func TestAnErrorLosesWhatIsPrivate(t *testing.T) {
	c := &cluster{name: "shop", private: []string{"cp1", "talos.example"}}
	for text, want := range map[string]string{
		"dial tcp 192.0.2.10:50000: refused":                "dial tcp (hidden):50000: refused",
		"dial [2001:db8::1]":                                "dial  (hidden) ",
		"cp1 of shop at talos.example":                      "(hidden) of (hidden) at (hidden)",
		"token abcdef.0123456789abcdef":                     "token (hidden)",
		"key: c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0cw==": "key: (hidden)",
		"get https://user:word@mirror.example/v2 failed":    "get (hidden) failed",
		"a|b\n\x1b[31m":                                     "a b;   31m",
	} {
		assert.Equal(t, want, c.redact(text))
	}
}
