package document

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// Mapping returns an empty mapping.
func Mapping() *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map"}
}

// List returns a list of the items.
func List(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq", Content: items}
}

// Text returns a scalar that every YAML reader takes as this string.
func Text(value string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
	_, looksBoolean := booleans[strings.ToLower(value)]
	unusual := strings.ContainsFunc(value, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) })

	// The encoder writes a broken block for text that begins with white space.
	if looksBoolean || unusual || value == "<<" || strings.TrimLeft(value, " \t\n") != value {
		node.Style = yaml.DoubleQuotedStyle
	}

	return node
}

// IsNull reports whether a value is absent or null.
func IsNull(node *yaml.Node) bool {
	return node == nil || (node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null")
}

// Entries yields the keys and values of a mapping, and nothing for anything else.
func Entries(mapping *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		if mapping == nil || mapping.Kind != yaml.MappingNode {
			return
		}

		for i := 0; i < len(mapping.Content); i += 2 {
			if !yield(mapping.Content[i].Value, mapping.Content[i+1]) {
				return
			}
		}
	}
}

// Child is the value reached by following the keys, or nil.
func Child(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		index := indexOf(node, key)
		if index < 0 {
			return nil
		}

		node = node.Content[index+1]
	}

	return node
}

// Scalar is the text of the scalar reached by following the keys, or empty.
func Scalar(node *yaml.Node, keys ...string) string {
	if node = Child(node, keys...); IsNull(node) {
		return ""
	}

	return node.Value
}

// Put sets a key of a mapping, in place if it exists and otherwise at the end.
func Put(mapping *yaml.Node, key string, value *yaml.Node) {
	if index := indexOf(mapping, key); index >= 0 {
		mapping.Content[index+1] = value
	} else {
		mapping.Content = append(mapping.Content, Text(key), value)
	}
}

// Remove takes a key out of a mapping, if it is there.
func Remove(mapping *yaml.Node, key string) {
	if index := indexOf(mapping, key); index >= 0 {
		mapping.Content = slices.Delete(mapping.Content, index, index+2)
	}
}

// Clone returns a deep copy.
func Clone(node *yaml.Node) *yaml.Node {
	if node == nil {
		return nil
	}

	clone := *node
	clone.Content = make([]*yaml.Node, len(node.Content))

	for i, child := range node.Content {
		clone.Content[i] = Clone(child)
	}

	return &clone
}

func indexOf(mapping *yaml.Node, key string) int {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return -1
	}

	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}

	return -1
}
