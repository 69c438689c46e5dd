package rotation

import (
	"cmp"
	"encoding/base64"
	"encoding/pem"
	"slices"
	"strings"

	"github.com/siderolabs/crypto/x509"
	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/identity"
)

// overlap reads the pass from the value in use and from all that are trusted.
func overlap(trusted []string, from, to string) Pass {
	switch {
	case len(trusted) == 0:
		return Foreign
	case trusted[0] == from && to != "" && slices.Contains(trusted, to):
		return Accept
	case trusted[0] == from:
		return NotBegun
	case trusted[0] != to:
		return Foreign
	case slices.Contains(trusted, from):
		return Swap
	default:
		return Drop
	}
}

// inPass is the value in use after a pass, followed by the one that is still or already trusted.
func inPass(pass Pass, from, to string) []string {
	return map[Pass][]string{Accept: {from, to}, Swap: {to, from}, Drop: {to}}[pass]
}

// editList replaces a list's items. A list that ends up empty is removed, with the sections that only it was in.
func editList(config *document.Config, kind, path string, edit func(items []*yaml.Node) []*yaml.Node) *document.Config {
	roots := config.Roots()
	root := roots[slices.IndexFunc(roots, func(root *yaml.Node) bool { return document.IDOf(root).Kind == kind })]

	var descend func(parent *yaml.Node, keys []string)

	descend = func(parent *yaml.Node, keys []string) {
		child := document.Child(parent, keys[0])
		if document.IsNull(child) {
			child = document.Mapping()
		}

		if len(keys) == 1 {
			child = document.List(edit(child.Content)...)
		} else {
			descend(child, keys[1:])
		}

		if document.Put(parent, keys[0], child); len(child.Content) == 0 {
			document.Remove(parent, keys[0])
		}
	}
	descend(root, strings.Split(path, "."))

	return document.New(roots...)
}

type authority struct {
	place    identity.Authority
	from, to *x509.PEMEncodedCertificateAndKey
}

func (a authority) isOurs(certificate string) bool {
	certificate = identity.PEM(certificate)

	return certificate == identity.PEM(string(a.from.Crt)) || certificate == identity.PEM(string(a.to.Crt))
}

func (a authority) reached(config *document.Config) Pass {
	return overlap(a.place.Trusted(config), identity.PEM(string(a.from.Crt)), identity.PEM(string(a.to.Crt)))
}

func (a authority) set(config *document.Config, pass Pass) (_ *document.Config, err error) {
	// A kubelet gets a new certificate only once it drops the old CA. A worker does so while the API servers still
	// accept both, and so is never locked out between the control plane's last pass and its own.
	if pass == Swap && a.place.Name == identity.KubernetesCA.Name && config.Role() == "worker" {
		pass = Drop
	}

	certificates, inDocument := inPass(pass, string(a.from.Crt), string(a.to.Crt)), config.Has(a.place.Certificate.Kind)
	encode := func(pem string) string {
		if inDocument {
			return pem
		}

		return base64.StdEncoding.EncodeToString([]byte(pem))
	}

	for setting, value := range map[document.Setting][]byte{a.place.Certificate: a.to.Crt, a.place.Key: a.to.Key} {
		if pass >= Swap && setting.Get(config) != "" && err == nil {
			config, err = setting.Set(config, encode(string(value)))
		}
	}

	if err != nil {
		return nil, err
	}

	// A worker's document of Talos 1.14 has only the list.
	if a.place.Certificate.Get(config) != "" {
		certificates = certificates[1:]
	}

	kind, path := document.V1Alpha1, a.place.Accepted
	if inDocument {
		kind, path = a.place.Certificate.Kind, "acceptedCAs"
	}

	return editList(config, kind, path, func(items []*yaml.Node) (ours []*yaml.Node) {
		for _, certificate := range certificates {
			item := document.Text(encode(certificate))
			if !inDocument {
				entry := document.Mapping()
				document.Put(entry, "crt", item)
				item = entry
			}

			ours = append(ours, item)
		}

		return append(ours, slices.DeleteFunc(items, func(item *yaml.Node) bool { return a.isOurs(cmp.Or(item.Value, document.Scalar(item, "crt"))) })...)
	}), nil
}

// bootstrapToken needs no overlap in the config: the cluster knows a token for as long as its Secret exists.
type bootstrapToken struct{ from, to string }

var bootstrapTokenSetting = document.Setting{Main: "cluster.token"}

func (t bootstrapToken) reached(config *document.Config) Pass {
	if t.to != "" && bootstrapTokenSetting.Get(config) == t.to {
		return Drop
	}

	return Accept
}

func (t bootstrapToken) set(config *document.Config, _ Pass) (*document.Config, error) {
	return bootstrapTokenSetting.Set(config, t.to)
}

type serviceAccountKey struct{ from, to string }

const acceptedKeys = "accepted.publicKeys"

func publicKey(private string) string {
	public := identity.PublicKey(identity.PEM(private))
	if public == nil {
		return ""
	}

	return string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public}))
}

func (k serviceAccountKey) reached(config *document.Config) Pass {
	if config.Role() == "worker" {
		return Drop
	}

	var accepted []string

	_ = config.Decode(identity.ServiceAccountKey.Kind, acceptedKeys, &accepted) // A list that cannot be read holds no key.

	return overlap(append([]string{publicKey(identity.ServiceAccountKey.Get(config))}, accepted...), publicKey(k.from), publicKey(k.to))
}

func (k serviceAccountKey) set(config *document.Config, pass Pass) (*document.Config, error) {
	keys, ours := inPass(pass, k.from, k.to), []string{publicKey(k.from), publicKey(k.to)}

	config, err := identity.ServiceAccountKey.Set(config, keys[0])
	if err != nil {
		return nil, err
	}

	return editList(config, identity.ServiceAccountKey.Kind, acceptedKeys, func(items []*yaml.Node) []*yaml.Node {
		items = slices.DeleteFunc(items, func(item *yaml.Node) bool { return slices.Contains(ours, item.Value) })
		for _, key := range keys[1:] {
			items = append(items, document.Text(publicKey(key)))
		}

		return items
	}), nil
}

// encryptionKey gives both keys the name that a bundle's key always has. The API server tries each key of a name in turn.
type encryptionKey struct{ from, to string }

const encryptionKind = "KubeEtcdEncryptionConfig"

// secretboxKeys is the list of keys that Secrets are written with, or nil if the config encrypts more or otherwise.
func secretboxKeys(roots []*yaml.Node) *yaml.Node {
	at := slices.IndexFunc(roots, func(root *yaml.Node) bool { return document.IDOf(root).Kind == encryptionKind })
	if at < 0 {
		return nil
	}

	entries := document.Child(roots[at], "config", "resources")
	if entries == nil || len(entries.Content) != 1 {
		return nil
	}

	resources, providers := document.Child(entries.Content[0], "resources"), document.Child(entries.Content[0], "providers")
	if resources == nil || len(resources.Content) != 1 || resources.Content[0].Value != "secrets" || providers == nil || len(providers.Content) == 0 {
		return nil
	}

	return document.Child(providers.Content[0], "secretbox", "keys")
}

func (k encryptionKey) reached(config *document.Config) Pass {
	if config.Role() == "worker" {
		return Drop
	}

	var trusted []string

	for _, key := range cmp.Or(secretboxKeys(config.Roots()), document.List()).Content {
		trusted = append(trusted, document.Scalar(key, "secret"))
	}

	return overlap(trusted, k.from, k.to)
}

func (k encryptionKey) set(config *document.Config, pass Pass) (*document.Config, error) {
	roots := config.Roots()
	list := secretboxKeys(roots)

	var keys []*yaml.Node

	for _, secret := range inPass(pass, k.from, k.to) {
		key := document.Clone(list.Content[0])
		document.Put(key, "secret", document.Text(secret))
		keys = append(keys, key)
	}

	list.Content = slices.Concat(keys, slices.DeleteFunc(list.Content, func(key *yaml.Node) bool {
		return slices.Contains([]string{k.from, k.to}, document.Scalar(key, "secret"))
	}))

	return document.New(roots...), nil
}
