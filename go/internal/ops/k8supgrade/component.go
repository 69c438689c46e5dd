// Package k8supgrade moves a cluster's Kubernetes to a newer version, by
// changing the images in the machine configs and watching what then runs.
package k8supgrade

import (
	"cmp"
	"strings"

	"github.com/siderolabs/talos/pkg/machinery/constants"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
)

// Component is one program of Kubernetes.
type Component string

// The components.
const (
	APIServer         Component = "kube-apiserver"
	ControllerManager Component = "kube-controller-manager"
	Scheduler         Component = "kube-scheduler"
	Proxy             Component = "kube-proxy"
	Kubelet           Component = "kubelet"
)

// order is the one in which no component is ever newer than an API server.
var order = []Component{APIServer, ControllerManager, Scheduler, Proxy, Kubelet}

var settings = map[Component]struct {
	image                document.Setting
	disabled, repository string
}{
	APIServer:         {machineconfig.APIServerImage, "", constants.KubernetesAPIServerImage},
	ControllerManager: {machineconfig.ControllerManagerImage, "machine.controlPlane.controllerManager.disabled", constants.KubernetesControllerManagerImage},
	Scheduler:         {machineconfig.SchedulerImage, "machine.controlPlane.scheduler.disabled", constants.KubernetesSchedulerImage},
	Proxy:             {machineconfig.ProxyImage, "cluster.proxy.disabled", constants.KubeProxyImage},
	Kubelet:           {machineconfig.KubeletImage, "", constants.KubeletImage},
}

func (c Component) static() bool { return c != Proxy && c != Kubelet }

// Image is the image that a config names, in the old form or that of Talos 1.14. It is empty if the config leaves it to Talos.
func (c Component) Image(config *document.Config) string { return settings[c].image.Get(config) }

// Disabled reports whether a config turns the component off.
func (c Component) Disabled(config *document.Config) bool {
	var off, on *bool

	// A value that is not a boolean would not have been accepted by the node.
	_ = config.Decode(settings[c].image.Kind, "enabled", &on)

	if path := settings[c].disabled; path != "" {
		_ = config.Decode(document.V1Alpha1, path, &off)
	}

	return off != nil && *off || on != nil && !*on
}

// Set returns the config with the component's image at a version.
func (c Component) Set(config *document.Config, to version.Version) (*document.Config, error) {
	return settings[c].image.Set(config, c.Retag(c.Image(config), to))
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

	return version.Image{Repository: cmp.Or(split.Repository, settings[c].repository), Tag: tag}.String()
}
