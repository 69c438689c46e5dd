package secrets

import (
	"crypto"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/siderolabs/crypto/x509"
)

// set takes PEM as it is or in base64, and keeps its bytes, so that a rendered config equals the node's.
func (f field) set(value string) (ok bool) {
	switch {
	case f.text != nil:
		*f.text = value
	case strings.Contains(value, "-----BEGIN "):
		*f.pem = []byte(value)
	default:
		decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(value), ""))
		if err != nil {
			return false
		}

		*f.pem = decoded
	}

	return true
}

// missing lists the paths that have no value and need one. Either encryption key will do.
func (b *Bundle) missing(optional []string) []string {
	optional = append(slices.Clone(optional), aescbcKey)
	if b.Secrets.AESCBCEncryptionSecret != "" {
		optional = append(optional, secretboxKey)
	}

	var paths []string

	for _, f := range b.fields() {
		if f.String() == "" && !slices.Contains(optional, f.path) {
			paths = append(paths, f.path)
		}
	}

	return paths
}

// firstFault finds a value that a node could not use. The libraries' own errors are left out, since they may quote it.
func (b *Bundle) firstFault() (path, problem string) {
	if id, secret, _ := strings.Cut(b.Secrets.BootstrapToken, "."); id == "" || secret == "" || strings.Contains(secret, ".") {
		return bootstrapToken, "must be an ID, a dot and a secret"
	}

	if key := b.Secrets.SecretboxEncryptionSecret; key != "" && decodedLength(key) != 32 {
		return secretboxKey, "must be 32 bytes in base64"
	}

	if key := b.Secrets.AESCBCEncryptionSecret; key != "" && !slices.Contains([]int{16, 24, 32}, decodedLength(key)) {
		return aescbcKey, "must be 16, 24 or 32 bytes in base64"
	}

	if _, err := b.Certs.K8sServiceAccount.GetKey(); err != nil {
		return serviceAccountKey, "is not a private key that Talos reads"
	}

	for _, ca := range []struct {
		path string
		pair *x509.PEMEncodedCertificateAndKey
	}{{etcdCA, b.Certs.Etcd}, {kubernetesCA, b.Certs.K8s}, {aggregatorCA, b.Certs.K8sAggregator}, {talosCA, b.Certs.OS}} {
		if part, problem := authorityFault(ca.pair); problem != "" {
			return ca.path + "." + part, problem
		}
	}

	return "", ""
}

func decodedLength(value string) int {
	decoded, err := base64.StdEncoding.DecodeString(value)
	if err != nil {
		return -1
	}

	return len(decoded)
}

func authorityFault(pair *x509.PEMEncodedCertificateAndKey) (part, problem string) {
	certificate, err := pair.GetCert()
	if err != nil {
		return "crt", "is not a certificate"
	}

	key, err := pair.GetKey()

	signer, isSigner := key.(crypto.Signer)
	if err != nil || !isSigner {
		return "key", "is not a private key that Talos reads"
	}

	if public, ok := signer.Public().(interface{ Equal(crypto.PublicKey) bool }); !ok || !public.Equal(certificate.PublicKey) {
		return "key", "does not belong to the certificate beside it"
	}

	return "", ""
}
