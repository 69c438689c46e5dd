package adopt

import (
	"net/netip"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/patch"
)

// member is a node, with what it takes to get from the generated config to its own.
type member struct {
	Node

	// described is the node as the description has it.
	described folder.Node
	// base is its config as it is rendered without patches, and target is what the patches must make of that.
	base, target *document.Config
	edits        []patch.Edit
}

// level is a folder of patches, and the nodes that get them.
type level struct {
	// dir is the path below patches/.
	dir      string
	members  []*member
	children []*level
	edits    []patch.Edit
	// closed holds the lists of which an item was left to a narrower level. The items after it must follow it there.
	closed map[string]bool
}

// arrange puts each edit at the widest level at which it holds. The nodes of a pool have one role.
func arrange(members []*member) *level {
	all := &level{dir: folder.AllDir}

	var order []string

	wanted := map[string]map[*member]patch.Edit{}

	for _, m := range members {
		all.add(m, m.dirs())

		for _, edit := range m.edits {
			if wanted[edit.Setting] == nil {
				order, wanted[edit.Setting] = append(order, edit.Setting), map[*member]patch.Edit{}
			}

			wanted[edit.Setting][m] = edit
		}
	}

	for _, setting := range order {
		for _, placed := range all.place(wanted[setting], "") {
			placed.level.edits = append(placed.level.edits, placed.edit)
		}
	}

	return all
}

// dirs lists the node's levels below all, in the order in which they are applied.
func (m *member) dirs() []string { return m.described.Levels()[1:] }

func (l *level) add(m *member, dirs []string) {
	l.members = append(l.members, m)

	if len(dirs) == 0 {
		return
	}

	index := slices.IndexFunc(l.children, func(child *level) bool { return child.dir == dirs[0] })
	if index < 0 {
		index, l.children = len(l.children), append(l.children, &level{dir: dirs[0]})
	}

	l.children[index].add(m, dirs[1:])
}

// walk visits the level and those below it, each with the edits of the levels above it.
func (l *level) walk(above []patch.Edit, visit func(l *level, above []patch.Edit)) {
	visit(l, above)

	for _, child := range l.children {
		child.walk(slices.Concat(above, l.edits), visit)
	}
}

func (l *level) isNode() bool { return len(l.children) == 0 }

type placement struct {
	level *level
	edit  patch.Edit
}

// place finds the fewest places for one setting. Inherited is the value that a wider level gives it, if one does.
// A value of most nodes is set here and overridden below, but only if the others set a value too: nothing is undone.
func (l *level) place(wanted map[*member]patch.Edit, inherited string) []placement {
	common, count, overridable := l.commonest(wanted)
	everyone := count == len(l.members)

	switch {
	case count == 0, everyone && common.Meaning == inherited:
		return nil
	case everyone && l.admits(common):
		return []placement{{l, common}}
	}

	below := func(inherited string) (placed []placement) {
		for _, child := range l.children {
			placed = append(placed, child.place(wanted, inherited)...)
		}

		return placed
	}

	placed := below(inherited)

	if overridable && 2*count > len(l.members) && common.Meaning != inherited && l.admits(common) {
		if overridden := below(common.Meaning); len(overridden)+1 < len(placed) {
			return append([]placement{{l, common}}, overridden...)
		}
	}

	return placed
}

// commonest is the edit that most of the level's nodes want. Overridable says that each wants one that overrides any other.
func (l *level) commonest(wanted map[*member]patch.Edit) (common patch.Edit, count int, overridable bool) {
	counts := map[string]int{}
	overridable = true

	for _, m := range l.members {
		edit, wants := wanted[m]
		if overridable = overridable && wants && edit.Overrides(); !wants {
			continue
		}

		if counts[edit.Meaning]++; counts[edit.Meaning] > count {
			common, count = edit, counts[edit.Meaning]
		}
	}

	return common, count, overridable
}

// admits keeps from a level what holds there only for want of other nodes, and would harm the next one to be added.
func (l *level) admits(edit patch.Edit) bool {
	switch {
	case l.isNode():
		return true
	case l.closed[edit.List]:
		return false
	case len(l.members) == 1 && belongsTo(l.members[0], edit):
	case l.dir == folder.AllDir && len(l.children) == 1 && edit.Place.Within(controlPlanePlaces...):
	default:
		return true
	}

	if edit.List != "" {
		if l.closed == nil {
			l.closed = map[string]bool{}
		}

		l.closed[edit.List] = true
	}

	return false
}

// controlPlanePlaces are refused on a worker, or mean nothing there.
var controlPlanePlaces = []string{
	"machine.type", "machine.controlPlane", "machine.features.kubernetesTalosAPIAccess",
	"machine.network.interfaces.vip", "machine.network.interfaces.vlans.vip",
	"cluster.etcd", "cluster.apiServer", "cluster.controllerManager", "cluster.scheduler", "cluster.proxy", "cluster.coreDNS",
	"cluster.inlineManifests", "cluster.extraManifests", "cluster.extraManifestHeaders", "cluster.externalCloudProvider",
	"cluster.adminKubeconfig", "cluster.allowSchedulingOnControlPlanes", "cluster.allowSchedulingOnMasters",
	"cluster.aescbcEncryptionSecret", "cluster.secretboxEncryptionSecret", "cluster.serviceAccount", "cluster.aggregatorCA",
	"Layer2VIPConfig:", "HCloudVIPConfig:", "KubeAPIServerConfig:", "KubeAdmissionControlConfig:", "KubeAuditPolicyConfig:",
	"KubeAuthenticationConfig:", "KubeAuthorizerConfig:", "KubeControllerManagerConfig:", "KubeSchedulerConfig:", "KubeProxyConfig:",
	"KubeCoreDNSConfig:", "KubeFlannelCNIConfig:", "KubeEtcdEncryptionConfig:", "KubeServiceAccountConfig:", "KubeAggregatorCAConfig:",
	"KubeInlineManifestConfig:", "KubeExternalManifestConfig:", "KubeTalosAPIAccessConfig:",
}

// ownKeys hold what no two nodes may share.
var ownKeys = []string{"hostname", "hostname-override", "provider-id", "addresses", "cidr", "privateKey", "serial", "wwid", "uuid"}

var hardwareAddress = regexp.MustCompile(`(?i)\b([0-9a-f]{2}:){5}[0-9a-f]{2}\b`)

// belongsTo reports whether an edit is about this one machine: its name, its addresses or its hardware.
func belongsTo(m *member, edit patch.Edit) bool {
	if edit.Deletes() {
		return false
	}

	if slices.Contains(ownKeys, edit.Place.LastKey()) || edit.Place.String() == "machine.type" {
		return true
	}

	var names func(node *yaml.Node) bool

	names = func(node *yaml.Node) bool {
		if prefix, err := netip.ParsePrefix(node.Value); err == nil && m.Is(prefix.Addr().String()) {
			return true
		}

		return (node.Value != "" && m.Is(node.Value)) || hardwareAddress.MatchString(node.Value) || slices.ContainsFunc(node.Content, names)
	}

	return slices.ContainsFunc(patch.Compose([]patch.Edit{edit}).Roots(), names)
}
