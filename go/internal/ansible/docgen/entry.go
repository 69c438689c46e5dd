package docgen

import (
	"cmp"
	"encoding"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/ansible"
)

// entry is an option, a result key or a role variable, in the form that Ansible documents them.
type entry struct {
	name string

	Description []string `yaml:"description"`
	Type        string   `yaml:"type"`
	Elements    string   `yaml:"elements,omitempty"`
	Required    bool     `yaml:"required,omitempty"`
	Default     any      `yaml:"default,omitempty"`
	Choices     []string `yaml:"choices,omitempty,flow"`
	Aliases     []string `yaml:"aliases,omitempty,flow"`
	Returned    string   `yaml:"returned,omitempty"`
	NoLog       bool     `yaml:"no_log,omitempty"`
	Added       string   `yaml:"version_added,omitempty"`

	// Modules, results and roles each have their own word for what an entry holds.
	Suboptions entries `yaml:"suboptions,omitempty"`
	Contains   entries `yaml:"contains,omitempty"`
	Options    entries `yaml:"options,omitempty"`
}

// entries is a YAML mapping that keeps its order.
type entries []entry

func (e entries) MarshalYAML() (any, error) {
	mapping := &yaml.Node{Kind: yaml.MappingNode}

	for _, item := range e {
		var value yaml.Node
		if err := value.Encode(item); err != nil {
			return nil, err
		}

		mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: item.name}, &value)
	}

	return mapping, nil
}

func describeOptions(options []ansible.Option) entries {
	var described entries

	for _, option := range options {
		item := typed(option.Name, option.Doc, option.Type)
		item.Required, item.Choices, item.Aliases = option.Required, option.Choices, option.Aliases
		item.Added, item.Suboptions = option.Added, describeOptions(option.Suboptions())

		if option.Path && item.Type == "str" {
			item.Type = "path"
		}

		if option.Default != "" {
			item.Default = defaultOf(item.Type, option.Default)
		}

		if indirect(option.Type) == reflect.TypeFor[time.Duration]() {
			item.Description = append(item.Description, "Seconds, or a duration such as V(90s) or V(10m).")
		}

		described = append(described, item)
	}

	return described
}

// defaultOf gives a default its option's type, so that a number is not documented as text.
func defaultOf(typeName, text string) any {
	if typeName == "list" && !strings.HasPrefix(text, "[") {
		return strings.Split(text, ",")
	}

	var value any
	if typeName == "str" || typeName == "path" || yaml.Unmarshal([]byte(text), &value) != nil {
		return text
	}

	return value
}

// describeResult lists the keys of a struct, or of the structs in a list or map. within stops recursive types.
func describeResult(t reflect.Type, within ...reflect.Type) entries {
	for t = indirect(t); t.Kind() == reflect.Slice || t.Kind() == reflect.Map; {
		t = indirect(t.Elem())
	}

	if t.Kind() != reflect.Struct || writtenAsText(t) || slices.Contains(within, t) {
		return nil
	}

	var described entries

	for field := range t.Fields() {
		name, flags, _ := strings.Cut(field.Tag.Get("json"), ",")

		switch {
		case name == "" && field.Anonymous:
			described = append(described, describeResult(field.Type, within...)...)
		case name != "-" && field.IsExported():
			item := typed(cmp.Or(name, field.Name), field.Tag.Get("doc"), field.Type)
			item.Contains = describeResult(field.Type, append(within, t)...)
			item.Returned = field.Tag.Get("returned")

			if strings.Contains(flags, "omit") {
				item.Returned = cmp.Or(item.Returned, "when there is one")
			} else if len(within) == 0 {
				item.Returned = cmp.Or(item.Returned, "always")
			}

			described = append(described, item)
		}
	}

	return described
}

func typed(name, doc string, t reflect.Type) entry {
	item := entry{name: name, Description: []string{doc}, Type: typeName(t)}
	if item.Type == "list" {
		item.Elements = typeName(indirect(t).Elem())
	}

	return item
}

func typeName(t reflect.Type) string {
	if writtenAsText(t) {
		return "str"
	}

	return ansible.TypeName(t)
}

func writtenAsText(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}

	return t
}
