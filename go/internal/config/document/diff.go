package document

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Leaf is the smallest part of a config that can change by itself.
type Leaf struct {
	// ID is unique in the config, and the same in any other config that has this leaf. It may hold a secret.
	ID string
	// Value is the leaf's meaning. It may be a secret.
	Value string
	// Items, for the leaf that stands for a list's order, are the IDs of its items.
	Items []string

	path  string
	place Place
	node  *yaml.Node
}

// Leaves takes a config apart. An item of a list is identified by its name if
// it has one, and otherwise by its content, so that adding one disturbs no other.
func (c *Config) Leaves() []Leaf {
	var leaves []Leaf

	for _, root := range c.roots {
		id := IDOf(root)
		prefix := ""

		if id.Kind != V1Alpha1 {
			prefix = id.String() + ":"
		}

		for key, value := range Entries(root) {
			if id.Kind == V1Alpha1 || (key != "kind" && key != "name") {
				leaves = appendLeaves(leaves, Leaf{
					ID: quote(id.String()) + quote(key), path: prefix + strings.TrimPrefix(step(key), "."), place: Root(id.Kind).Key(key), node: value,
				})
			}
		}
	}

	return leaves
}

func appendLeaves(leaves []Leaf, at Leaf) []Leaf {
	before := len(leaves)

	for key, value := range Entries(at.node) {
		leaves = appendLeaves(leaves, Leaf{ID: at.ID + quote(key), path: at.path + step(key), place: at.place.Key(key), node: value})
	}

	if at.node.Kind == yaml.SequenceNode {
		leaves = appendItems(leaves, at)
	}

	if len(leaves) == before {
		if at.Value = at.place.Meaning(at.node); at.Value != "" {
			leaves = append(leaves, at)
		}
	}

	return leaves
}

func appendItems(leaves []Leaf, list Leaf) []Leaf {
	order := Leaf{ID: list.ID + "[]", path: list.path, place: list.place}
	seen := map[string]int{}

	for _, node := range list.node.Content {
		item := Leaf{path: list.path + "[]", place: list.place.Item(), node: node}
		key := item.place.NamingKey(node)

		if key == "" {
			item.Value = item.place.Meaning(node)
			item.ID = item.Value
		} else {
			item.ID = key + "=" + item.place.Key(key).Meaning(Child(node, key))
			item.path = list.path + "[" + item.place.Key(key).show(Child(node, key)) + "]"
		}

		seen[item.ID]++
		item.ID = fmt.Sprintf("%s[%s#%d]", list.ID, item.ID, seen[item.ID])
		order.Items = append(order.Items, item.ID)

		if key == "" {
			leaves = append(leaves, item)
		} else {
			leaves = appendLeaves(leaves, item)
		}
	}

	if len(order.Items) == 0 {
		return leaves
	}

	return append(leaves, order)
}

// NamingKey is the key that names an item of a list, or empty if it has none.
func (p Place) NamingKey(item *yaml.Node) string {
	for _, key := range []string{"interface", "deviceSelector", "vlanId", "name", "mountPath", "path", "slot", "publicKey"} {
		if p.Key(key).Meaning(Child(item, key)) != "" {
			return key
		}
	}

	return ""
}

var simpleKey = regexp.MustCompile(`^[\w-]+$`)

func step(key string) string {
	if simpleKey.MatchString(key) {
		return "." + key
	}

	return "[" + quote(key) + "]"
}

// Action is what a change does to its path.
type Action string

// The actions.
const (
	Added     Action = "added"
	Removed   Action = "removed"
	Changed   Action = "changed"
	Reordered Action = "reordered"
)

// Change is one difference between two configs. Its exported fields hold no secret.
type Change struct {
	Path   string `json:"path" doc:"Where, as in V(machine.certSANs[]), or V(HostnameConfig:hostname) outside the main document."`
	Action Action `json:"action" doc:"V(added), V(removed), V(changed) or V(reordered)."`
	Before string `json:"before" doc:"The old value, shortened, with secrets masked."`
	After  string `json:"after" doc:"The new value, shortened, with secrets masked."`

	id    string
	place Place
}

// Leaf is the ID of the leaf that changes.
func (c Change) Leaf() string { return c.id }

// Place is where the change is.
func (c Change) Place() Place { return c.place }

func (c Change) String() string {
	switch c.Action {
	case Added:
		return fmt.Sprintf("adds %s: %s", c.Path, c.After)
	case Removed:
		return fmt.Sprintf("removes %s: %s", c.Path, c.Before)
	case Reordered:
		return "reorders " + c.Path
	default:
		return fmt.Sprintf("changes %s from %s to %s", c.Path, c.Before, c.After)
	}
}

// Diff lists what differs in meaning, sorted by path.
func Diff(before, after *Config) []Change {
	changes := []Change{}
	oldLeaves, remaining := before.Leaves(), map[string]Leaf{}

	for _, leaf := range oldLeaves {
		remaining[leaf.ID] = leaf
	}

	for _, leaf := range after.Leaves() {
		old, existed := remaining[leaf.ID]
		delete(remaining, leaf.ID)

		change := Change{Path: leaf.path, id: leaf.ID, place: leaf.place}

		switch {
		case leaf.Items != nil && !SameOrder(old.Items, leaf.Items):
			change.Action, change.Before, change.After = Reordered, "(old order)", "(new order)"
		case leaf.Items != nil, old.Value == leaf.Value:
			continue
		case !existed:
			change.Action, change.After = Added, leaf.place.show(leaf.node)
		default:
			change.Action, change.Before, change.After = Changed, old.place.show(old.node), leaf.place.show(leaf.node)
			if change.Before == change.After {
				change.After += " (changed)"
			}
		}

		changes = append(changes, change)
	}

	for _, old := range oldLeaves {
		if _, gone := remaining[old.ID]; gone && old.Items == nil {
			changes = append(changes, Change{Path: old.path, Action: Removed, Before: old.place.show(old.node), id: old.ID, place: old.place})
		}
	}

	slices.SortStableFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })

	return changes
}

// SameOrder reports whether the items that two lists share come in the same order.
func SameOrder(a, b []string) bool {
	positions := make(map[string]int, len(a))
	for i, item := range a {
		positions[item] = i
	}

	last := -1

	for _, item := range b {
		if position, shared := positions[item]; shared && position < last {
			return false
		} else if shared {
			last = position
		}
	}

	return true
}

// Sides writes changes as two texts, a line for each path, for a line-based diff to show.
func Sides(changes []Change) (before, after string) {
	var old, updated strings.Builder

	for i, change := range changes {
		if change.Action != Added {
			old.WriteString(change.Path + ": " + change.Before + "\n")
		}

		if change.Action == Removed {
			continue
		}

		updated.WriteString(change.Path + ": " + change.After)

		// One secret item that takes another's place would look like no change.
		if change.Action == Added && slices.ContainsFunc(changes[i:], func(other Change) bool {
			return other.Path == change.Path && other.Before == change.After
		}) {
			updated.WriteString(" (changed)")
		}

		updated.WriteString("\n")
	}

	return old.String(), updated.String()
}
