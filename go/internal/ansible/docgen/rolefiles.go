package docgen

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"time"

	"daytwo.talos/internal/ansible"
)

const yamlHeader = "---\n# " + marker + "\n"

// defaultsFile is a role's defaults/main.yml.
func defaultsFile(role ansible.Role) string {
	var text strings.Builder

	text.WriteString(yamlHeader)

	for _, variable := range role.Variables() {
		switch {
		case variable.Required:
		case variable.Fallback != "":
			fmt.Fprintf(&text, "%s: \"{{ %s }}\"\n", role.VariableName(variable), defaultExpression(variable))
		default:
			fmt.Fprintf(&text, "%s: %s\n", role.VariableName(variable), yamlDefault(variable))
		}
	}

	return text.String()
}

// settingsFile is a role's vars/main.yml, which names each public variable in full.
func settingsFile(role ansible.Role) string {
	var text strings.Builder

	fmt.Fprintf(&text, "%s__%s_settings:\n  role: %[2]s\n", yamlHeader, role.Name)
	writeGroups(&text, "  ", role, role.VariableName)

	if len(role.Parts) > 0 {
		text.WriteString("  parts:\n")
	}

	// A part's own defaults are not loaded, since the part is never called as a role.
	for _, part := range role.Parts {
		fmt.Fprintf(&text, "    %s:\n", part.Name)
		writeGroups(&text, "      ", part, func(v ansible.Variable) string {
			return fmt.Sprintf("%s | default(%s)", part.VariableName(v), defaultExpression(v))
		})
	}

	return text.String()
}

func writeGroups(text *strings.Builder, indent string, role ansible.Role, expression func(ansible.Variable) string) {
	perHost := ansible.Group{Name: "host"}

	write := func(group ansible.Group) {
		fmt.Fprintf(text, "%s%s:\n", indent, group.Name)

		for _, variable := range group.Variables {
			fmt.Fprintf(text, "%s  %s: \"{{ %s }}\"\n", indent, variable.Name, expression(variable))
		}
	}

	for _, group := range role.Groups {
		write(group)

		for _, variable := range group.Variables {
			if variable.PerHost && group.Name != "selection" {
				perHost.Variables = append(perHost.Variables, variable)
			}
		}
	}

	if len(perHost.Variables) > 0 {
		write(perHost)
	}
}

// defaultValue is what a variable holds where nobody has set it. An empty text stands for an option that is left out.
func defaultValue(v ansible.Variable) any {
	typeName := typeName(v.Type)

	switch {
	case v.Default != "" && wholeNumber.MatchString(v.Default):
		return defaultOf("int", v.Default)
	case v.Default != "":
		return defaultOf(typeName, v.Default)
	case v.Type.Kind() == reflect.Pointer: // For these, an empty list or false is a choice.
		return ""
	case typeName == "list":
		return []string{}
	case typeName == "dict":
		return map[string]any{}
	case v.Type.Kind() == reflect.Bool:
		return false
	case v.Type.Kind() == reflect.Int, v.Type == reflect.TypeFor[time.Duration]():
		return 0
	default:
		return ""
	}
}

var (
	wholeNumber = regexp.MustCompile(`^\d+$`)
	plainScalar = regexp.MustCompile(`^[\w~/][\w./%-]*$`)
)

func yamlDefault(v ansible.Variable) string {
	switch value := defaultValue(v).(type) {
	case []string:
		return "[" + strings.Join(value, ", ") + "]"
	case string:
		if plainScalar.MatchString(value) {
			return value
		}

		return fmt.Sprintf("%q", value)
	default:
		return literal(value)
	}
}

// defaultExpression is the default in Jinja, which spells values as JSON does but may quote them singly.
func defaultExpression(v ansible.Variable) string {
	encoded, _ := json.Marshal(defaultValue(v)) //nolint:errchkjson // A default is text, a number, a boolean or a list of text.
	value := strings.NewReplacer(`","`, "', '", `"`, "'").Replace(string(encoded))

	if v.Fallback == "" {
		return value
	}

	return fmt.Sprintf("%s | default(%s)", v.Fallback, value)
}
