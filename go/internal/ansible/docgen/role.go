package docgen

import (
	"fmt"
	"io/fs"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"
)

// rolePage is the main entry point in a role's argument_specs.yml.
type rolePage struct {
	name string

	Summary     string     `yaml:"short_description"`
	Added       string     `yaml:"version_added,omitempty"`
	Description paragraphs `yaml:"description"`
	Examples    string     `yaml:"examples,omitempty"`
	Options     entries    `yaml:"options"`
}

func readRoles(root string) ([]rolePage, error) {
	files := os.DirFS(root)

	paths, err := fs.Glob(files, "roles/*/meta/argument_specs.yml")
	if err != nil {
		return nil, err
	}

	var roles []rolePage

	for _, path := range paths {
		text, err := fs.ReadFile(files, path)
		if err != nil {
			return nil, err
		}

		var file struct {
			EntryPoints map[string]rolePage `yaml:"argument_specs"`
		}

		if err := yaml.Unmarshal(text, &file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}

		// A role with no main entry point only serves the others.
		if role, public := file.EntryPoints["main"]; public {
			role.name = strings.Split(path, "/")[1]
			roles = append(roles, role)
		}
	}

	return roles, nil
}
