package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Parse returns the source's documents that are not empty, as plain trees:
// aliases and merge keys are expanded, and comments are gone.
func (s Source) Parse() ([]*yaml.Node, error) {
	if err := s.checkSize(); err != nil {
		return nil, err
	}

	roots, _, err := s.parse()

	return roots, err
}

// parse also tells whether Talos reads the source's own bytes as we do.
func (s Source) parse() (roots []*yaml.Node, plain bool, err error) {
	text, err := s.text()
	if err != nil {
		return nil, false, err
	}

	yamlText, wasJSON := jsonAsYAML(text)
	flattener := expander{source: s, bytesLeft: len(yamlText) + MaxBytes}
	decoder := yaml.NewDecoder(bytes.NewReader(yamlText))
	plain = !wasJSON && bytes.Equal(text, s.Data)

	for {
		var parsed yaml.Node

		err := decoder.Decode(&parsed)
		if errors.Is(err, io.EOF) {
			return roots, plain && !flattener.sawAlias, nil
		}

		if err != nil {
			return nil, false, s.syntaxError(yamlText, err)
		}

		if len(parsed.Content) == 0 || IsNull(parsed.Content[0]) {
			plain = false

			continue
		}

		root, err := flattener.expand(parsed.Content[0], 0)
		if err != nil {
			return nil, false, err
		}

		roots = append(roots, root)
	}
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// jsonAsYAML rewrites a stream of JSON values, line for line, where JSON is not
// YAML: values that follow each other, tabs, and some escapes.
func jsonAsYAML(text []byte) ([]byte, bool) {
	if start := bytes.TrimSpace(text); len(start) == 0 || (start[0] != '{' && start[0] != '[') {
		return text, false
	}

	var rewritten []byte

	for decoder, from := json.NewDecoder(bytes.NewReader(text)), 0; ; {
		var value json.RawMessage

		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			return rewritten, true
		}

		if err != nil {
			return text, false
		}

		to := int(decoder.InputOffset())
		newlines := bytes.Count(text[from:to-len(value)], []byte("\n"))

		if from > 0 {
			newlines = max(newlines, 1)
		}

		rewritten = append(rewritten, strings.Repeat("\n", newlines)+"--- "...)
		rewritten = append(rewritten, jsonString.ReplaceAllFunc(bytes.ReplaceAll(value, []byte("\t"), []byte(" ")), requote)...)
		from = to
	}
}

func requote(quoted []byte) []byte {
	var value string
	if json.Unmarshal(quoted, &value) != nil {
		return quoted
	}

	return []byte(strconv.QuoteToASCII(value))
}

var (
	syntaxMessage = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)
	jsonStart     = regexp.MustCompile(`^[\s\[]*\{\s*"`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
)

func (s Source) syntaxError(text []byte, err error) error {
	// The parser quotes the name, which may be a password that begins with a star.
	if match := unknownAnchor.FindStringSubmatch(err.Error()); match != nil {
		return s.Errorf(lineAt(text, bytes.Index(text, []byte("*"+match[1]))), "an alias has no anchor; quote a value that begins with *")
	}

	match := syntaxMessage.FindStringSubmatch(err.Error())
	if match == nil {
		return s.Errorf(0, "is not valid YAML")
	}

	line, _ := strconv.Atoi(match[1])

	if strings.Contains(match[2], "exceeded max depth") {
		return s.Errorf(max(line, 1), "is nested deeper than the limit of %d levels", MaxDepth)
	}

	var jsonFault *json.SyntaxError
	if jsonStart.Match(text) && errors.As(json.Unmarshal(text, new(any)), &jsonFault) {
		return s.Errorf(lineAt(text, int(jsonFault.Offset)-1), "is not valid JSON: %s", match[2])
	}

	return s.Errorf(faultyLine(text, max(line, 1), err), "is not valid YAML: %s", match[2])
}

// faultyLine improves on the parser's line, which is often where the enclosing
// block begins. It finds the shortest part of the text that fails in the same way.
func faultyLine(text []byte, reported int, fault error) int {
	const mostSearched = 256 << 10
	if len(text) > mostSearched {
		return reported
	}

	var ends []int

	end := 0
	for line := range bytes.Lines(text) {
		end += len(line)
		ends = append(ends, end)
	}

	index, _ := slices.BinarySearchFunc(ends, fault.Error(), func(end int, message string) int {
		// The padding moves a complaint about the cut itself to another line.
		for decoder := yaml.NewDecoder(strings.NewReader(string(text[:end]) + "\n\n")); ; {
			if err := decoder.Decode(new(yaml.Node)); err != nil && err.Error() == message {
				return 1
			} else if err != nil {
				return -1
			}
		}
	})

	return min(index+1, len(ends))
}

// expander copies a parsed tree into a plain one, within the limits.
type expander struct {
	source    Source
	values    int
	bytesLeft int
	sawAlias  bool
}

func (e *expander) expand(node *yaml.Node, depth int) (*yaml.Node, error) {
	e.values++
	e.bytesLeft -= len(node.Value)

	switch {
	case depth > MaxDepth:
		return nil, e.source.Errorf(node.Line, "is nested deeper than the limit of %d levels", MaxDepth)
	case e.values > MaxValues:
		return nil, e.source.Errorf(node.Line, "holds more than the limit of %d values", MaxValues)
	case e.bytesLeft < 0:
		return nil, e.source.Errorf(node.Line, "its aliases expand beyond the limit of %d MiB", MaxBytes>>20)
	case node.Kind == yaml.AliasNode:
		e.sawAlias = true

		return e.expand(node.Alias, depth+1)
	case !slices.Contains(standardTags, node.ShortTag()):
		return nil, e.source.Errorf(node.Line, "has a YAML tag that Talos cannot read; quote a value that begins with !")
	case node.Kind == yaml.MappingNode:
		return e.expandMapping(node, depth)
	case node.Kind == yaml.ScalarNode:
		return plainScalar(node), nil
	}

	list := List()
	list.Line = node.Line

	for _, item := range node.Content {
		expanded, err := e.expand(item, depth+1)
		if err != nil {
			return nil, err
		}

		list.Content = append(list.Content, expanded)
	}

	return list, nil
}

var standardTags = []string{"!!map", "!!seq", "!!str", "!!int", "!!float", "!!bool", "!!null", "!!timestamp", "!!binary", "!!merge"}

func (e *expander) expandMapping(node *yaml.Node, depth int) (*yaml.Node, error) {
	mapping, lines := Mapping(), map[string]int{}
	mapping.Line = node.Line

	var inherited []*yaml.Node

	for i := 0; i < len(node.Content); i += 2 {
		key, err := e.expand(node.Content[i], depth+1)
		if err != nil {
			return nil, err
		}

		value, err := e.expand(node.Content[i+1], depth+1)
		if err != nil {
			return nil, err
		}

		switch first, repeated := lines[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			return nil, e.source.Errorf(key.Line, "a key must be a plain value; is this a template that was not rendered?")
		case node.Content[i].ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			inherited = append(inherited, value.Content...)
		case node.Content[i].ShortTag() == "!!merge":
			inherited = append(inherited, value)
		case repeated:
			return nil, e.source.Errorf(key.Line, "repeats the key of line %d", first)
		default:
			lines[key.Value] = key.Line
			mapping.Content = append(mapping.Content, key, value)
		}
	}

	for _, parent := range inherited {
		e.sawAlias = true

		if parent.Kind != yaml.MappingNode {
			return nil, e.source.Errorf(parent.Line, "<< can only merge mappings")
		}

		for i := 0; i < len(parent.Content); i += 2 {
			key := parent.Content[i]
			if _, overridden := lines[key.Value]; !overridden {
				lines[key.Value] = key.Line
				mapping.Content = append(mapping.Content, key, parent.Content[i+1])
			}
		}
	}

	return mapping, nil
}

// plainScalar keeps the scalar's spelling, since Talos reads an unquoted 1.10
// or yes according to the type of the field.
func plainScalar(node *yaml.Node) *yaml.Node {
	scalar := &yaml.Node{Kind: yaml.ScalarNode, Tag: node.ShortTag(), Value: node.Value}

	switch {
	case scalar.Tag == "!!null":
		scalar.Value = "null"
	case scalar.Tag == "!!merge", scalar.Tag == "!!str" && (node.Style != 0 || strings.Contains(node.Value, "\n")):
		scalar = Text(node.Value)
	}

	scalar.Line = node.Line

	return scalar
}
