// Package k8supgrade moves a cluster's Kubernetes to a newer version, by
// changing the images in the machine configs and watching what then runs.
package k8supgrade

import (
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

var settings = map[Component]machineconfig.Component{
	APIServer:         machineconfig.APIServer,
	ControllerManager: machineconfig.ControllerManager,
	Scheduler:         machineconfig.Scheduler,
	Proxy:             machineconfig.Proxy,
	Kubelet:           machineconfig.Kubelet,
}

func (c Component) static() bool { return c != Proxy && c != Kubelet }

// Image is the image that a config names, in the old form or that of Talos 1.14. It is empty if the config leaves it to Talos.
func (c Component) Image(config *document.Config) string { return settings[c].Image.Get(config) }

// Disabled reports whether a config turns the component off.
func (c Component) Disabled(config *document.Config) bool { return settings[c].Disabled(config) }

// Set returns the config with the component's image at a version.
func (c Component) Set(config *document.Config, to version.Version) (*document.Config, error) {
	return settings[c].Image.Set(config, c.Retag(c.Image(config), to))
}

// Retag changes only the version of an image.
func (c Component) Retag(image string, to version.Version) string {
	return settings[c].Retag(image, to)
}
