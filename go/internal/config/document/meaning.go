package document

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// Equal reports whether Talos reads two configs as the same. Comments, layout,
// quoting, and the order of keys and documents do not count; the order of a list does.
func Equal(a, b *Config) bool {
	return slices.Equal(a.meanings(), b.meanings())
}

func (c *Config) meanings() []string {
	meanings := make([]string, len(c.roots))
	for i, root := range c.roots {
		meanings[i] = Root(IDOf(root).Kind).Meaning(root)
	}

	slices.Sort(meanings)

	return meanings
}

// Meaning spells a value so that two spellings are equal just when Talos reads
// the values alike. It is empty for a value that says no more than its absence.
func (p Place) Meaning(node *yaml.Node) string {
	if node == nil {
		return ""
	}

	if node.Kind == yaml.ScalarNode {
		if p.field && (IsNull(node) || p.IsZero(node)) {
			return ""
		}

		return p.scalarMeaning(node)
	}

	var parts []string

	if node.Kind == yaml.SequenceNode {
		for _, item := range node.Content {
			parts = append(parts, p.Item().Meaning(item))
		}

		if len(parts) == 0 && p.emptyIsAbsent() {
			return ""
		}

		return "[" + strings.Join(parts, ",") + "]"
	}

	for key, value := range Entries(node) {
		if meaning := p.Key(key).Meaning(value); meaning != "" {
			parts = append(parts, quote(key)+":"+meaning)
		}
	}

	if len(parts) == 0 && p.emptyIsAbsent() {
		return ""
	}

	slices.Sort(parts)

	return "{" + strings.Join(parts, ",") + "}"
}

// emptyIsAbsent holds in the main document, which Talos's own tools litter with
// empty sections. In a list's item an empty struct is a choice, as in `tpm: {}`.
func (p Place) emptyIsAbsent() bool {
	return p.kind == V1Alpha1 && p.field && p.Known() && (!p.inList || p.valueType().Kind() != reflect.Struct)
}

// IsZero reports whether a scalar is one that machinery cannot tell from an absent one.
func (p Place) IsZero(node *yaml.Node) bool {
	if !p.Known() || p.goType.Kind() == reflect.Pointer || node.Kind != yaml.ScalarNode {
		return false
	}

	return slices.Contains([]string{`""`, "0", "0s", "false"}, p.scalarMeaning(node))
}

// Boolean reports whether machinery reads the scalar as true or false.
func (p Place) Boolean(node *yaml.Node) bool {
	meaning := p.scalarMeaning(node)

	return meaning == "true" || meaning == "false"
}

var booleans = map[string]bool{
	"true": true, "yes": true, "y": true, "on": true,
	"false": false, "no": false, "n": false, "off": false,
}

func (p Place) scalarMeaning(node *yaml.Node) string {
	if p.freeForm() {
		return taggedMeaning(node)
	}

	text := Scalar(node)

	switch goType := p.valueType(); {
	case goType == durationType:
		if duration, err := time.ParseDuration(text); err == nil {
			return duration.String()
		}
	case goType.Kind() == reflect.Bool:
		if value, ok := booleans[strings.ToLower(text)]; ok {
			return strconv.FormatBool(value)
		}
	case goType.Kind() >= reflect.Int && goType.Kind() <= reflect.Float64:
		return taggedMeaning(node)
	}

	return quote(text)
}

func taggedMeaning(node *yaml.Node) string {
	var value any

	if IsNull(node) {
		return "null"
	}

	if slices.Contains([]string{"!!int", "!!float", "!!bool"}, node.ShortTag()) && node.Decode(&value) == nil {
		return fmt.Sprint(value)
	}

	return quote(node.Value)
}

func quote(text string) string {
	return strconv.Quote(text)
}
