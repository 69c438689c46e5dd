package validate

import (
	"slices"
	"strings"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/document"
)

// service is a program whose flags Talos builds when it starts it. It fails then if extraArgs has one that it keeps to itself.
type service struct {
	name         string
	extraArgs    document.Setting
	controlPlane bool
	reserved     []string
	// since has the flags that are reserved from a minor of Talos on.
	since map[string]int
	// disabled is the path of the switch with which Talos builds no flags for it.
	disabled string
}

func (s service) isDisabled(config *document.Config) (disabled bool) {
	// A value that is no boolean is for validation to reject.
	_ = config.Decode(document.V1Alpha1, s.disabled, &disabled)

	return s.disabled != "" && disabled
}

func (s service) reserves(flag string, minor int, config *document.Config) bool {
	switch {
	case s.name == "etcd" && minor >= 14 && strings.HasPrefix(flag, "experimental-"):
		// Talos 1.14 has etcd 3.7, which knows none of them, unless the config pins 3.6.
		return version.OfImage(config.Get(document.V1Alpha1, "cluster.etcd.image")).Minor != 6 || slices.Contains(s.reserved, flag)
	case s.name == "kube-proxy" && config.Has(s.extraArgs.Kind):
		// With that document, kube-proxy reads its settings from a file.
		return flag == "config"
	case flag == "authentication-config":
		return config.Has("KubeAPIServerConfig")
	default:
		return slices.Contains(s.reserved, flag) || s.since[flag] != 0 && minor >= s.since[flag]
	}
}

func extraArgs(section, kind string) document.Setting {
	return document.Setting{Main: section + ".extraArgs", Kind: kind, Path: "extraArgs"}
}

// services has the deny lists of machined's etcd service and of its Kubernetes controllers, from Talos 1.8 to 1.14.
var services = []service{
	{
		name: "etcd", extraArgs: extraArgs("cluster.etcd", ""), controlPlane: true,
		reserved: []string{
			"name", "data-dir", "listen-peer-urls", "listen-client-urls", "auto-tls", "client-cert-auth", "cert-file", "key-file", "trusted-ca-file",
			"peer-auto-tls", "peer-client-cert-auth", "peer-cert-file", "peer-key-file", "peer-trusted-ca-file",
			"experimental-initial-corrupt-check", "experimental-watch-progress-notify-interval", "experimental-compact-hash-check-enabled",
		},
		since: map[string]int{"listen-client-http-urls": 14, "feature-gates": 14, "watch-progress-notify-interval": 14, "tls-min-version": 14},
	},
	{
		name: "the API server", extraArgs: extraArgs("cluster.apiServer", "KubeAPIServerConfig"), controlPlane: true,
		reserved: []string{
			"etcd-servers", "etcd-cafile", "etcd-certfile", "etcd-keyfile", "client-ca-file", "requestheader-client-ca-file",
			"proxy-client-cert-file", "proxy-client-key-file", "encryption-provider-config", "kubelet-client-certificate", "kubelet-client-key",
			"service-account-key-file", "service-account-signing-key-file", "tls-cert-file", "tls-private-key-file",
		},
		since: map[string]int{"authorization-config": 9, "tls-min-version": 14},
	},
	{
		name: "the controller manager", extraArgs: extraArgs("cluster.controllerManager", "KubeControllerManagerConfig"), controlPlane: true,
		disabled: "machine.controlPlane.controllerManager.disabled",
		reserved: []string{
			"cluster-signing-cert-file", "cluster-signing-key-file", "authentication-kubeconfig", "authorization-kubeconfig",
			"root-ca-file", "service-account-private-key-file",
		},
	},
	{
		name: "the scheduler", extraArgs: extraArgs("cluster.scheduler", "KubeSchedulerConfig"), controlPlane: true,
		disabled: "machine.controlPlane.scheduler.disabled",
		reserved: []string{"kubeconfig", "authentication-kubeconfig", "authorization-kubeconfig", "config"},
	},
	{name: "kube-proxy", extraArgs: extraArgs("cluster.proxy", "KubeProxyConfig"), controlPlane: true, reserved: []string{"kubeconfig"}},
	{
		name: "the kubelet", extraArgs: extraArgs("machine.kubelet", "KubeletConfig"),
		reserved: []string{"bootstrap-kubeconfig", "kubeconfig", "container-runtime", "container-runtime-endpoint", "config", "cert-dir"},
	},
}
