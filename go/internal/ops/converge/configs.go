package converge

import (
	"context"
	"errors"
	"fmt"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/generate"
	"daytwo.talos/internal/ops/configure"
)

// config is a node's config beside the one that the folder renders for it.
type config struct {
	machineconfig.Comparison

	described folder.Node
	live      machineconfig.State
	// findings are those of rendering it.
	findings []finding.Finding
}

// renderer gives the nodes that the folder describes their configs.
type renderer struct {
	*generate.Generator

	nodes map[string]folder.Node
}

func (o Options) renderer() (renderer, error) {
	generator, err := generate.New(o.Folder, o.Secrets)
	nodes := map[string]folder.Node{}

	for _, node := range o.Folder.Present() {
		nodes[node.Name] = node
	}

	return renderer{generator, nodes}, err
}

func (r renderer) render(name string) (folder.Node, *document.Config, []finding.Finding, error) {
	node, described := r.nodes[name]
	if !described {
		return node, nil, nil, finding.Failf(finding.InvalidArgument, "the folder describes no node %s, so it was not changed", name)
	}

	config, findings, err := r.RenderChecked(node)

	return node, config, findings, err
}

// readConfigs compares the configs of some nodes that the folder describes, by node name.
func (o Options) readConfigs(ctx context.Context, cl *cluster.Cluster, members []cluster.Member) (map[string]config, error) {
	rendered, err := o.renderer()
	if err != nil {
		return nil, err
	}

	type reading struct {
		config

		err error
	}

	configs := map[string]config{}

	for i, read := range cluster.Each(members, func(member cluster.Member) reading {
		live, err := machineconfig.Read(ctx, cl.Talos.Node(member.Address))
		if err != nil {
			return reading{err: fmt.Errorf("%s: %w", member.Name, err)}
		}

		c, err := o.compare(member, live, rendered)

		return reading{c, err}
	}) {
		configs[members[i].Name], err = read.config, errors.Join(err, read.err)
	}

	return configs, err
}

func (o Options) compare(member cluster.Member, live machineconfig.State, rendered renderer) (config, error) {
	node, wanted, findings, err := rendered.render(member.Name)
	if err != nil {
		return config{}, err
	}

	var kubelet version.Version
	if member.Object != nil {
		kubelet = version.Of(member.Object.Status.NodeInfo.KubeletVersion)
	}

	comparison, err := machineconfig.CompareRendered(live.Active, wanted, o.Folder.Kubernetes, kubelet)

	// A run that was killed during a trial has left a config that would revert.
	comparison.Differs = comparison.Differs || live.OnTrial

	return config{Comparison: comparison, described: node, live: live, findings: findings}, err
}

// configChange is the options for giving each node that is wanted its config.
func (o Options) configChange(configs map[string]config, wanted func(config) bool) configure.Options {
	change := o.Config
	change.Mode, change.Maintenance, change.RepairsUpgrades = configure.Auto, o.Maintenance, true
	change.Layers = &configure.Layers{Nodes: map[string]*document.Config{}}

	for name, c := range configs {
		if wanted(c) {
			change.Layers.Nodes[name] = c.Wanted
		}
	}

	return change
}

func differs(c config) bool { return c.Differs }

func always(config) bool { return true }
