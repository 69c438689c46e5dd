package nodeconfig

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/siderolabs/crypto/x509"
)

// Authorities are certificates in PEM.
type Authorities [][]byte

// Has says whether one of them is this certificate.
func (a Authorities) Has(certificate []byte) bool {
	return slices.ContainsFunc(a, func(each []byte) bool { return bytes.Equal(bytes.TrimSpace(each), bytes.TrimSpace(certificate)) })
}

// authorities has the issuing one last, as Talos does.
func authorities(issuing *x509.PEMEncodedCertificateAndKey, accepted []*x509.PEMEncodedCertificate) (all Authorities) {
	for _, each := range accepted {
		all = append(all, each.Crt)
	}
	if issuing != nil {
		all = append(all, issuing.Crt)
	}
	return all
}

// TalosCAs are the authorities that the config trusts for the Talos API.
func (c *Config) TalosCAs() Authorities {
	return authorities(c.Machine().Security().IssuingCA(), c.Machine().Security().AcceptedCAs())
}

// KubernetesCAs are the authorities that the config trusts for Kubernetes.
func (c *Config) KubernetesCAs() Authorities {
	return authorities(c.Cluster().IssuingCA(), c.Cluster().AcceptedCAs())
}

// SharesToken says whether both configs have the same bootstrap token.
func (c *Config) SharesToken(other *Config) bool {
	own, theirs := c.Cluster().Token(), other.Cluster().Token()
	return own.ID() == theirs.ID() && own.Secret() == theirs.Secret()
}

// KubernetesKeys is what a control plane node gives its API server.
type KubernetesKeys struct {
	CA             *x509.PEMEncodedCertificateAndKey
	ClientCAs      Authorities
	ServiceAccount []byte
	// AcceptedKeys verify tokens too, and Encryption is the API server's file of that name. Both are of Talos 1.14.
	AcceptedKeys, Encryption []byte
}

// KubernetesKeys reads them from the config.
func (c *Config) KubernetesKeys() *KubernetesKeys {
	keys := &KubernetesKeys{CA: c.Cluster().IssuingCA(), ClientCAs: c.KubernetesCAs()}
	if key := c.Cluster().ServiceAccount(); key != nil {
		keys.ServiceAccount = key.Key
	}
	accepted, _ := c.documents.find("KubeServiceAccountConfig").get("accepted.publicKeys").([]any)
	for _, key := range accepted {
		keys.AcceptedKeys = fmt.Appendln(keys.AcceptedKeys, key)
	}
	if resources := c.documents.find("KubeEtcdEncryptionConfig").get("config.resources"); resources != nil {
		// What was read as YAML always encodes.
		keys.Encryption, _ = json.Marshal(object{"apiVersion": "apiserver.config.k8s.io/v1", "kind": "EncryptionConfiguration", "resources": resources})
	}
	return keys
}
