package docgen

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"daytwo.talos/internal/ansible"
)

// stubSettings are the lines of an action stub that tell the shared action plugin about its module.
func stubSettings(module ansible.Definition) string {
	var lines strings.Builder

	if module.ReadOnly {
		lines.WriteString("    READ_ONLY = True\n")
	}

	if files := fileOptions(module.Options()); len(files) > 0 {
		// Maps of strings always encode, and JSON of them is Python too.
		encoded, _ := json.MarshalIndent(files, "    ", "    ")
		fmt.Fprintf(&lines, "    FILES = %s\n", strings.TrimSuffix(lastEntry.ReplaceAllString(string(encoded), "$1,"), ","))
	}

	return lines.String()
}

// lastEntry finds the lines after which Python's formatter wants a comma.
var lastEntry = regexp.MustCompile(`(?m)(["}])$`)

// fileOptions maps each option that names input files to their kind, or to the same for its suboptions.
// The key * stands for every key of a map.
func fileOptions(options []ansible.Option) map[string]any {
	files := map[string]any{}

	for _, option := range options {
		var shape any = option.File

		if option.File == "" {
			nested := fileOptions(option.Suboptions())
			if len(nested) == 0 {
				continue
			}

			shape = nested
		}

		if option.Type.Kind() == reflect.Map {
			shape = map[string]any{"*": shape}
		}

		for _, name := range append([]string{option.Name}, option.Aliases...) {
			files[name] = shape
		}
	}

	return files
}
