package document

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/base/finding"
)

var (
	quotedDiff  = regexp.MustCompile(`(?s)\s*(?:[Cc]onfig )?diff:\s.*|\s*--- a\n.*`)
	quotedValue = regexp.MustCompile("(?s)(!!\\w+) `.*?`( into)")
	spaces      = regexp.MustCompile(`\s+`)
)

const unknownKeys = "unknown keys found during decoding:"

// Scrub makes a message from Talos or machinery fit to show. They quote the
// config in diffs, in complaints about unknown keys, and value by value.
func Scrub(message string, configs ...*Config) string {
	const longest = 1500

	if start, quoted, found := strings.Cut(message, unknownKeys); found {
		message = start + "unknown keys: " + strings.Join(keyPaths(quoted), ", ")
	}

	message = quotedValue.ReplaceAllString(quotedDiff.ReplaceAllString(message, ""), "$1$2")

	var secrets []string

	for _, config := range configs {
		secrets = append(secrets, config.Secrets()...)
	}

	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })

	for _, secret := range secrets {
		message = withoutSecret(message, secret)
	}

	return finding.Shorten(strings.TrimSpace(spaces.ReplaceAllString(message, " ")), longest)
}

// withoutSecret takes out a short secret only where it is quoted, since it may also be an ordinary word.
func withoutSecret(message, secret string) string {
	const shortestUnquoted = 6

	if len(secret) >= shortestUnquoted {
		return strings.ReplaceAll(message, secret, Mask)
	}

	for _, mark := range []string{`"`, "'", "`"} {
		message = strings.ReplaceAll(message, mark+secret+mark, Mask)
	}

	return message
}

// spellings are the forms in which a message may repeat a secret or a part of it.
func spellings(secret string) []string {
	forms := []string{secret, strings.Trim(quote(secret), `"`), base64.StdEncoding.EncodeToString([]byte(secret))}

	if decoded, err := base64.StdEncoding.DecodeString(secret); err == nil {
		secret += "\n" + string(decoded)
	}

	for line := range strings.Lines(secret) {
		_, value, _ := strings.Cut(line, "=")
		forms = append(forms, strings.TrimSpace(line), strings.TrimSpace(value))
	}

	return slices.DeleteFunc(forms, func(form string) bool { return form == "" })
}

// keyPaths names the keys in a piece of YAML, and leaves out the values.
func keyPaths(text string) []string {
	roots, err := Source{Data: []byte(text)}.Parse()
	if err != nil {
		return []string{Mask}
	}

	var (
		paths []string
		walk  func(path string, node *yaml.Node)
	)

	walk = func(path string, node *yaml.Node) {
		for key, value := range Entries(node) {
			walk(path+step(key), value)
		}

		if node.Kind == yaml.SequenceNode {
			for _, item := range node.Content {
				walk(path, item)
			}
		}

		if len(node.Content) == 0 {
			paths = append(paths, strings.TrimPrefix(path, "."))
		}
	}

	walk("", List(roots...))

	return slices.Compact(paths)
}
