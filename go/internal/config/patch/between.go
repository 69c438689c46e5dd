package patch

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/config/document"
)

// orderedKinds are those of which Talos tries the documents in their order.
var orderedKinds = []string{"KubeAuthorizerConfig", "LinkAliasConfig"}

// Between returns the documents of a strategic merge patch that turns one config into another.
func Between(before, after *document.Config) *document.Config {
	return Compose(Edits(before, after))
}

// Edits takes apart what it takes to turn one config into another.
func Edits(before, after *document.Config) []Edit {
	var (
		edits    []Edit
		compare  = comparer{keptSections: keptSections(after)}
		oldRoots = map[document.ID]*yaml.Node{}
		added    = map[string]*additions{}
		newIDs   = after.IDs()
	)

	for _, root := range before.Roots() {
		id := document.IDOf(root)
		if slices.Contains(newIDs, id) && !reordered(id.Kind, before.IDs(), newIDs) {
			oldRoots[id] = root

			continue
		}

		deletion := step{id: "-" + strconv.Quote(id.String()), node: withKeysOf(root, identifyingKeys, directed(deleteIt))}
		edits = append(edits, leaf(document.Root(id.Kind), deletion))
	}

	for _, root := range after.Roots() {
		id := document.IDOf(root)
		header := step{id: strconv.Quote(id.String()), node: withKeysOf(root, identifyingKeys, nil)}
		old, existed := oldRoots[id]

		if !existed && slices.Contains(orderedKinds, id.Kind) {
			if added[id.Kind] == nil {
				added[id.Kind] = &additions{}
			}

			header = added[id.Kind].addKeyed(header.id, header.node)
		}

		edits = append(edits, compare.keyed(document.Root(id.Kind), header, old, root)...)
	}

	return edits
}

// reordered reports whether the documents of a kind can only be put in their new order by adding all of them anew.
func reordered(kind string, before, after []document.ID) bool {
	if !slices.Contains(orderedKinds, kind) {
		return false
	}

	wanted := slices.DeleteFunc(slices.Clone(after), func(id document.ID) bool { return id.Kind != kind })
	kept := slices.DeleteFunc(slices.Clone(before), func(id document.ID) bool { return !slices.Contains(wanted, id) })

	return !slices.Equal(kept, wanted[:len(kept)])
}

// keptSections are emptied key by key, so that the same edit suits a node that has other keys there.
// Any other is deleted whole: Talos refuses even an empty section beside the document that took its place.
func keptSections(config *document.Config) []string {
	if config.Has("KubeNodeConfig") {
		return []string{"machine.network"}
	}

	return []string{"machine.network", "machine.nodeLabels"}
}

type comparer struct {
	keptSections []string
}

// keyed compares a document, or an item of a list that is matched by a key. Old is nil for a new one.
func (c comparer) keyed(place document.Place, header step, old, updated *yaml.Node) []Edit {
	known := old
	if old == nil {
		known = header.node
	}

	edits, merges := c.entries(place, known, updated)

	switch {
	case !merges:
		header.node = withKeysOf(header.node, keysOf(header.node), replacement(place, updated))
		header.id = "=" + header.id

		return []Edit{leaf(place, header)}
	case len(edits) == 0 && old == nil:
		return []Edit{leaf(place, header)}
	default:
		return under(header, edits)
	}
}

// entries compares two mappings key by key. It gives up if one key cannot be merged.
func (c comparer) entries(place document.Place, old, updated *yaml.Node) (edits []Edit, merges bool) {
	keys := keysOf(updated)

	for key := range document.Entries(old) {
		if document.Child(updated, key) == nil {
			keys = append(keys, key)
		}
	}

	for _, key := range keys {
		found, merges := c.entry(place.Key(key), key, document.Child(old, key), document.Child(updated, key))
		if !merges {
			return nil, false
		}

		edits = append(edits, found...)
	}

	return edits, true
}

func (c comparer) entry(place document.Place, key string, old, updated *yaml.Node) (edits []Edit, merges bool) {
	as := func(node *yaml.Node) step { return step{id: strconv.Quote(key), key: key, node: node} }
	set := func(node *yaml.Node) ([]Edit, bool) { return []Edit{leaf(place, as(node))}, true }

	if updated == nil && slices.Contains(c.keptSections, place.String()) {
		updated = document.Mapping()
	}

	switch was, is := place.Meaning(old), place.Meaning(updated); {
	case was == is:
		return nil, true
	case updated == nil || (is == "" && updated.Kind != yaml.MappingNode):
		return set(directed(deleteIt))
	case isReplaced(place) && updated.Kind != yaml.ScalarNode:
		return set(tidied(place, updated))
	case !mergeable(place, old, updated) && (!isReplaced(place) || old.Kind == yaml.ScalarNode):
		return nil, false
	case updated.Kind == yaml.ScalarNode, len(updated.Content) == 0 && document.IsNull(old):
		return set(updated)
	case updated.Kind == yaml.SequenceNode:
		if edits, merges = c.items(place, old, updated); merges {
			return under(as(document.List()), edits), true
		}

		return set(wholeList(place, old, updated))
	}

	switch edits, merges = c.entries(place, old, updated); {
	case !merges:
		return set(replacement(place, updated))
	case len(edits) == 0:
		return set(document.Mapping())
	default:
		return under(as(document.Mapping()), edits), true
	}
}

// mergeable is false where merging would have to empty a value or change its form, which only replacing its parent can.
func mergeable(place document.Place, old, updated *yaml.Node) bool {
	if document.IsNull(updated) {
		return old == nil
	}

	return document.IsNull(old) || (old.Kind == updated.Kind && (!place.IsZero(updated) || place.Boolean(updated)))
}

// items compares two lists item by item. It gives up if deleting, changing and appending items does not give the new list.
func (c comparer) items(place document.Place, old, updated *yaml.Node) (edits []Edit, merges bool) {
	// A patch appends no second copy of what an earlier one added, and a part of a command line means nothing.
	if len(countMeanings(place.Item(), updated.Content)) < len(updated.Content) || isCommandLine(place) {
		return nil, false
	}

	kept, edits := withoutDeleted(place, old, updated)
	if len(kept) > len(updated.Content) {
		return nil, false
	}

	var added additions

	for i, item := range updated.Content {
		key, id := identity(place, item)
		byKey := key != "" && !keyedLists[place.String()].whole

		switch {
		case i < len(kept) && place.Item().Meaning(kept[i]) == place.Item().Meaning(item):
		case i < len(kept) && byKey:
			header := step{id: digest(id), node: withKeysOf(item, []string{key}, nil)}
			edits = append(edits, c.keyed(place.Item(), header, kept[i], item)...)
		case i < len(kept):
			edits = append(edits, leaf(place.Item(), step{id: "=" + digest(id), node: tidied(place.Item(), item)}))
		case byKey:
			edits = append(edits, c.keyed(place.Item(), added.addKeyed(id, withKeysOf(item, []string{key}, nil)), nil, item)...)
		default:
			edit := leaf(place.Item(), added.add(place.Item().Meaning(item), tidied(place.Item(), item)))
			edit.List = "[]"
			edits = append(edits, edit)
		}
	}

	return edits, gives(place, old, compose(document.List(), edits, nil), updated)
}

// withoutDeleted deletes the items whose key the new list does not have.
func withoutDeleted(place document.Place, old, updated *yaml.Node) (kept []*yaml.Node, deletions []Edit) {
	if document.IsNull(old) {
		return nil, nil
	}

	for _, item := range old.Content {
		key, id := identity(place, item)
		same := func(other *yaml.Node) bool { _, otherID := identity(place, other); return otherID == id }

		if key == "" || slices.ContainsFunc(updated.Content, same) {
			kept = append(kept, item)
		} else {
			deletions = append(deletions, leaf(place.Item(), step{id: "-" + digest(id), node: withKeysOf(item, []string{key}, directed(deleteIt))}))
		}
	}

	return kept, deletions
}

// wholeList is the list as it is if merging it gives just that, and otherwise one that replaces the old one.
func wholeList(place document.Place, old, updated *yaml.Node) *yaml.Node {
	list := tidied(place, updated)
	if !gives(place, old, list, updated) {
		list.Content = slices.Insert(list.Content, 0, directed(replaceIt))
	}

	return list
}

func gives(place document.Place, old, part, wanted *yaml.Node) bool {
	merged, err := new(merger).merge(place, document.Clone(old), part)

	return err == nil && place.Meaning(merged) == place.Meaning(wanted)
}

// additions names the new items of one list. Each name covers the items before it, so
// that two configs share an item only if they share those too, and the order holds.
type additions struct {
	last  string
	keyed []step
}

func (a *additions) add(id string, node *yaml.Node) step {
	a.last = digest(a.last + id)

	return step{id: a.last, node: node}
}

func (a *additions) addKeyed(id string, header *yaml.Node) step {
	added := a.add(id, header)
	added.after = slices.Clip(a.keyed)
	a.keyed = append(a.keyed, added)

	return added
}

func digest(text string) string {
	return fmt.Sprintf("[%.16x]", sha256.Sum256([]byte(text)))
}

func leaf(place document.Place, last step) Edit {
	return Edit{Setting: last.id, Meaning: directive(last.node) + place.Meaning(last.node), Place: place, path: []step{last}}
}

func directed(value string) *yaml.Node {
	mapping := document.Mapping()
	document.Put(mapping, directiveKey, document.Text(value))

	return mapping
}

func replacement(place document.Place, mapping *yaml.Node) *yaml.Node {
	return withKeysOf(directed(replaceIt), []string{directiveKey}, tidied(place, mapping))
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

func keysOf(mapping *yaml.Node) []string {
	var keys []string
	for key := range document.Entries(mapping) {
		keys = append(keys, key)
	}

	return keys
}

// tidied copies a value without the empty fields that Talos's own tools write. A 0 stays, as in `slot: 0`.
func tidied(place document.Place, node *yaml.Node) *yaml.Node {
	tidy := *node
	tidy.Content = nil

	for key, value := range document.Entries(node) {
		if place.Key(key).Meaning(value) != "" || value.Value == "0" {
			document.Put(&tidy, key, tidied(place.Key(key), value))
		}
	}

	if node.Kind == yaml.SequenceNode {
		for _, item := range node.Content {
			tidy.Content = append(tidy.Content, tidied(place.Item(), item))
		}
	}

	return &tidy
}
