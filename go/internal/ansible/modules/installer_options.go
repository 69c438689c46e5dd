package modules

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/config/schematic"
	"daytwo.talos/internal/ops/upgrade"
)

// installerOptions say what to install.
type installerOptions struct {
	Version        version.Version          `option:"version" doc:"The Talos version, such as V(v1.9.6). Given alone, each node keeps its schematic, platform, Secure Boot signing and registry."`
	Image          string                   `option:"image" doc:"The installer image for every node, instead of each node's own. Its tag gives the version; without a tag it gets that of O(version)."`
	Images         map[string]string        `option:"images" doc:"Installer images for single nodes, by address or name."`
	Schematic      string                   `option:"schematic" doc:"An Image Factory schematic to change to."`
	Extensions     *[]string                `option:"extensions" added:"0.2.0" doc:"All the extensions that a node is to have, such as V(iscsi-tools), in any order. It keeps the rest of its schematic. An empty list means none, and left out it keeps its own."`
	PoolExtensions map[string][]string      `option:"pool_extensions" added:"0.2.0" doc:"By label selector, the extensions of the nodes that it matches. They replace O(extensions), O(schematic) and O(image) there."`
	NodeExtensions map[string][]string      `option:"node_extensions" added:"0.2.0" doc:"The same for single nodes, by address or name. They outrank a pool's."`
	Factory        string                   `option:"factory" doc:"A private Image Factory or a mirror of one, such as V(registry.example:5000/talos). The default is where each node's image came from."`
	Hosts          map[string]hostInstaller `option:"hosts" added:"0.2.0" doc:"By node name, what its inventory host has for O(image), O(schematic) and O(extensions). If there are any, those three options are passed over."`

	factoryAccessOptions
}

type hostInstaller struct {
	Image      string    `option:"image" doc:"The node's installer image."`
	Schematic  string    `option:"schematic" doc:"The schematic that the node is to have."`
	Extensions *[]string `option:"extensions" doc:"The extensions that the node is to have."`
}

func listOrNil(list *[]string) []string {
	if list == nil {
		return nil
	}

	return *list
}

// check lets a request that makes no sense fail before anything is dialled.
func (o installerOptions) check() error {
	request, err := o.unkeyed()
	if err == nil {
		_, err = request.Goal()
	}

	return err
}

// unkeyed is the part of the request that needs no cluster.
func (o installerOptions) unkeyed() (upgrade.Request, error) {
	request := upgrade.Request{Version: o.Version, Images: o.Images, Factory: o.Factory, Nodes: map[string]upgrade.NodeRequest{}}
	if len(o.Hosts) == 0 {
		request.Image, request.Schematic, request.Extensions = o.Image, o.Schematic, listOrNil(o.Extensions)
	}

	for node, own := range o.Hosts {
		request.Nodes[node] = upgrade.NodeRequest{Image: own.Image, Schematic: own.Schematic, Extensions: listOrNil(own.Extensions)}
	}

	for option, lists := range map[string]map[string][]string{"pool_extensions": o.PoolExtensions, "node_extensions": o.NodeExtensions} {
		for key, list := range lists {
			if list == nil {
				return request, finding.Failf(finding.InvalidArgument, "%s: %s has no list. For no extensions, write []", option, key)
			}

			if err := schematic.CheckNames(list); err != nil {
				return request, finding.Failf(finding.InvalidArgument, "%s: %s: %w", option, key, err)
			}
		}
	}

	var err error

	request.FactoryAccess, err = o.factoryAccess(o.Factory)

	return request, err
}

// namesNodes reports whether request needs all the cluster's members.
func (o installerOptions) namesNodes() bool {
	return len(o.Images)+len(o.PoolExtensions)+len(o.NodeExtensions) > 0
}

// request keys by node name whatever was given for single nodes and pools.
func (o installerOptions) request(call *ansible.Call, members []cluster.Member) (upgrade.Request, error) {
	request, err := o.unkeyed()
	if err != nil {
		return request, err
	}

	request.Register = !call.Check

	if request.Images, err = byNodeName(members, "images", o.Images); err != nil {
		return request, err
	}

	own, err := byNodeName(members, "node_extensions", o.NodeExtensions)
	if err != nil {
		return request, err
	}

	pooled, err := extensionsOfPools(members, o.PoolExtensions, own)
	maps.Copy(own, pooled)

	for name, extensions := range own {
		request.Nodes[name] = upgrade.NodeRequest{Extensions: extensions}
	}

	return request, err
}

func (o installerOptions) goal(call *ansible.Call, members []cluster.Member, via []version.Version) (upgrade.Goal, error) {
	request, err := o.request(call, members)
	if err != nil {
		return upgrade.Goal{}, err
	}

	request.Via = via

	return request.Goal()
}

func byNodeName[V any](members []cluster.Member, option string, given map[string]V) (map[string]V, error) {
	byName := map[string]V{}

	for _, node := range slices.Sorted(maps.Keys(given)) {
		name, err := cluster.NameOf(members, option, node)
		if err != nil {
			return nil, err
		}

		byName[name] = given[node]
	}

	return byName, nil
}

// extensionsOfPools passes over the nodes that have their own. It refuses a selector that matches nothing, since after
// a typing mistake the pool would get the extensions of all other nodes.
func extensionsOfPools(members []cluster.Member, pools, own map[string][]string) (map[string][]string, error) {
	byName, poolOf := map[string][]string{}, map[string]string{}

	for _, pool := range slices.Sorted(maps.Keys(pools)) {
		selector, err := labels.Parse(pool)
		if err != nil {
			return nil, finding.Failf(finding.InvalidArgument, "pool_extensions: %w", err)
		}

		matched := slices.DeleteFunc(slices.Clone(members), func(m cluster.Member) bool { return !selector.Matches(labels.Set(m.Labels())) })
		if len(matched) == 0 {
			return nil, finding.Failf(finding.InvalidArgument, "pool_extensions: %q matches no node. Each key is a label selector, such as pool=gpu", pool)
		}

		for _, name := range cluster.Names(matched) {
			switch other, taken := poolOf[name]; {
			case own[name] != nil:
			case taken && !schematic.SameExtensions(pools[other], pools[pool]):
				return nil, finding.Failf(finding.InvalidArgument, "pool_extensions: %s is matched by both %q and %q. Give it its own list in node_extensions", name, other, pool)
			default:
				byName[name], poolOf[name] = pools[pool], pool
			}
		}
	}

	return byName, nil
}
