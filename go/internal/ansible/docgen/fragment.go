package docgen

import (
	"fmt"
	"reflect"
	"slices"

	"daytwo.talos/internal/ansible"
)

const fragmentFile = `# %s

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
%s"""
`

func fragmentOptions(group ansible.Group) entries {
	var options []ansible.Option
	for _, variable := range group.Variables {
		options = append(options, variable.Option)
	}

	return describeOptions(options)
}

func fragment(group ansible.Group) (string, error) {
	text, err := toYAML(map[string]any{"options": fragmentOptions(group)})

	return fmt.Sprintf(fragmentFile, marker, text), err
}

// extending replaces the options of each fragment that the module has whole and unchanged by a reference to it.
func (p modulePage) extending(fragments []ansible.Group) modulePage {
	for _, group := range fragments {
		shared := fragmentOptions(group)

		rest := slices.DeleteFunc(slices.Clone(p.Options), func(own entry) bool {
			return slices.ContainsFunc(shared, func(other entry) bool { return reflect.DeepEqual(own, other) })
		})
		if len(rest)+len(shared) == len(p.Options) {
			p.Options, p.Fragments = rest, append(p.Fragments, collection+"."+group.Name)
		}
	}

	return p
}
