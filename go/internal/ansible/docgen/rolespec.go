package docgen

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"daytwo.talos/internal/ansible"
)

// rolePage is the main entry point in a role's argument_specs.yml.
type rolePage struct {
	name string

	Summary     string   `yaml:"short_description"`
	Added       string   `yaml:"version_added,omitempty"`
	Description []string `yaml:"description"`
	Examples    string   `yaml:"examples,omitempty"`
	Options     entries  `yaml:"options"`
}

func describeRole(role ansible.Role) rolePage {
	page := rolePage{
		name: role.Name, Summary: role.Summary, Added: role.Added, Description: role.Description, Examples: strings.TrimLeft(role.Examples, "\n"),
	}

	for _, variable := range role.Variables() {
		page.Options = append(page.Options, describeVariable(role, variable))
	}

	return page
}

func describeVariable(role ansible.Role, variable ansible.Variable) entry {
	item := describeOptions([]ansible.Option{variable.Option})[0]
	item.name, item.Aliases, item.NoLog = role.VariableName(variable), nil, variable.Secret

	if variable.Default != "" {
		item.Default = defaultValue(variable)
	}

	// Ansible checks these types before the role starts, and must let through all that the modules read.
	switch {
	case variable.Name == "hooks":
		item.Options = item.Suboptions
	case variable.Secret, variable.Type.Kind() == reflect.Pointer && item.Type == "bool", item.Elements == "raw", takesNames(variable.Type):
		item.Type, item.Elements = "raw", ""
	case item.Elements == "dict":
		item.Elements = ""
	case item.Type == "path":
		item.Type = "str"
	case item.Type == "str" && item.Default != nil:
		item.Default = variable.Default
	}

	item.Suboptions = nil

	for i, paragraph := range item.Description {
		item.Description[i] = asVariables(role, paragraph)
	}

	if variable.Fallback != "" {
		item.Description = append(item.Description, "Where it is not set, C("+variable.Fallback+") applies.")
	}

	if variable.PerHost {
		item.Description = append(item.Description, "Each host that stands for a node may have its own.")
	}

	return item
}

// takesNames tells a list whose items are dictionaries or bare names. One dictionary alone is read as such a list too.
func takesNames(t reflect.Type) bool {
	if t.Kind() != reflect.Slice || ansible.TypeName(t.Elem()) != "dict" {
		return false
	}

	_, parses := reflect.PointerTo(t.Elem()).MethodByName("UnmarshalText")

	return parses
}

var optionMarkup = regexp.MustCompile(`\bO\((\w+)([^)]*)\)`)

// asVariables turns references to a module's options into references to the role's variables.
func asVariables(role ansible.Role, text string) string {
	variables := role.Variables()

	return optionMarkup.ReplaceAllStringFunc(text, func(reference string) string {
		match := optionMarkup.FindStringSubmatch(reference)

		at := slices.IndexFunc(variables, func(v ansible.Variable) bool { return v.Name == match[1] })
		if at < 0 {
			return "C(" + match[1] + match[2] + ")"
		}

		return "C(" + role.VariableName(variables[at]) + match[2] + ")"
	})
}

func (p rolePage) argumentSpecs() (string, error) {
	text, err := toYAML(map[string]any{"argument_specs": map[string]any{"main": p}})

	// YAML's own folding is not offered by the encoder, and a description reads best on one line.
	return yamlHeader + "# yamllint disable rule:line-length\n" + text, err
}
