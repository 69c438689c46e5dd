package generate

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/siderolabs/talos/pkg/machinery/config/types/v1alpha1"
	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/images"
)

const (
	hostnameKind = "HostnameConfig"
	installKind  = "UnattendedInstallConfig"
	nodeKind     = "KubeNodeConfig"
)

// Unpatched is the config that a node's patches are applied to.
func (g *Generator) Unpatched(node folder.Node) (*document.Config, error) {
	base := g.worker
	if node.ControlPlane {
		base = g.controlPlane
	}

	roots := base.Roots()
	main, own := roots[0], find(roots, nodeKind)

	if own == nil {
		if node.Disk.Path != "" {
			put(main, "machine.install.disk", document.Text(node.Disk.Path))
		}

		putAll(main, "machine.install.diskSelector", node.Disk.Selector)
		put(main, "machine.install.image", document.Text(g.folder.Installer(node)))
		putAll(main, "machine.nodeLabels", node.Labels)
		putAll(main, "machine.nodeTaints", node.Taints)

		// Kubernetes lets a worker have taints only if it registers with them, which Talos before 1.14 does not see to.
		if !node.ControlPlane && len(node.Taints) > 0 {
			put(main, "machine.kubelet.extraConfig.registerWithTaints", registeredTaints(node.Taints))
		}

		return document.New(roots...), nil
	}

	putAll(own, "labels", node.Labels)
	putAll(own, "taints", node.Taints)

	match, err := diskExpression(node.Disk)
	if err != nil {
		return nil, fmt.Errorf("the disk of %s: %w", node.Name, err)
	}

	if match != "" {
		install := newDocument(installKind)
		put(install, "installer.image", document.Text(g.folder.Installer(node)))
		put(install, "provisioning.diskSelector.match", document.Text(match))
		put(install, "provisioning.wipe", boolean(false))

		roots = append(roots, install)
	}

	return document.New(roots...), nil
}

func registeredTaints(taints map[string]string) *yaml.Node {
	list := document.List()

	for _, key := range slices.Sorted(maps.Keys(taints)) {
		value, effect, hasValue := strings.Cut(taints[key], ":")
		if !hasValue {
			value, effect = "", value
		}

		taint := document.Mapping()

		for _, field := range [][2]string{{"key", key}, {"value", value}, {"effect", effect}} {
			if field[1] != "" {
				put(taint, field[0], document.Text(field[1]))
			}
		}

		list.Content = append(list.Content, taint)
	}

	return list
}

// diskExpression is a disk as Talos 1.14 selects it, or empty if there is none.
func diskExpression(disk folder.Disk) (string, error) {
	if disk.Path != "" {
		return "disk.dev_path == " + strconv.Quote(disk.Path), nil
	}

	if len(disk.Selector) == 0 {
		return "", nil
	}

	given := document.Mapping()
	putAll(given, "diskSelector", disk.Selector)

	var install v1alpha1.InstallConfig
	if err := given.Decode(&install); err != nil {
		return "", err
	}

	expression, err := install.DiskMatchExpression()
	if err != nil {
		return "", err
	}

	return expression.String(), nil
}

// Finish adds what depends on the patches: the version of an image that they name with no tag, the
// image of an installer that they add, and the hostname in the form that they leave the config in.
func (g *Generator) Finish(node folder.Node, patched *document.Config) *document.Config {
	for _, setting := range images.Kubernetes {
		if image := setting.Get(patched); image != "" && version.SplitImage(image).Repository == image {
			patched, _ = setting.Set(patched, image+":"+g.folder.Kubernetes.String()) // The value is there to be replaced.
		}
	}

	roots := patched.Roots()

	if install := find(roots, installKind); install != nil && document.Scalar(install, "installer", "image") == "" {
		put(install, "installer.image", document.Text(g.folder.Installer(node)))
	}

	main, named := find(roots, document.V1Alpha1), find(roots, hostnameKind)
	namedInMain, automatic := document.Scalar(main, "machine", "network", "hostname") != "", document.Scalar(named, "auto") == "stable"

	// Talos refuses a hostname beside the generated `auto: stable`, and a patch that sets one can only mean it to win.
	switch {
	case namedInMain && automatic && document.Scalar(named, "hostname") == "":
		roots = slices.DeleteFunc(roots, func(root *yaml.Node) bool { return root == named })
	case document.Scalar(named, "hostname") != "" && automatic:
		put(named, "auto", document.Text("off"))
	case namedInMain || document.Scalar(named, "hostname") != "" || node.Hostname == folder.AutoHostname:
	case named != nil:
		put(named, "auto", document.Text("off"))
		put(named, "hostname", document.Text(node.Hostname))
	default:
		put(main, "machine.network.hostname", document.Text(node.Hostname))
	}

	return document.New(roots...)
}
