package nodeconfig

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// document is a YAML mapping, addressed by dotted paths. A nil document reads as empty.
type document struct {
	fields map[string]any
	line   int
}

type documents []*document

func decode(raw []byte) (documents, error) {
	var docs documents
	for decoder := yaml.NewDecoder(bytes.NewReader(raw)); ; {
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, err
		}
		doc := &document{line: node.Line}
		if err := node.Decode(&doc.fields); err != nil {
			return nil, err
		}
		if len(doc.fields) > 0 {
			docs = append(docs, doc)
		}
	}
}

func newDocument(kind string) *document {
	return &document{fields: map[string]any{"apiVersion": "v1alpha1", "kind": kind}}
}

func (docs documents) encode() []byte {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	for _, doc := range docs {
		_ = encoder.Encode(quoteIndented(doc.fields)) // what YAML decoded, it can encode
	}
	return out.Bytes()
}

// quoteIndented returns a copy in which text that begins with white space is quoted. As a block, the encoder breaks it.
func quoteIndented(value any) any {
	switch value := value.(type) {
	case string:
		if strings.TrimLeft(value, " \t\n") != value && utf8.ValidString(value) {
			return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: value}
		}
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = quoteIndented(item)
		}
		return items
	case map[string]any:
		return quoteValues(value)
	case map[any]any:
		return quoteValues(value)
	}
	return value
}

func quoteValues[K comparable](mapping map[K]any) map[K]any {
	quoted := make(map[K]any, len(mapping))
	for key, value := range mapping {
		quoted[key] = quoteIndented(value)
	}
	return quoted
}

// find returns the first document of a kind. The v1alpha1 document has none.
func (docs documents) find(kind string) *document {
	for _, doc := range docs {
		if doc.kind() == kind {
			return doc
		}
	}
	return nil
}

func (d *document) kind() string { return d.text("kind") }
func (d *document) name() string { return d.text("name") }

func (d *document) text(path string) string {
	text, _ := d.get(path).(string)
	return text
}

func (d *document) get(path string) any {
	if d == nil {
		return nil
	}
	var value any = d.fields
	for key := range strings.SplitSeq(path, ".") {
		parent, _ := value.(map[string]any)
		value = parent[key]
	}
	return value
}

// with returns a copy that has value at path, or nothing there if value is nil.
func (d *document) with(path string, value any) *document {
	if value == nil && d.get(path) == nil {
		return d
	}
	return &document{fields: withValue(d.fields, path, value), line: d.line}
}

func withValue(fields map[string]any, path string, value any) map[string]any {
	changed := map[string]any{}
	maps.Copy(changed, fields)
	key, rest, nested := strings.Cut(path, ".")
	switch {
	case nested:
		child, _ := changed[key].(map[string]any)
		changed[key] = withValue(child, rest, value)
	case value == nil:
		delete(changed, key)
	default:
		changed[key] = value
	}
	return changed
}
