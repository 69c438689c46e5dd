package generate

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/config/document"
)

func find(roots []*yaml.Node, kind string) *yaml.Node {
	if at := slices.IndexFunc(roots, func(root *yaml.Node) bool { return document.IDOf(root).Kind == kind }); at >= 0 {
		return roots[at]
	}

	return nil
}

func newDocument(kind string) *yaml.Node {
	root := document.Mapping()
	document.Put(root, "apiVersion", document.Text("v1alpha1"))
	document.Put(root, "kind", document.Text(kind))

	return root
}

// mappingAt makes what is missing on the way.
func mappingAt(mapping *yaml.Node, keys []string) *yaml.Node {
	for _, key := range keys {
		if child := document.Child(mapping, key); child == nil || child.Kind != yaml.MappingNode {
			document.Put(mapping, key, document.Mapping())
		}

		mapping = document.Child(mapping, key)
	}

	return mapping
}

func put(root *yaml.Node, path string, value *yaml.Node) {
	keys := strings.Split(path, ".")
	document.Put(mappingAt(root, keys[:len(keys)-1]), keys[len(keys)-1], value)
}

// putAll adds entries to the mapping at a path, in the order of their keys.
func putAll(root *yaml.Node, path string, entries map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		document.Put(mappingAt(root, strings.Split(path, ".")), key, document.Text(entries[key]))
	}
}

func boolean(value bool) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: strconv.FormatBool(value)}
}
