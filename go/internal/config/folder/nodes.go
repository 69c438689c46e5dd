package folder

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/document"
)

// describedNode is a node's own entry.
type describedNode struct {
	settings

	name, address, role, pool, state, hostname string
	data                                       map[string]any

	at, addressKey, poolKey value
}

var nodeKeys = append([]key[describedNode]{
	{"address", "The address or DNS name at which its Talos API is reached.", textSchema, readAddress},
	{"role", "Its role. The default is worker.", roleSchema, func(n *describedNode, v value) error { return readRole(&n.role, v) }},
	{"pool", "The pool that it takes its settings from.", textSchema, func(n *describedNode, v value) (err error) {
		n.pool, err = v.text()
		n.pool, n.poolKey = strings.ToLower(n.pool), v

		return err
	}},
	{"state", "With absent, the node is drained, wiped and removed.", schema{"enum": []string{"present", "absent"}}, func(n *describedNode, v value) (err error) {
		n.state, err = v.choice(map[string]string{"present": "present", "absent": "absent", "": ""}, "present or absent")

		return err
	}},
	{"hostname", "Its hostname, if not its name. With auto, DHCP, the platform or Talos names it.", textSchema, readText(parseHostname, func(n *describedNode) *string { return &n.hostname })},
	{"name", "Its name, where nodes is a list.", textSchema, func(n *describedNode, v value) error {
		if given, err := v.text(); err != nil || !strings.EqualFold(given, n.name) {
			return v.errorf("must be %s, as its key says", n.name)
		}

		return nil
	}},
	{"data", "Values for patches that are templates, as .Node.Data.", schema{"type": "object"}, func(n *describedNode, v value) error { return readData(&n.data, v) }},
}, inherited(func(n *describedNode) *settings { return &n.settings })...)

func readRole(into *string, v value) (err error) {
	*into, err = v.choice(map[string]string{
		"controlplane": "controlplane", "control-plane": "controlplane", "control_plane": "controlplane", "worker": "worker", "": "",
	}, "controlplane or worker")

	return err
}

func readAddress(n *describedNode, v value) error {
	n.addressKey = v

	return readText(func(given string) (string, error) {
		// Providers of machines often give an address with its network.
		if prefix, err := netip.ParsePrefix(given); err == nil {
			given = prefix.Addr().String()
		}

		return address.ParseNode(strings.ToLower(given))
	}, func(n *describedNode) *string { return &n.address })(n, v)
}

func parseHostname(given string) (string, error) {
	if !namePattern.MatchString(strings.ToLower(given)) {
		return "", fmt.Errorf("%q is not a hostname", finding.Shorten(given, longestQuoted))
	}

	return given, nil
}

func (d *description) readNodes(v value) error {
	if d.nodesKey = v; len(v.node.Content) > 2*MostNodes {
		return v.errorf("there are more than the limit of %d", MostNodes)
	}

	if v.node.Kind != yaml.SequenceNode {
		return named(v, d.readNode)
	}

	var mistakes []error

	first := map[string]value{}

	for _, item := range v.items() {
		if name := document.Scalar(item.node, "name"); name != "" {
			mistakes = append(mistakes, visitNamed(first, name, item, d.readNode))
		} else {
			mistakes = append(mistakes, item.errorf("in a list, each node is a mapping with a name"))
		}
	}

	return errors.Join(mistakes...)
}

func (d *description) readNode(name string, entry value) error {
	if strings.Contains(name, "_") {
		return entry.errorf("Kubernetes has no underscore in a node's name. Talos would register it as %s", strings.ReplaceAll(name, "_", "-"))
	}

	node := cmp.Or(d.nodes[name], &describedNode{name: name, at: entry})
	d.nodes[name] = node

	if entry.isSet() && entry.node.Kind == yaml.ScalarNode {
		return readAddress(node, entry)
	}

	return errors.Join(readKeys(node, entry, nodeKeys), checkOneInstaller(entry))
}

// resolve lets each node inherit, and returns the patches that their keys name, by node.
func (d *description) resolve() (map[string][]value, error) {
	if len(d.nodes) > MostNodes {
		return nil, d.nodesKey.errorf("there are more than the limit of %d", MostNodes)
	}

	var mistakes []error

	patches, byAddress := map[string][]value{}, map[string]*describedNode{}

	for _, described := range slices.SortedFunc(maps.Values(d.nodes), func(a, b *describedNode) int {
		return cmp.Or(cmp.Compare(a.at.line, b.at.line), cmp.Compare(a.name, b.name))
	}) {
		node, own, err := d.inherit(described)
		d.Nodes, mistakes = append(d.Nodes, node), append(mistakes, err)

		// The address of a node that has gone may be in use again.
		if node.Absent || err != nil {
			continue
		}

		if other := byAddress[node.Address]; other != nil {
			mistakes = append(mistakes, described.addressKey.errorf("%s is the address of %s too, at %s", node.Address, other.name, other.addressKey.where()))
		}

		patches[node.Name], byAddress[node.Address] = own.patches, described
		mistakes = append(mistakes, d.checkVersions(node, described, own))
	}

	slices.SortFunc(d.Nodes, func(a, b Node) int { return cmp.Or(cmp.Compare(a.Role(), b.Role()), cmp.Compare(a.Name, b.Name)) })

	if len(d.Endpoints()) == 0 {
		mistakes = append(mistakes, d.nodesKey.errorf("no node that is present has role: controlplane"))
	}

	return patches, errors.Join(mistakes...)
}

func (d *description) inherit(described *describedNode) (Node, settings, error) {
	from := cmp.Or(d.pools[described.pool], &pool{})
	own := described.or(from.settings).or(d.defaults)
	image := cmp.Or(own.installer, &installer{})

	node := Node{
		Name: described.name, Address: described.address, Pool: described.pool, Hostname: cmp.Or(described.hostname, described.name),
		ControlPlane: cmp.Or(described.role, from.role) == "controlplane", Absent: described.state == "absent",
		Talos: cmp.Or(own.talos, d.Talos), Disk: *cmp.Or(own.disk, &Disk{}),
		Extensions: image.extensions, Schematic: image.schematic, Image: image.image, Platform: own.platform, SecureBoot: own.secureBoot,
		Labels: own.labels, Taints: own.taints,
	}

	switch pools := slices.Sorted(maps.Keys(d.pools)); {
	case node.Absent:
		return node, own, nil
	case node.Pool != "" && len(pools) == 0:
		return node, own, described.poolKey.errorf("there are no pools. Add pools: {%s: {}}", finding.Shorten(node.Pool, longestQuoted))
	case node.Pool != "" && d.pools[node.Pool] == nil:
		return node, own, described.poolKey.errorf("there is no such pool. %s", text.Suggest(node.Pool, pools))
	case node.Address == "":
		return node, own, described.at.errorf("address is missing")
	default:
		return node, own, nil
	}
}

func (d *description) checkVersions(node Node, described *describedNode, own settings) error {
	switch tagged := version.OfImage(node.Image); {
	case node.Talos.Compare(d.Talos) > 0:
		return described.at.errorf("its talos, %s, is newer than the cluster's %s. It can only hold a node back", node.Talos, d.Talos)
	case node.Talos.Minor < d.Contract.Minor:
		return d.contractKey.errorf("Talos %s cannot read configs of the form v%s. Set contract: v%s, or what the cluster was made with", node.Talos, d.Contract.Line(), node.Talos.Line())
	case !tagged.IsZero() && tagged != node.Talos:
		return own.installer.at.errorf("its tag is of Talos %s, and talos is %s. Leave the tag out, and it follows", tagged, node.Talos)
	default:
		return nil
	}
}
