package roles_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

func TestTheExampleRepositoryWorksAsItsReadmeSays(t *testing.T) {
	repository, clusters := t.TempDir(), t.TempDir()
	require.NoError(t, os.CopyFS(repository, os.DirFS(labtest.Path("examples"))))
	require.NoError(t, os.WriteFile(filepath.Join(repository, ".vault-password"), []byte("open sesame"), 0o600))

	labs := map[string]*labtest.Lab{}

	for _, name := range []string{"staging", "prod"} {
		labs[name] = labtest.Start(t, labtest.Options{Scenario: "{format: 1, name: " + name + ", controlPlanes: 1, workers: 1, talos: v1.9.5, rebootTime: 500ms}"})
		require.NoError(t, os.Symlink(labs[name].Dir, filepath.Join(clusters, name)))
	}

	readme, err := os.ReadFile(filepath.Join(repository, "README.md"))
	require.NoError(t, err)

	commands := regexp.MustCompile(`(?m)^ansible-.*$`).FindAllString(string(readme), -1)
	require.Len(t, commands, 7)

	for _, command := range commands {
		// The wait for a config to settle is no part of the example, and is ten seconds for each node.
		script := `cd "$0" && ` + strings.ReplaceAll(command, "~/clusters", clusters)
		if strings.Contains(command, "config.yml") {
			script += " -e rolling_config_settle_time=1"
		}

		output := labtest.StartProcess(t, labtest.AnsibleEnv(t), "/bin/sh", "-c", script, repository).Wait(t)
		require.Zero(t, output.Code, "%s\n%s", command, output)
	}

	log, err := os.ReadFile(filepath.Join(repository, "reports", "changes.log"))
	require.NoError(t, err)
	assert.Regexp(t, `(?s)staging upgrade cp1.*staging upgrade w1.*prod upgrade cp1.*prod upgrade w1.*staging reboot w1.*prod \w+ w1`, string(log))

	for pattern, count := range map[string]int{"reports/prod-*.html": 1, "reports/staging-*.html": 1, "backups/*.snapshot": 1} {
		found, err := filepath.Glob(filepath.Join(repository, pattern))
		require.NoError(t, err)
		assert.Len(t, found, count, pattern)
	}

	rack := func(cluster, node string) string {
		return labs[cluster].Talosctl(t, "-n", labs[cluster].Node(t, node), "get", "machineconfig", "-o", "yaml")
	}

	assert.Contains(t, rack("prod", "w1"), "example.org/rack: b2")
	assert.Contains(t, rack("prod", "cp1"), "example.org/rack: a1")
	assert.NotContains(t, rack("staging", "w1"), "example.org/rack")
	assert.Equal(t, []int{1, 2, 1, 1}, []int{labs["staging"].Boots(t, "cp1"), labs["staging"].Boots(t, "w1"), labs["prod"].Boots(t, "cp1"), labs["prod"].Boots(t, "w1")})

	for _, lab := range labs {
		lab.RequireCleanAudit(t)
	}
}
