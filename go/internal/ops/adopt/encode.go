package adopt

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/config/folder"
)

// inherited are the keys that a node can take from its pool or the defaults, in the order in which they are written.
var inherited = []string{"disk", "installer", "platform", "secure_boot", "labels", "taints"}

// entry is a key and its value. The three keys that name an installer are one setting.
type entry struct {
	key   string
	value any
}

func (e entry) String() string { return fmt.Sprintf("%s=%#v", e.key, e.value) }

// settingsOf has what a node's entry would say if there were no pools and no defaults.
func settingsOf(node folder.Node) map[string]entry {
	settings := map[string]entry{}

	for _, each := range []struct {
		setting string
		isSet   bool
		entry
	}{
		{"disk", node.Disk.Path != "", entry{"disk", node.Disk.Path}},
		{"disk", node.Disk.Selector != nil, entry{"disk", node.Disk.Selector}},
		{"installer", node.Extensions != nil, entry{"extensions", node.Extensions}},
		{"installer", node.Schematic != "", entry{"schematic", node.Schematic}},
		{"installer", node.Image != "", entry{"image", node.Image}},
		{"platform", node.Platform != "", entry{"platform", node.Platform}},
		{"secure_boot", node.SecureBoot != nil, entry{"secure_boot", true}},
		{"labels", node.Labels != nil, entry{"labels", node.Labels}},
		{"taints", node.Taints != nil, entry{"taints", node.Taints}},
	} {
		if each.isSet {
			settings[each.setting] = each.entry
		}
	}

	return settings
}

// formPools groups the workers that have the same installer, labels and taints, where some workers have others.
func formPools(nodes []folder.Node) {
	var signatures []string

	groups := map[string][]*folder.Node{}

	for i, node := range nodes {
		settings := settingsOf(node)
		if signature := fmt.Sprint(settings["installer"], settings["labels"], settings["taints"]); !node.ControlPlane {
			if groups[signature] == nil {
				signatures = append(signatures, signature)
			}

			groups[signature] = append(groups[signature], &nodes[i])
		}
	}

	taken, defaults := map[string]bool{"": true}, shared(nodes)

	for _, signature := range signatures {
		group := groups[signature]
		own := without(settingsOf(*group[0]), defaults)

		if len(group) < 2 || len(groups) < 2 || cmp.Or(own["installer"].key, own["labels"].key, own["taints"].key) == "" {
			continue
		}

		name := poolName(*group[0], taken)
		for _, node := range group {
			node.Pool = name
		}
	}
}

// poolName is the first free one of the node's label values, label names and extensions, or else a number.
func poolName(node folder.Node, taken map[string]bool) string {
	var words []string

	for _, key := range slices.Sorted(maps.Keys(node.Labels)) {
		if value := node.Labels[key]; !slices.Contains([]string{"true", "false", "yes", "no"}, value) {
			words = append(words, value)
		}

		words = append(words, path.Base(key))
	}

	for _, extension := range slices.Backward(node.Extensions) {
		words = append(words, path.Base(extension))
	}

	for _, word := range append(words, fmt.Sprint("pool-", len(taken))) {
		if name := slug(word); !taken[name] {
			taken[name] = true

			return name
		}
	}

	return ""
}

// shared has the value that most nodes have of each setting, if all have one: a node can override a key, but not unsay it.
func shared(nodes []folder.Node) map[string]entry {
	common, counts, sets := map[string]entry{}, map[string]int{}, map[string]int{}

	for _, node := range nodes {
		for setting, own := range settingsOf(node) {
			sets[setting]++

			if counts[own.String()]++; counts[own.String()] > counts[common[setting].String()] {
				common[setting] = own
			}
		}
	}

	maps.DeleteFunc(common, func(setting string, own entry) bool {
		return sets[setting] < len(nodes) || counts[own.String()] < min(2, len(nodes))
	})

	return common
}

func without(settings map[string]entry, wider map[string]entry) map[string]entry {
	maps.DeleteFunc(settings, func(setting string, own entry) bool { return own.String() == wider[setting].String() })

	return settings
}

func inOrder(settings map[string]entry) (entries mapping) {
	for _, setting := range inherited {
		if own, isSet := settings[setting]; isSet {
			entries = append(entries, own)
		}
	}

	return entries
}

// mapping keeps the order of its keys, and leaves out those whose value is empty text or an empty mapping of its own kind.
type mapping []entry

// MarshalYAML implements yaml.Marshaler.
func (m mapping) MarshalYAML() (any, error) {
	node := &yaml.Node{Kind: yaml.MappingNode}

	for _, each := range m {
		if nested, isMapping := each.value.(mapping); each.value == "" || isMapping && nested == nil {
			continue
		}

		var key, value yaml.Node

		if err := errors.Join(key.Encode(each.key), value.Encode(each.value)); err != nil {
			return nil, err
		}

		node.Content = append(node.Content, &key, &value)
	}

	return node, nil
}

func when(condition bool, text string) string {
	if condition {
		return text
	}

	return ""
}

// encode writes cluster.yaml, with each setting at the widest level at which it holds.
func encode(described *folder.Folder) ([]byte, error) {
	var pools, nodes mapping

	defaults, ofPool := shared(described.Nodes), map[string]map[string]entry{"": {}}

	for _, node := range described.Nodes {
		if ofPool[node.Pool] == nil {
			ofPool[node.Pool] = without(shared(slices.DeleteFunc(slices.Clone(described.Nodes), func(n folder.Node) bool { return n.Pool != node.Pool })), defaults)
			pools = append(pools, entry{node.Pool, append(mapping{}, inOrder(ofPool[node.Pool])...)})
		}

		wider := maps.Clone(defaults)
		maps.Copy(wider, ofPool[node.Pool])

		nodes = append(nodes, entry{node.Name, append(mapping{
			{"address", node.Address}, {"role", when(node.ControlPlane, node.Role())}, {"pool", node.Pool},
			{"hostname", when(node.Hostname != node.Name, node.Hostname)}, {"talos", when(node.Talos != described.Talos, node.Talos.String())},
		}, inOrder(without(settingsOf(node), wider))...)})
	}

	text := bytes.NewBufferString("---\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)

	err := errors.Join(encoder.Encode(mapping{
		{"format", folder.Format}, {"name", described.Name}, {"endpoint", described.Endpoint},
		{"talos", described.Talos.String()}, {"kubernetes", described.Kubernetes.String()}, {"contract", "v" + described.Contract.Line()},
		{"factory", described.Factory}, {"defaults", inOrder(defaults)}, {"pools", pools}, {"nodes", nodes},
	}), encoder.Close())

	return text.Bytes(), err
}
