package install_test

import (
	"io/fs"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/labtest"
)

type jobTemplate struct {
	Playbook string
	Related  struct {
		Survey struct {
			Spec []struct{ Variable, Default string }
		} `yaml:"survey_spec"`
	}
}

func jobTemplates(t *testing.T) []jobTemplate {
	t.Helper()

	var file struct {
		Templates []jobTemplate `yaml:"job_templates"`
	}

	require.NoError(t, yaml.Unmarshal([]byte(read(t, labtest.Path("docs", "awx", "job-templates.yml"))), &file))
	require.NotEmpty(t, file.Templates)

	return file.Templates
}

func TestEveryPlaybookHasATemplateThatAsksForItsOwnVariables(t *testing.T) {
	playbooks, err := fs.Glob(os.DirFS(labtest.Path()), "playbooks/*.yml")
	require.NoError(t, err)

	// That one is another spelling of rolling_upgrade.yml.
	covered := []string{"playbooks/rolling-upgrade.yml"}

	for _, template := range jobTemplates(t) {
		covered = append(covered, template.Playbook)

		role := regexp.MustCompile(`- (?:role: )?daytwo\.talos\.(\w+)`).FindStringSubmatch(read(t, labtest.Path(template.Playbook)))
		require.NotNil(t, role, template.Playbook)

		for _, question := range template.Related.Survey.Spec {
			assert.Contains(t, read(t, labtest.Path("roles", role[1], "meta", "argument_specs.yml")), " "+question.Variable+":")
		}
	}

	assert.ElementsMatch(t, playbooks, covered)
}

func TestEveryFileAgreesOnTheVersion(t *testing.T) {
	mention := regexp.MustCompile(`(?m)(?:daytwo-talos-(?:ee:)?|^version: |\A# Changelog\s+(?:## Unreleased\n(?s:.*?))?## )(\d+\.\d+\.\d+)`)

	for _, path := range []string{"galaxy.yml", "CHANGELOG.md", "docs/install.md", "docs/awx.md", "docs/awx/execution-environment.yml", "docs/awx/job-templates.yml"} {
		matches := mention.FindAllStringSubmatch(read(t, labtest.Path(path)), -1)
		require.NotEmpty(t, matches, path)

		for _, match := range matches {
			assert.Equal(t, version(t), match[1], path)
		}
	}
}
