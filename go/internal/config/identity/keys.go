package identity

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/pem"
	"maps"
	"slices"
	"strings"

	"github.com/siderolabs/crypto/x509"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/config/document"
)

// Authority is where a config has a CA, and where a rotation announces the next one.
type Authority struct {
	Name             string
	Certificate, Key document.Setting
	// Everywhere is set for a CA whose certificate workers need too.
	Everywhere bool

	// Accepted is the path of the further certificates in the main document.
	Accepted string
}

func authority(name, path, kind, accepted string, everywhere bool) Authority {
	return Authority{
		Name: name, Everywhere: everywhere, Accepted: accepted,
		Certificate: document.Setting{Main: path + ".crt", Kind: kind, Path: "issuingCA.cert"},
		Key:         document.Setting{Main: path + ".key", Kind: kind, Path: "issuingCA.key"},
	}
}

// The CAs of a cluster.
var (
	TalosCA      = authority("the Talos CA", "machine.ca", "", "machine.acceptedCAs", true)
	KubernetesCA = authority("the Kubernetes CA", "cluster.ca", "KubeAPIServerCAConfig", "cluster.acceptedCAs", true)
	EtcdCA       = authority("the etcd CA", "cluster.etcd.ca", "", "", false)
	AggregatorCA = authority("the aggregator CA", "cluster.aggregatorCA", "KubeAggregatorCAConfig", "", false)
)

// ServiceAccountKey signs the tokens of service accounts.
var ServiceAccountKey = document.Setting{Main: "cluster.serviceAccount.key", Kind: "KubeServiceAccountConfig", Path: "issuer.privateKey"}

// Trusted lists, as PEM, the certificates that a config issues from or accepts. A list that cannot be read adds none.
func (ca Authority) Trusted(config *document.Config) []string {
	var (
		inMain     []struct{ Crt string }
		inDocument []string
	)

	_ = config.Decode(document.V1Alpha1, ca.Accepted, &inMain)
	_ = config.Decode(ca.Certificate.Kind, "acceptedCAs", &inDocument)

	certificates := append([]string{ca.Certificate.Get(config)}, inDocument...)
	for _, accepted := range inMain {
		certificates = append(certificates, accepted.Crt)
	}

	for i, certificate := range certificates {
		certificates[i] = PEM(certificate)
	}

	return slices.DeleteFunc(certificates, func(certificate string) bool { return certificate == "" })
}

// PEM undoes the base64 of the main document, which the documents of Talos 1.14 do without.
// It writes the blocks anew, so that line ends and comments make no difference.
func PEM(value string) string {
	if decoded, err := base64.StdEncoding.DecodeString(value); err == nil {
		value = string(decoded)
	}

	var blocks []byte

	for block, rest := pem.Decode([]byte(value)); block != nil; block, rest = pem.Decode(rest) {
		blocks = append(blocks, pem.EncodeToMemory(block)...)
	}

	return strings.TrimSpace(cmp.Or(string(blocks), value))
}

// replaces reports whether the next config has a CA that the live one does not know.
func (c *comparison) replaces(ca Authority) bool {
	was, is := ca.Trusted(c.live), ca.Trusted(c.next)

	if issuing := PEM(ca.Certificate.Get(c.next)); issuing != "" {
		return len(was) > 0 && !slices.Contains(was, issuing)
	}

	// A worker's document of 1.14 has only the accepted ones.
	return len(was) > 0 && len(is) > 0 && !slices.ContainsFunc(is, func(certificate string) bool { return slices.Contains(was, certificate) })
}

var clusterID = document.Setting{Main: "cluster.id", Kind: "DiscoveryIdentityConfig", Path: "clusterID"}

func (c *comparison) foreignParts() []string {
	var parts []string

	if was, is := clusterID.Get(c.live), clusterID.Get(c.next); was != "" && is != "" && was != is {
		parts = append(parts, "the cluster ID")
	}

	for _, ca := range []Authority{TalosCA, KubernetesCA, EtcdCA} {
		if c.replaces(ca) {
			parts = append(parts, ca.Name)
		}
	}

	return parts
}

// rotations finds a CA that hands over to an announced one and is no longer accepted in the same step.
func (c *comparison) rotations() {
	for _, ca := range []Authority{TalosCA, KubernetesCA} {
		old, trusted := PEM(ca.Certificate.Get(c.live)), ca.Trusted(c.next)
		if old == "" || len(trusted) == 0 || c.replaces(ca) || slices.Contains(trusted, old) {
			continue
		}

		path := ca.Certificate.In(c.next)
		c.add(Changed, finding.Blocker, path, "the config replaces "+ca.Name+" and no longer accepts the old one, which has issued the certificates in use",
			"List the old CA under acceptedCAs until every node and client has the new one. If they have, accept: [identity_change:"+path+"].")
	}
}

func (c *comparison) aggregator() {
	if path := AggregatorCA.Certificate.In(c.next); c.replaces(AggregatorCA) {
		c.add(Changed, finding.Blocker, path, "the config changes it: aggregated APIs, such as the metrics server, trust the old CA", keepOrAccept(path))
	}
}

func (c *comparison) serviceAccountKey() {
	was, is := PEM(ServiceAccountKey.Get(c.live)), PEM(ServiceAccountKey.Get(c.next))
	if was == "" || was == is {
		return
	}

	var accepted []string

	_ = c.next.Decode(ServiceAccountKey.Kind, "accepted.publicKeys", &accepted)

	if public := PublicKey(was); public != nil && (bytes.Equal(public, PublicKey(is)) ||
		slices.ContainsFunc(accepted, func(key string) bool { return bytes.Equal(content([]byte(key)), public) })) {
		return
	}

	path := ServiceAccountKey.In(c.live)
	c.add(Changed, finding.Blocker, path, "the config "+verb(is == "")+" it: every service account token would be refused", keepOrAccept(path))
}

// PublicKey is a private key's public half in DER, or nil.
func PublicKey(private string) []byte {
	key, err := (&x509.PEMEncodedKey{Key: []byte(private)}).GetKey()
	if err != nil {
		return nil
	}

	return content(key.GetPublicKeyPEM())
}

// content leaves out a PEM block's label, in which Talos and OpenSSL differ for the same key.
func content(text []byte) []byte {
	if block, _ := pem.Decode(text); block != nil {
		return block.Bytes
	}

	return nil
}

// EncryptionKey is a key with which the API server encrypts what it stores. Each stored value names its provider and its key.
type EncryptionKey struct {
	Path, Provider, Name, Secret string
}

// EncryptionKeys lists the keys of a config, in either form.
func EncryptionKeys(config *document.Config) []EncryptionKey {
	const kind = "KubeEtcdEncryptionConfig"

	var keys []EncryptionKey

	// These are the names under which Talos gives the two secrets to the API server.
	for _, key := range []EncryptionKey{
		{Path: "cluster.secretboxEncryptionSecret", Provider: "secretbox", Name: "key2"},
		{Path: "cluster.aescbcEncryptionSecret", Provider: "aescbc", Name: "key1"},
	} {
		if key.Secret = config.Get(document.V1Alpha1, key.Path); key.Secret != "" {
			keys = append(keys, key)
		}
	}

	var resources []struct {
		Providers []map[string]struct {
			// Name is that of a KMS plugin, which keeps its keys to itself.
			Name string
			Keys []struct{ Name, Secret string }
		}
	}

	_ = config.Decode(kind, "config.resources", &resources)

	for _, resource := range resources {
		for _, entry := range resource.Providers {
			for _, provider := range slices.Sorted(maps.Keys(entry)) {
				if name := entry[provider].Name; name != "" {
					keys = append(keys, EncryptionKey{Path: kind + ":" + provider + "/" + name, Provider: provider, Name: name})
				}

				for _, key := range entry[provider].Keys {
					keys = append(keys, EncryptionKey{Path: kind + ":" + provider + "/" + key.Name, Provider: provider, Name: key.Name, Secret: key.Secret})
				}
			}
		}
	}

	return keys
}

func (c *comparison) encryptionKeys() {
	next := EncryptionKeys(c.next)

	for _, old := range EncryptionKeys(c.live) {
		named := func(key EncryptionKey) bool { return key.Provider == old.Provider && key.Name == old.Name }
		if slices.ContainsFunc(next, func(key EncryptionKey) bool { return named(key) && key.Secret == old.Secret }) {
			continue
		}

		c.add(Changed, finding.Blocker, old.Path,
			"the config "+verb(!slices.ContainsFunc(next, named))+" the "+old.Provider+" key "+old.Name+": the Secrets stored with it could no longer be read",
			"Keep the key, under the same name. Once every Secret has been written again with another, accept: [identity_change:"+old.Path+"].")
	}
}
