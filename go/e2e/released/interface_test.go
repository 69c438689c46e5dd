package released_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

var newRelease = flag.String("release", "", "write what no release has yet to testdata/`VERSION`/interface.yml")

func TestTheReleasedInterfaceIsKept(t *testing.T) {
	now, pinned := today(t), names{}

	for _, file := range glob(t, os.DirFS("."), "testdata/*/interface.yml") {
		promised := readYAML[names](t, os.DirFS("."), file)
		maps.Copy(pinned, promised)

		for _, problem := range breaks(promised, now) {
			t.Errorf("%s: %s", file, problem)
		}
	}

	if *newRelease != "" && !t.Failed() {
		pin(t, *newRelease, now, pinned)
	}
}

func pin(t *testing.T, release string, now, pinned names) {
	t.Helper()

	text := fmt.Sprintf("# What release %s adds to the promises. Never edit a line.\n", release)

	for _, name := range slices.Sorted(maps.Keys(now)) {
		if before, known := pinned[name]; known && fmt.Sprint(before) == fmt.Sprint(now[name]) {
			continue
		}

		var node yaml.Node

		require.NoError(t, node.Encode(now[name]))
		node.Style = yaml.FlowStyle

		line, err := yaml.Marshal(&node)
		require.NoError(t, err)

		text += name + ": " + string(line)
	}

	require.NoError(t, os.MkdirAll(filepath.Join("testdata", release), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join("testdata", release, "interface.yml"), []byte(text), 0o644))
}

// breaks lists the promises that are not kept. Those that only a running role shows have a test of their own.
func breaks(promised, now names) []string {
	var problems []string

	for _, name := range slices.Sorted(maps.Keys(promised)) {
		if current, found := now[name]; found {
			if change := incompatible(name, promised[name], current); change != "" {
				problems = append(problems, name+" "+change)
			}
		} else if !strings.HasPrefix(name, "run ") {
			problems = append(problems, name+" is gone")
		}
	}

	for name, current := range now {
		parent := regexp.MustCompile(`( option | variable |\.)\w+$`).ReplaceAllString(name, "")
		_, known := promised[name]

		if _, released := promised[parent]; released && !known && current.Required {
			problems = append(problems, name+" is new and required")
		}
	}

	return problems
}

func incompatible(name string, before, now spec) string {
	switch {
	case !typeKept(name, before, now):
		return fmt.Sprintf("had the type %s and has %s", strings.TrimSpace(before.Type+" "+before.Elements), strings.TrimSpace(now.Type+" "+now.Elements))
	case now.Required && !before.Required:
		return "has become required"
	case !containsAll(now.Aliases, before.Aliases):
		return fmt.Sprintf("had the aliases %v and has %v", before.Aliases, now.Aliases)
	case !choicesKept(name, before, now):
		return fmt.Sprintf("had the choices %v and has %v", before.Choices, now.Choices)
	case !before.Required && !defaultKept(before.Default, now.Default):
		return fmt.Sprintf("had the default %#v and has %#v", before.Default, now.Default)
	default:
		return ""
	}
}

// takesOneMapping matches the lists for which a mapping stands for one item. Ansible's type list refuses that.
var takesOneMapping = regexp.MustCompile(`_(gates|rules|patches)$`)

func typeKept(name string, before, now spec) bool {
	anyItem := slices.Contains([]string{"", "raw", "str"}, now.Elements)
	_, wasList := before.Default.([]any)
	_, wasMapping := before.Default.(map[string]any)

	switch {
	case before.Type == now.Type && before.Elements == now.Elements:
		return true
	case strings.Contains(name, " result "):
		return false
	case now.Type == "raw", before.Type == now.Type && now.Elements == "raw":
		return true
	case !strings.HasPrefix(name, "role "):
		return false
	// A role's spec only checks a variable and does not convert it, and any value passes as text.
	case now.Type == "str", now.Type == "path":
		return true
	case now.Type == "list":
		wasList = wasList || slices.Contains(fallbacks(before.Default), "[]") || strings.Contains(name, "_hooks.")

		return anyItem && (before.Type == "list" || wasList && !takesOneMapping.MatchString(name))
	default:
		return now.Type == "dict" && wasMapping
	}
}

func choicesKept(name string, before, now spec) bool {
	if len(before.Choices) == 0 && len(now.Choices) > 0 {
		// A role may list the choices that its module has always insisted on.
		return strings.HasPrefix(name, "role ") && slices.Contains(now.Choices, fmt.Sprint(before.Default))
	}

	return len(now.Choices) == 0 || containsAll(now.Choices, before.Choices)
}

func containsAll(have, want []string) bool {
	return !slices.ContainsFunc(want, func(item string) bool { return !slices.Contains(have, item) })
}

// defaultKept allows new fallbacks, if the old ones keep their order and the last value stays.
func defaultKept(before, now any) bool {
	old, current := fallbacks(before), fallbacks(now)
	if old[len(old)-1] != current[len(current)-1] {
		return false
	}

	for _, step := range current {
		if len(old) > 0 && step == old[0] {
			old = old[1:]
		}
	}

	return len(old) == 0
}

// fallbacks splits "{{ a | default(b | default(1)) }}" into a, b and 1. Any other value is its own last fallback.
func fallbacks(value any) []string {
	text, _ := value.(string)
	if !strings.HasPrefix(text, "{{") {
		return []string{fmt.Sprint(value)}
	}

	steps := regexp.MustCompile(`\|\s*default\(`).Split(strings.TrimSuffix(strings.TrimPrefix(text, "{{"), "}}"), -1)
	for i := range steps {
		steps[i] = strings.Trim(steps[i], "() ")
	}

	var last any
	if yaml.Unmarshal([]byte(steps[len(steps)-1]), &last) == nil {
		steps[len(steps)-1] = fmt.Sprint(last)
	}

	return steps
}

func TestABreakIsToldFromACompatibleChange(t *testing.T) {
	const option, variable = "module m option x", "role r variable r_x"

	for _, c := range []struct {
		name, before, now string
		kept              bool
	}{
		{option, `{type: str, aliases: [a]}`, `{type: str, aliases: [b, a]}`, true},
		{option, `{type: str, aliases: [a]}`, `{type: str}`, false},
		{option, `{type: str, choices: [a, b]}`, `{type: str, choices: [a]}`, false},
		{option, `{type: str, default: 2m}`, `{type: str, default: 3m}`, false},
		{option, `{type: str}`, `{type: str, default: 3m}`, false},
		{option, `{type: str}`, `{type: str, required: true}`, false},
		{option, `{type: str}`, `{type: int}`, false},
		{"module m result x", `{type: int}`, `{type: raw}`, false},
		{variable, `{default: []}`, `{default: "{{ talos_gates | default([]) }}"}`, true},
		{variable, `{default: 1m}`, `{default: "{{ a | default('1m') }}"}`, true},
		{variable, `{default: "{{ a | default('') }}"}`, `{default: "{{ a | default(b.c | default('')) }}"}`, true},
		{variable, `{default: "{{ a | default('') }}"}`, `{default: "{{ b | default('') }}"}`, false},
		{variable, `{default: "{{ a | default('') }}"}`, `{default: "{{ a | default('x') }}"}`, false},
		{variable, `{default: "{{ a | default(b) | default(1) }}"}`, `{default: "{{ b | default(a) | default(1) }}"}`, false},
		{variable, `{default: ""}`, `{}`, false},
		{variable, `{type: raw, default: []}`, `{type: list, elements: str, default: []}`, true},
		{variable + "_gates", `{type: raw, default: []}`, `{type: list, default: []}`, false},
		{variable, `{type: raw, default: 1}`, `{type: int, default: 1}`, false},
		{variable, `{type: raw, default: ""}`, `{type: bool, default: ""}`, false},
	} {
		var before, now spec

		require.NoError(t, yaml.Unmarshal([]byte(c.before), &before))
		require.NoError(t, yaml.Unmarshal([]byte(c.now), &now))
		assert.Equal(t, c.kept, len(breaks(names{c.name: before}, names{c.name: now})) == 0, "%s: %s to %s", c.name, c.before, c.now)
	}

	assert.Equal(t, []string{option + " is gone"}, breaks(names{option: {}}, names{}))
	assert.Equal(t, []string{option + " is new and required"}, breaks(names{"module m": {}}, names{"module m": {}, option: {Required: true}}))
}
