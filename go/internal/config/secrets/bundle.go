// Package secrets makes, reads and recovers a cluster's secrets bundle. No error holds a secret.
package secrets

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/siderolabs/crypto/x509"
	"github.com/siderolabs/talos/pkg/machinery/config"
	machinery "github.com/siderolabs/talos/pkg/machinery/config/generate/secrets"
	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/document"
)

// Bundle is a cluster's CAs, keys and tokens. Like a node, and unlike machinery's Validate,
// it may have both encryption keys or neither, and no identity for discovery.
type Bundle struct{ *machinery.Bundle }

// The values of a bundle, by their paths in talosctl's file.
const (
	clusterID         = "cluster.id"
	clusterSecret     = "cluster.secret"
	bootstrapToken    = "secrets.bootstraptoken"
	aescbcKey         = "secrets.aescbcencryptionsecret"
	secretboxKey      = "secrets.secretboxencryptionsecret"
	trustdToken       = "trustdinfo.token"
	etcdCA            = "certs.etcd"
	kubernetesCA      = "certs.k8s"
	aggregatorCA      = "certs.k8saggregator"
	serviceAccountKey = "certs.k8sserviceaccount.key"
	talosCA           = "certs.os"
)

// field is one value of a bundle: either text or PEM, which the file holds in base64.
type field struct {
	path string
	text *string
	pem  *[]byte
}

func (f field) String() string {
	if f.pem != nil {
		return base64.StdEncoding.EncodeToString(*f.pem)
	}

	return *f.text
}

// fields are in the order of talosctl's file.
func (b *Bundle) fields() []field {
	certs := b.Certs

	return []field{
		{path: clusterID, text: &b.Cluster.ID},
		{path: clusterSecret, text: &b.Cluster.Secret},
		{path: bootstrapToken, text: &b.Secrets.BootstrapToken},
		{path: aescbcKey, text: &b.Secrets.AESCBCEncryptionSecret},
		{path: secretboxKey, text: &b.Secrets.SecretboxEncryptionSecret},
		{path: trustdToken, text: &b.TrustdInfo.Token},
		{path: etcdCA + ".crt", pem: &certs.Etcd.Crt},
		{path: etcdCA + ".key", pem: &certs.Etcd.Key},
		{path: kubernetesCA + ".crt", pem: &certs.K8s.Crt},
		{path: kubernetesCA + ".key", pem: &certs.K8s.Key},
		{path: aggregatorCA + ".crt", pem: &certs.K8sAggregator.Crt},
		{path: aggregatorCA + ".key", pem: &certs.K8sAggregator.Key},
		{path: serviceAccountKey, pem: &certs.K8sServiceAccount.Key},
		{path: talosCA + ".crt", pem: &certs.OS.Crt},
		{path: talosCA + ".key", pem: &certs.OS.Key},
	}
}

// Empty is a bundle without values.
func Empty() *Bundle {
	pair := func() *x509.PEMEncodedCertificateAndKey { return &x509.PEMEncodedCertificateAndKey{} }

	return &Bundle{&machinery.Bundle{
		Clock: machinery.NewClock(), Cluster: &machinery.Cluster{}, Secrets: &machinery.Secrets{}, TrustdInfo: &machinery.TrustdInfo{},
		Certs: &machinery.Certs{Etcd: pair(), K8s: pair(), K8sAggregator: pair(), OS: pair(), K8sServiceAccount: &x509.PEMEncodedKey{}},
	}}
}

// New makes the secrets of a new cluster, as `talosctl gen secrets` does. A zero contract is the newest.
func New(contract version.Version) (*Bundle, error) {
	wanted := config.TalosVersionCurrent
	if contract != (version.Version{}) {
		wanted = &config.VersionContract{Major: contract.Major, Minor: contract.Minor}
	}

	made, err := machinery.NewBundle(machinery.NewClock(), wanted)
	if err != nil {
		return nil, fmt.Errorf("cannot make the secrets: %w", err)
	}

	return &Bundle{made}, nil
}

// StandIn is secrets that are never saved, for planning a cluster that has none yet. That contract's keys take no time to find.
func StandIn() (*Bundle, error) { return New(version.Version{Major: 1, Minor: 6}) }

// Encode writes the bundle as talosctl does.
func (b *Bundle) Encode() ([]byte, error) {
	root := document.Mapping()

	// A cluster with no encryption key says so with two empty values, which a file that was cut short does not.
	hasKey := b.Secrets.AESCBCEncryptionSecret != "" || b.Secrets.SecretboxEncryptionSecret != ""

	for _, f := range b.fields() {
		if value := f.String(); value != "" || !hasKey || f.path != aescbcKey && f.path != secretboxKey {
			put(root, f.path, value)
		}
	}

	var text bytes.Buffer

	encoder := yaml.NewEncoder(&text)
	if errors.Join(encoder.Encode(root), encoder.Close()) != nil {
		return nil, errors.New("the secrets cannot be written as YAML")
	}

	return text.Bytes(), nil
}

func put(mapping *yaml.Node, path, value string) {
	key, rest, nested := strings.Cut(path, ".")
	if !nested {
		document.Put(mapping, key, document.Text(value))

		return
	}

	if document.Child(mapping, key) == nil {
		document.Put(mapping, key, document.Mapping())
	}

	put(document.Child(mapping, key), rest, value)
}

// Values lists what must be kept out of any output.
func (b *Bundle) Values() []string {
	var values []string

	for _, f := range b.fields() {
		if value := f.String(); value != "" && f.path != clusterID && !strings.HasSuffix(f.path, ".crt") {
			values = append(values, value)
		}
	}

	return values
}

// Differences lists the paths of the values in which two bundles differ.
func (b *Bundle) Differences(other *Bundle) []string {
	var paths []string

	theirs := other.fields()

	for i, f := range b.fields() {
		if f.pem != nil && !bytes.Equal(bytes.TrimSpace(*f.pem), bytes.TrimSpace(*theirs[i].pem)) || f.text != nil && *f.text != *theirs[i].text {
			paths = append(paths, f.path)
		}
	}

	return paths
}
