package ansible

import "daytwo.talos/internal/base/text"

// shownKeys are the results that Ansible or a role prints. The others are data, and stay as they are.
var shownKeys = []string{"msg", "warnings", "findings", "steps", "diff", "table", "summary"}

// makePrintable keeps text from a cluster's objects from steering the terminal.
func makePrintable(result map[string]any) {
	for _, key := range shownKeys {
		if result[key] == nil {
			continue
		}

		result[key] = mapLeaves(result[key], func(leaf any) any {
			if shown, ok := leaf.(string); ok {
				return text.Printable(shown)
			}

			return leaf
		})
	}
}
