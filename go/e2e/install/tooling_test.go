package install_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

// ownWarning is what ansible-core 2.20 says about a collection inside itself.
var ownWarning = regexp.MustCompile(`.*_protomatter.*\n`)

func TestAnsibleDocShowsEveryPluginAndRole(t *testing.T) {
	specs, err := filepath.Glob(labtest.Path("roles", "*", "meta", "argument_specs.yml"))
	require.NoError(t, err)
	require.NotEmpty(t, specs)

	kinds := map[string][]string{"inventory": {"talos"}, "module": append(strings.Fields(tool(t, labtest.ModuleBinary(), "--list")), "launch")}
	for _, spec := range specs {
		kinds["role"] = append(kinds["role"], filepath.Base(filepath.Dir(filepath.Dir(spec))))
	}

	onEachCore(t, func(t *testing.T, c core) {
		for kind, names := range kinds {
			var listed map[string]any

			out := inCheckout(c).mustRun(t, "ansible-doc", "-t", kind, "--json", "--list", "daytwo.talos")
			require.NoError(t, json.Unmarshal([]byte(out.Stdout), &listed))
			assert.Empty(t, ownWarning.ReplaceAllString(out.Stderr, ""))

			out = inCheckout(c).mustRun(t, "ansible-doc", append([]string{"-t", kind}, slices.Collect(maps.Keys(listed))...)...)
			assert.Empty(t, ownWarning.ReplaceAllString(out.Stderr, ""))

			for _, name := range names {
				assert.True(t, regexp.MustCompile(`(?im)^> .*daytwo\.talos\.`+name+`\b`).MatchString(out.Stdout), "%s %s", kind, name)
			}
		}
	})
}

// The other sanity checks install their requirements from PyPI.
var offlineSanityChecks = strings.Fields(`action-plugin-docs compile empty-init ignores line-endings no-assert no-get-exception no-illegal-filenames
	no-smart-quotes replace-urlopen shebang symlinks use-argspec-type-path use-compat-six`)

func TestOfflineSanityChecksPass(t *testing.T) {
	u := install(t, newest, tarball(t, ""))
	require.NoError(t, os.CopyFS(u.collection("tests", "sanity"), os.DirFS(labtest.Path("tests", "sanity"))))

	python := tool(t, filepath.Join(newest.bin, "python"), "-c", "import sys; print('%d.%d' % sys.version_info[:2])")
	script := `cd "$0" && exec ansible-test sanity --local --python ` + python + " --test " + strings.Join(offlineSanityChecks, " --test ")
	out := labtest.StartProcess(t, u.with("PATH="+newest.bin+":"+os.Getenv("PATH")).environment(t), "sh", "-c", script, u.collection()).Wait(t)

	require.Zero(t, out.Code, out.String())
	assert.Equal(t, len(offlineSanityChecks), count(out, "Running sanity test"), out.String())
}
