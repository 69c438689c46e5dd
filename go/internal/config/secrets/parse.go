package secrets

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/config/document"
)

// Parse is Load for text that has no name.
func Parse(text []byte) (*Bundle, error) {
	return Load(document.Source{Name: "the secrets bundle", Data: text})
}

// Load reads and checks a bundle as talosctl, talhelper and topf write it, or the machine_secrets of
// the Terraform provider: alone, or anywhere in what `tofu output -json`, `show -json` or `state pull` prints.
func Load(source document.Source) (*Bundle, error) {
	roots, err := source.Parse()
	if err != nil {
		return nil, err
	}

	if len(roots) == 0 {
		return nil, source.Errorf(0, "is empty. Restore it from version control, or if it never held secrets, delete it")
	}

	var found []*yaml.Node
	for _, root := range roots {
		found = append(found, search(root)...)
	}

	if len(found) == 0 {
		return nil, whyNoBundle(source, roots[0])
	}

	var first *Bundle

	// Terraform's state repeats the secrets in every data source that takes them.
	for _, node := range found {
		bundle, err := decode(source, node)

		switch {
		case err != nil:
			return nil, err
		case first == nil:
			first = bundle
		case len(first.Differences(bundle)) > 0:
			return nil, source.Errorf(0, "holds the secrets of several clusters. Give one, as with tofu output -json NAME")
		}
	}

	return first, nil
}

// shapeKeys are where Terraform describes a value by one of the same shape.
var shapeKeys = []string{"type", "sensitive_values", "before_sensitive", "after_sensitive", "after_unknown"}

// search finds the mappings that are, or were meant to be, a bundle.
func search(node *yaml.Node) []*yaml.Node {
	if isMapping(lookUp(node, "certs")) && isMapping(lookUp(node, "trustdinfo")) {
		return []*yaml.Node{node}
	}

	children := node.Content

	switch {
	case node.Kind == yaml.MappingNode:
		children = nil

		for key, value := range document.Entries(node) {
			if !slices.Contains(shapeKeys, key) {
				children = append(children, value)
			}
		}
	case node.Kind == yaml.ScalarNode && strings.Contains(node.Value, "trustdinfo"):
		// An output that was made with yamlencode or jsonencode. Other text is no bundle.
		roots, _ := document.Source{Data: []byte(node.Value)}.Parse()
		children = slices.DeleteFunc(roots, func(root *yaml.Node) bool { return !isMapping(root) })
	}

	var found []*yaml.Node
	for _, child := range children {
		found = append(found, search(child)...)
	}

	return found
}

func whyNoBundle(source document.Source, root *yaml.Node) error {
	switch {
	case lookUp(root, "machine") != nil:
		return source.Errorf(0, "is a machine config, not a secrets bundle. talos_secrets makes a bundle of a control plane's, given as src")
	case lookUp(root, "contexts") != nil:
		return source.Errorf(0, "is a talosconfig or kubeconfig, not a secrets bundle. With a talosconfig, talos_secrets recovers the bundle from a node")
	case slices.ContainsFunc([]string{"cluster", "secrets", "trustdinfo", "certs"}, func(key string) bool { return lookUp(root, key) != nil }):
		if _, err := decode(source, root); err != nil {
			return err
		}
	}

	return source.Errorf(0, "holds no secrets bundle. It should be what talosctl gen secrets writes, or Terraform's machine_secrets from tofu output -json")
}

func decode(source document.Source, root *yaml.Node) (*Bundle, error) {
	bundle, given := Empty(), map[string]*yaml.Node{}

	for _, f := range bundle.fields() {
		node := lookUp(root, strings.Split(f.path, ".")...)
		if document.IsNull(node) {
			continue
		}

		given[f.path] = node

		switch {
		case node.Kind != yaml.ScalarNode:
			return nil, source.Errorf(node.Line, "%s must be text", f.path)
		case strings.Contains(node.Value, "${"), strings.Contains(node.Value, "{{"), strings.HasPrefix(node.Value, "ref+"):
			return nil, source.Errorf(node.Line, "%s refers to a variable or a store, and must be the value itself", f.path)
		case !f.set(node.Value):
			return nil, source.Errorf(node.Line, "%s is not valid base64", f.path)
		}
	}

	// Empty values stand for a cluster that does without, and only in pairs.
	var optional []string

	for _, pair := range [][]string{{clusterID, clusterSecret}, {aescbcKey, secretboxKey}} {
		if !slices.ContainsFunc(pair, func(path string) bool { return given[path] == nil || given[path].Value != "" }) {
			optional = append(optional, pair...)
		}
	}

	if missing := bundle.missing(optional); len(missing) > 0 {
		return nil, source.Errorf(0, "the secrets bundle lacks %s. Restore it from version control, or recover it from a node", strings.Join(missing, ", "))
	}

	if path, problem := bundle.firstFault(); problem != "" {
		return nil, source.Errorf(given[path].Line, "%s %s", path, problem)
	}

	return bundle, nil
}

// lookUp follows keys in any tool's spelling: k8saggregator, k8s_aggregator or K8sAggregator, and crt or cert.
func lookUp(node *yaml.Node, keys ...string) *yaml.Node {
	if len(keys) == 0 {
		return node
	}

	for key, value := range document.Entries(node) {
		if key = strings.ReplaceAll(strings.ToLower(key), "_", ""); key == keys[0] || key == "cert" && keys[0] == "crt" {
			return lookUp(value, keys[1:]...)
		}
	}

	return nil
}

func isMapping(node *yaml.Node) bool { return node != nil && node.Kind == yaml.MappingNode }
