package secrets

import (
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/identity"
)

// Rotating is raised where a bundle, which has room for one of each CA, would lose the other.
var Rotating = finding.Define("ca_rotation_unfinished", "A node accepts a CA beside the one that it issues from, as in the middle of a rotation.")

// settings say where a config of either form has each value but the encryption keys.
var settings = map[string]document.Setting{
	clusterID:             {Main: "cluster.id", Kind: "DiscoveryIdentityConfig", Path: "clusterID"},
	clusterSecret:         {Main: "cluster.secret", Kind: "DiscoveryIdentityConfig", Path: "clusterSecret"},
	bootstrapToken:        {Main: "cluster.token"},
	trustdToken:           {Main: "machine.token"},
	etcdCA + ".crt":       identity.EtcdCA.Certificate,
	etcdCA + ".key":       identity.EtcdCA.Key,
	kubernetesCA + ".crt": identity.KubernetesCA.Certificate,
	kubernetesCA + ".key": identity.KubernetesCA.Key,
	aggregatorCA + ".crt": identity.AggregatorCA.Certificate,
	aggregatorCA + ".key": identity.AggregatorCA.Key,
	serviceAccountKey:     identity.ServiceAccountKey,
	talosCA + ".crt":      identity.TalosCA.Certificate,
	talosCA + ".key":      identity.TalosCA.Key,
}

// FromConfig recovers the bundle from a control plane config of any form. It has the issuing CAs: see CheckRotation.
func FromConfig(config *document.Config) (*Bundle, error) {
	fail := func(format string, args ...any) error {
		return finding.Failf(finding.InvalidArgument, "the secrets cannot be recovered from this config: "+format, args...)
	}

	if config.Role() == "worker" {
		return nil, fail("it is a worker's, and only a control plane node has the keys")
	}

	if config.MaskedLine() > 0 {
		return nil, fail("its secrets are masked")
	}

	bundle := Empty()
	bundle.Secrets.SecretboxEncryptionSecret = encryptionKey(config, "secretbox", "key2")
	bundle.Secrets.AESCBCEncryptionSecret = encryptionKey(config, "aescbc", "key1")

	for _, f := range bundle.fields() {
		if setting, ok := settings[f.path]; ok && !f.set(setting.Get(config)) {
			return nil, fail("%s is not valid base64", setting.In(config))
		}
	}

	optional := []string{secretboxKey}
	if bundle.Cluster.ID == "" && bundle.Cluster.Secret == "" {
		optional = append(optional, clusterID, clusterSecret)
	}

	if missing := bundle.missing(optional); len(missing) > 0 {
		for i, path := range missing {
			missing[i] = settings[path].In(config)
		}

		return nil, fail("it lacks %s", strings.Join(missing, ", "))
	}

	if path, problem := bundle.firstFault(); problem != "" {
		return nil, fail("its value for %s %s", path, problem)
	}

	return bundle, nil
}

// encryptionKey is the provider's key of the name that a generated config gives it, or else its first.
func encryptionKey(config *document.Config, provider, name string) string {
	keys := slices.DeleteFunc(identity.EncryptionKeys(config), func(key identity.EncryptionKey) bool { return key.Provider != provider })
	if len(keys) == 0 {
		return ""
	}

	return keys[max(0, slices.IndexFunc(keys, func(key identity.EncryptionKey) bool { return key.Name == name }))].Secret
}

// CheckRotation blocks for each CA that a config accepts and does not issue from.
func CheckRotation(node string, config *document.Config) []finding.Finding {
	var findings []finding.Finding

	for _, ca := range []identity.Authority{identity.TalosCA, identity.KubernetesCA, identity.AggregatorCA} {
		// A worker of Talos 1.14 names no issuing CA, and has only the list.
		if trusted := ca.Trusted(config); slices.ContainsFunc(trusted, func(each string) bool { return each != trusted[0] }) {
			findings = append(findings, finding.Finding{
				Code: Rotating, Severity: finding.Blocker, Node: node,
				Message: "the config accepts another CA beside " + ca.Name + ", so a rotation may be under way, and the bundle could hold the one that is to go",
				Remedy:  "Finish the rotation first. If both are trusted for good, accept: [ca_rotation_unfinished], and keep acceptedCAs in a patch.",
			})
		}
	}

	return findings
}
