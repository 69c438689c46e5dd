package validate

import (
	"crypto/ecdsa"
	"crypto/rsa"
	"crypto/tls"
	stdx509 "crypto/x509"
	"encoding/base64"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/siderolabs/crypto/x509"
	"k8s.io/apimachinery/pkg/runtime"
	kubeletconfig "k8s.io/kubelet/config/v1beta1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/identity"
)

// Unusable is for what Talos checks only when it uses a setting, which may be at a boot months later.
var Unusable = finding.Define("config_unusable", "Talos accepts the machine config, but would fail to boot or to start a service with it.")

type usability struct {
	config       *document.Config
	minor        int
	controlPlane bool
	findings     []finding.Finding
}

// Usability lists the faults that a node's own validation lets through. A zero version is guessed from the config's form.
func Usability(config *document.Config, talos version.Version) []finding.Finding {
	u := usability{config: config, minor: talos.Minor, controlPlane: config.Role() == "controlplane"}

	switch {
	case !talos.IsZero():
	case slices.ContainsFunc(config.IDs(), replacesMainSettings):
		u.minor = 14
	default:
		u.minor = version.MustParse(SchemaVersion + ".0").Minor
	}

	u.files()
	u.authorities(identity.TalosCA)

	// From 1.14, a machine need not run Kubernetes.
	if identity.Endpoint.Get(config) == "" {
		return u.findings
	}

	u.flags()
	u.kubeletConfig()
	u.authorities(identity.KubernetesCA, identity.EtcdCA, identity.AggregatorCA)
	u.subnets()

	if u.controlPlane {
		u.serviceAccountKey()
		u.encryptionKeys()
	}

	return u.findings
}

func (u *usability) add(object, message, remedy string) {
	u.findings = append(u.findings, finding.Finding{Code: Unusable, Severity: finding.Blocker, Object: object, Message: message, Remedy: remedy})
}

// files follows the boot task WriteUserFiles, whose failure stops the boot before the kubelet and etcd start.
func (u *usability) files() {
	var files []struct{ Path, Op string }

	_ = u.config.Decode(document.V1Alpha1, "machine.files", &files)

	for _, file := range files {
		object := "machine.files[" + file.Path + "]"
		top, _, _ := strings.Cut(strings.TrimLeft(file.Path, "/"), "/")
		creatable := top == "var" || path.Dir(file.Path) == "/etc/kubernetes/manifests" || file.Path == "/etc/cri/conf.d/20-customization.part"

		switch {
		case !slices.Contains([]string{"create", "overwrite", "append"}, file.Op):
			u.add(object, fmt.Sprintf("the node would not boot: %q is not an op", file.Op), "Set op to create, overwrite or append.")
		case file.Op == "create" && !creatable:
			u.add(object, "the node would not boot: Talos creates files only below /var",
				"Put the file below /var, or use op: overwrite for one that Talos ships. From Talos 1.14, EtcFileConfig writes to /etc.")
		}
	}
}

func (u *usability) flags() {
	for _, service := range services {
		if service.controlPlane && !u.controlPlane || service.isDisabled(u.config) {
			continue
		}

		var flags map[string]any

		_ = service.extraArgs.Decode(u.config, &flags)

		for _, flag := range slices.Sorted(maps.Keys(flags)) {
			switch object := service.extraArgs.In(u.config) + "." + flag; {
			case strings.HasPrefix(flag, "-"):
				u.add(object, service.name+" would not start: Talos puts the dashes before a flag itself", "Write "+strings.TrimLeft(flag, "-")+".")
			case service.reserves(flag, u.minor, u.config):
				u.add(object, fmt.Sprintf("%s would not start: Talos 1.%d does not allow this flag", service.name, u.minor), "Remove the flag.")
			}
		}
	}
}

// kubeletConfig decodes as strictly as Talos, which goes on with the old settings until the next boot, and then has no kubelet.
func (u *usability) kubeletConfig() {
	setting := document.Setting{Main: "machine.kubelet.extraConfig", Kind: "KubeletConfig", Path: "config"}

	var fields map[string]any

	_ = setting.Decode(u.config, &fields)

	for _, field := range slices.Sorted(maps.Keys(fields)) {
		one := map[string]any{field: fields[field]}

		if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(one, &kubeletconfig.KubeletConfiguration{}, true); err != nil {
			u.add(setting.In(u.config)+"."+field, "the kubelet would not start: "+document.Scrub(err.Error(), u.config),
				"Correct its spelling or its type. If it is newer than this collection, accept: [config_unusable].")
		}
	}
}

const restoreSecret = "Take it from the cluster's secrets, or from a node's config."

func (u *usability) authorities(authorities ...identity.Authority) {
	for _, ca := range authorities {
		switch object := ca.Certificate.In(u.config); {
		case u.controlPlane:
			if !issues(identity.PEM(ca.Certificate.Get(u.config)), identity.PEM(ca.Key.Get(u.config))) {
				u.add(object, "the node could issue no certificate: "+ca.Name+" is missing, damaged or no CA, or its key is another's", restoreSecret)
			}
		case ca.Everywhere && !stdx509.NewCertPool().AppendCertsFromPEM([]byte(strings.Join(ca.Trusted(u.config), "\n"))):
			u.add(object, "the node could not join: the certificate of "+ca.Name+" is missing or damaged", restoreSecret)
		}
	}
}

// issues gives no reason, since the libraries' messages could quote the key. Talos reads only the first PEM block, so
// it fails on a key that OpenSSL has written with its EC PARAMETERS.
func issues(certificate, key string) bool {
	_, readErr := x509.NewCertificateAuthorityFromCertificateAndKey(&x509.PEMEncodedCertificateAndKey{Crt: []byte(certificate), Key: []byte(key)})
	pair, matchErr := tls.X509KeyPair([]byte(certificate), []byte(key))

	return readErr == nil && matchErr == nil && pair.Leaf.IsCA
}

func (u *usability) serviceAccountKey() {
	object, text := identity.ServiceAccountKey.In(u.config), []byte(identity.PEM(identity.ServiceAccountKey.Get(u.config)))

	if _, err := (&x509.PEMEncodedKey{Key: text}).GetKey(); err != nil {
		u.add(object, "the API server would not start: the key is missing or damaged", restoreSecret)

		return
	}

	// The pair's reader gives the standard library's types.
	switch key, _ := (&x509.PEMEncodedCertificateAndKey{Key: text}).GetKey(); key.(type) {
	case *rsa.PrivateKey, *ecdsa.PrivateKey:
	default:
		u.add(object, "the API server would not start: it signs tokens only with an RSA or an ECDSA key", restoreSecret)
	}
}

var keySizes = map[string][]int{"secretbox": {32}, "aescbc": {16, 24, 32}, "aesgcm": {16, 24, 32}}

func (u *usability) encryptionKeys() {
	for _, key := range identity.EncryptionKeys(u.config) {
		secret, err := base64.StdEncoding.DecodeString(key.Secret)

		if sizes := keySizes[key.Provider]; sizes != nil && (err != nil || !slices.Contains(sizes, len(secret))) {
			u.add(key.Path, "the API server would not start: the key is not 32 bytes in base64", restoreSecret)
		}
	}
}
