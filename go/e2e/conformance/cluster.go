package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/cosi-project/runtime/pkg/safe"
	"github.com/siderolabs/talos/pkg/machinery/client"
	clientconfig "github.com/siderolabs/talos/pkg/machinery/client/config"
	clusterres "github.com/siderolabs/talos/pkg/machinery/resources/cluster"
	"github.com/siderolabs/talos/pkg/machinery/resources/config"
	"github.com/siderolabs/talos/pkg/machinery/resources/network"

	"daytwo.talos/internal/lab/release"
)

const (
	callTimeout    = 15 * time.Second
	maxTalosconfig = 1 << 20
)

type cluster struct {
	api       *client.Client
	name      string
	nodes     []*node
	installer string
	// private are the names and addresses that the report leaves out.
	private []string
}

func loadTalosconfig(path string) (*clientconfig.Config, error) {
	// No message has the path, which may be the file's content given by mistake.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxTalosconfig {
		return nil, errors.New("the talosconfig must be the path of a file of at most 1 MiB")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	talosconfig, err := clientconfig.FromBytes(data)
	if err != nil || talosconfig.Contexts[talosconfig.Context] == nil {
		return nil, errors.New("the file is not a talosconfig with a current context")
	}
	return talosconfig, nil
}

func connect(ctx context.Context, opts options) (*cluster, error) {
	talosconfig, err := loadTalosconfig(opts.talosconfig)
	if err != nil {
		return nil, err
	}
	api, err := client.New(ctx, client.WithConfig(talosconfig))
	if err != nil {
		return nil, err
	}
	current := talosconfig.Contexts[talosconfig.Context]
	c := &cluster{api: api, installer: opts.installer, private: slices.Concat(current.Endpoints, current.Nodes)}
	if err := c.discover(ctx, current); err != nil {
		return nil, errors.Join(err, api.Close())
	}
	return c, nil
}

// discover finds the nodes that Talos lists, or else those of the talosconfig.
func (c *cluster) discover(ctx context.Context, current *clientconfig.Context) error {
	call, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	info, err := safe.StateGetByID[*clusterres.Info](call, c.api.COSI, clusterres.InfoID)
	if err != nil {
		return fmt.Errorf("reading the cluster's name: %w", err)
	}
	c.name = info.TypedSpec().ClusterName
	members, err := safe.StateListAll[*clusterres.Member](call, c.api.COSI)
	if err != nil {
		return fmt.Errorf("listing the cluster's members: %w", err)
	}
	var machines [][]string
	for member := range members.All() {
		var addresses []string
		for _, address := range member.TypedSpec().Addresses {
			addresses = append(addresses, address.String())
		}
		machines = append(machines, addresses)
	}
	if len(machines) == 0 {
		machines = slices.Collect(slices.Chunk(slices.Concat(current.Endpoints, current.Nodes), 1))
	}
	for _, addresses := range machines {
		if err := c.add(ctx, addresses); err != nil {
			return err
		}
	}
	return nil
}

// add takes the first of a machine's addresses that answers.
func (c *cluster) add(ctx context.Context, addresses []string) (err error) {
	c.private = append(c.private, addresses...)
	for _, address := range addresses {
		n := &node{cluster: c, address: address}
		if err = n.identify(ctx); err != nil {
			continue
		}
		if slices.ContainsFunc(c.nodes, func(known *node) bool { return known.hostname == n.hostname }) {
			return nil
		}
		n.alias = "worker-" + strconv.Itoa(len(workers(c))+1)
		if n.controlPlane {
			n.alias = "control-plane-" + strconv.Itoa(len(controlPlanes(c))+1)
		}
		c.nodes, c.private = append(c.nodes, n), append(c.private, n.hostname)
		return nil
	}
	return fmt.Errorf("every node must answer, and the one at %v does not: %w", addresses, err)
}

func (n *node) identify(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(n.addressed(ctx), callTimeout)
	defer cancel()
	if n.version, n.platform, err = n.running(ctx); err != nil {
		return err
	}
	kind, err := safe.StateGetByID[*config.MachineType](ctx, n.api.COSI, config.MachineTypeID)
	if err != nil {
		return err
	}
	hostname, err := safe.StateGetByID[*network.HostnameStatus](ctx, n.api.COSI, network.HostnameID)
	if err != nil {
		return err
	}
	n.controlPlane, n.hostname = kind.MachineType().IsControlPlane(), hostname.TypedSpec().Hostname
	return nil
}

func everyNode(c *cluster) []*node { return c.nodes }

func controlPlanes(c *cluster) []*node {
	return slices.DeleteFunc(slices.Clone(c.nodes), func(n *node) bool { return !n.controlPlane })
}

func workers(c *cluster) []*node {
	return slices.DeleteFunc(slices.Clone(c.nodes), func(n *node) bool { return n.controlPlane })
}

func first(nodes []*node) []*node { return nodes[:min(1, len(nodes))] }

func oneControlPlane(c *cluster) []*node { return first(controlPlanes(c)) }

func oneWorker(c *cluster) []*node { return first(workers(c)) }

// oneNode is a worker if there is one.
func oneNode(c *cluster) []*node { return first(slices.Concat(workers(c), c.nodes)) }

// from limits an attempt to nodes of a minor or later.
func from(minor int, try func(context.Context, *node) error) func(context.Context, *node) error {
	return func(ctx context.Context, n *node) error {
		if n.version.Minor < minor {
			return skipError("it needs Talos " + release.At(minor, 0).String())
		}
		return try(ctx, n)
	}
}
