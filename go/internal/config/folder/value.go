package folder

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/config/document"
)

const (
	longestQuoted = 80
	mostReported  = 12
)

// value is a part of the description, and where the user wrote it.
type value struct {
	node   *yaml.Node
	source *document.Source
	line   int
	// path names it in a message, as in nodes.w1.disk.
	path string
}

func (v value) errorf(format string, args ...any) error {
	if v.path == "" {
		return v.source.Errorf(v.line, format, args...)
	}

	return v.source.Errorf(v.line, "%s: %s", v.path, fmt.Sprintf(format, args...))
}

// explain gives the place to the error of a parser that knows only the text.
func (v value) explain(err error) error {
	if err == nil {
		return nil
	}

	return v.errorf("%v", err)
}

// where is the place as a message about another one names it.
func (v value) where() string {
	if v.source.Generated {
		return v.source.Name
	}

	return fmt.Sprintf("%s, line %d", v.source.Name, v.line)
}

func (v value) isSet() bool { return !document.IsNull(v.node) }

func (v value) text() (string, error) {
	if v.node.Kind != yaml.ScalarNode {
		return "", v.errorf("must be a single value")
	}

	return text.Unquote(document.Scalar(v.node)), nil
}

func (v value) boolean() (*bool, error) {
	given, err := v.text()

	switch given = strings.ToLower(given); {
	case err != nil:
		return nil, err
	case slices.Contains([]string{"true", "yes", "on"}, given):
		return new(true), nil
	case slices.Contains([]string{"false", "no", "off"}, given):
		return new(false), nil
	default:
		return nil, v.errorf("must be true or false")
	}
}

// choice takes any of the spellings, which map to what they mean.
func (v value) choice(spellings map[string]string, wanted string) (string, error) {
	given, err := v.text()
	meant, known := spellings[strings.ToLower(given)]

	if err == nil && !known {
		err = v.errorf("%q must be %s", finding.Shorten(given, longestQuoted), wanted)
	}

	return meant, err
}

// items takes anything but a list as a list of one.
func (v value) items() []value {
	if v.node.Kind != yaml.SequenceNode {
		return []value{v}
	}

	items := make([]value, len(v.node.Content))
	for i, item := range v.node.Content {
		items[i] = value{node: item, source: v.source, line: item.Line, path: fmt.Sprintf("%s[%d]", v.path, i)}
	}

	return items
}

func (v value) mustBeMapping() error {
	if v.isSet() && v.node.Kind != yaml.MappingNode {
		return v.errorf("must be a mapping of keys to values")
	}

	return nil
}

// entries yields nothing for anything but a mapping. An entry is at its key's line.
func (v value) entries() iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		if v.node == nil || v.node.Kind != yaml.MappingNode {
			return
		}

		for pair := range slices.Chunk(v.node.Content, 2) {
			path := strings.TrimPrefix(v.path+"."+finding.Shorten(pair[0].Value, longestQuoted), ".")
			if !yield(pair[0].Value, value{node: pair[1], source: v.source, line: pair[0].Line, path: path}) {
				return
			}
		}
	}
}

// key is one key of a mapping in the description. The JSON Schema is made from these too.
type key[T any] struct {
	name, doc string
	schema    schema
	read      func(into *T, v value) error
}

// readKeys reads a mapping, and reports all of its mistakes. A key with no value counts as left out.
func readKeys[T any](into *T, v value, keys []key[T]) error {
	mistakes := []error{v.mustBeMapping()}

	for name, entry := range v.entries() {
		switch at := slices.IndexFunc(keys, func(k key[T]) bool { return k.name == name }); {
		case at < 0:
			mistakes = append(mistakes, unknownKey(name, entry, keys))
		case entry.isSet():
			mistakes = append(mistakes, keys[at].read(into, entry))
		}
	}

	return errors.Join(mistakes...)
}

// otherToolsKeys are what talhelper, topf and inventories call our keys.
var otherToolsKeys = map[string]string{
	"clusterName": "name", "clusterEndpoint": "endpoint", "talosVersion": "talos", "kubernetesVersion": "kubernetes", "schematicId": "schematic",
	"ip": "address", "ipAddress": "address", "ansible_host": "address", "controlPlane": "role", "type": "role", "installDisk": "disk",
	"installDiskSelector": "disk", "talosImageURL": "image", "nodeLabels": "labels", "nodeTaints": "taints", "version": "talos",
}

func unknownKey[T any](name string, entry value, keys []key[T]) error {
	known := make([]string, len(keys))
	for i, k := range keys {
		known[i] = k.name
	}

	if slices.Contains(known, otherToolsKeys[name]) {
		name = otherToolsKeys[name]
	}

	return entry.errorf("there is no such key. %s", text.Suggest(name, known))
}

// readText makes the reader of a key whose value is text that parse checks.
func readText[T, V any](parse func(string) (V, error), field func(*T) *V) func(*T, value) error {
	return func(into *T, v value) error {
		given, err := v.text()
		if err != nil || given == "" {
			return err
		}

		*field(into), err = parse(given)

		return v.explain(err)
	}
}

// summary lists the first few mistakes once each, as one failure.
func summary(mistakes ...error) error {
	joined := errors.Join(mistakes...)
	if joined == nil {
		return nil
	}

	var lines []string

	seen := map[string]bool{}

	for line := range strings.SplitSeq(joined.Error(), "\n") {
		if !seen[line] {
			lines, seen[line] = append(lines, line), true
		}
	}

	if rest := len(lines) - mostReported; rest > 0 {
		lines = append(lines[:mostReported], fmt.Sprintf("and %d more.", rest))
	}

	return finding.Failf(finding.Reason(joined), "%s", strings.Join(lines, "\n"))
}
