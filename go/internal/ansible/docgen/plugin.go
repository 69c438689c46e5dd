package docgen

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/ansible"
)

const collection = "daytwo.talos"

// modulePage is a module's DOCUMENTATION, with its EXAMPLES and RETURN beside it.
type modulePage struct {
	Module      string               `yaml:"module"`
	Summary     string               `yaml:"short_description"`
	Added       string               `yaml:"version_added,omitempty"`
	Description []string             `yaml:"description"`
	Fragments   []string             `yaml:"extends_documentation_fragment,omitempty"`
	Options     entries              `yaml:"options,omitempty"`
	Attributes  map[string]attribute `yaml:"attributes"`
	Notes       []string             `yaml:"notes,omitempty"`
	Author      []string             `yaml:"author"`

	definition ansible.Definition
	examples   string
	results    entries
}

type attribute struct {
	Description string   `yaml:"description"`
	Support     string   `yaml:"support"`
	Membership  []string `yaml:"membership,omitempty"`
}

func describeModule(module ansible.Definition) modulePage {
	page := modulePage{
		Module: module.Name, Summary: strings.TrimSuffix(module.Summary, "."), Description: module.Description, Notes: module.Notes, Added: module.Added,
		Options: describeOptions(module.Options()),
		Author:  []string{"The " + collection + " authors"},
		Attributes: map[string]attribute{
			"action":     {Description: "Runs on the controller whatever the host's connection, unless the task is delegated to another machine.", Support: "full"},
			"async":      {Description: "Can be run with C(async), without live progress.", Support: "full"},
			"check_mode": {Description: "Observes and plans as a real run does, and writes nothing.", Support: "full"},
			"diff_mode":  {Description: "Shows the state before and after, under C(--diff).", Support: "none"},
		},
		definition: module,
		examples:   strings.Trim(module.Examples, "\n\t"),
		results:    append(describeResult(module.Result), describeResult(reflect.TypeFor[ansible.CommonResult]())...),
	}

	if module.ReadOnly {
		page.Attributes["check_mode"] = attribute{Description: "Never changes anything, so check mode makes no difference.", Support: "full"}
	}

	if module.Diff {
		page.Attributes["diff_mode"] = attribute{Description: page.Attributes["diff_mode"].Description, Support: "full"}
	}

	if groups := actionGroups(module); len(groups) > 0 {
		page.Attributes["action_group"] = attribute{
			Description: "Takes the C(module_defaults) of C(group/" + strings.Join(groups, "), C(group/") + ").",
			Support:     "full", Membership: groups,
		}
	}

	return page
}

func actionGroups(module ansible.Definition) []string {
	var groups []string
	for _, group := range module.Groups() {
		groups = append(groups, collection+"."+group)
	}

	return groups
}

const moduleFile = `#!/usr/bin/python
# %s

from __future__ import annotations

DOCUMENTATION = r"""
%s"""

EXAMPLES = r"""
%s
"""

RETURN = r"""
%s"""

if __name__ == "__main__":
    print('{"failed": true, "msg": "This file is only documentation. Use %s, or add plugins/action to action_plugins."}')
`

func (p modulePage) python() (string, error) {
	documentation, err := toYAML(p)
	if err != nil {
		return "", err
	}

	results, err := toYAML(p.results)
	if err != nil {
		return "", err
	}

	if strings.Contains(documentation+p.examples+results, `"""`) {
		return "", errors.New("three double quotes in a row would end the Python string")
	}

	return fmt.Sprintf(moduleFile, marker, documentation, p.examples, results, collection+"."+p.Module), nil
}

func toYAML(value any) (string, error) {
	var text strings.Builder

	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)

	err := errors.Join(encoder.Encode(value), encoder.Close())

	return text.String(), err
}

// One file for each module: with redirects to a shared one, a module's module_defaults leak into the others.
const actionStub = `# %s

from __future__ import annotations

from ansible_collections.daytwo.talos.plugins.plugin_utils.action import BinaryAction


class ActionModule(BinaryAction):
    MODULE = %q
`

func runtimeFile(modules ansible.Registry) string {
	var text strings.Builder

	fmt.Fprintf(&text, "---\n# %s\nrequires_ansible: \">=2.15.0\"\naction_groups:\n", marker)

	for _, group := range []string{"draining", "locked", "k8s", "talos"} {
		fmt.Fprintf(&text, "  %s:\n", group)

		for _, name := range modules.Names() {
			if slices.Contains(modules[name].Groups(), group) {
				fmt.Fprintf(&text, "    - %s\n", name)
			}
		}
	}

	return text.String()
}
