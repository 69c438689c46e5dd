package configure

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/patch"
)

// Change is what one node is to get.
type Change struct {
	// Config is a whole config, with its patches already applied. If it is nil, Patches go onto the live one.
	Config  *document.Config
	Patches []patch.Patch
	// Findings are those of applying the patches to Config.
	Findings []finding.Finding
}

// Sources are whole configs, as paths, and patches, as a playbook gives them. The maps are by a node's name or address.
type Sources struct {
	ControlPlane, Worker string
	NodeConfigs          map[string]string

	Patches, ControlPlanePatches, WorkerPatches []any
	NodePatches                                 map[string][]any
}

// Layers is every config and patch of a change, from which each node gets its own.
type Layers struct {
	Sources

	// Config is for the nodes to which the sources give no whole config.
	Config *document.Config
	// Nodes has whole configs by node name, which outrank all else.
	Nodes map[string]*document.Config
	// Hosts has single nodes' own sources. Such a node gets nothing from the common ones, which in a role are another host's.
	Hosts map[string]Sources

	// read holds what was read, so that every node and every plan sees the same, of a pipe too.
	read sync.Map
}

func readOnce[T any](l *Layers, key string, read func() (T, error)) (T, error) {
	once, _ := l.read.LoadOrStore(key, sync.OnceValues(read))

	return once.(func() (T, error))()
}

func (l *Layers) readPatches(option string, entries []any) ([]patch.Patch, error) {
	return readOnce(l, fmt.Sprintf("%s %#v", option, entries), func() ([]patch.Patch, error) { return patch.LoadOption(option, entries) })
}

func (l *Layers) readConfig(path string) (*document.Config, error) {
	return readOnce(l, "config "+path, func() (*document.Config, error) {
		source, err := document.ReadFile(path)
		if err != nil {
			return nil, err
		}

		return LoadWhole(source)
	})
}

// ReadCommon finds the faults of the patches for every node, which needs no cluster.
func (l *Layers) ReadCommon() error {
	if len(l.Hosts) > 0 {
		return nil
	}

	patches, err := l.readPatches("patches", l.Patches)
	if err == nil && l.Config != nil {
		_, err = patch.Apply(l.Config, patches)
	}

	return err
}

// IsEmpty reports whether no node could get anything.
func (l *Layers) IsEmpty() bool {
	return l.Config == nil && !slices.ContainsFunc(l.all(), func(s Sources) bool {
		return s.ControlPlane != "" || s.Worker != "" ||
			len(s.NodeConfigs)+len(s.Patches)+len(s.ControlPlanePatches)+len(s.WorkerPatches)+len(s.NodePatches) > 0
	})
}

func (l *Layers) all() []Sources {
	return append(slices.Collect(maps.Values(l.Hosts)), l.Sources)
}

// namedNodes lists the names and addresses under which single nodes have sources.
func (l *Layers) namedNodes() []string {
	names := slices.Collect(maps.Keys(l.Hosts))

	for _, sources := range l.all() {
		names = slices.AppendSeq(slices.AppendSeq(names, maps.Keys(sources.NodeConfigs)), maps.Keys(sources.NodePatches))
	}

	return names
}

// CheckNames refuses a name, in the layers or among the others, that no node has. Its patch would be dropped in silence.
func (l *Layers) CheckNames(members []cluster.Member, others ...string) error {
	unknown := slices.DeleteFunc(append(l.namedNodes(), others...), func(name string) bool {
		return name == "" || slices.ContainsFunc(members, func(member cluster.Member) bool { return isNamed(member, name) })
	})
	if len(unknown) == 0 {
		return nil
	}

	slices.Sort(unknown)

	return finding.Failf(finding.InvalidArgument, "The cluster has no node %s. Nothing was changed. Its nodes are %s",
		finding.Names(slices.Compact(unknown)), finding.Names(cluster.Names(members)))
}

func isNamed(member cluster.Member, name string) bool {
	_, err := cluster.NameOf([]cluster.Member{member}, "", name)

	return err == nil
}

// keysOf lists the keys that stand for a node: its name first, then its addresses.
func keysOf[T any](member cluster.Member, entries map[string]T) []string {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(entries)), func(key string) bool { return key == member.Name || !isNamed(member, key) })

	if _, found := entries[member.Name]; found {
		return append([]string{member.Name}, keys...)
	}

	return keys
}

func (l *Layers) sourcesOf(member cluster.Member) Sources {
	if keys := keysOf(member, l.Hosts); len(keys) > 0 {
		return l.Hosts[keys[0]]
	}

	return l.Sources
}

// For reads a node's change: its own config or else its role's, and the patches for all, for its role, and for it alone.
// It reports false if the layers have nothing for the node.
func (l *Layers) For(member cluster.Member) (change Change, found bool, err error) {
	if config, own := l.Nodes[member.Name]; own {
		return Change{Config: config}, true, nil
	}

	sources := l.sourcesOf(member)

	if change.Patches, err = l.patches(sources, member); err != nil {
		return Change{}, false, err
	}

	base := l.Config

	if path := sources.configPath(member); path != "" {
		if base, err = l.readConfig(path); err != nil {
			return Change{}, false, err
		}
	}

	if base == nil {
		return change, len(change.Patches) > 0, nil
	}

	patched, err := patch.Apply(base, change.Patches)

	return Change{Config: patched.Config, Findings: patched.Findings()}, true, err
}

func (s Sources) configPath(member cluster.Member) string {
	if keys := keysOf(member, s.NodeConfigs); len(keys) > 0 {
		return s.NodeConfigs[keys[0]]
	}

	if member.ControlPlane {
		return s.ControlPlane
	}

	return s.Worker
}

func (l *Layers) patches(s Sources, member cluster.Member) ([]patch.Patch, error) {
	type layer struct {
		option  string
		entries []any
	}

	layers := []layer{{"patches", s.Patches}, {"worker_patches", s.WorkerPatches}}
	if member.ControlPlane {
		layers[1] = layer{"controlplane_patches", s.ControlPlanePatches}
	}

	for _, key := range keysOf(member, s.NodePatches) {
		layers = append(layers, layer{"node_patches." + key, s.NodePatches[key]})
	}

	var patches []patch.Patch

	for _, each := range layers {
		loaded, err := l.readPatches(each.option, each.entries)
		if err != nil {
			return nil, err
		}

		patches = append(patches, loaded...)
	}

	return patches, nil
}

// LoadWhole reads a config that is to be sent to a node.
func LoadWhole(source document.Source) (*document.Config, error) {
	config, err := document.Load(source)
	if err != nil {
		return nil, err
	}

	if line := config.MaskedLine(); line > 0 {
		return nil, source.Errorf(line, "holds %s in place of a secret. Save a whole config with the dest of talos_config_info", document.Mask)
	}

	return config, nil
}
