package document

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"daytwo.talos/internal/base/finding"
)

// Ansible reads YAML 1.1, where the 0o644 of Talos's examples is a string.
var quotedMode = regexp.MustCompile(`(?m)^("(?:permissions|mode)": )"(0o[0-7]{1,10})"`)

// SourceOfData takes a value from a playbook: text, a mapping, or a list. A list
// is one of documents, unless it holds RFC 6902 operations.
func SourceOfData(name string, data any) (Source, error) {
	if text, isText := data.(string); isText {
		return Source{Name: name, Data: []byte(text)}, nil
	}

	documents, isList := data.([]any)
	if !isList || slices.ContainsFunc(documents, IsOperation) {
		documents = []any{data}
	}

	source := Source{Name: name, Generated: true}

	for _, value := range documents {
		text, err := json.MarshalIndent(value, "", "")
		if err != nil {
			return Source{}, finding.Failf(finding.InvalidArgument, "%s is neither YAML data nor text", name)
		}

		source.Data = append(source.Data, quotedMode.ReplaceAllFunc(text, unquoteMode)...)
	}

	return source, nil
}

// IsOperation reports whether a value from a playbook is an RFC 6902 operation.
func IsOperation(value any) bool {
	mapping, ok := value.(map[string]any)

	return ok && mapping["op"] != nil
}

func unquoteMode(line []byte) []byte {
	match := quotedMode.FindSubmatch(line)

	mode, err := strconv.ParseUint(string(match[2]), 0, 32)
	if err != nil {
		return line
	}

	return fmt.Appendf(nil, "%s%d", match[1], mode)
}
