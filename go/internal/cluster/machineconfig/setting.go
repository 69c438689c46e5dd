package machineconfig

import "daytwo.talos/internal/config/document"

// Setting is a value that Talos 1.14 moved from the main document into one of its own.
type Setting struct {
	// Main is its path in the v1alpha1 document.
	Main string
	// Kind and Path are where it is in a config that has a document of that kind.
	Kind, Path string
}

// InstallImage is the installer that a machine is first installed from.
var InstallImage = Setting{Main: "machine.install.image", Kind: "UnattendedInstallConfig", Path: "installer.image"}

// The images of Kubernetes, whose tags are its version.
var (
	APIServerImage         = Setting{Main: "cluster.apiServer.image", Kind: "KubeAPIServerConfig", Path: "image"}
	ControllerManagerImage = Setting{Main: "cluster.controllerManager.image", Kind: "KubeControllerManagerConfig", Path: "image"}
	SchedulerImage         = Setting{Main: "cluster.scheduler.image", Kind: "KubeSchedulerConfig", Path: "image"}
	ProxyImage             = Setting{Main: "cluster.proxy.image", Kind: "KubeProxyConfig", Path: "image"}
	KubeletImage           = Setting{Main: "machine.kubelet.image", Kind: "KubeletConfig", Path: "image"}
)

func (s Setting) in(config *document.Config) (kind, path string) {
	if config.Has(s.Kind) {
		return s.Kind, s.Path
	}

	return document.V1Alpha1, s.Main
}

// IsAt reports whether a place is the setting's, in either form.
func (s Setting) IsAt(place document.Place) bool {
	return place.String() == s.Main || place.String() == s.Kind+":"+s.Path
}

// Get is the setting's value, or empty.
func (s Setting) Get(config *document.Config) string {
	return config.Get(s.in(config))
}

// Set returns the config with the value, in whichever form the config uses.
func (s Setting) Set(config *document.Config, value string) (*document.Config, error) {
	kind, path := s.in(config)

	return config.Set(kind, path, value)
}
