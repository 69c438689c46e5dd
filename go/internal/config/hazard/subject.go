package hazard

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/config/document"
)

// subject is a node on one step.
type subject struct {
	Node
	step

	documents []*yaml.Node
	// components are those of Kubernetes that the node's config runs.
	components []component
}

// match is one thing that sets a rule off.
type match struct {
	// object is its name in accept and refuse.
	object string
	// evidence is a clause about the node. It never quotes a value that could be a secret.
	evidence string
}

func newSubject(node Node) subject {
	s := subject{Node: node}
	if node.Config != nil {
		s.documents = node.Config.Roots()
	}

	s.components = slices.DeleteFunc(slices.Clone(components), func(c component) bool { return !s.runs(c) })

	return s
}

// values finds what is at a place: machine.kubelet.image in the main document, or KubeletConfig:image in
// one of that kind. A list stands for each of its items, and * for each value of a mapping.
func (s subject) values(place string) (found []*yaml.Node) {
	kind, path, own := strings.Cut(place, ":")
	if !own {
		kind, path = document.V1Alpha1, place
	}

	for _, root := range s.documents {
		if document.IDOf(root).Kind == kind {
			found = append(found, descend(root, strings.Split(path, "."))...)
		}
	}

	return found
}

func descend(node *yaml.Node, keys []string) (found []*yaml.Node) {
	switch {
	case document.IsNull(node):
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			found = append(found, descend(item, keys)...)
		}
	case len(keys) == 0:
		found = append(found, node)
	default:
		for key, value := range document.Entries(node) {
			if keys[0] == "*" || keys[0] == key {
				found = append(found, descend(value, keys[1:])...)
			}
		}
	}

	return found
}

// texts lists the scalars at the places.
func (s subject) texts(places ...string) (texts []string) {
	for _, place := range places {
		for _, value := range s.values(place) {
			texts = append(texts, value.Value)
		}
	}

	return texts
}

// text is the first scalar at the places, or empty.
func (s subject) text(places ...string) string {
	if texts := s.texts(places...); len(texts) > 0 {
		return texts[0]
	}

	return ""
}

// is reports whether a place holds a boolean of that value, in any spelling that Talos's YAML reader takes.
func (s subject) is(want bool, places ...string) bool {
	return slices.ContainsFunc(places, func(place string) bool {
		return slices.ContainsFunc(s.values(place), func(node *yaml.Node) bool {
			var value bool

			return node.Decode(&value) == nil && value == want
		})
	})
}

// keys lists the keys of the mappings at the places.
func (s subject) keys(places ...string) (keys []string) {
	for _, place := range places {
		for _, mapping := range s.values(place) {
			for key := range document.Entries(mapping) {
				keys = append(keys, key)
			}
		}
	}

	return keys
}

func (s subject) has(kind string) bool { return s.Config != nil && s.Config.Has(kind) }

// when is a trigger that matches once or not at all.
func when(text, object, evidence string, holds func(subject) bool) Trigger {
	return Trigger{Text: text, find: func(s subject) []match {
		if !holds(s) {
			return nil
		}

		return []match{{object, evidence}}
	}}
}

// quoted writes names as Markdown code.
func quoted(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }
