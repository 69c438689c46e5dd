package patch

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/config/document"
)

// Between returns the documents of a strategic merge patch that turns one config into another.
func Between(before, after *document.Config) *document.Config {
	oldRoots := map[document.ID]*yaml.Node{}
	for _, root := range before.Roots() {
		oldRoots[document.IDOf(root)] = root
	}

	var parts []*yaml.Node

	for _, root := range after.Roots() {
		id := document.IDOf(root)
		if part := difference(document.Root(id.Kind), oldRoots[id], root); part != nil {
			parts = append(parts, withKeysOf(root, identifyingKeys, part))
		}

		delete(oldRoots, id)
	}

	for _, id := range before.IDs() {
		if root, gone := oldRoots[id]; gone {
			parts = append(parts, withKeysOf(root, identifyingKeys, directed(deleteIt)))
		}
	}

	return document.New(parts...)
}

func directed(value string) *yaml.Node {
	mapping := document.Mapping()
	document.Put(mapping, directiveKey, document.Text(value))

	return mapping
}

// withKeysOf puts the keys that identify the whole in front of a part of it.
func withKeysOf(whole *yaml.Node, keys []string, part *yaml.Node) *yaml.Node {
	mapping := document.Mapping()

	for _, key := range keys {
		if value := document.Child(whole, key); value != nil {
			document.Put(mapping, key, value)
		}
	}

	for key, value := range document.Entries(part) {
		document.Put(mapping, key, value)
	}

	return mapping
}

// difference is the patch for one value, or nil if none is needed.
func difference(place document.Place, old, updated *yaml.Node) *yaml.Node {
	switch was, is := place.Meaning(old), place.Meaning(updated); {
	case was == is:
		return nil
	case updated == nil || (is == "" && updated.Kind == yaml.ScalarNode):
		return directed(deleteIt)
	case was == "" || old.Kind != updated.Kind || updated.Kind == yaml.ScalarNode || isReplaced(place):
		return updated
	case updated.Kind == yaml.SequenceNode:
		return listDifference(place, old.Content, updated.Content)
	}

	part := document.Mapping()

	for _, side := range []*yaml.Node{updated, old} {
		for key := range document.Entries(side) {
			was, is := document.Child(old, key), document.Child(updated, key)

			switch changed := difference(place.Key(key), was, is); {
			case changed == nil:
			case changed == is && !mergeable(place.Key(key), was, is):
				return withKeysOf(directed(replaceIt), []string{directiveKey}, updated)
			default:
				document.Put(part, key, changed)
			}
		}
	}

	return part
}

// mergeable is false where merging would have to empty a value or change its form, which only replacing its parent can.
func mergeable(place document.Place, old, updated *yaml.Node) bool {
	return old == nil || (old.Kind == updated.Kind && !document.IsNull(updated) && (!place.IsZero(updated) || place.Boolean(updated)))
}

// listDifference gives only the new and changed items if merging those gives the list, and otherwise all of it.
func listDifference(place document.Place, old, updated []*yaml.Node) *yaml.Node {
	part := document.List()

	for i, item := range updated {
		if i >= len(old) {
			part.Content = append(part.Content, item)
		} else if changed := difference(place.Item(), old[i], item); changed != nil {
			if key, _ := identity(place, item); key != "" && !keyedLists[place.String()].whole {
				item = withKeysOf(item, []string{key}, changed)
			}

			part.Content = append(part.Content, item)
		}
	}

	merged, err := new(merger).merge(place, document.Clone(document.List(old...)), part)
	if err == nil && place.Meaning(merged) == place.Meaning(document.List(updated...)) {
		return part
	}

	return document.List(slices.Concat([]*yaml.Node{directed(replaceIt)}, updated)...)
}
