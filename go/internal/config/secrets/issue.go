package secrets

import (
	"bytes"
	stdx509 "crypto/x509"
	"fmt"
	"slices"
	"time"

	clientconfig "github.com/siderolabs/talos/pkg/machinery/client/config"
	machinery "github.com/siderolabs/talos/pkg/machinery/config/generate/secrets"
	"github.com/siderolabs/talos/pkg/machinery/role"
)

// Issued reports whether the bundle's Talos CA signed a certificate.
func (b *Bundle) Issued(certificate *stdx509.Certificate) bool {
	ca, err := b.Certs.OS.GetCert()

	return err == nil && certificate.CheckSignatureFrom(ca) == nil
}

// clockSkew is how far a node's clock may be behind ours, and still accept a new certificate.
const clockSkew = time.Hour

// Client describes a talosconfig.
type Client struct {
	Name      string
	Endpoints []string
	// Roles default to os:admin.
	Roles []string
	TTL   time.Duration
	// AlsoTrusted is a second CA that nodes may present, during a rotation.
	AlsoTrusted []byte
}

// Issue makes a talosconfig, offline.
func (b *Bundle) Issue(client Client) ([]byte, error) {
	roles := role.MakeSet(role.Admin)
	if len(client.Roles) > 0 {
		roles, _ = role.Parse(client.Roles) // It keeps a role that is newer than the library.
	}

	pair, err := machinery.NewAdminCertificateAndKey(b.Clock.Now().Add(-clockSkew), b.Certs.OS, roles, client.TTL+clockSkew)
	if err != nil {
		return nil, fmt.Errorf("cannot issue a talosconfig: %w", err)
	}

	authorities := b.Certs.OS.Crt
	if len(client.AlsoTrusted) > 0 {
		authorities = slices.Concat(bytes.TrimSpace(authorities), []byte("\n"), client.AlsoTrusted)
	}

	return clientconfig.NewConfig(client.Name, client.Endpoints, authorities, pair).Bytes()
}

// Talosconfig issues credentials with the role os:admin.
func (b *Bundle) Talosconfig(name string, endpoints []string, ttl time.Duration) ([]byte, error) {
	return b.Issue(Client{Name: name, Endpoints: endpoints, TTL: ttl})
}
