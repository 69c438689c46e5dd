package patch

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/config/document"
)

// operation is one step of an RFC 6902 patch. Paths lead from the main document's root.
type operation struct {
	op         string
	path, from []string
	value      *yaml.Node
	line       int
}

func isOperation(node *yaml.Node) bool {
	return document.Child(node, "op") != nil
}

func parseOperations(source document.Source, list *yaml.Node) ([]operation, error) {
	operations := make([]operation, len(list.Content))

	for i, node := range list.Content {
		parsed := operation{
			op: document.Scalar(node, "op"), value: document.Child(node, "value"), line: node.Line,
			path: parsePointer(document.Scalar(node, "path")), from: parsePointer(document.Scalar(node, "from")),
		}

		switch takesFrom := parsed.op == "move" || parsed.op == "copy"; {
		case !slices.Contains([]string{"add", "remove", "replace", "move", "copy", "test"}, parsed.op):
			return nil, source.Errorf(node.Line, "op must be add, remove, replace, move, copy or test")
		case parsed.path == nil:
			return nil, source.Errorf(node.Line, "%s needs a path that begins with /, of at most %d steps", parsed.op, document.MaxDepth)
		case takesFrom && parsed.from == nil:
			return nil, source.Errorf(node.Line, "%s needs a from that begins with /", parsed.op)
		case takesFrom && len(parsed.path) > len(parsed.from) && hasPrefix(parsed.path, parsed.from):
			return nil, source.Errorf(node.Line, "cannot %s a value into itself", parsed.op)
		case !takesFrom && parsed.op != "remove" && parsed.value == nil:
			return nil, source.Errorf(node.Line, "%s needs a value", parsed.op)
		}

		operations[i] = parsed
	}

	return operations, nil
}

func parsePointer(pointer string) []string {
	rest, rooted := strings.CutPrefix(pointer, "/")
	if !rooted || strings.Count(rest, "/") >= document.MaxDepth {
		return nil
	}

	steps := strings.Split(rest, "/")
	for i, step := range steps {
		steps[i] = strings.NewReplacer("~1", "/", "~0", "~").Replace(step)
	}

	return steps
}

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

func (o operation) String() string {
	return o.op + " /" + strings.Join(o.path, "/")
}

// applyOperations changes the main document in place. A failed test is
// forgiven where it only shows that the patch has been applied before.
func applyOperations(source document.Source, roots []*yaml.Node, list *yaml.Node) error {
	operations, err := parseOperations(source, list)
	if err != nil {
		return err
	}

	index := slices.IndexFunc(roots, func(root *yaml.Node) bool { return document.IDOf(root).Kind == document.V1Alpha1 })
	if index < 0 {
		return source.Errorf(list.Line, "an RFC 6902 patch applies to the v1alpha1 document, and the config has none")
	}

	var (
		root       = cursor{node: roots[index], place: document.Root(document.V1Alpha1)}
		before     = root.meaning()
		failedTest *operation
		copies     int
	)

	for i := 0; i < len(operations); i++ {
		switch current := operations[i]; {
		case current.op != "test":
			if copies += root.copiedValues(current); copies > document.MaxValues {
				return source.Errorf(current.line, "copies more than the limit of %d values", document.MaxValues)
			}

			if err := root.apply(current); err != nil {
				return source.Errorf(current.line, "%s: %s", current, err)
			}
		case root.follow(current.path).holds(current.value):
		case i+1 < len(operations) && root.alreadyRemoved(current, operations[i+1]):
			i++
		case failedTest == nil:
			failedTest = &current
		}
	}

	onlyTests := !slices.ContainsFunc(operations, func(o operation) bool { return o.op != "test" })
	if failedTest != nil && (onlyTests || root.meaning() != before) {
		return source.Errorf(failedTest.line, "%s: the config has another value there", failedTest)
	}

	return nil
}

// cursor is a value, nil if there is none, and its place.
type cursor struct {
	node  *yaml.Node
	place document.Place
}

func (c cursor) meaning() string {
	return c.place.Meaning(c.node)
}

func (c cursor) holds(value *yaml.Node) bool {
	return c.meaning() == c.place.Meaning(value)
}

func (c cursor) isList() bool {
	return c.node != nil && c.node.Kind == yaml.SequenceNode
}

func (c cursor) follow(path []string) cursor {
	for _, step := range path {
		if !c.isList() {
			c = cursor{node: document.Child(c.node, step), place: c.place.Key(step)}
		} else if index, ok := position(step); ok && index < len(c.node.Content) {
			c = cursor{node: c.node.Content[index], place: c.place.Item()}
		} else {
			c = cursor{place: c.place.Item()}
		}
	}

	return c
}

func position(step string) (int, bool) {
	index, err := strconv.Atoi(step)

	return index, err == nil && index >= 0
}

func (c cursor) copiedValues(o operation) int {
	if o.op != "copy" {
		return 0
	}

	return countValues(c.follow(o.from).node)
}

func countValues(node *yaml.Node) int {
	if node == nil {
		return 0
	}

	count := 1
	for _, child := range node.Content {
		count += countValues(child)
	}

	return count
}

// alreadyRemoved recognises the safe way to remove by position, a test and then
// the removal, when nothing that would pass the test is left.
func (c cursor) alreadyRemoved(test, next operation) bool {
	if next.op != "remove" || !hasPrefix(test.path, next.path) {
		return false
	}

	parent := c.follow(next.path[:len(next.path)-1])
	if !parent.isList() {
		return c.follow(next.path).node == nil
	}

	return !slices.ContainsFunc(parent.node.Content, func(item *yaml.Node) bool {
		return cursor{node: item, place: parent.place.Item()}.follow(test.path[len(next.path):]).holds(test.value)
	})
}

func (c cursor) apply(o operation) error {
	switch o.op {
	case "remove":
		c.remove(o.path)

		return nil
	case "add", "replace":
		return c.put(o.path, o.value, o.op == "replace")
	}

	value := c.follow(o.from).node

	switch {
	case value == nil && o.op == "move" && c.follow(o.path).node != nil:
		return nil
	case value == nil:
		return errors.New("there is nothing at from")
	case o.op == "move":
		c.remove(o.from)
	}

	return c.put(o.path, value, false)
}

func (c cursor) remove(path []string) {
	parent, last := c.follow(path[:len(path)-1]), path[len(path)-1]

	if !parent.isList() {
		document.Remove(parent.node, last)
	} else if index, ok := position(last); ok && index < len(parent.node.Content) {
		parent.node.Content = slices.Delete(parent.node.Content, index, index+1)
	}
}

// put adds or replaces a value. It makes missing parents, and adds no item that the list has.
func (c cursor) put(path []string, value *yaml.Node, replace bool) error {
	for i, step := range path[:len(path)-1] {
		if c.node.Kind == yaml.MappingNode && document.IsNull(document.Child(c.node, step)) {
			parent := document.Mapping()
			if path[i+1] == "-" || path[i+1] == "0" {
				parent = document.List()
			}

			document.Put(c.node, step, parent)
		}

		if c = c.follow([]string{step}); c.node == nil || c.node.Kind == yaml.ScalarNode {
			return fmt.Errorf("/%s is neither a mapping nor a list in the config", strings.Join(path[:i+1], "/"))
		}
	}

	last := path[len(path)-1]
	if !c.isList() {
		document.Put(c.node, last, document.Clone(value))

		return nil
	}

	items := c.node.Content

	index, ok := position(last)
	if last == "-" {
		index, ok = len(items), true
	}

	switch {
	case !replace && slices.Contains(meanings(c.place.Item(), items), c.place.Item().Meaning(value)):
	case !ok || index > len(items) || (replace && index == len(items)):
		return fmt.Errorf("the list has %d items, and no position %s", len(items), last)
	case replace:
		items[index] = document.Clone(value)
	default:
		c.node.Content = slices.Insert(items, index, document.Clone(value))
	}

	return nil
}
