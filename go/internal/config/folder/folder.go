// Package folder reads a cluster folder: its description in cluster.yaml, and the patches of each node.
package folder

import (
	"cmp"
	"slices"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/patch"
	"daytwo.talos/internal/config/schematic"
)

// Format is the version of the folder's layout that this release writes, and the newest that it reads.
const Format = 1

// The names in a folder.
const (
	DescriptionFile = "cluster.yaml"
	AccessDir       = "access"
	PatchesDir      = "patches"

	AllDir          = "all"
	ControlPlaneDir = "control-plane"
	WorkerDir       = "worker"
	PoolDir         = "pool"
	NodeDir         = "node"
)

// AutoHostname leaves a machine's name to DHCP, its platform or Talos.
const AutoHostname = "auto"

// The forms of config that can be rendered, by their minors of Talos.
const (
	OldestContract = 2
	NewestContract = 14
)

// The limits are far above any real folder.
const (
	MostNodes      = 5_000
	MostPatchFiles = 20_000
	MostPatchBytes = 64 << 20
	DeepestPatch   = 8
)

// Folder is what a cluster should be.
type Folder struct {
	// Dir is empty if the description came as data alone.
	Dir            string
	Name, Endpoint string

	Talos, Kubernetes version.Version
	// Contract is the Talos release whose form the configs have. Its patch level is zero.
	Contract version.Version
	// Factory is the Image Factory, or empty for the public one.
	Factory string
	// Digest changes with any file or data that was read.
	Digest string
	// Nodes has the control plane first, and each role in the order of the names.
	Nodes []Node
}

// Node is a machine, with all that it takes from its pool and the defaults.
type Node struct {
	Name, Address, Pool string
	ControlPlane        bool
	// Absent marks a node that is to be removed. It has no patches.
	Absent bool
	// Hostname is the name, unless the description gives another or AutoHostname.
	Hostname string
	Talos    version.Version
	Disk     Disk

	// At most one of these three is set. Extensions is nil if the description does not speak of them.
	Extensions       []string
	Schematic, Image string

	Platform string
	// SecureBoot is nil if the description does not say.
	SecureBoot *bool
	// Taints maps a key to "value:Effect" or "Effect", as Talos has them.
	Labels, Taints map[string]string
	// Patches are in the order in which they apply.
	Patches []patch.Patch
}

// Disk is where Talos is installed. The zero value leaves that to the patches.
type Disk struct {
	Path string
	// Selector has the keys of machine.install.diskSelector.
	Selector map[string]string
}

// Role is the node's machine type.
func (n Node) Role() string {
	if n.ControlPlane {
		return "controlplane"
	}

	return "worker"
}

// SchematicID is the node's schematic, or the one of its extensions. A factory with authentication gives the latter another ID.
func (n Node) SchematicID() string {
	return cmp.Or(n.Schematic, schematic.OfExtensions(n.Extensions).ID())
}

// Present lists the nodes that should exist.
func (f *Folder) Present() []Node {
	return slices.DeleteFunc(slices.Clone(f.Nodes), func(n Node) bool { return n.Absent })
}

// Endpoints are the addresses of the control plane nodes that should exist.
func (f *Folder) Endpoints() []string {
	var addresses []string

	for _, node := range f.Nodes {
		if node.ControlPlane && !node.Absent {
			addresses = append(addresses, node.Address)
		}
	}

	return addresses
}

const (
	genericInstaller = "ghcr.io/siderolabs/installer"
	// factoryOnlyMinor is the first Talos whose installers come from a factory alone.
	factoryOnlyMinor = 14
)

// Installer is the image that a node is installed from.
func (f *Folder) Installer(n Node) string {
	secureBoot := n.SecureBoot != nil && *n.SecureBoot
	plain := n.Extensions == nil && n.Schematic == "" && f.Factory == "" && !secureBoot && schematic.InstallerPlatform(n.Platform) == schematic.Metal

	switch image := version.SplitImage(n.Image); {
	case image.Tag != "" || image.Digest != "":
		return n.Image
	case n.Image != "":
		return n.Image + ":" + n.Talos.String()
	case plain && n.Talos.Minor < factoryOnlyMinor:
		return genericInstaller + ":" + n.Talos.String()
	default:
		return schematic.Installer(f.Factory, n.Platform, secureBoot, n.SchematicID(), n.Talos)
	}
}
