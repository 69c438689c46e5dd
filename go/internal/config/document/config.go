// Package document reads, compares and masks Talos machine configs as YAML
// trees, so that it also works on kinds and fields that machinery has never seen.
package document

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// V1Alpha1 stands for the kind of the main document, which has no kind field.
const V1Alpha1 = "v1alpha1"

// ID is what makes a document unique within a config.
type ID struct {
	Kind string
	Name string
}

// IDOf identifies the document with this root.
func IDOf(root *yaml.Node) ID {
	if kind := Scalar(root, "kind"); kind != "" {
		return ID{Kind: kind, Name: Scalar(root, "name")}
	}

	return ID{Kind: V1Alpha1}
}

func (id ID) String() string {
	if id.Name == "" {
		return id.Kind
	}

	return id.Kind + "/" + id.Name
}

// Config is a whole machine config. It never changes: edits return a new one.
type Config struct {
	roots []*yaml.Node
	// exact holds the bytes that it was read from, if a node would take them as they are.
	exact []byte
}

// New makes a config of documents, which the caller must not touch afterwards.
func New(roots ...*yaml.Node) *Config {
	return &Config{roots: roots}
}

// Load reads a config that a user wrote, or saved with `talosctl get machineconfig`.
func Load(source Source) (*Config, error) {
	if err := source.checkSize(); err != nil {
		return nil, err
	}

	roots, plain, err := source.parse()
	if err != nil {
		return nil, err
	}

	if slices.ContainsFunc(roots, isEnvelope) {
		return unwrap(source, roots)
	}

	return assemble(source, roots, plain)
}

// FromNode reads a config that a node holds, and keeps its exact bytes.
func FromNode(source Source) (*Config, error) {
	roots, _, err := source.parse()
	if err != nil {
		return nil, err
	}

	return assemble(source, roots, true)
}

func assemble(source Source, roots []*yaml.Node, keepBytes bool) (*Config, error) {
	if len(roots) == 0 {
		return nil, source.Errorf(0, "holds no machine config")
	}

	lines := map[ID]int{}

	for _, root := range roots {
		if err := CheckDocument(source, root); err != nil {
			return nil, err
		}

		if first, repeated := lines[IDOf(root)]; repeated {
			return nil, source.Errorf(root.Line, "repeats the document %s of line %d", IDOf(root), first)
		}

		lines[IDOf(root)] = root.Line
	}

	config := New(roots...)
	if keepBytes {
		config.exact = source.Data
	}

	return config, nil
}

// CheckDocument refuses a tree that cannot be a document of a config or of a patch.
func CheckDocument(source Source, root *yaml.Node) error {
	switch {
	case root.Kind != yaml.MappingNode:
		return source.Errorf(root.Line, "a document must be a mapping")
	case Child(root, "sops", "mac") != nil:
		return source.Errorf(0, "is encrypted with SOPS; pass its decrypted text instead")
	case Scalar(root, "kind") != "" && Scalar(root, "apiVersion") == "":
		return source.Errorf(root.Line, "the document has a kind but no apiVersion")
	case Scalar(root, "kind") == "" && Child(root, "apiVersion") != nil:
		return source.Errorf(root.Line, "the document has an apiVersion but no kind")
	default:
		return nil
	}
}

// Roots returns a copy of each document's tree.
func (c *Config) Roots() []*yaml.Node {
	return Clone(List(c.roots...)).Content
}

// Bytes is the config as a node takes it: the original text where that will do.
func (c *Config) Bytes() ([]byte, error) {
	if c.exact != nil || len(c.roots) == 0 {
		return c.exact, nil
	}

	var text bytes.Buffer

	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)

	for _, root := range c.roots {
		if err := encoder.Encode(root); err != nil {
			return nil, fmt.Errorf("writing the document %s: %w", IDOf(root), err)
		}
	}

	if err := encoder.Close(); err != nil {
		return nil, fmt.Errorf("writing the config: %w", err)
	}

	return text.Bytes(), nil
}

// IDs lists the documents in order.
func (c *Config) IDs() []ID {
	ids := make([]ID, len(c.roots))
	for i, root := range c.roots {
		ids[i] = IDOf(root)
	}

	return ids
}

// Has reports whether the config holds a document of the kind.
func (c *Config) Has(kind string) bool {
	return c.index(kind) >= 0
}

// Get is the scalar at a dotted path in the first document of the kind, or empty.
func (c *Config) Get(kind, path string) string {
	return Scalar(c.at(kind, path))
}

// Decode reads the value at a dotted path into a variable, and leaves it alone if there is none.
func (c *Config) Decode(kind, path string, into any) error {
	node := c.at(kind, path)
	if IsNull(node) {
		return nil
	}

	// The decoder's own message would quote the value.
	if node.Decode(into) != nil {
		return fmt.Errorf("%s in the %s document does not have the expected form", path, kind)
	}

	return nil
}

// Set returns the config with a string at a dotted path in the first document
// of the kind. It creates missing mappings on the way, but not the document.
func (c *Config) Set(kind, path, value string) (*Config, error) {
	index := c.index(kind)
	if index < 0 {
		return nil, fmt.Errorf("the config has no %s document", kind)
	}

	roots, keys := c.Roots(), strings.Split(path, ".")
	parent := roots[index]

	for _, key := range keys[:len(keys)-1] {
		if IsNull(Child(parent, key)) {
			Put(parent, key, Mapping())
		}

		if parent = Child(parent, key); parent.Kind != yaml.MappingNode {
			return nil, fmt.Errorf("cannot set %s in the %s document: %s is not a mapping", path, kind, key)
		}
	}

	Put(parent, keys[len(keys)-1], Text(value))

	return New(roots...), nil
}

// Role is controlplane or worker, or whatever else machine.type says.
func (c *Config) Role() string {
	role := c.Get(V1Alpha1, "machine.type")

	return cmp.Or(map[string]string{"init": "controlplane", "join": "worker"}[role], role)
}

func (c *Config) index(kind string) int {
	return slices.IndexFunc(c.roots, func(root *yaml.Node) bool { return IDOf(root).Kind == kind })
}

func (c *Config) at(kind, path string) *yaml.Node {
	index := c.index(kind)
	if index < 0 {
		return nil
	}

	return Child(c.roots[index], strings.Split(path, ".")...)
}
