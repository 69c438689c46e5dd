package released_test

import (
	"cmp"
	"encoding"
	"io/fs"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/ansible/modules"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/labtest"
)

// spec is what is promised of one name.
type spec struct {
	Type     string   `yaml:"type,omitempty"`
	Elements string   `yaml:"elements,omitempty"`
	Required bool     `yaml:"required,omitempty"`
	Default  any      `yaml:"default,omitempty"`
	Choices  []string `yaml:"choices,omitempty"`
	Aliases  []string `yaml:"aliases,omitempty"`
}

// names is an interface, keyed as the lines of interface.yml are.
type names map[string]spec

// declared is an option as a role or a Python plugin declares it.
type declared struct {
	spec    `yaml:",inline"`
	Options map[string]declared `yaml:"options"`
}

func today(t *testing.T) names {
	t.Helper()

	found, collection := names{}, os.DirFS(labtest.Path())

	for name, module := range modules.All() {
		prefix := "module " + name
		found[prefix] = spec{}
		found.addOptions(prefix+" option ", module.Options())
		found.addResult(prefix+" result ", module.Result)
		found.addResult(prefix+" result ", reflect.TypeFor[ansible.CommonResult]())

		if group := module.Group(); group != "" {
			found[prefix+" group "+group] = spec{}
		}
	}

	for _, code := range finding.Codes() {
		found["code "+string(code)] = spec{}
	}

	for _, file := range glob(t, collection, "playbooks/*.yml") {
		found["playbook "+path.Base(file)] = spec{}
	}

	for _, file := range glob(t, collection, "roles/*/meta/argument_specs.yml") {
		found.addRole(t, collection, strings.Split(file, "/")[1])
	}

	for _, file := range glob(t, collection, "roles/*/tasks/*.yml") {
		found.addFacts(readYAML[any](t, collection, file))
	}

	found.addInventory(t, collection)

	return found
}

func (n names) addOptions(prefix string, options []ansible.Option) {
	for _, option := range options {
		item := typed(option.Type)
		item.Required, item.Choices, item.Aliases = option.Required, option.Choices, option.Aliases

		if option.Path && item.Type == "str" {
			item.Type = "path"
		}

		switch {
		case option.Default == "":
		case item.Type == "list" && !strings.HasPrefix(option.Default, "["):
			item.Default = strings.Split(option.Default, ",")
		case item.Type == "str" || yaml.Unmarshal([]byte(option.Default), &item.Default) != nil:
			item.Default = option.Default
		}

		n[prefix+option.Name] = item
		n.addOptions(prefix+option.Name+".", option.Suboptions())
	}
}

// addResult lists the JSON keys of a type. The types around it end a recursive one.
func (n names) addResult(prefix string, t reflect.Type, around ...reflect.Type) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		t = t.Elem()
	}

	if t.Kind() != reflect.Struct || typeName(t) == "str" || slices.Contains(around, t) {
		return
	}

	for field := range t.Fields() {
		switch key, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case key == "" && field.Anonymous:
			n.addResult(prefix, field.Type, around...)
		case key != "-" && field.IsExported():
			key = prefix + cmp.Or(key, field.Name)
			n[key] = typed(field.Type)
			n.addResult(key+".", field.Type, append(around, t)...)
		}
	}
}

func typed(t reflect.Type) spec {
	item := spec{Type: typeName(t)}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}

	if item.Type == "list" {
		item.Elements = typeName(t.Elem())
	}

	return item
}

func typeName(t reflect.Type) string {
	if t.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		return "str"
	}

	return ansible.TypeName(t)
}

func (n names) addRole(t *testing.T, collection fs.FS, role string) {
	t.Helper()

	entry, public := readYAML[map[string]map[string]declared](t, collection, "roles/"+role+"/meta/argument_specs.yml")["argument_specs"]["main"]
	if !public {
		return
	}

	prefix := "role " + role + " variable "
	n["role "+role] = spec{}
	n.addDeclared(prefix, entry.Options)

	// Ansible takes a variable's value from defaults/main.yml alone, whatever the spec says.
	defaults := readYAML[map[string]any](t, collection, "roles/"+role+"/defaults/main.yml")
	for name := range entry.Options {
		item := n[prefix+name]
		item.Default = defaults[name]
		n[prefix+name] = item
	}
}

func (n names) addDeclared(prefix string, options map[string]declared) {
	for name, option := range options {
		n[prefix+name] = option.spec
		n.addDeclared(prefix+name+".", option.Options)
	}
}

// addFacts lists the public variables that tasks set for hooks and for the tasks after the role.
func (n names) addFacts(tasks any) {
	add := func(name string) {
		if !strings.HasPrefix(name, "__") {
			n["fact "+name] = spec{}
		}
	}

	switch node := tasks.(type) {
	case []any:
		for _, task := range node {
			n.addFacts(task)
		}
	case map[string]any:
		for _, keyword := range []string{"register", "loop_var"} {
			if name, ok := node[keyword].(string); ok {
				add(name)
			}
		}

		facts, _ := node["ansible.builtin.set_fact"].(map[string]any)
		for name := range facts {
			add(name)
		}

		for _, inner := range node {
			n.addFacts(inner)
		}
	}
}

func (n names) addInventory(t *testing.T, collection fs.FS) {
	t.Helper()

	source, err := fs.ReadFile(collection, "plugins/inventory/talos.py")
	require.NoError(t, err)

	match := regexp.MustCompile(`(?s)DOCUMENTATION = r"""(.*?)"""`).FindSubmatch(source)
	require.NotNil(t, match)

	var plugin declared

	require.NoError(t, yaml.Unmarshal(match[1], &plugin))
	n.addDeclared("inventory option ", plugin.Options)
}

func glob(t *testing.T, files fs.FS, pattern string) []string {
	t.Helper()

	paths, err := fs.Glob(files, pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths, pattern)

	return paths
}

func readYAML[T any](t *testing.T, files fs.FS, file string) (value T) {
	t.Helper()

	text, err := fs.ReadFile(files, file)
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(text, &value), file)

	return value
}
