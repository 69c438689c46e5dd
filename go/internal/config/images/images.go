// Package images says where a machine config of either form names its images.
package images

import "daytwo.talos/internal/config/document"

// Install is the installer that a machine is first installed from.
var Install = document.Setting{Main: "machine.install.image", Kind: "UnattendedInstallConfig", Path: "installer.image"}

// The images of Kubernetes, whose tags are its version.
var (
	APIServer         = document.Setting{Main: "cluster.apiServer.image", Kind: "KubeAPIServerConfig", Path: "image"}
	ControllerManager = document.Setting{Main: "cluster.controllerManager.image", Kind: "KubeControllerManagerConfig", Path: "image"}
	Scheduler         = document.Setting{Main: "cluster.scheduler.image", Kind: "KubeSchedulerConfig", Path: "image"}
	Proxy             = document.Setting{Main: "cluster.proxy.image", Kind: "KubeProxyConfig", Path: "image"}
	Kubelet           = document.Setting{Main: "machine.kubelet.image", Kind: "KubeletConfig", Path: "image"}

	Kubernetes = []document.Setting{APIServer, ControllerManager, Scheduler, Proxy, Kubelet}
)
