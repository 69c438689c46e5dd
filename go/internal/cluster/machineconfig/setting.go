package machineconfig

import "daytwo.talos/internal/config/document"

// InstallImage is the installer that a machine is first installed from.
var InstallImage = document.Setting{Main: "machine.install.image", Kind: "UnattendedInstallConfig", Path: "installer.image"}

// The images of Kubernetes, whose tags are its version.
var (
	APIServerImage         = document.Setting{Main: "cluster.apiServer.image", Kind: "KubeAPIServerConfig", Path: "image"}
	ControllerManagerImage = document.Setting{Main: "cluster.controllerManager.image", Kind: "KubeControllerManagerConfig", Path: "image"}
	SchedulerImage         = document.Setting{Main: "cluster.scheduler.image", Kind: "KubeSchedulerConfig", Path: "image"}
	ProxyImage             = document.Setting{Main: "cluster.proxy.image", Kind: "KubeProxyConfig", Path: "image"}
	KubeletImage           = document.Setting{Main: "machine.kubelet.image", Kind: "KubeletConfig", Path: "image"}
)
