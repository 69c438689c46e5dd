package patch

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/config/document"
)

const (
	directiveKey = "$patch"
	deleteIt     = "delete"
	replaceIt    = "replace"
)

// replacedPlaces are those that Talos replaces whole, where it merges or appends elsewhere.
var replacedPlaces = []string{
	"cluster.network.podSubnets", "cluster.network.serviceSubnets", "cluster.apiServer.auditPolicy",
	"NetworkRuleConfig:ingress", "NetworkRuleConfig:portSelector.ports",
	"KubeNetworkConfig:podSubnets", "KubeNetworkConfig:serviceSubnets", "KubeAuditPolicyConfig:configuration",
	"KubeAuthenticationConfig:configuration", "KubeCredentialProviderConfig:configuration", "KubeStaticPodConfig:pod",
	"CRIBaseRuntimeSpecConfig:overrides",
	"BGPInstanceConfig:advertise", "BGPInstanceConfig:importRoutes", "BGPInstanceConfig:neighbors",
}

func isReplaced(place document.Place) bool {
	return slices.Contains(replacedPlaces, place.String()) || place.ParentKey() == "extraArgs"
}

func isCommandLine(place document.Place) bool {
	return slices.Contains([]string{"args", "command", "entrypoint"}, place.LastKey())
}

// keyedList is a list whose items are matched, not appended.
type keyedList struct {
	// keys identify an item; the first that it has counts.
	keys []string
	// whole makes a matching item take the old one's place, instead of merging with it.
	whole bool
}

var keyedLists = map[string]keyedList{
	"machine.network.interfaces":         {keys: []string{"interface", "deviceSelector"}},
	"machine.network.interfaces.vlans":   {keys: []string{"vlanId"}},
	"cluster.apiServer.admissionControl": {keys: []string{"name"}},
	"ExtensionServiceConfig:configFiles": {keys: []string{"mountPath"}},
	"ImageVerificationConfig:rules":      {keys: []string{"image"}, whole: true},
	// Talos appends these two, so that an edited patch would leave the old text beside the new.
	"cluster.inlineManifests": {keys: []string{"name"}, whole: true},
	"machine.files":           {keys: []string{"path"}, whole: true},
}

// identity is what a keyed list matches an item on, or empty if the item is just appended.
func identity(list document.Place, item *yaml.Node) (key, value string) {
	if document.Scalar(item, "op") == "append" {
		return "", ""
	}

	for _, key := range keyedLists[list.String()].keys {
		if value := list.Item().Key(key).Meaning(document.Child(item, key)); value != "" {
			return key, key + "=" + value
		}
	}

	return "", ""
}

func directive(node *yaml.Node) string {
	return document.Scalar(node, directiveKey)
}

func replacesList(item *yaml.Node) bool {
	return directive(item) == replaceIt && len(item.Content) == 2
}

func checkDirectives(source document.Source, node *yaml.Node) error {
	if value := document.Child(node, directiveKey); value != nil && value.Value != deleteIt && value.Value != replaceIt {
		return source.Errorf(value.Line, "$patch must be delete or replace")
	}

	for _, child := range node.Content {
		if node.Kind == yaml.SequenceNode && directive(child) == deleteIt && len(child.Content) == 2 {
			return source.Errorf(child.Line, "to delete an item from a list, give a key that identifies it beside $patch")
		}

		if err := checkDirectives(source, child); err != nil {
			return err
		}
	}

	return nil
}

type merger struct {
	source  document.Source
	ignored []string
}

func (m *merger) mergeDocument(roots []*yaml.Node, patch *yaml.Node) ([]*yaml.Node, error) {
	id := document.IDOf(patch)
	index := slices.IndexFunc(roots, func(root *yaml.Node) bool { return document.IDOf(root) == id })

	if index < 0 {
		roots, index = append(roots, nil), len(roots)
	}

	existed := roots[index] != nil

	merged, err := m.merge(document.Root(id.Kind), roots[index], patch)
	if err != nil {
		return nil, err
	}

	// Deleting from a document that is not there must not bring it into being.
	if merged == nil || (!existed && hasDeletion(patch) && onlyIdentifies(merged)) {
		return slices.Delete(roots, index, index+1), nil
	}

	roots[index] = merged

	return roots, nil
}

func hasDeletion(node *yaml.Node) bool {
	return directive(node) == deleteIt || slices.ContainsFunc(node.Content, hasDeletion)
}

func hasDirective(node *yaml.Node) bool {
	return directive(node) != "" || slices.ContainsFunc(node.Content, hasDirective)
}

func onlyIdentifies(root *yaml.Node) bool {
	for key := range document.Entries(root) {
		if !slices.Contains(identifyingKeys, key) {
			return false
		}
	}

	return true
}

var identifyingKeys = []string{"apiVersion", "kind", "name"}

// merge returns what takes the old value's place, nil for nothing. It may change the old value.
func (m *merger) merge(place document.Place, old, patch *yaml.Node) (*yaml.Node, error) {
	switch {
	case directive(patch) == deleteIt:
		return nil, nil //nolint:nilnil // nothing takes its place
	case document.IsNull(patch) && (old != nil || place.Field()):
		return old, nil
	case patch.Kind == yaml.ScalarNode && !document.IsNull(old) && old.Kind == yaml.ScalarNode:
		return m.mergeScalar(place, old, patch), nil
	case document.IsNull(old), directive(patch) == replaceIt, slices.ContainsFunc(patch.Content, replacesList) && patch.Kind == yaml.SequenceNode,
		isReplaced(place) && !hasDeletion(patch):
		old = nil
	case old.Kind != patch.Kind:
		return nil, m.source.Errorf(patch.Line, "%s is %s in the patch, but %s in the config", place, describe(patch), describe(old))
	}

	var (
		merged *yaml.Node
		err    error
	)

	switch patch.Kind { //nolint:exhaustive // the trees hold no aliases
	case yaml.MappingNode:
		merged, err = m.mergeMapping(place, old, patch)
	case yaml.SequenceNode:
		merged, err = m.mergeList(place, old, patch)
	default:
		return document.Clone(patch), nil
	}

	if err != nil || (old == nil && len(merged.Content) == 0 && hasDeletion(patch)) {
		return nil, err
	}

	return merged, nil
}

func describe(node *yaml.Node) string {
	return map[yaml.Kind]string{yaml.MappingNode: "a mapping", yaml.SequenceNode: "a list", yaml.ScalarNode: "a single value"}[node.Kind]
}

func (m *merger) mergeScalar(place document.Place, old, patch *yaml.Node) *yaml.Node {
	if place.IsZero(patch) && !place.Boolean(patch) {
		if !place.IsZero(old) {
			m.ignored = append(m.ignored, place.String())
		}

		return old
	}

	return document.Clone(patch)
}

func (m *merger) mergeMapping(place document.Place, mapping, patch *yaml.Node) (*yaml.Node, error) {
	if mapping == nil {
		mapping = document.Mapping()
	}

	for key, value := range document.Entries(patch) {
		if key == directiveKey {
			continue
		}

		merged, err := m.merge(place.Key(key), document.Child(mapping, key), value)

		switch {
		case err != nil:
			return nil, err
		case merged == nil:
			document.Remove(mapping, key)
		default:
			document.Put(mapping, key, merged)
		}
	}

	return mapping, nil
}

func (m *merger) mergeList(place document.Place, list, patch *yaml.Node) (*yaml.Node, error) {
	if list == nil {
		list = document.List()
	}

	for _, item := range patch.Content {
		if directive(item) == deleteIt {
			list.Content = slices.DeleteFunc(list.Content, func(old *yaml.Node) bool { return selects(place, item, old) })
		}
	}

	// A list that replaces another is taken as written, even with two items of one name.
	if items := slices.DeleteFunc(slices.Clone(patch.Content), replacesList); len(items) < len(patch.Content) && !slices.ContainsFunc(items, hasDirective) {
		return document.Clone(document.List(items...)), nil
	}

	present := countMeanings(place.Item(), list.Content)

	// In a command line, a word that is already there may be needed again.
	if isCommandLine(place) && !containsRun(place.Item(), list.Content, patch.Content) {
		clear(present)
	}

	for _, item := range patch.Content {
		if directive(item) == deleteIt || replacesList(item) {
			continue
		}

		if err := m.mergeItem(place, list, item, present); err != nil {
			return nil, err
		}
	}

	return list, nil
}

// mergeItem merges an item into its match, or appends it. Each copy that was
// present stands for one of the patch's, so repeats on either side survive.
func (m *merger) mergeItem(place document.Place, list, item *yaml.Node, present map[string]int) error {
	index := -1

	if _, wanted := identity(place, item); wanted != "" {
		index = slices.IndexFunc(list.Content, func(old *yaml.Node) bool {
			_, id := identity(place, old)

			return id == wanted
		})
	}

	var old *yaml.Node
	if index >= 0 && !keyedLists[place.String()].whole {
		old = list.Content[index]
	}

	merged, err := m.mergeInList(place.Item(), old, item)
	if err != nil || merged == nil {
		return err
	}

	switch meaning := place.Item().Meaning(merged); {
	case present[meaning] > 0 && old == nil:
		present[meaning]--
	case index >= 0:
		list.Content[index] = merged
	default:
		list.Content = append(list.Content, merged)
	}

	return nil
}

func (m *merger) mergeInList(place document.Place, old, item *yaml.Node) (*yaml.Node, error) {
	if item.Kind == yaml.ScalarNode {
		return document.Clone(item), nil
	}

	return m.merge(place, old, item)
}

// selects reports whether a deletion names an item: by the key that names such
// items if it gives that, and otherwise by all the keys that it gives.
func selects(list document.Place, selector, item *yaml.Node) bool {
	naming := list.Item().NamingKey(selector)

	for key, value := range document.Entries(selector) {
		if key == directiveKey || (naming != "" && key != naming) {
			continue
		}

		if place := list.Item().Key(key); place.Meaning(value) != place.Meaning(document.Child(item, key)) {
			return false
		}
	}

	return item.Kind == yaml.MappingNode
}

func meanings(place document.Place, items []*yaml.Node) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = place.Meaning(item)
	}

	return all
}

func countMeanings(place document.Place, items []*yaml.Node) map[string]int {
	counts := map[string]int{}
	for _, meaning := range meanings(place, items) {
		counts[meaning]++
	}

	return counts
}

func containsRun(place document.Place, items, run []*yaml.Node) bool {
	all, wanted := meanings(place, items), meanings(place, run)

	for start := 0; start+len(wanted) <= len(all); start++ {
		if slices.Equal(all[start:start+len(wanted)], wanted) {
			return true
		}
	}

	return false
}
