// Package nodeconfig generates machine configs, and reads them as a Talos node of a given version does.
package nodeconfig

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/siderolabs/talos/pkg/machinery/cel"
	"github.com/siderolabs/talos/pkg/machinery/cel/celenv"
	"github.com/siderolabs/talos/pkg/machinery/config"
	"github.com/siderolabs/talos/pkg/machinery/config/configloader"
	"github.com/siderolabs/talos/pkg/machinery/config/validation"

	"daytwo.talos/internal/lab/release"
)

// machineryMinor is the Talos version of the library that does the strict reading.
const machineryMinor = 13

// Config is a machine config that a node has accepted.
type Config struct {
	// Raw holds the bytes as they were submitted.
	Raw []byte
	// Provider sees the settings of newer documents under their v1alpha1 names.
	config.Provider

	documents documents
	// folded holds the documents that Provider was made from.
	folded documents
}

// Parse reads a config as a node of that version would.
func Parse(raw []byte, node release.Version) (*Config, error) {
	docs, err := decode(raw)
	if err != nil {
		_, talosErr := configloader.NewFromBytes(raw)
		return nil, cmp.Or(talosErr, err)
	}
	for _, doc := range docs {
		if doc.kind() != "" && release.KindSince(doc.kind()) > node.Minor {
			return nil, fmt.Errorf(`error decoding document v1alpha1/%s/%s (line %d): %q "v1alpha1": not registered`,
				doc.kind(), doc.name(), doc.line, doc.kind())
		}
		if err := refuseLaterFields(doc, node); err != nil {
			return nil, fmt.Errorf("error decoding document (line %d): %w", doc.line, err)
		}
	}
	cfg := &Config{Raw: raw, documents: docs, folded: docs}
	loadable := raw
	if node.Minor > machineryMinor {
		if cfg.folded, err = fold(docs); err != nil {
			return nil, err
		}
		if folded := cfg.folded.encode(); !bytes.Equal(folded, docs.encode()) {
			loadable = folded
		}
	}
	if cfg.Provider, err = configloader.NewFromBytes(loadable); err != nil {
		return nil, err
	}
	if cfg.RawV1Alpha1() == nil {
		return nil, errors.New("the applied machine configuration doesn't contain v1alpha1 config, did you mean to patch the machine config instead?")
	}
	return cfg, nil
}

// Check validates the config for a node of that version, and returns the warnings.
func (c *Config) Check(node release.Version) ([]string, error) {
	warnings, err := c.Validate(installedMetal{}, validation.WithLocal())
	if err != nil || node.Minor < 11 {
		return warnings, err
	}
	for _, component := range c.Components() {
		version, err := release.OfImage(c.Image(component, node))
		if err == nil {
			err = node.CheckKubernetes(version)
		}
		if err != nil {
			return nil, fmt.Errorf("%s image is not valid: %w", component, err)
		}
	}
	return warnings, nil
}

type installedMetal struct{}

func (installedMetal) String() string        { return "metal" }
func (installedMetal) RequiresInstall() bool { return false }
func (installedMetal) InContainer() bool     { return false }

// The parts of Kubernetes whose images a config names.
const (
	Kubelet           = "kubelet"
	APIServer         = "kube-apiserver"
	ControllerManager = "kube-controller-manager"
	Scheduler         = "kube-scheduler"
	Proxy             = "kube-proxy"
	CoreDNS           = "coredns"
)

// Components lists what runs on the node itself.
func (c *Config) Components() []string {
	if c.Machine().Type().IsControlPlane() {
		return []string{Kubelet, APIServer, ControllerManager, Scheduler}
	}
	return []string{Kubelet}
}

// Image gives a component's image. One that the config leaves out follows the node's version.
func (c *Config) Image(component string, node release.Version) string {
	defaults := node.Defaults()
	image := "registry.k8s.io/" + component + ":" + defaults.Kubernetes
	section := map[string]string{
		APIServer: "cluster.apiServer", ControllerManager: "cluster.controllerManager", Scheduler: "cluster.scheduler",
		Proxy: "cluster.proxy", CoreDNS: "cluster.coreDNS", Kubelet: "machine.kubelet",
	}[component]
	switch component {
	case Kubelet:
		image = "ghcr.io/siderolabs/kubelet:" + defaults.Kubernetes
	case CoreDNS:
		image = "registry.k8s.io/coredns/coredns:" + defaults.CoreDNS
	}
	given, _ := c.folded.find("").get(section + ".image").(string)
	return cmp.Or(given, image)
}

// EtcdVersion gives the version of the config's etcd image, or else of the node's default.
func (c *Config) EtcdVersion(node release.Version) release.Etcd {
	if pinned, found := release.EtcdOfImage(c.folded.find("").text("cluster.etcd.image")); found {
		return pinned
	}
	return node.Etcd()
}

// Hostname is the one that the config states, if any.
func (c *Config) Hostname() string {
	if stated := c.NetworkHostnameConfig(); stated != nil {
		return stated.Hostname()
	}
	return ""
}

// InstallImage is the installer for a machine with an empty disk.
func (c *Config) InstallImage() string { return c.folded.find("").text("machine.install.image") }

// InstallsUnattended says whether the config has the document that replaces the install sequence from 1.14.
func (c *Config) InstallsUnattended() bool { return c.documents.find("UnattendedInstallConfig") != nil }

// InstallSelector is the expression that chooses the disk, or nil if the config names one or none.
func (c *Config) InstallSelector() (*cel.Expression, error) {
	if !c.InstallsUnattended() {
		return c.Machine().Install().DiskMatchExpression()
	}
	match, err := cel.ParseBooleanExpression(c.documents.find("UnattendedInstallConfig").text("provisioning.diskSelector.match"), celenv.DiskLocator())
	return &match, err
}

// ChecksRoles says whether a node of that version holds clients to the roles in their certificates.
func (c *Config) ChecksRoles(node release.Version) bool {
	return node.Minor >= 12 || c.folded.find("").get("machine.features.rbac") == true
}

// ChecksKeyUsage says whether a node of that version admits only certificates that are for clients alone.
func (c *Config) ChecksKeyUsage(node release.Version) bool {
	return node.Minor >= 12 || c.folded.find("").get("machine.features.apidCheckExtKeyUsage") == true
}
