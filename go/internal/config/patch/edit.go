package patch

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/config/document"
)

// Edit is the smallest part of a strategic merge patch that stands by itself: one value, one new item of a list, or one deletion.
// An edit that several configs need can be applied to each of them before the edits that they do not share.
type Edit struct {
	// Setting identifies what is edited, alike for every config. For a new item of a list it covers the new items before it.
	Setting string
	// Meaning spells what the setting becomes. It may be a secret.
	Meaning string
	// List identifies the list that the edit adds an item to, if it does. Such edits must be applied in their order.
	List string
	// Place is where the edit is.
	Place document.Place

	// path leads from the list of documents to the value.
	path []step
}

// step is a part of a patch: a document, the value of a key, or an item of a list.
type step struct {
	// id is unique among the steps that have the same parent.
	id string
	// key is used if the parent is a mapping.
	key string
	// node is the whole value in an edit's last step, and elsewhere only what identifies it.
	node *yaml.Node
	// after holds the new siblings that must exist first, since a patch can only append.
	after []step
}

// Document is the document that the edit is in.
func (e Edit) Document() document.ID { return document.IDOf(e.path[0].node) }

// Value is the value as a patch has it.
func (e Edit) Value() *yaml.Node { return document.Clone(e.last()) }

func (e Edit) last() *yaml.Node { return e.path[len(e.path)-1].node }

// Deletes reports whether the edit takes something away.
func (e Edit) Deletes() bool { return directive(e.last()) == deleteIt }

// Overrides reports whether the edit sets a single value, which takes the place of another that an earlier patch set.
func (e Edit) Overrides() bool {
	value := e.last()

	return e.List == "" && value.Kind == yaml.ScalarNode && mergeable(e.Place, value, value)
}

// under puts a step in front of the edits' paths.
func under(parent step, edits []Edit) []Edit {
	for i, edit := range edits {
		edits[i].Setting, edits[i].path = parent.id+edit.Setting, slices.Concat([]step{parent}, edit.path)

		if edit.List != "" {
			edits[i].List = parent.id + edit.List
		}
	}

	return edits
}

// Compose writes edits as the documents of one patch, which is to be applied after the earlier edits.
func Compose(edits []Edit, earlier ...Edit) *document.Config {
	return document.New(compose(document.List(), edits, earlier).Content...)
}

func compose(top *yaml.Node, edits, earlier []Edit) *yaml.Node {
	exists := map[string]bool{}

	for _, edit := range earlier {
		parent := ""

		for _, current := range edit.path {
			for _, sibling := range current.after {
				exists[parent+sibling.id] = true
			}

			parent += current.id
			exists[parent] = true
		}
	}

	written := map[string]*yaml.Node{"": top}

	write := func(parent string, child step) {
		if written[parent+child.id] != nil {
			return
		}

		node := document.Clone(child.node)
		written[parent+child.id] = node

		if into := written[parent]; into.Kind == yaml.MappingNode {
			document.Put(into, child.key, node)
		} else {
			into.Content = append(into.Content, node)
		}
	}

	for _, edit := range edits {
		parent := ""

		for _, current := range edit.path {
			for _, sibling := range current.after {
				if !exists[parent+sibling.id] {
					write(parent, sibling)
				}
			}

			write(parent, current)
			parent += current.id
		}
	}

	return top
}
