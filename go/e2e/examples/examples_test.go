// Package examples_test holds the manual, the modules' examples and the roles to the real declarations.
package examples_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/ansible/modules"
	"daytwo.talos/internal/labtest"
)

const prefix = "daytwo.talos."

var collection = os.DirFS(labtest.Path())

// files returns the text of the collection's files that match, by path.
func files(t *testing.T, patterns ...string) map[string]string {
	t.Helper()

	texts := map[string]string{}

	for _, pattern := range patterns {
		paths, err := fs.Glob(collection, pattern)
		require.NoError(t, err)

		for _, path := range paths {
			text, err := fs.ReadFile(collection, path)
			require.NoError(t, err)

			texts[path] = string(text)
		}
	}

	return texts
}

func manual(t *testing.T) map[string]string {
	t.Helper()

	return files(t, "README.md", "docs/*.md", "docs/reference/*/*.md")
}

// problems lists what a run would refuse in the tasks of a YAML text.
func problems(text string) []string {
	var found []string

	for _, document := range regexp.MustCompile(`(?m)^---.*$`).Split(text, -1) {
		converted, err := yaml.YAMLToJSONStrict([]byte(document))
		if err != nil {
			return []string{err.Error()}
		}

		var value any

		decoder := json.NewDecoder(bytes.NewReader(converted))
		decoder.UseNumber()

		if err := decoder.Decode(&value); err != nil {
			return []string{err.Error()}
		}

		found = append(found, problemsIn(value, false)...)
	}

	return found
}

// problemsIn searches a value for tasks. Under module_defaults, the arguments are partial.
func problemsIn(value any, partial bool) []string {
	var found []string

	switch typed := value.(type) {
	case []any:
		for _, item := range typed {
			found = append(found, problemsIn(item, false)...)
		}
	case map[string]any:
		for key, item := range typed {
			if called := modulesCalled(key); called == nil {
				found = append(found, problemsIn(item, key == "module_defaults")...)
			} else if arguments, isMapping := item.(map[string]any); isMapping || item == nil {
				for _, module := range called {
					found = append(found, argumentProblems(module, arguments, partial)...)
				}
			}
		}
	}

	return found
}

func modulesCalled(key string) []ansible.Definition {
	var called []ansible.Definition

	for name, module := range modules.All() {
		if key == prefix+name || key == "group/"+prefix+module.Group() {
			called = append(called, module)
		}
	}

	return called
}

var missingOption = regexp.MustCompile(`^option (\w+)\S* is required`)

func argumentProblems(module ansible.Definition, arguments map[string]any, partial bool) []string {
	literal, _ := withoutTemplates(arguments).(map[string]any)

	_, err := module.Decode(literal)
	if err == nil {
		return nil
	}

	var found []string

	for line := range strings.Lines(strings.TrimPrefix(err.Error(), module.Name+" did nothing:")) {
		line = strings.TrimSpace(line)
		missing := missingOption.FindStringSubmatch(line)

		if line != "" && (missing == nil || !partial && !isTemplated(module, arguments, missing[1])) {
			found = append(found, module.Name+": "+line)
		}
	}

	return found
}

func isTemplated(module ansible.Definition, arguments map[string]any, name string) bool {
	return slices.ContainsFunc(module.Options(), func(option ansible.Option) bool {
		return option.Name == name && slices.ContainsFunc(append(option.Aliases, name), func(alias string) bool {
			return template.MatchString(fmt.Sprint(arguments[alias]))
		})
	})
}

var template = regexp.MustCompile(`\{[{%]`)

// withoutTemplates unsets the values that only a run can know. Their names are still checked.
func withoutTemplates(value any) any {
	switch typed := value.(type) {
	case string:
		if template.MatchString(typed) {
			return nil
		}
	case []any:
		items := []any{}

		for _, item := range typed {
			if item = withoutTemplates(item); item != nil {
				items = append(items, item)
			}
		}

		return items
	case map[string]any:
		entries := map[string]any{}
		for key, item := range typed {
			entries[key] = withoutTemplates(item)
		}

		return entries
	}

	return value
}

func TestTheCheckerFindsMistakes(t *testing.T) {
	for text, want := range map[string]string{
		`- block: [{daytwo.talos.talos_info: {ndoes: "{{ x }}"}}]`:           "option ndoes is unknown",
		`- daytwo.talos.talos_info: {accept: [no_such_code]}`:                "not a finding code",
		`- daytwo.talos.k8s_safe_drain: {timeout: "{{ x }}"}`:                "option name is required",
		`- module_defaults: {group/daytwo.talos.k8s: {state: cordon}}`:       "option state is unknown",
		"- daytwo.talos.talos_info:\n    timeout: 1\n  register: a\n - b: c": "yaml",
	} {
		assert.Contains(t, strings.Join(problems(text), "\n"), want)
	}
}

func TestYAMLInTheManualIsAccepted(t *testing.T) {
	block := regexp.MustCompile("(?ms)^ *```ya?ml\n(.*?)^ *```")

	for path, text := range manual(t) {
		for _, match := range block.FindAllStringSubmatch(text, -1) {
			assert.Empty(t, problems(match[1]), path)
		}
	}
}

func TestRolesPassOnlyDeclaredOptions(t *testing.T) {
	for path, text := range files(t, "roles/*/tasks/*.yml", "playbooks/*.yml") {
		// Required options may come from the module_defaults of another file.
		assert.Empty(t, slices.DeleteFunc(problems(text), func(problem string) bool { return strings.Contains(problem, "is required") }), path)
	}
}

func TestEveryModuleIsDocumented(t *testing.T) {
	var undocumented func(options []ansible.Option) []string

	undocumented = func(options []ansible.Option) (names []string) {
		for _, option := range options {
			if names = append(names, undocumented(option.Suboptions())...); option.Doc == "" {
				names = append(names, option.Name)
			}
		}

		return names
	}

	for name, module := range modules.All() {
		assert.NotEmpty(t, module.Summary, name)
		assert.NotEmpty(t, module.Description, name)
		assert.Contains(t, module.Examples, prefix+name+":")
		assert.Empty(t, problems(module.Examples), name)
		assert.Empty(t, undocumented(module.Options()), name)
	}
}

// A set of module_defaults must suit every module of a group.
func TestEveryModuleOfAGroupTakesTheConnectionOptions(t *testing.T) {
	for _, group := range []string{"talos", "k8s"} {
		assert.Empty(t, problems(`module_defaults: {group/`+prefix+group+`: {talosconfig: a, talosconfig_content: "", talos_context: a, context: "",
  endpoints: [a], kubeconfig: a, kubeconfig_content: "", kube_context: a}}`))
	}
}

func TestTheManualNamesOnlyWhatExists(t *testing.T) {
	fqcn := regexp.MustCompile(`daytwo\.talos\.(\w+)`)
	link := regexp.MustCompile(`\]\(([^):#]+)[#)]`)

	for path, text := range manual(t) {
		for _, match := range fqcn.FindAllStringSubmatch(text, -1) {
			name := match[1]
			found := files(t, "plugins/*/"+name+".py", "roles/"+name+"/tasks/*.yml", "playbooks/"+name+".yml")
			assert.True(t, len(found) > 0 || slices.Contains([]string{"k8s", "locked", "draining"}, name), "%s names %s", path, match[0])
		}

		for _, match := range link.FindAllStringSubmatch(text, -1) {
			_, err := os.Stat(labtest.Path(path, "..", match[1]))
			assert.NoError(t, err, "%s links to %s", path, match[1])
		}
	}
}

func TestTheManualNamesOnlyVariablesThatRolesHave(t *testing.T) {
	var known strings.Builder

	for _, text := range files(t, "roles/*/*/*.yml", "playbooks/*.yml", "docs/reference/*.md") {
		known.WriteString(text)
	}

	pages := files(t, "README.md", "docs/*.md", "docs/awx/*.yml")

	for spec := range files(t, "roles/*/meta/argument_specs.yml") {
		variable := regexp.MustCompile(`\b` + strings.Split(spec, "/")[1] + `_\w+`)

		for path, text := range pages {
			for _, name := range variable.FindAllString(text, -1) {
				assert.True(t, regexp.MustCompile(`\b`+name+`\b`).MatchString(known.String()), "%s names %s", path, name)
			}
		}
	}
}
