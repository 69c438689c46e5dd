package adopt

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/siderolabs/talos/pkg/machinery/constants"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster/image"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/identity"
	"daytwo.talos/internal/config/images"
	"daytwo.talos/internal/config/schematic"
)

var (
	clusterName = document.Setting{Main: "cluster.clusterName", Kind: "KubeClusterConfig", Path: "clusterName"}
	hostname    = document.Setting{Main: "machine.network.hostname", Kind: "HostnameConfig", Path: "hostname"}
	nodeLabels  = document.Setting{Main: "machine.nodeLabels", Kind: "KubeNodeConfig", Path: "labels"}
	nodeTaints  = document.Setting{Main: "machine.nodeTaints", Kind: "KubeNodeConfig", Path: "taints"}
)

// describe takes from the nodes all that has a key in cluster.yaml, apart from the contract and the pools.
func describe(nodes []Node, kubernetes version.Version) *folder.Folder {
	described := &folder.Folder{
		Name: clusterName.Get(nodes[0].Config), Endpoint: identity.Endpoint.Get(nodes[0].Config), Kubernetes: kubernetes,
		Talos: slices.MaxFunc(nodes, func(a, b Node) int { return a.Version.Compare(b.Version) }).Version,
	}

	for _, node := range nodes {
		configured, _ := image.ParseInstaller(images.Install.Get(node.Config)) // One that is malformed gives no hint.

		if factory := cmp.Or(configured.Factory, node.Factory); node.Schematic != "" && factory != schematic.PublicFactory {
			described.Factory = cmp.Or(described.Factory, factory)
		}

		own := folder.Node{
			Name: node.Name, Address: node.Address, ControlPlane: node.ControlPlane, Talos: node.Version,
			Hostname: cmp.Or(hostname.Get(node.Config), node.Config.Get(document.V1Alpha1, hostname.Main), folder.AutoHostname), Disk: diskOf(node.Config),
			Labels: ownEntries(node, nodeLabels, constants.LabelExcludeFromExternalLB, constants.LabelNodeRoleControlPlane),
			Taints: ownEntries(node, nodeTaints, constants.LabelNodeRoleControlPlane),
		}

		describeInstaller(&own, node, configured)
		described.Nodes = append(described.Nodes, own)
	}

	return described
}

// describeInstaller goes by what the node runs, since upgrades leave the install image in its config behind.
func describeInstaller(own *folder.Node, node Node, configured image.Installer) {
	switch {
	case node.Schematic != "":
		if own.Extensions = extensionsOf(node); own.Extensions == nil {
			own.Schematic = node.Schematic
		}

		if schematic.InstallerPlatform(node.Platform) != schematic.Metal {
			own.Platform = node.Platform
		}

		if node.SecureBoot {
			own.SecureBoot = new(true)
		}
	case configured.Repository == image.GenericRepository, !configured.Custom() && !configured.Generic():
	case configured.At(node.Version).Tag == node.Version.String():
		own.Image = configured.Repository
	default:
		own.Image = configured.At(node.Version).String()
	}
}

// mostOrdered bounds the search for the order in which a schematic lists its extensions, to 5,040 hashes.
const mostOrdered = 7

// extensionsOf names the node's extensions if its schematic is proved to hold nothing else, and is otherwise nil.
func extensionsOf(node Node) []string {
	names := append([]string{}, schematic.OfExtensions(node.ExtensionNames()).Extensions()...)

	var hashes func(listed, rest []string) bool

	hashes = func(listed, rest []string) bool {
		if len(rest) == 0 || len(names) > mostOrdered {
			var candidate schematic.Schematic

			candidate.Customization.SystemExtensions.Official = slices.Concat(listed, rest)

			return candidate.ID() == node.Schematic
		}

		for i := range rest {
			if hashes(append(slices.Clip(listed), rest[i]), slices.Concat(rest[:i], rest[i+1:])) {
				return true
			}
		}

		return false
	}

	if hashes(nil, names) {
		return names
	}

	return nil
}

var diskByPath = regexp.MustCompile(`^disk\.dev_path == "(/dev/[^"\\]+)"$`)

func diskOf(config *document.Config) (disk folder.Disk) {
	// The selector wins in Talos. The description lacks the key name, which Talos has refused since 1.9.
	if config.Decode(document.V1Alpha1, "machine.install.diskSelector", &disk.Selector) == nil && len(disk.Selector) > 0 && disk.Selector["name"] == "" {
		return disk
	}

	if match := diskByPath.FindStringSubmatch(config.Get(images.Install.Kind, "provisioning.diskSelector.match")); match != nil {
		return folder.Disk{Path: match[1]}
	}

	if path := config.Get(document.V1Alpha1, "machine.install.disk"); strings.HasPrefix(path, "/dev/") {
		return folder.Disk{Path: path}
	}

	return folder.Disk{}
}

// ownEntries are a node's labels or taints without those that Talos generates for the control plane, or nil.
func ownEntries(node Node, setting document.Setting, generated ...string) map[string]string {
	var entries map[string]string

	// Any other form is left to a patch.
	if setting.Decode(node.Config, &entries) != nil {
		return nil
	}

	maps.DeleteFunc(entries, func(key, _ string) bool { return node.ControlPlane && slices.Contains(generated, key) })

	if len(entries) == 0 {
		return nil
	}

	return entries
}
