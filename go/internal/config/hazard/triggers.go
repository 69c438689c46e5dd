package hazard

import (
	"crypto/x509"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/config/document"
)

// sets matches each of the places, or kinds of document, that the config has.
func sets(list string) Trigger {
	names := strings.Fields(list)

	return Trigger{Text: "The config has " + quoted(names), find: func(s subject) (matches []match) {
		for _, name := range names {
			if s.has(name) || len(s.values(name)) > 0 {
				matches = append(matches, match{name, "its config has " + name})
			}
		}

		return matches
	}}
}

// lists matches each of the values that the config has at a place.
func lists(place, list string) Trigger {
	values := strings.Fields(list)

	return Trigger{Text: fmt.Sprintf("`%s` has %s", place, quoted(values)), find: func(s subject) (matches []match) {
		for _, value := range s.texts(place) {
			if slices.Contains(values, value) {
				matches = append(matches, match{value, fmt.Sprintf("its config has %s in %s", value, place)})
			}
		}

		return matches
	}}
}

// extension also matches the variants of an extension, such as nvidia-container-toolkit-lts.
func extension(name string) Trigger {
	return when("The node has the extension `"+name+"`", name, "it has the extension "+name, func(s subject) bool {
		return slices.ContainsFunc(s.Extensions, func(own string) bool { return strings.HasPrefix(own, name) })
	})
}

func etcdImageOf(text string, holds func(minor int) bool) Trigger {
	return Trigger{Text: "`cluster.etcd.image` is " + text, find: func(s subject) []match {
		pinned := imageVersion(etcdImage(s.Config))
		if !s.ControlPlane || pinned.IsZero() || !holds(pinned.Minor) {
			return nil
		}

		return []match{{"cluster.etcd.image", "its config pins etcd to " + pinned.String()}}
	}}
}

var etcdImageWithoutVersion = when("`cluster.etcd.image` names no version", "cluster.etcd.image", "its config pins an etcd image that names no version",
	func(s subject) bool {
		return s.ControlPlane && etcdImage(s.Config) != "" && imageVersion(etcdImage(s.Config)).IsZero()
	})

var predictableInterfaceNames = Trigger{Text: "The config names an interface such as `enp0s3`", find: func(s subject) (matches []match) {
	for _, name := range s.texts("machine.network.interfaces.interface", "machine.network.interfaces.bond.interfaces", "machine.network.interfaces.bridge.interfaces") {
		// A name that begins with enx is made of the hardware address.
		if strings.HasPrefix(name, "en") && !strings.HasPrefix(name, "enx") {
			matches = append(matches, match{name, "its config names the interface " + name})
		}
	}

	return matches
}}

var untaggedImages = Trigger{Text: "A Kubernetes image has no tag such as `v1.33.0`", find: func(s subject) (matches []match) {
	for _, c := range []component{apiServer, controllerManager, scheduler, kubelet} {
		image := s.text(c.image...)

		if image != "" && (s.ControlPlane || !c.controlPlane) && (imageVersion(image).IsZero() || !strings.Contains(image, ":v")) {
			matches = append(matches, match{c.name, fmt.Sprintf("the tag of its %s image names no version", c.name)})
		}
	}

	return matches
}}

var listsAsArguments = Trigger{Text: "An extra argument's value is a list", find: func(s subject) (matches []match) {
	for _, c := range components {
		for _, args := range s.values(c.args[0]) {
			for name, value := range document.Entries(args) {
				if value.Kind == yaml.SequenceNode {
					matches = append(matches, match{name, fmt.Sprintf("its config has a list for %s in %s", name, c.args[0])})
				}
			}
		}
	}

	return matches
}}

var certificateWithoutRole = when("The talosconfig's certificate lacks the role `os:admin`", "role",
	"it lets in the talosconfig's certificate, which lacks the role os:admin",
	func(s subject) bool {
		return s.Certificate != nil && !slices.Contains(s.Certificate.Subject.Organization, "os:admin")
	})

var certificateWithOtherUsage = when("The extended key usage of the talosconfig's certificate is not client authentication alone", "key-usage",
	"it lets in the talosconfig's certificate, whose extended key usage is not client authentication alone",
	func(s subject) bool {
		return s.Certificate != nil && !s.Certificate.IsCA && !slices.Equal(s.Certificate.ExtKeyUsage, []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth})
	})

var relaxedCertificateChecks = when("`machine.features.rbac` or `apidCheckExtKeyUsage` is not true", "machine.features",
	"its config leaves rbac or apidCheckExtKeyUsage off",
	func(s subject) bool {
		return s.has(document.V1Alpha1) && (!s.is(true, "machine.features.rbac") || !s.is(true, "machine.features.apidCheckExtKeyUsage"))
	})

var mirrorOfOldEtcdRegistry = when("A control plane node has a mirror for `gcr.io` and none for `registry.k8s.io`", "registry.k8s.io",
	"its config has a mirror for gcr.io and none for registry.k8s.io",
	func(s subject) bool {
		mirrors := s.keys("machine.registries.mirrors")

		return s.ControlPlane && etcdImage(s.Config) == "" &&
			slices.Contains(mirrors, "gcr.io") && !slices.Contains(mirrors, "registry.k8s.io") && !slices.Contains(mirrors, "*")
	})

var forwardingWithoutHostDNS = when("`forwardKubeDNSToHost` is true, and host DNS is not enabled", "machine.features.hostDNS",
	"its config sets forwardKubeDNSToHost without enabling machine.features.hostDNS",
	func(s subject) bool {
		return s.is(true, "machine.features.hostDNS.forwardKubeDNSToHost") && !s.is(true, "machine.features.hostDNS.enabled")
	})

var noSecretEncryption = when("A control plane config has no key to encrypt Secrets with", "cluster.secretboxEncryptionSecret",
	"its config has no key to encrypt Secrets with",
	func(s subject) bool {
		return s.ControlPlane && len(s.values("cluster.ca")) > 0 && !s.has("KubeEtcdEncryptionConfig") &&
			strings.Join(s.texts("cluster.secretboxEncryptionSecret", "cluster.aescbcEncryptionSecret"), "") == ""
	})

var ipvsWithoutModule = when("kube-proxy's mode is `ipvs`, and the config does not load `ip_vs`", "ip_vs",
	"its config runs kube-proxy in IPVS mode, and does not load ip_vs",
	func(s subject) bool {
		modes := s.texts("cluster.proxy.mode", "cluster.proxy.extraArgs.proxy-mode")

		return slices.Contains(modes, "ipvs") && !s.is(true, proxy.disabled...) && !slices.Contains(s.texts("machine.kernel.modules.name"), "ip_vs")
	})

var defaultEtcdMetrics = when("A control plane config does not set etcd's `listen-metrics-urls`", "etcd-metrics",
	"its etcd serves metrics on the client port",
	func(s subject) bool {
		return s.ControlPlane && s.text("cluster.etcd.extraArgs.listen-metrics-urls") == ""
	})

var stagedUnattended = when("`stage: true`, and the config has `"+unattendedInstall+"`", "stage",
	"the upgrade is to be staged, and its config has "+unattendedInstall,
	func(s subject) bool { return s.Staged && !CanStage(s.Config) })
