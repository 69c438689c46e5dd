//go:build soak

package soak_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

// buildMutants makes one binary with all the mutations, of which the name of its folder chooses one. The checkout stays as it is.
func buildMutants(t *testing.T) (binary string) {
	t.Helper()

	scratch, sources := t.TempDir(), map[string]string{}

	for _, m := range mutants {
		path := labtest.Path("go", "internal", m.file)

		if sources[path] == "" {
			text, err := os.ReadFile(path)
			require.NoError(t, err)

			sources[path] = string(text)
		}

		require.Equal(t, 1, strings.Count(sources[path], m.anchor), "the mutation %s no longer applies to %s", m.name, m.file)
		sources[path] = strings.Replace(sources[path], m.anchor, fmt.Sprintf("%s\nif switchedOff(%q) { %s }\n", m.anchor, m.name, m.statement), 1)

		sources[filepath.Join(filepath.Dir(path), "switched_off.go")] = "package " + filepath.Base(filepath.Dir(path)) + `
import ("os"; "path/filepath")
func switchedOff(rule string) bool { return filepath.Base(filepath.Dir(os.Args[0])) == rule }`
	}

	replace := map[string]string{}

	for path, text := range sources {
		replace[path] = filepath.Join(scratch, fmt.Sprint(len(replace), ".go"))
		require.NoError(t, os.WriteFile(replace[path], []byte(text), 0o600))
	}

	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(scratch, "overlay.json"), overlay, 0o600))

	binary = filepath.Join(scratch, "daytwo-talos")
	build := exec.Command("go", "build", "-overlay", filepath.Join(scratch, "overlay.json"), "-ldflags", "-s -w", "-o", binary, "./cmd/daytwo-talos")
	build.Dir = labtest.Path("go")

	output, err := build.CombinedOutput()
	require.NoError(t, err, string(output))

	return binary
}

func TestEachRuleSwitchedOffIsCaught(t *testing.T) {
	binary := buildMutants(t)

	onLabs(t, mutants, func(m mutant) string { return m.name }, func(t *testing.T, s *site, m mutant) bool {
		try := func(switchedOff string) *trial {
			tr := newTrial(t, s, m.plan)
			tr.binary = filepath.Join(t.TempDir(), switchedOff, "daytwo-talos")
			tr.limits.whole = "45s"

			require.NoError(t, os.Mkdir(filepath.Dir(tr.binary), 0o700))
			require.NoError(t, os.Symlink(binary, tr.binary))
			tr.run()

			return tr
		}

		intact := try("nothing")
		require.Empty(t, intact.problems, "the trial fails with the rule in force\n%s", intact.evidence())

		broken := try(m.name)
		assert.Contains(t, strings.Join(broken.problems, "\n"), m.caught, broken.evidence())
		t.Logf("caught: %.200q", broken.problems)

		return broken.tidy
	})
}
