package machineconfig

import (
	"cmp"
	"strings"

	"github.com/siderolabs/talos/pkg/machinery/constants"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/images"
)

// InstallImage is the installer that a machine is first installed from.
var InstallImage = images.Install

// Component is where a config has one program of Kubernetes.
type Component struct {
	Image document.Setting

	disabled, repository string
}

// The components.
var (
	APIServer         = Component{images.APIServer, "", constants.KubernetesAPIServerImage}
	ControllerManager = Component{images.ControllerManager, "machine.controlPlane.controllerManager.disabled", constants.KubernetesControllerManagerImage}
	Scheduler         = Component{images.Scheduler, "machine.controlPlane.scheduler.disabled", constants.KubernetesSchedulerImage}
	Proxy             = Component{images.Proxy, "cluster.proxy.disabled", constants.KubeProxyImage}
	Kubelet           = Component{images.Kubelet, "", constants.KubeletImage}

	Components = []Component{APIServer, ControllerManager, Scheduler, Proxy, Kubelet}
)

// RunsOn reports whether a node with this config acts on the component's image.
func (c Component) RunsOn(config *document.Config) bool {
	return !c.Disabled(config) && (c == Kubelet || config.Role() == "controlplane")
}

// Disabled reports whether a config turns the component off.
func (c Component) Disabled(config *document.Config) bool {
	var off, on *bool

	// A value that is not a boolean would not have been accepted by the node.
	_ = config.Decode(c.Image.Kind, "enabled", &on)

	if c.disabled != "" {
		_ = config.Decode(document.V1Alpha1, c.disabled, &off)
	}

	return off != nil && *off || on != nil && !*on
}

// Retag changes only the version: the repository and a suffix such as -fat stay.
// A digest has to go, since it would outrank the tag. No image means Talos's default.
func (c Component) Retag(image string, to version.Version) string {
	if version.OfImage(image) == to {
		return image
	}

	split, tag := version.SplitImage(image), to.String()

	if prefix, release, suffix := version.SplitTag(split.Tag); !release.IsZero() {
		tag = prefix + strings.TrimPrefix(tag, "v") + suffix
	}

	return version.Image{Repository: cmp.Or(split.Repository, c.repository), Tag: tag}.String()
}
